//! How much native memory a capture and its analysis need, and how much they may take.
//!
//! A source counts the arrays that it fills, and adds the figures here for everything else. So it can give up
//! during the pause, before the analysis would run out.
//!
//! The figures for the analysis come from the engine, which states each next to the arrays that it counts. They
//! cover the usual shapes of heaps, and analysis/tests/memory checks them. An unusual heap can need more. The default
//! limit leaves room for that, and the engine survives a refused allocation.

use heapsets_engine::evaluate;
use heapsets_engine::explain::{dominators, paths};
use heapsets_engine::heap::Graph;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::text::size;

/// What the JVM allocates for one JVMTI tag: an entry, a weak handle, and a share of its table.
pub const TAG_BYTES: u64 = 64;
/// An object that the direct walker must recognise: a tag, a global reference, and the record of its root.
pub const PIN_BYTES: u64 = TAG_BYTES + 256;
/// An object that a scan of the heap has found: two tags, a global reference, and the lists that hand it over.
pub const SCANNED_OBJECT_BYTES: u64 = 2 * TAG_BYTES + 64;
/// What the evaluation of sets takes for each object, besides the graph.
pub const EVALUATION_BYTES: u64 = evaluate::BYTES_PER_OBJECT as u64;
/// What the JVM takes for each object on its stack of objects to visit, when it walks the heap itself.
pub const JVM_WALK_BYTES: u64 = 5;

/// The peak of an analysis that gives only figures and verdicts.
pub fn without_details(graph: &Graph) -> u64 {
    graph.bytes() as u64 + graph.object_count() as u64 * EVALUATION_BYTES
}

/// The peak of an analysis that shows paths.
pub fn with_paths(graph: &Graph) -> u64 {
    without_details(graph) + for_each_object(graph, paths::BYTES_PER_OBJECT)
}

/// What the paths take in addition if one of these sets has an `<ignore>`.
pub fn for_ignored_fields(graph: &Graph, sets: &[SetDefinition]) -> u64 {
    let ignores_a_field = sets.iter().any(|set| !set.ignored.is_empty());
    if ignores_a_field { for_each_object(graph, paths::IGNORING_BYTES_PER_OBJECT) } else { 0 }
}

/// The peak of an analysis that shows what retains the most memory.
///
/// The tree of paths exists at that time too. It takes the room of the evaluation's queue, which does not.
pub fn with_retainers(graph: &Graph) -> u64 {
    let extra_edges = graph.edge_count().saturating_sub(graph.object_count());
    without_details(graph)
        + for_each_object(graph, dominators::BYTES_PER_OBJECT)
        + extra_edges as u64 * dominators::BYTES_PER_EXTRA_EDGE as u64
}

fn for_each_object(graph: &Graph, bytes: usize) -> u64 {
    graph.object_count() as u64 * bytes as u64
}

/// The most native memory that one report may take. As an error, it says that the work needs more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum MemoryLimit {
    /// The user's `max-memory`.
    #[error("it needs more native memory than max-memory={}; raise that limit", size(*.0).replace(' ', ""))]
    Given(u64),
    /// The default, which is half of the memory that the process has left.
    #[error("it needs more than {}, half of the memory that the process has left; max-memory=SIZE allows more", size(*.0))]
    HalfOfFree(u64),
    /// The user's `max-memory` is more than the process has left.
    #[error("it needs more native memory than there is: the process has only {} left; raise the limit of its container or address space", size(*.0))]
    AllFree(u64),
}

impl MemoryLimit {
    /// Takes the user's limit, and the memory that the process has left if that is known.
    pub fn new(max_memory: Option<u64>, free: Option<u64>) -> Self {
        let free = free.unwrap_or(u64::MAX);
        match max_memory {
            Some(given) if given <= free => Self::Given(given),
            Some(_) => Self::AllFree(free),
            None => Self::HalfOfFree(free / 2),
        }
    }

    /// Fails if `bytes` are more than the limit.
    #[inline]
    pub fn check(self, bytes: u64) -> Result<(), Self> {
        let (Self::Given(limit) | Self::HalfOfFree(limit) | Self::AllFree(limit)) = self;
        if bytes <= limit { Ok(()) } else { Err(self) }
    }
}
