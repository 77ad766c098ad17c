//! The lines of a class trace, written and read. docs/class-trace.md has their grammar.

mod escape;
mod parser;
mod source;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

pub use escape::Word;
pub use parser::Mistake;
pub use source::local_path;

use escape::Prose;

/// Names one class or loader within a trace, and is never used again.
pub type Id = u64;

/// The superclass of `Object`, and the boot loader.
pub const NO_ID: Id = 0;

/// One line, without its line break.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// What precedes the record.
    pub decorations: Decorations,
    /// What happened.
    pub record: Record,
}

/// When and where something happened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Decorations {
    /// The time since the JVM started.
    pub uptime: Option<Duration>,
    /// The system's number for the thread.
    pub tid: Option<u32>,
    /// The time spent defining a class.
    pub duration: Option<Duration>,
}

/// What a line tells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Record {
    /// A class, at the level `trace`.
    Class(Class),
    /// A class, at the level `debug`.
    Loaded {
        /// Its binary name.
        name: String,
        /// Where it came from.
        source: String,
    },
    /// A loader, when it is first seen.
    Loader {
        /// Which one.
        loader: Loader,
        /// The loader that it delegates to.
        parent: Id,
        /// Its `toString()`, or why there is none.
        text: Result<String, String>,
    },
    /// A class is gone.
    ClassUnloaded {
        /// Its id.
        id: Id,
        /// Its binary name.
        name: String,
    },
    /// A loader is gone.
    LoaderUnloaded(Loader),
}

/// A class that has been defined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Class {
    /// Its binary name. That of a hidden class has a slash before its suffix.
    pub name: String,
    /// Its id.
    pub id: Id,
    /// `Object` for an interface.
    pub superclass: Id,
    /// Its direct interfaces, as declared.
    pub interfaces: Vec<Id>,
    /// Where it came from.
    pub source: String,
    /// Its defining loader, unless that is the boot loader.
    pub loader: Option<Loader>,
    /// The size of its class file, or zero if that could not be seen.
    pub bytes: u32,
    /// The CRC-32 of its class file.
    pub checksum: u32,
}

/// A class loader other than the boot loader.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loader {
    /// Its id.
    pub id: Id,
    /// The binary name of its class.
    pub type_name: String,
}

impl Class {
    /// Its superclass, if it has one, then its direct interfaces.
    pub fn supertypes(&self) -> impl Iterator<Item = Id> {
        std::iter::once(self.superclass).chain(self.interfaces.iter().copied()).filter(|&id| id != NO_ID)
    }

    /// The id of its defining loader.
    pub fn loader_id(&self) -> Id {
        self.loader.as_ref().map_or(NO_ID, |loader| loader.id)
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Decorations { uptime, tid, duration } = self.decorations;
        uptime.map_or(Ok(()), |time| write!(f, "[{}.{:03}s]", time.as_secs(), time.subsec_millis()))?;
        tid.map_or(Ok(()), |tid| write!(f, "[{tid}]"))?;
        duration.map_or(Ok(()), |time| write!(f, "[{}us]", time.as_micros()))?;
        if self.decorations != Decorations::default() {
            f.write_str(" ")?;
        }
        match &self.record {
            Record::Class(class) => class.fmt(f),
            Record::Loaded { name, source } => write!(f, "[Loaded {} from {}]", Word(name), Word(source)),
            Record::Loader { loader, parent, text } => {
                let (label, text) = match text {
                    Ok(text) => ("toString:", text),
                    Err(reason) => ("no-toString:", reason),
                };
                write!(f, "[Loader {loader} parent: {parent:#x} {label} {}]", Prose(text))
            }
            Record::ClassUnloaded { id, name } => write!(f, "[Unloading class {} {id:#x}]", Word(name)),
            Record::LoaderUnloaded(loader) => write!(f, "[Unloading loader {loader}]"),
        }
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} klass: {:#x} super: {:#x}", Word(&self.name), self.id, self.superclass)?;
        if !self.interfaces.is_empty() {
            f.write_str(" interfaces:")?;
            self.interfaces.iter().try_for_each(|id| write!(f, " {id:#x}"))?;
        }
        write!(f, " source: {} by ", Word(&self.source))?;
        match &self.loader {
            Some(loader) => write!(f, "[class loader {loader}]")?,
            None => f.write_str("[NULL class_loader]")?,
        }
        write!(f, " bytes: {} checksum: {:#010x}", self.bytes, self.checksum)
    }
}

impl Display for Loader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x} '{}'", self.id, Word(&self.type_name))
    }
}
