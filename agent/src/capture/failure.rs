//! Why work on the heap was given up.

use std::collections::TryReserveError;
use std::time::Duration;

use heapsets_analysis::memory::{self, MemoryShortage, SLOT_BYTES, TAG_BYTES};
use heapsets_bindings::{Error, Vm};
use heapsets_engine::heap::{BuildError, GraphFull};
use heapsets_engine::memory::OutOfMemory;
use heapsets_formats::text::{number, size};
use heapsets_hotspot::direct::{Stop, Unsupported};
use heapsets_hotspot::exports;
use heapsets_hotspot::forked_walk::NoFork;
use heapsets_os::fork::Ending;
use humantime::format_duration;

/// Each text follows words such as "the capture was abandoned: ".
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it would stop the program for more than max-pause={}; raise that limit", format_duration(*.0))]
    Pause(Duration),
    #[error("{0}")]
    Memory(#[from] MemoryShortage),
    #[error("{0}")]
    OutOfMemory(#[from] OutOfMemory),
    #[error("{0}")]
    Build(#[from] BuildError),
    #[error("{0}")]
    Graph(#[from] GraphFull),
    #[error("the JVM refused a call: {0}")]
    Jvm(Error),
    #[error("{0}")]
    UnsafeWalk(Error),
    #[error("the direct walker cannot run: {0}; use walker=auto")]
    Unsupported(String),
    #[error("snapshot=on allows no reading in place, and the JVM cannot be forked: {0}; use snapshot=auto")]
    CannotFork(String),
    #[error("{0}")]
    Copy(#[from] CopyFault),
    /// The text of a failure in the forked copy.
    #[error("{0}")]
    InCopy(String),
    #[error(
        "the Parallel collector has unloaded the class of a live array (JDK-8297499), so that any walk of this heap \
         can crash the JVM; restart it with G1, or on JDK 21 or later"
    )]
    CorruptHeap,
    #[error(
        "other classes are being tracked already; reset the generations first (generation-reset, or --reset)"
    )]
    OtherClassesTracked,
    #[error("there are too many generations; use generation-reset")]
    TooManyGenerations,
    #[error(
        "the heap has more than {} live objects. Tagging them all costs about a second's pause and {} for each \
         million, and slows every collection. Name the classes whose age matters with generations=PATTERN, or \
         accept the cost with generations=*",
        number(*.0),
        size(1_000_000 * TAG_BYTES)
    )]
    TooManyToTag(u64),
    #[error(
        "the heap has more than {} objects. Tracking them all takes {} for each million, and slows every \
         collection. Name the classes whose age matters with generations=PATTERN, or accept the cost with \
         generations=*",
        number(*.0),
        size(1_000_000 * SLOT_BYTES)
    )]
    TooManyForSlots(u64),
    #[error("it was cancelled")]
    Cancelled,
    #[error("an internal error; see the message on standard error")]
    Panic,
}

/// Why a forked copy has given no answer. The program is not affected.
#[derive(Debug, thiserror::Error)]
pub enum CopyFault {
    #[error("{0}")]
    NotMade(#[from] NoFork),
    #[error("the forked copy {0}")]
    Ended(Ending),
    #[error("the forked copy made no progress, and was ended")]
    Hung,
    #[error("the forked copy was ended, because little memory was left")]
    LittleMemoryLeft,
    #[error(
        "the forked copy was ended, because it passed the memory limit together with the pages that had to be copied"
    )]
    TooMuchCopied,
    #[error("the answer of the forked copy cannot be read: {0}")]
    Unreadable(String),
    #[error("the program kept loading classes, which the jvmti walker cannot follow in a forked copy")]
    ClassesChanged,
}

impl Failure {
    /// If a walk has run out of memory, adds an estimate of what the whole report needs.
    pub fn with_estimate(self, vm: Vm) -> Self {
        let Self::Memory(shortage) = self else { return self };
        exports::heap_in_use(vm).map_or(shortage, |in_use| shortage.about(memory::estimate(in_use))).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if matches!(error, Error::UnsafeWalk(_)) { Self::UnsafeWalk(error) } else { Self::Jvm(error) }
    }
}

impl From<Unsupported> for Failure {
    fn from(reason: Unsupported) -> Self {
        Self::Unsupported(reason.to_string())
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Unsupported(reason) => reason.into(),
            Stop::Corrupt => Self::CorruptHeap,
            Stop::Full(full) => full.into(),
            Stop::Limit => unreachable!("the limit that stopped the walk has been returned"),
        }
    }
}

impl From<TryReserveError> for Failure {
    fn from(_: TryReserveError) -> Self {
        OutOfMemory.into()
    }
}
