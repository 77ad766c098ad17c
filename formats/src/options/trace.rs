//! The options of the class trace.

use super::choice;
use crate::file_pattern::FilePattern;

/// What one option string says of the trace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TraceOptions {
    /// Where it goes. Without a file there is no trace.
    pub file: Option<FilePattern>,
    /// How much a class's line says.
    pub level: Option<Level>,
    /// Whether loaders and unloading get lines.
    pub loaders: bool,
    /// What precedes each line.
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
    /// The system's number for the thread.
    pub tid: bool,
    /// The time spent defining the class.
    pub duration: bool,
}

impl TraceOptions {
    /// Options that shape a trace which nobody asked for.
    pub fn contradiction(&self) -> Option<String> {
        (self.file.is_none() && *self != Self::default()).then(|| {
            "`classload-level`, `classloaderdata` and `decorate` shape the class trace; add classload=FILE"
                .to_owned()
        })
    }
}

impl Level {
    pub(super) fn parse(value: &str) -> Result<Self, String> {
        choice(value, &[("trace", Self::Trace), ("debug", Self::Debug)])
    }
}

impl Decorators {
    pub(super) fn parse(value: &str) -> Result<Self, String> {
        let names = value.split('+').map(|name| choice(name, &["uptime", "tid", "duration"].map(|n| (n, n))));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let has = |name| names.contains(&name);
        Ok(Self { uptime: has("uptime"), tid: has("tid"), duration: has("duration") })
    }
}
