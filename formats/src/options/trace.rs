//! The options of the class trace.

use crate::file_pattern::FilePattern;

/// The trace options in one option string.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TraceOptions {
    /// The file to write. Without a file there is no trace.
    pub file: Option<FilePattern>,
    /// How much detail the line of a class has.
    pub level: Option<Level>,
    /// Whether loaders and unloading get lines.
    pub loaders: bool,
    /// The decorations to put before each line.
    pub decorators: Option<Decorators>,
}

/// The forms of a class's line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Level {
    /// Ids, supertypes, source, loader, size and checksum.
    #[default]
    Trace,
    /// `[Loaded NAME from SOURCE]`
    Debug,
}

/// Which decorations precede each line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Decorators {
    /// The time since the JVM started.
    pub uptime: bool,
    /// The operating system's id of the thread.
    pub tid: bool,
    /// The time spent defining the class.
    pub duration: bool,
}

impl TraceOptions {
    /// Returns a message if there are trace options, but no trace file.
    pub fn contradiction(&self) -> Option<String> {
        (self.file.is_none() && *self != Self::default()).then(|| {
            "`classload-level`, `classloaderdata` and `decorate` shape the class trace; add classload=FILE"
                .to_owned()
        })
    }
}
