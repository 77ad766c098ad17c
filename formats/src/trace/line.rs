//! The content of a line of a trace.

use std::time::Duration;

/// Identifies one class or loader within a trace. An id is never reused.
pub type Id = u64;

/// The id that stands for the superclass of `Object`, and for the boot loader.
pub const NO_ID: Id = 0;

/// One line, without its line break.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// The decorations at the start of the line.
    pub decorations: Decorations,
    /// What happened.
    pub record: Record,
}

/// When and where something happened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Decorations {
    /// The time since the JVM started.
    pub uptime: Option<Duration>,
    /// The operating system's id of the thread.
    pub tid: Option<u32>,
    /// The time spent defining a class.
    pub duration: Option<Duration>,
}

/// The event that a line records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Record {
    /// A class was loaded, at the level `trace`.
    Class(Class),
    /// A class was loaded, at the level `debug`.
    Loaded {
        /// Its binary name.
        name: String,
        /// The jar, folder or module that it came from.
        source: String,
    },
    /// A loader was seen for the first time.
    Loader {
        /// The loader's id and class.
        loader: Loader,
        /// The loader that it delegates to.
        parent: Id,
        /// Its `toString()`, or the reason why that could not be called.
        text: Result<String, String>,
    },
    /// A class was unloaded.
    ClassUnloaded {
        /// Its id.
        id: Id,
        /// Its binary name.
        name: String,
    },
    /// A loader was unloaded.
    LoaderUnloaded(Loader),
}

/// A class that has been defined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Class {
    /// Its binary name. The name of a hidden class has a slash before its suffix.
    pub name: String,
    /// Its id.
    pub id: Id,
    /// The id of its superclass. For an interface, it is the id of `Object`.
    pub superclass: Id,
    /// Its direct interfaces, as declared.
    pub interfaces: Vec<Id>,
    /// The jar, folder or module that it came from.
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
