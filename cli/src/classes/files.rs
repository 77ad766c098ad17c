//! What the jars and folders of a trace hold today.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use heapsets_formats::trace::{Id, local_path};
use zip::ZipArchive;

use super::trace::Trace;

/// For each class from a jar or folder, the major version of its file, or `None` if that is not there. A
/// trace with none of its jars and folders here is from another machine, and gets no entries.
pub fn versions(trace: &Trace) -> HashMap<Id, Option<u16>> {
    let mut places = BTreeMap::<PathBuf, Vec<_>>::new();
    for (path, class) in trace.iter().filter_map(|class| Some((local_path(&class.source)?, class))) {
        places.entry(path).or_default().push(class);
    }
    let mut versions = HashMap::new();
    if !places.keys().any(|path| path.exists()) {
        return versions;
    }
    for (path, classes) in places {
        let mut jar = open(&path).and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
        for class in classes {
            let file = class.name.replace('.', "/") + ".class";
            let version = match &mut jar {
                Some(jar) => jar.by_name(&file).ok().and_then(major_version),
                None => open(&path.join(file)).and_then(major_version),
            };
            versions.insert(class.id, version);
        }
    }
    versions
}

/// Opening anything but a regular file could block.
fn open(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path))?.ok()
}

fn major_version(mut class_file: impl Read) -> Option<u16> {
    let mut start = [0; 8];
    class_file.read_exact(&mut start).ok().map(|()| u16::from_be_bytes([start[6], start[7]]))
}
