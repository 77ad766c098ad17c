//! Reads class files from the runtime image, a jar or a folder. They stand in for the bytes of classes that
//! the class file hook did not see. Only `Originals::of` calls the JVM.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use heapsets_bindings::Env;
use heapsets_formats::trace::local_path;
use heapsets_hotspot::RuntimeImage;
use parking_lot::Mutex;
use zip::ZipArchive;

use super::source::{Source, generated};

/// The program needs its file descriptors more than we do.
const OPEN_JARS: usize = 16;
/// No class file or manifest is read past this.
const LARGEST_FILE: u64 = 64 << 20;

pub struct Originals {
    /// The JDK's feature release.
    pub version: u32,
    image: Option<RuntimeImage>,
    boot_path: Vec<PathBuf>,
    /// The one used last comes last.
    jars: Mutex<Vec<Jar>>,
}

struct Jar {
    path: PathBuf,
    archive: ZipArchive<BufReader<File>>,
    is_multi_release: bool,
}

impl Originals {
    pub fn of(env: &Env) -> Self {
        let version = env.java_version();
        let path =
            env.property(if version > 8 { c"jdk.boot.class.path.append" } else { c"sun.boot.class.path" });
        // The JVM names a jar by its real path, and a folder as it was given.
        let real =
            |entry: PathBuf| if entry.is_dir() { Some(entry) } else { dunce::canonicalize(entry).ok() };
        let boot_path = std::env::split_paths(&path.unwrap_or_default()).filter_map(real).collect();
        Self { version, image: RuntimeImage::of(env), boot_path, jars: Mutex::default() }
    }

    /// Whether the JDK's own classes can be read.
    pub fn has_jdk(&self) -> bool {
        self.image.is_some() || self.version == 8
    }

    /// The source as the trace gives it. `was_read` says that the class file is known to be there.
    pub fn locate(&self, source: Source, class: &str, was_read: bool) -> String {
        let is_in = |module: &str| {
            was_read || self.image.as_ref().is_none_or(|image| image.contains(module, &file_name(class)))
        };
        let found = match source {
            Source::Text(text) if text.strip_prefix("jrt:/").is_none_or(is_in) => Some(text),
            Source::Boot(Some(module)) if is_in(&module) => Some(format!("jrt:/{module}")),
            Source::Text(_) | Source::Boot(Some(_)) => Some(generated(self.version).to_owned()),
            Source::Boot(None) => self.boot_entry(&file_name(class)).map(|entry| entry.display().to_string()),
        };
        found.unwrap_or_else(|| {
            if class.starts_with("java.") { generated(self.version) } else { "unknown" }.to_owned()
        })
    }

    /// Whether `source` has a file for the class, or may have one that cannot be read.
    pub fn has(&self, source: &Source, class: &str) -> bool {
        !self.has_jdk() || self.read(source, class).is_some()
    }

    /// The class file of a class from `source`, if that is a place on this machine.
    pub fn read(&self, source: &Source, class: &str) -> Option<Vec<u8>> {
        let file = file_name(class);
        let (path, versioned) = match source {
            _ if class.contains('/') => return None,
            Source::Boot(Some(module)) => return self.image.as_ref()?.read(module, &file),
            Source::Boot(None) => (self.boot_entry(&file)?.to_owned(), false),
            Source::Text(url) => match url.strip_prefix("jrt:/") {
                Some(module) => return self.image.as_ref()?.read(module, &file),
                None => (local_path(url)?, true),
            },
        };
        if path.is_dir() {
            return read_all(open_regular(&path.join(file))?);
        }
        self.with_jar(&path, |jar| {
            let releases = (9..=self.version).rev().filter(|_| versioned && jar.is_multi_release);
            let mut names = releases.map(|release| format!("META-INF/versions/{release}/{file}"));
            let name = names.find(|name| jar.archive.index_for_name(name).is_some()).unwrap_or(file);
            read_all(jar.archive.by_name(&name).ok()?)
        })
    }

    /// Closes the program's jars, until one is needed again.
    pub fn release(&self) {
        self.jars.lock().retain(|jar| self.boot_path.contains(&jar.path));
    }

    fn boot_entry(&self, file: &str) -> Option<&Path> {
        let has_it = |entry: &&Path| {
            self.with_jar(entry, |jar| jar.archive.index_for_name(file)).is_some()
                || entry.join(file).is_file()
        };
        self.boot_path.iter().map(PathBuf::as_path).find(has_it)
    }

    fn with_jar<T>(&self, path: &Path, body: impl FnOnce(&mut Jar) -> Option<T>) -> Option<T> {
        let mut jars = self.jars.lock();
        let mut jar = match jars.iter().position(|jar| jar.path == path) {
            Some(index) => jars.remove(index),
            None => Jar::open(path)?,
        };
        let result = body(&mut jar);
        if jars.len() == OPEN_JARS {
            jars.remove(0);
        }
        jars.push(jar);
        result
    }
}

impl Jar {
    fn open(path: &Path) -> Option<Self> {
        let mut archive = ZipArchive::new(BufReader::new(open_regular(path)?)).ok()?;
        let manifest = archive.by_name("META-INF/MANIFEST.MF").ok().and_then(read_all).unwrap_or_default();
        let is_multi_release = String::from_utf8_lossy(&manifest)
            .lines()
            .any(|line| line.eq_ignore_ascii_case("Multi-Release: true"));
        Some(Self { path: path.to_owned(), archive, is_multi_release })
    }
}

fn file_name(class: &str) -> String {
    class.replace('.', "/") + ".class"
}

/// Opening anything else, such as a pipe, could block.
fn open_regular(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path).ok())?
}

fn read_all(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(LARGEST_FILE).read_to_end(&mut bytes).ok().map(|_| bytes)
}
