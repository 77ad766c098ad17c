//! What an analysis is asked for, and where its snapshot came from.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use heapsets_engine::language::SetDefinition;
use heapsets_formats::report::{HeapDump, Trigger};

use crate::memory::MemoryLimit;

/// What a report is to answer.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    /// The sets to evaluate.
    pub sets: &'a [SetDefinition],
    /// The most groups of paths to show for each set.
    pub paths: usize,
    /// Whether to work out what retains the most memory.
    pub retainers: bool,
    /// Whether to add the tree of holders.
    pub holders: bool,
    /// The set to which that tree is limited.
    pub holders_within: Option<&'a SetDefinition>,
    /// Whether to show a few keys and elements. The snapshot must have been taken with values.
    pub values: bool,
    /// The paths, the retainers and the holders are left out if they would need more than this.
    pub memory_limit: MemoryLimit,
}

impl<'a> Query<'a> {
    /// The number of path groups if the user names none.
    pub const DEFAULT_PATHS: usize = 5;

    /// Asks for these sets with their paths, and has no limit on memory.
    pub fn new(sets: &'a [SetDefinition]) -> Self {
        Self {
            sets,
            paths: Self::DEFAULT_PATHS,
            retainers: false,
            holders: false,
            holders_within: None,
            values: false,
            memory_limit: MemoryLimit::new(None, None),
        }
    }
}

/// The facts at the top of a report.
#[derive(Debug, Clone)]
pub struct Origin {
    /// Why the snapshot was taken.
    pub trigger: Trigger,
    /// The name of the source, such as `direct`.
    pub walker: &'static str,
    /// Why the direct walker could not be used, if another has taken its place.
    pub fallback_reason: Option<String>,
    /// Whether the heap was read in a forked copy of the JVM.
    pub is_forked: bool,
    /// Why it was not, if the source could have forked.
    pub in_place_reason: Option<String>,
    /// If allocations were to be sampled: the mean number of bytes between two samples, or why there are none.
    pub sampling: Option<Result<u32, String>>,
    /// The file that was read in place of a JVM.
    pub heap_dump: Option<HeapDump>,
    /// The process id of the JVM.
    pub pid: u32,
    /// When the snapshot was taken.
    pub time: SystemTime,
    /// The JVM's name and version.
    pub jvm: String,
}

impl Origin {
    /// For a snapshot that was read from a file.
    pub fn of_heap_dump(dump: HeapDump, jvm: String) -> Self {
        /// The last time that RFC 3339 can write, which a damaged header can exceed.
        const END_OF_YEAR_9999: Duration = Duration::from_secs(253_402_300_799);
        Self {
            trigger: Trigger::Dump,
            walker: "hprof",
            fallback_reason: None,
            is_forked: false,
            in_place_reason: None,
            sampling: None,
            pid: 0,
            time: UNIX_EPOCH + Duration::from_millis(dump.written_ms).min(END_OF_YEAR_9999),
            heap_dump: Some(dump),
            jvm,
        }
    }
}
