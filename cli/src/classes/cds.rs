//! A class list for `-Xshare:dump -XX:SharedClassListFile`.
//!
//! The JVM finds the classes of its own three loaders by name. For a class of any other loader it needs the
//! supertypes and the jar, and at run time it uses the archived class if size and checksum match. One line
//! that the JVM cannot use ends the whole dump, so such classes are left out, and their subtypes with them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use heapsets_formats::text::count;
use heapsets_formats::trace::{Class, Id, local_path};

use super::files::{self, Found};
use super::trace::{Trace, is_hidden};

const BUILT_IN_LOADERS: [&str; 2] = [
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
];
/// JDK 11 and 17 refuse a longer line.
const LONGEST_LINE: usize = 4000;
/// JDK 11 loads this class as it starts. Later releases have it in another package.
const SIGN_OF_JDK_11: &str = "jdk.internal.misc.SharedSecrets";
/// The major version of its class files.
const JAVA_6: u16 = 50;

#[derive(Default)]
pub struct ClassList<'t> {
    pub text: String,
    /// See [`files::find`].
    files: HashMap<Id, Option<Found>>,
    is_for_jdk_11: bool,
    /// The number that each class has in the list.
    numbers: HashMap<Id, usize>,
    /// The first class of each name, for the built-in loaders and for the others.
    firsts: HashMap<(bool, &'t str), &'t Class>,
    /// For each reason, the number of classes and the first of them.
    omitted: BTreeMap<&'static str, (u64, &'t str)>,
}

impl<'t> ClassList<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        let is_for_jdk_11 = trace.iter().any(|class| class.name == SIGN_OF_JDK_11);
        let mut list = Self { files: files::find(trace), is_for_jdk_11, ..Self::default() };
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

    fn add(&mut self, class: &'t Class) -> Result<(), &'static str> {
        if is_hidden(class) || !class.source.contains([':', '/']) {
            return Err("generated at run time, or of unknown source");
        }
        if !is_one_word(&class.name) || class.name.starts_with(['#', '@']) {
            return Err("a class list cannot spell the name");
        }
        let is_built_in =
            class.loader.as_ref().is_none_or(|loader| BUILT_IN_LOADERS.contains(&&*loader.type_name));
        match self.files.get(&class.id) {
            Some(None) => return Err("its jar or folder is gone, or has no such class"),
            Some(Some(Found { major_version: ..JAVA_6, .. })) if self.is_for_jdk_11 => {
                return Err("JDK 11 cannot archive a class that was compiled for Java 5 or earlier");
            }
            Some(Some(Found { is_same: false, .. })) if !is_built_in => {
                return Err("its file has changed since the trace, or an agent changed the class");
            }
            _ => {}
        }
        let supertypes: Option<Vec<_>> =
            class.supertypes().map(|id| self.numbers.get(&id).copied()).collect();
        let supertypes = supertypes.ok_or("a supertype is left out")?;
        if let Some(first) = self.firsts.get(&(is_built_in, &*class.name)) {
            // A copy's subtypes can still be archived, as subtypes of the first.
            let is_copy = (first.bytes, first.checksum) == (class.bytes, class.checksum);
            self.numbers.extend(is_copy.then(|| (class.id, self.numbers[&first.id])));
            return Err("an archive holds one class of each name for all custom loaders");
        }
        let number = self.firsts.len();
        let mut line = format!("{} id: {number}", class.name.replace('.', "/"));
        if !is_built_in {
            let path = local_path(&class.source)
                .ok_or("its custom loader did not read it from a plain jar or folder")?;
            line += &custom_details(&path, &supertypes)?;
        }
        if line.len() > LONGEST_LINE {
            return Err("its line would be too long for the JVM");
        }
        self.text += &(line + "\n");
        self.numbers.insert(class.id, number);
        self.firsts.insert((is_built_in, &class.name), class);
        Ok(())
    }
}

fn custom_details(path: &Path, supertypes: &[usize]) -> Result<String, &'static str> {
    let path = path.to_str().filter(|path| is_one_word(path) && !path.contains('%'));
    let path = path.ok_or("a class list cannot spell a path with a space or a percent sign")?;
    let (superclass, interfaces) = supertypes.split_first().ok_or("it has no superclass")?;
    let interfaces: String = interfaces.iter().map(|number| format!(" {number}")).collect();
    let label = if interfaces.is_empty() { "" } else { " interfaces:" };
    Ok(format!(" super: {superclass}{label}{interfaces} source: {path}"))
}

/// The list is split at white space, and read as modified UTF-8.
fn is_one_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control() || c.len_utf8() == 4)
}
