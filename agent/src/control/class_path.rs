//! Says whether a class that is not loaded exists, for the `strict` option. It reads only the names of files. It
//! runs no Java code and loads no class.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use heapsets_bindings::Env;
use heapsets_engine::Pattern;
use heapsets_formats::trace::{decoded_path, local_path};
use heapsets_hotspot::RuntimeImage;
use walkdir::WalkDir;
use zip::ZipArchive;

const PRIMITIVES: [&str; 8] = ["boolean", "byte", "char", "short", "int", "long", "float", "double"];
/// The folders in a jar or war whose classes a launcher, such as Spring Boot's, puts on the class path.
const CLASS_FOLDERS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];
/// The class path is often the working directory, which can be the whole file system. No folder is read further.
const MAX_FILES: usize = 200_000;
/// A compressed jar within a jar has to be unpacked in memory. No larger one is.
const MAX_UNPACKED_BYTES: u64 = 32 << 20;

/// Remembers its answers, since a JVM's class path does not change.
#[derive(Default)]
pub struct ClassPath {
    answers: HashMap<String, bool>,
}

impl ClassPath {
    /// Takes a class pattern of the set language.
    pub fn has(&mut self, env: &Env, pattern: &str) -> bool {
        *self.answers.entry(pattern.to_owned()).or_insert_with(|| {
            let search = Search::new(pattern);
            let in_jdk = |image: RuntimeImage| image.class_files().iter().any(|file| search.matches(file));
            PRIMITIVES.contains(&search.class.as_str())
                || search.in_entries(entries(env))
                || RuntimeImage::of(env).is_some_and(in_jdk)
        })
    }
}

/// The folders and jars from which the JDK's own loaders take classes.
fn entries(env: &Env) -> Vec<PathBuf> {
    let paths =
        |property| env.property(property).map_or(Vec::new(), |list| std::env::split_paths(&list).collect());
    // These list folders that have jars or modules in them.
    let mut folders: Vec<PathBuf> =
        [c"jdk.module.path", c"java.ext.dirs"].into_iter().flat_map(paths).collect();
    folders.retain(|folder| !folder.as_os_str().is_empty());
    let inside = folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let boot = [c"sun.boot.class.path", c"jdk.boot.class.path.append"].into_iter().flat_map(paths);
    let boot = boot.filter(|entry| !entry.as_os_str().is_empty());
    // An empty entry of the class path means the working directory, unless the program is a module.
    let has_main_module = env.property(c"jdk.module.main").is_some();
    let classes = paths(c"java.class.path")
        .into_iter()
        .filter(|entry| !(has_main_module && entry.as_os_str().is_empty()));
    classes.map(|entry| Path::new(".").join(entry)).chain(boot).chain(inside).chain(folders.clone()).collect()
}

/// The search for the class files of one pattern.
struct Search {
    class: Pattern,
}

impl Search {
    /// An array class exists if its element does, and a generated class such as `Host$$Lambda` if its host does.
    fn new(pattern: &str) -> Self {
        let name = pattern.replace("[]", "");
        Self {
            class: Pattern::new(
                name.split_once("$$").map(|(host, _)| host).filter(|it| !it.is_empty()).unwrap_or(&name),
            ),
        }
    }

    /// Takes a path such as `java/util/Map$Entry.class`.
    fn matches(&self, file: &str) -> bool {
        file.strip_suffix(".class").is_some_and(|name| self.class.matches_class(&name.replace('/', ".")))
    }

    /// An entry that cannot be read has no class for the JVM either.
    fn in_entries(&self, mut entries: Vec<PathBuf>) -> bool {
        let mut seen = HashSet::new();
        entries.reverse();
        while let Some(entry) = entries.pop() {
            let Some(entry) = dunce::canonicalize(entry).ok().filter(|entry| seen.insert(entry.clone()))
            else {
                continue;
            };
            if entry.is_dir() && self.in_folder(&entry) {
                return true;
            }
            // Opening anything but a regular file, such as a pipe, could block.
            let file = entry.is_file().then(|| File::open(&entry).ok()).flatten();
            if let Some(mut jar) = file.and_then(|file| ZipArchive::new(BufReader::new(file)).ok()) {
                if self.in_jar(&jar) || self.in_nested_jars(&mut jar) {
                    return true;
                }
                entries.extend(
                    manifest_class_path(&mut jar).iter().map(|other| entry.with_file_name("").join(other)),
                );
            }
        }
        false
    }

    fn in_folder(&self, folder: &Path) -> bool {
        let relative = |path: &Path| {
            let names = path.strip_prefix(folder).unwrap_or(path).iter().map(|name| name.to_string_lossy());
            names.collect::<Vec<_>>().join("/")
        };
        // Only the packages that agree with the pattern, up to its first star, are entered.
        let (start, has_star) = self
            .class
            .as_str()
            .split_once('*')
            .map_or((self.class.as_str(), false), |(start, _)| (start, true));
        let may_have_it =
            |package: String| start.starts_with(&package) || (has_star && package.starts_with(start));
        let files = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
        let files = files.filter_entry(|it| {
            !it.file_type().is_dir() || may_have_it(relative(it.path()).replace('/', ".") + ".")
        });
        files.take(MAX_FILES).flatten().any(|file| self.matches(&relative(file.path())))
    }

    fn in_jar(&self, jar: &ZipArchive<impl Read + Seek>) -> bool {
        jar.file_names().any(|name| {
            let versioned =
                name.strip_prefix("META-INF/versions/").and_then(|rest| Some(rest.split_once('/')?.1));
            self.matches(
                versioned
                    .or(CLASS_FOLDERS.iter().find_map(|folder| name.strip_prefix(folder)))
                    .unwrap_or(name),
            )
        })
    }

    fn in_nested_jars(&self, jar: &mut ZipArchive<impl Read + Seek>) -> bool {
        let names: Vec<_> =
            jar.file_names().filter(|name| name.ends_with(".jar")).map(str::to_owned).collect();
        names.iter().any(|name| {
            // That works only for an entry that is stored without compression, as in Spring Boot's jars.
            if let Ok(stored) = jar.by_name_seek(name) {
                return ZipArchive::new(stored).is_ok_and(|nested| self.in_jar(&nested));
            }
            let unpacked = unpack(jar, name).and_then(|bytes| ZipArchive::new(Cursor::new(bytes)).ok());
            unpacked.is_some_and(|nested| self.in_jar(&nested))
        })
    }
}

fn unpack(jar: &mut ZipArchive<impl Read + Seek>, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    jar.by_name(name).ok()?.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// The paths in a jar's `Class-Path` attribute, most of them relative to the jar's folder.
fn manifest_class_path(jar: &mut ZipArchive<impl Read + Seek>) -> Vec<PathBuf> {
    let manifest = unpack(jar, "META-INF/MANIFEST.MF").unwrap_or_default();
    // A line that starts with a space continues the one before.
    let manifest = String::from_utf8_lossy(&manifest).replace("\r\n", "\n").replace("\n ", "");
    let attributes = manifest.lines().filter_map(|line| line.split_once(": "));
    let urls = attributes
        .filter(|(name, _)| name.eq_ignore_ascii_case("Class-Path"))
        .flat_map(|(_, urls)| urls.split_whitespace());
    urls.filter_map(|url| local_path(url).filter(|_| url.starts_with("file:")).or_else(|| decoded_path(url)))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::SimpleFileOptions;
    use zip::{CompressionMethod, ZipWriter};

    use super::*;

    fn jar(files: &[(&str, &[u8])], method: CompressionMethod) -> Vec<u8> {
        let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            jar.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
            jar.write_all(content).unwrap();
        }
        jar.finish().unwrap().into_inner()
    }

    /// Writes the files, and searches with the first part of the first one's path as the only entry.
    fn found<const N: usize>(files: &[(&str, &[u8])], patterns: [&str; N]) -> [bool; N] {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        let entry = folder.path().join(files[0].0.split('/').next().unwrap());
        patterns.map(|pattern| {
            Search::new(pattern).in_entries(vec![folder.path().join("missing"), entry.clone()])
        })
    }

    #[test]
    fn a_folder_has_its_classes_under_every_name_that_a_set_may_use() {
        let files: &[(_, &[u8])] =
            &[("classes/shop/cart/Cart$Line.class", b""), ("classes/shop/Note.txt", b"")];
        let names = [
            "shop.cart.Cart$Line",
            "shop.cart.Cart.Line",
            "shop.*",
            "sh*Line",
            "*.Cart$Line[]",
            "shop.cart.Cart$Line$$Lambda*",
        ];
        assert_eq!(found(files, names), [true; 6]);
        assert_eq!(
            found(files, ["shop.cart.Cart", "Cart$Line", "shop.Note", "shop.crat.*", "shop/cart/*"]),
            [false; 5]
        );
    }

    #[test]
    fn an_executable_jar_has_its_own_classes_and_those_of_the_jars_in_it() {
        for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
            let library =
                jar(&[("lib/Pool.class", b""), ("META-INF/versions/21/lib/Loom.class", b"")], method);
            let app = jar(
                &[("BOOT-INF/classes/shop/Cart.class", b""), ("BOOT-INF/lib/pool.jar", &library)],
                method,
            );
            assert_eq!(
                found(&[("app.jar", &app)], ["shop.Cart", "lib.Pool", "lib.Loom", "lib.Pol"]),
                [true, true, true, false]
            );
        }
    }

    #[test]
    fn a_manifest_adds_entries_and_may_name_its_own_jar() {
        let manifest =
            b"Manifest-Version: 1.0\r\nClass-Path: app.jar broken.jar my%20li\r\n b/pool.jar classes/\r\n";
        let app = jar(&[("META-INF/MANIFEST.MF", manifest)], CompressionMethod::Deflated);
        let pool = jar(&[("lib/Pool.class", b"")], CompressionMethod::Deflated);
        let files: &[(_, &[u8])] = &[
            ("app.jar", &app),
            ("broken.jar", b"PK"),
            ("my lib/pool.jar", &pool),
            ("classes/Main.class", b""),
        ];
        assert_eq!(found(files, ["lib.Pool", "Main", "lib.Other"]), [true, true, false]);
    }
}
