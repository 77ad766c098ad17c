//! Reads a trace from its file.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use encoding_rs::UTF_8;
use heapsets_engine::heap::jdk::is_hidden;
use heapsets_formats::file_kind::FileKind;
use heapsets_formats::trace::{Class, Decorations, Id, Line, NO_ID, Record};

use crate::input_file::InputFile;
use crate::output;

#[derive(Default)]
pub struct Trace {
    /// In the order of the file.
    pub classes: Vec<LoadedClass>,
    /// The time of each unloading of a class. It is `None` if the trace has no times.
    pub unloads: Vec<Option<Duration>>,
    /// The `toString()` of each loader that has one.
    pub loader_texts: HashMap<Id, String>,
    /// The index of each class in `classes`.
    positions: HashMap<Id, usize>,
}

pub struct LoadedClass {
    pub class: Class,
    pub decorations: Decorations,
}

impl Trace {
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let unreadable = |error| format!("cannot read the trace {name}: {error}");
        let file = InputFile::open(path).map_err(unreadable)?;
        if !matches!(file.kind, FileKind::Text | FileKind::Empty) {
            return Err(format!("{name} is {}", file.kind));
        }
        if let Some(text) = file.first_lines() {
            Self::parse(path, text.into(), false)?;
        }
        let bytes = file.read_all().map_err(unreadable)?;
        // A byte order mark overrides UTF-8, because PowerShell saves redirected output as UTF-16.
        let (text, _, is_malformed) = UTF_8.decode(&bytes);
        let trace = Self::parse(path, text, is_malformed)?;
        if trace.classes.is_empty() {
            return Err(format!("{name} has no classes; record a trace with -agentpath:LIB=classload=FILE"));
        }
        Ok(trace)
    }

    fn parse(path: &Path, text: Cow<'_, str>, is_malformed: bool) -> Result<Self, String> {
        let name = path.display();
        let mut trace = Self::default();
        let text =
            if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
        for (number, line) in
            (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty())
        {
            let added = match line.parse::<Line>() {
                Err(_) if !line.ends_with('\n') && !trace.classes.is_empty() => {
                    output::say(&format!("{name}:{number}: the last line is cut short, and is left out"));
                    Ok(())
                }
                _ if is_malformed && line.contains(char::REPLACEMENT_CHARACTER) => {
                    Err("this is not UTF-8 text, as the agent writes it".to_owned())
                }
                Err(mistake) => Err(foreign_format(line).map_or(mistake.to_string(), str::to_owned)),
                Ok(line) => trace.add(line),
            };
            added.map_err(|problem| format!("{name}:{number}: {problem}"))?;
        }
        Ok(trace)
    }

    /// Returns `None` if the class's line is missing, for example because the user has filtered the file.
    pub fn class(&self, id: Id) -> Option<&Class> {
        self.positions.get(&id).map(|&position| &self.classes[position].class)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().map(|loaded| &loaded.class)
    }

    /// The classes of each name. Hidden classes are left out, because each has a unique address in its name.
    pub fn by_name(&self) -> BTreeMap<&str, Vec<&Class>> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for class in self.iter().filter(|class| !is_hidden(&class.name)) {
            classes.entry(&*class.name).or_default().push(class);
        }
        classes
    }

    pub fn hidden_classes(&self) -> u64 {
        self.iter().filter(|class| is_hidden(&class.name)).count() as u64
    }

    fn add(&mut self, Line { decorations, record }: Line) -> Result<(), String> {
        match record {
            Record::Class(class) => {
                if class.id == NO_ID || self.positions.insert(class.id, self.classes.len()).is_some() {
                    return Err(format!(
                        "the id {:#x} is taken; a file can hold the trace of one JVM only",
                        class.id
                    ));
                }
                self.classes.push(LoadedClass { class, decorations });
            }
            Record::Loaded { .. } => {
                let problem = "this line has no loader, size or supertypes; record the trace without classload-level=debug";
                return Err(problem.to_owned());
            }
            Record::Loader { loader, text, .. } => {
                self.loader_texts.extend(text.map(|text| (loader.id, text)))
            }
            Record::ClassUnloaded { .. } => self.unloads.push(decorations.uptime),
            Record::LoaderUnloaded(_) => {}
        }
        Ok(())
    }
}

/// Recognises a line of the JVM's own class loading log, which is easy to confuse with a trace.
fn foreign_format(line: &str) -> Option<&'static str> {
    (line.contains("[class,load") || line.starts_with("[Opened "))
        .then_some("this is the JVM's own log; record a trace with -agentpath:LIB=classload=FILE")
}
