//! A class list for `-Xshare:dump -XX:SharedClassListFile`.
//!
//! The JVM finds the classes of its own three loaders by name. For a class of any other loader it needs the
//! supertypes and the jar, and at run time it uses the archived class if size and checksum match. One line
//! that the JVM cannot use ends the whole dump, so such classes are left out, and their subtypes with them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use heapsets_engine::heap::jdk::{is_built_in_loader, is_hidden};
use heapsets_formats::text::count;
use heapsets_formats::trace::{Class, Id, local_path};

use super::class_files::{self, ClassFile};
use super::trace::Trace;

/// JDK 11 and 17 refuse a longer line.
const MAX_LINE_LENGTH: usize = 4000;
/// JDK 11 loads this class as it starts. Later releases have it in another package.
const JDK_11_MARKER_CLASS: &str = "jdk.internal.misc.SharedSecrets";
const JAVA_6_MAJOR_VERSION: u16 = 50;

#[derive(Default)]
pub struct ClassList<'t> {
    pub text: String,
    /// See [`class_files::find`].
    files: HashMap<Id, Option<ClassFile>>,
    is_for_jdk_11: bool,
    /// The number that each class has in the list.
    numbers: HashMap<Id, usize>,
    /// The classes in the list. The key says whether the loader is built in, and has the name of the class.
    listed: HashMap<(bool, &'t str), &'t Class>,
    /// For each reason to leave classes out, their number and the name of the first.
    omitted: BTreeMap<&'static str, (u64, &'t str)>,
}

impl<'t> ClassList<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        let is_for_jdk_11 = trace.iter().any(|class| class.name == JDK_11_MARKER_CLASS);
        let mut list = Self { files: class_files::find(trace), is_for_jdk_11, ..Self::default() };
        for class in trace.iter() {
            if let Err(reason) = list.add(class) {
                list.omitted.entry(reason).or_insert((0, &class.name)).0 += 1;
            }
        }
        list
    }

    /// A message for each reason that kept classes out.
    pub fn omissions(&self) -> impl Iterator<Item = String> {
        let message = |(reason, &(classes, first)): (_, &(u64, &str))| {
            format!("left out {}, such as {first}: {reason}", count(classes, "class"))
        };
        self.omitted.iter().map(message)
    }

    /// Adds the line of a class, or returns the reason why the class is left out.
    fn add(&mut self, class: &'t Class) -> Result<(), &'static str> {
        if is_hidden(&class.name) || !class.source.contains([':', '/']) {
            return Err("generated at run time, or of unknown source");
        }
        if !is_one_word(&class.name) || class.name.starts_with(['#', '@']) {
            return Err("a class list cannot spell the name");
        }
        let is_built_in = class.loader.as_ref().is_none_or(|loader| is_built_in_loader(&loader.type_name));
        match self.files.get(&class.id) {
            Some(None) => return Err("its jar or folder is gone, or has no such class"),
            Some(Some(ClassFile { major_version: ..JAVA_6_MAJOR_VERSION, .. })) if self.is_for_jdk_11 => {
                return Err("JDK 11 cannot archive a class that was compiled for Java 5 or earlier");
            }
            Some(Some(ClassFile { is_unchanged: false, .. })) if !is_built_in => {
                return Err("its file has changed since the trace, or an agent changed the class");
            }
            _ => {}
        }
        let supertypes: Option<Vec<_>> =
            class.supertypes().map(|id| self.numbers.get(&id).copied()).collect();
        let supertypes = supertypes.ok_or("a supertype is left out")?;
        if let Some(first) = self.listed.get(&(is_built_in, &*class.name)) {
            // If this is a copy of the listed class, its subtypes can be archived as subtypes of that class.
            let is_copy = (first.bytes, first.checksum) == (class.bytes, class.checksum);
            self.numbers.extend(is_copy.then(|| (class.id, self.numbers[&first.id])));
            return Err("an archive holds one class of each name for all custom loaders");
        }
        let number = self.listed.len();
        let mut line = format!("{} id: {number}", class.name.replace('.', "/"));
        if !is_built_in {
            let path = local_path(&class.source)
                .ok_or("its custom loader did not read it from a plain jar or folder")?;
            line += &custom_details(&path, &supertypes)?;
        }
        if line.len() > MAX_LINE_LENGTH {
            return Err("its line would be too long for the JVM");
        }
        self.text += &(line + "\n");
        self.numbers.insert(class.id, number);
        self.listed.insert((is_built_in, &class.name), class);
        Ok(())
    }
}

/// The rest of the line for a class of a custom loader.
fn custom_details(path: &Path, supertypes: &[usize]) -> Result<String, &'static str> {
    let path = path.to_str().filter(|path| is_one_word(path) && !path.contains('%'));
    let path = path.ok_or("a class list cannot spell a path with a space or a percent sign")?;
    let (superclass, interfaces) = supertypes.split_first().ok_or("it has no superclass")?;
    let interfaces: String = interfaces.iter().map(|number| format!(" {number}")).collect();
    let label = if interfaces.is_empty() { "" } else { " interfaces:" };
    Ok(format!(" super: {superclass}{label}{interfaces} source: {path}"))
}

/// Whether a class list can hold this text. The list is split at white space, and read as modified UTF-8.
fn is_one_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control() || c.len_utf8() == 4)
}
