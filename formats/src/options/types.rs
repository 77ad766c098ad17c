//! The options after parsing.

use std::time::Duration;

use heapsets_engine::Pattern;

use super::trace::TraceOptions;
use crate::file_pattern::FilePattern;

/// The options in one option string. An option that is not given is empty, `false` or `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// Set files, or names of predefined sets.
    pub sets: Vec<String>,
    /// Where reports go.
    pub outputs: Vec<Output>,
    /// When to report.
    pub triggers: Option<Triggers>,
    /// The time between periodic reports.
    pub every: Option<Period>,
    /// How many files of a series of reports are kept.
    pub keep: Option<Keep>,
    /// Whether a set that fails or is inconclusive at exit, or steady growth, changes the exit status.
    pub fail: bool,
    /// Whether a name that matches nothing makes a verdict inconclusive.
    pub strict: bool,
    /// The number of path groups for each set.
    pub paths: Option<usize>,
    /// Whether reports say what retains the most memory.
    pub retainers: bool,
    /// Whether reports have the tree of holders.
    pub holders: bool,
    /// Whether each report says what has grown since the first.
    pub growth: bool,
    /// Whether reports show a few keys and elements.
    pub values: bool,
    /// Whether to sample allocations, and how often.
    pub allocations: Option<Sampling>,
    /// A file that another process has locked. The sampling of this option string ends with that lock.
    pub allocations_while: Option<String>,
    /// How to read the heap.
    pub walker: Option<Walker>,
    /// Whether to read the heap in a forked copy of the JVM.
    pub snapshot: Option<SnapshotMode>,
    /// The classes whose age is tracked.
    pub generations: Vec<Pattern>,
    /// The longest time for which one capture may pause the program.
    pub max_pause: Option<Duration>,
    /// The most native memory that one capture may take.
    pub max_memory: Option<u64>,
    /// The options of the class trace.
    pub trace: TraceOptions,
    /// Where the agent's own messages go.
    pub log: Option<FilePattern>,
    /// The commands to carry out now, in the order in which they were given.
    pub commands: Vec<Command>,
    /// A file with the options, as the `heapsets` command sends them.
    pub request: Option<String>,
}

/// Something that the agent does on request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Evaluate the sets and report.
    Dump,
    /// Close the current generation, and open one with this description.
    Generation(String),
    /// Forget all generations.
    GenerationReset,
}

/// A report file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    /// The file's name.
    pub file: FilePattern,
    /// The format, which follows from the name's extension.
    pub format: Format,
}

/// The value of `every`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// There are no periodic reports.
    Off,
    /// The time from the end of one periodic report to the start of the next.
    Every(Duration),
}

impl Period {
    /// `None` for [`Self::Off`].
    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::Off => None,
            Self::Every(duration) => Some(duration),
        }
    }
}

/// The value of `allocations`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sampling {
    /// Allocations are not sampled.
    Off,
    /// The mean number of allocated bytes between two samples. With zero, each object is a sample.
    Every(u32),
}

impl Sampling {
    /// What `allocations` means without a value.
    pub const USUAL: Self = Self::Every(512 << 10);

    /// `None` for [`Self::Off`].
    pub fn interval(self) -> Option<u32> {
        match self {
            Self::Off => None,
            Self::Every(bytes) => Some(bytes),
        }
    }
}

/// The value of `keep`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Keep {
    /// No file is removed.
    #[default]
    All,
    /// Only so many of the newest files stay. It is at least 1.
    Newest(usize),
}

/// The formats of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `.txt`
    Text,
    /// `.json`
    Json,
    /// `.html`
    Html,
}

/// The events on which to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Triggers {
    /// After the shutdown hooks.
    pub exit: bool,
    /// On `JVMTI.data_dump` and SIGQUIT.
    pub signal: bool,
    /// On the first `OutOfMemoryError`.
    pub oom: bool,
    /// When a collection leaves the heap so many percent full.
    pub heap: Option<u8>,
}

impl Default for Triggers {
    fn default() -> Self {
        Self { exit: true, signal: true, oom: false, heap: None }
    }
}

/// The ways to read the heap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Walker {
    /// The fastest one that works.
    #[default]
    Auto,
    /// Read HotSpot's memory.
    Direct,
    /// Have JVMTI report each reference.
    Jvmti,
}

/// Whether the heap is read in a forked copy of the JVM, or in place while the program is paused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SnapshotMode {
    /// In a copy where that is safe and worth it.
    #[default]
    Auto,
    /// In a copy, or not at all.
    On,
    /// In place.
    Off,
}
