//! Looks up the classes of a trace in their jars and folders, which may have changed since.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use heapsets_formats::trace::{Class, Id, local_path};
use zip::ZipArchive;

use super::trace::Trace;

const VERSIONS: &str = "META-INF/versions/";
const MAX_CLASS_SIZE: u64 = 1 << 26;

/// A class file as it is now.
#[derive(Clone, Copy)]
pub struct ClassFile {
    pub major_version: u16,
    /// Whether it has the bytes that the trace saw.
    pub is_unchanged: bool,
}

/// Returns an entry for each class that came from a jar or folder. The entry is `None` if the file is gone.
///
/// If none of the jars and folders exists, the trace is from another machine, and the result is empty.
pub fn find(trace: &Trace) -> HashMap<Id, Option<ClassFile>> {
    let mut by_source = BTreeMap::<PathBuf, Vec<_>>::new();
    for (path, class) in trace.iter().filter_map(|class| Some((local_path(&class.source)?, class))) {
        by_source.entry(path).or_default().push(class);
    }
    let mut found = HashMap::new();
    if !by_source.keys().any(|path| path.exists()) {
        return found;
    }
    for (path, classes) in by_source {
        let mut jar = open(&path).and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
        let folders = jar.as_ref().map_or(BTreeSet::from([String::new()]), class_folders);
        for class in classes {
            let copies = folders.iter().filter_map(|folder| {
                let file = format!("{folder}{}.class", class.name.replace('.', "/"));
                match &mut jar {
                    Some(jar) => compare(jar.by_name(&file).ok()?, class),
                    None => compare(open(&path.join(file))?, class),
                }
            });
            found.insert(class.id, copies.max_by_key(|copy| copy.is_unchanged));
        }
    }
    found
}

/// The top of a jar, and the folders in which a multi-release jar has classes for later JDKs.
fn class_folders(jar: &ZipArchive<BufReader<File>>) -> BTreeSet<String> {
    let folder = |name: &str| Some(format!("{VERSIONS}{}/", name.strip_prefix(VERSIONS)?.split_once('/')?.0));
    jar.file_names().filter_map(folder).chain([String::new()]).collect()
}

/// Opening anything but a regular file could block.
fn open(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path))?.ok()
}

fn compare(class_file: impl Read, class: &Class) -> Option<ClassFile> {
    let mut bytes = Vec::new();
    class_file.take(MAX_CLASS_SIZE).read_to_end(&mut bytes).ok()?;
    Some(ClassFile {
        major_version: u16::from_be_bytes([*bytes.get(6)?, *bytes.get(7)?]),
        is_unchanged: crc32fast::hash(&bytes) == class.checksum,
    })
}
