//! Gives records their final form, once it is their turn to be written.

use heapsets_formats::options::{Level, TraceOptions};
use heapsets_formats::trace::{Class, Decorations, Id, Line, Record};
use rustc_hash::FxHashMap;

use super::file::TraceFile;

pub enum Entry {
    Line(Line),
    /// The JVM tells no more than the id.
    Unloaded(Id, Decorations),
}

pub struct Lines {
    pub file: TraceFile,
    level: Level,
    /// What to write when each class or loader is unloaded, if that is traced.
    unload_records: Option<FxHashMap<Id, Record>>,
}

impl Lines {
    pub fn new(file: TraceFile, options: &TraceOptions) -> Self {
        Self {
            file,
            level: options.level.unwrap_or_default(),
            unload_records: options.loaders.then(FxHashMap::default),
        }
    }

    /// Whether loaders and unloading get lines.
    pub fn has_loaders(&self) -> bool {
        self.unload_records.is_some()
    }

    pub fn write(&mut self, entry: Entry) {
        let mut line = match entry {
            Entry::Line(line) => line,
            Entry::Unloaded(id, decorations) => {
                match self.unload_records.as_mut().and_then(|all| all.remove(&id)) {
                    Some(record) => Line { decorations, record },
                    None => return,
                }
            }
        };
        if let Some(unload_records) = &mut self.unload_records {
            unload_records.extend(match &line.record {
                Record::Class(Class { id, name, .. }) => {
                    Some((*id, Record::ClassUnloaded { id: *id, name: name.clone() }))
                }
                Record::Loader { loader, .. } => Some((loader.id, Record::LoaderUnloaded(loader.clone()))),
                _ => None,
            });
        }
        line.record = match line.record {
            Record::Class(Class { name, source, .. }) if self.level == Level::Debug => {
                Record::Loaded { name, source }
            }
            record => record,
        };
        self.file.add(&line);
    }
}
