//! What the jars and folders of a trace hold today.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use heapsets_formats::trace::{Class, Id, local_path};
use zip::ZipArchive;

use super::trace::Trace;

const VERSIONS: &str = "META-INF/versions/";
const LARGEST_CLASS: u64 = 1 << 26;

/// A class's file as it is today.
#[derive(Clone, Copy)]
pub struct Found {
    pub major_version: u16,
    /// Whether it has the bytes that the trace saw.
    pub is_same: bool,
}

/// For each class from a jar or folder, its file if that is there. A trace with none of its jars and folders here
/// is from another machine, and gets no entries.
pub fn find(trace: &Trace) -> HashMap<Id, Option<Found>> {
    let mut places = BTreeMap::<PathBuf, Vec<_>>::new();
    for (path, class) in trace.iter().filter_map(|class| Some((local_path(&class.source)?, class))) {
        places.entry(path).or_default().push(class);
    }
    let mut found = HashMap::new();
    if !places.keys().any(|path| path.exists()) {
        return found;
    }
    for (path, classes) in places {
        let mut jar = open(&path).and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
        let folders = jar.as_ref().map_or(BTreeSet::from([String::new()]), releases);
        for class in classes {
            let copies = folders.iter().filter_map(|folder| {
                let file = format!("{folder}{}.class", class.name.replace('.', "/"));
                match &mut jar {
                    Some(jar) => compare(jar.by_name(&file).ok()?, class),
                    None => compare(open(&path.join(file))?, class),
                }
            });
            found.insert(class.id, copies.max_by_key(|copy| copy.is_same));
        }
    }
    found
}

/// The top of a jar, and the folders in which it has classes for later releases.
fn releases(jar: &ZipArchive<BufReader<File>>) -> BTreeSet<String> {
    let folder = |name: &str| Some(format!("{VERSIONS}{}/", name.strip_prefix(VERSIONS)?.split_once('/')?.0));
    jar.file_names().filter_map(folder).chain([String::new()]).collect()
}

/// Opening anything but a regular file could block.
fn open(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path))?.ok()
}

fn compare(class_file: impl Read, class: &Class) -> Option<Found> {
    let mut bytes = Vec::new();
    class_file.take(LARGEST_CLASS).read_to_end(&mut bytes).ok()?;
    Some(Found {
        major_version: u16::from_be_bytes([*bytes.get(6)?, *bytes.get(7)?]),
        is_same: crc32fast::hash(&bytes) == class.checksum,
    })
}
