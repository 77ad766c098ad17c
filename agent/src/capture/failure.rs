//! Why work on the heap was given up.

use std::collections::TryReserveError;
use std::time::Duration;

use heapsets_analysis::memory::{MemoryShortage, TAG_BYTES};
use heapsets_engine::heap::{BuildError, GraphFull};
use heapsets_engine::memory::OutOfMemory;
use heapsets_formats::text::{number, size};
use heapsets_hotspot::direct::Unsupported;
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
    Jvm(#[from] heapsets_bindings::Error),
    #[error("the direct walker cannot run: {0}; use walker=auto")]
    Unsupported(#[from] Unsupported),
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
    TooManyToTrack(u64),
    #[error("it was cancelled")]
    Cancelled,
    #[error("an internal error; see the message on standard error")]
    Panic,
}

impl From<TryReserveError> for Failure {
    fn from(_: TryReserveError) -> Self {
        OutOfMemory.into()
    }
}
