//! A trace, read from its file.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use encoding_rs::UTF_8;
use heapsets_formats::trace::{Class, Decorations, Id, Line, NO_ID, Record};
use serde::Serialize;

use crate::output;

#[derive(Default)]
pub struct Trace {
    /// In the order of the file.
    pub classes: Vec<Loaded>,
    /// When each unloaded class went, if the trace tells the time.
    pub unloads: Vec<Option<Duration>>,
    /// The `toString()` of each loader that has one.
    pub loader_texts: HashMap<Id, String>,
    positions: HashMap<Id, usize>,
}

pub struct Loaded {
    pub class: Class,
    pub decorations: Decorations,
}

/// One definition of a class, as results show it.
#[derive(Serialize)]
pub struct Definition<'t> {
    pub id: String,
    pub name: &'t str,
    pub loader: String,
    pub loader_type: &'t str,
    pub source: &'t str,
    pub bytes: u32,
    pub checksum: String,
}

impl Trace {
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read the trace {name}: {error}"))?;
        if bytes.starts_with(b"\x1f\x8b") {
            return Err(format!("{name} is compressed; unpack it with gunzip"));
        }
        // A byte-order mark decides, since a trace that has passed through PowerShell is UTF-16.
        let (text, _, is_malformed) = UTF_8.decode(&bytes);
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
        if trace.classes.is_empty() {
            return Err(format!("{name} has no classes; record a trace with -agentpath:LIB=classload=FILE"));
        }
        Ok(trace)
    }

    /// `None` also for a line that someone has filtered out.
    pub fn class(&self, id: Id) -> Option<&Class> {
        self.positions.get(&id).map(|&position| &self.classes[position].class)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().map(|loaded| &loaded.class)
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
                self.classes.push(Loaded { class, decorations });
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

impl<'t> Definition<'t> {
    pub fn of(class: &'t Class) -> Self {
        Self {
            id: format!("{:#x}", class.id),
            name: &class.name,
            loader: format!("{:#x}", class.loader_id()),
            loader_type: loader_type(class),
            source: &class.source,
            bytes: class.bytes,
            checksum: format!("{:#010x}", class.checksum),
        }
    }
}

/// The class of a class's loader.
pub fn loader_type(class: &Class) -> &str {
    class.loader.as_ref().map_or("boot", |loader| &loader.type_name)
}

/// Whether a class is hidden, as that of a lambda is.
pub fn is_hidden(class: &Class) -> bool {
    class.name.contains('/')
}

/// What tells two class files apart, unless the trace did not see the bytes.
pub fn digest(class: &Class) -> Option<(u32, u32)> {
    (class.bytes > 0).then_some((class.bytes, class.checksum))
}

fn foreign_format(line: &str) -> Option<&'static str> {
    (line.contains("[class,load") || line.starts_with("[Opened "))
        .then_some("this is the JVM's own log; record a trace with -agentpath:LIB=classload=FILE")
}
