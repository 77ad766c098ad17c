//! How much native memory a capture and its analysis need, and how much they may take.
//!
//! A source counts the arrays that it fills, and adds the figures here for everything else. So it can give up
//! during the pause, before the analysis would run out.
//!
//! The figures for the analysis come from the engine, which states each next to the arrays that it counts. They
//! cover the usual shapes of heaps, and analysis/tests/memory checks them. An unusual heap can need more. The default
//! limit leaves room for that, and the engine survives a refused allocation.

use std::fmt;

use heapsets_engine::evaluate;
use heapsets_engine::explain::{dominators, holders, paths};
use heapsets_engine::heap::{Edge, Graph, Heap};
use heapsets_engine::language::SetDefinition;
use heapsets_formats::text::size;

/// What the JVM allocates for one JVMTI tag: an entry, a weak handle, and a share of its table.
pub const TAG_BYTES: u64 = 64;
/// A weak slot: the JVM's own, and our reference to it.
pub const SLOT_BYTES: u64 = 18;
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

/// The peak of an analysis that gives the tree of holders.
///
/// The tree of paths takes the room of the evaluation's queue here too. The number of nodes goes with the number
/// of classes, not with that of objects.
pub fn with_holders(heap: &Heap) -> u64 {
    const NODES_PER_CLASS: usize = 20;
    let nodes = (NODES_PER_CLASS * heap.classes.count()).min(holders::MAX_NODES);
    without_holder_nodes(&heap.graph) + (nodes * holders::BYTES_PER_NODE) as u64
}

/// The most nodes that the tree of holders may have within a limit. An unusual heap would give more.
pub fn max_holder_nodes(graph: &Graph, limit: MemoryLimit) -> usize {
    let room = limit.bytes().saturating_sub(without_holder_nodes(graph));
    (room / holders::BYTES_PER_NODE as u64).min(holders::MAX_NODES as u64) as usize
}

fn without_holder_nodes(graph: &Graph) -> u64 {
    without_details(graph) + for_each_object(graph, holders::BYTES_PER_OBJECT)
}

/// The bytes needed to add a tree with this number of `nodes` to a series, and to find and render the growth.
pub fn for_growth(nodes: usize) -> u64 {
    const BYTES_PER_NODE: u64 = 640;
    const FOR_ENTRIES: u64 = 2 << 20;
    nodes as u64 * BYTES_PER_NODE + FOR_ENTRIES
}

/// A guess at the peak of a whole report, retainers included, from the bytes that the Java heap has in use.
///
/// It takes the heap for small objects with two references each, as in collections. A heap of large primitive
/// arrays, or one with much garbage, needs far less.
pub fn estimate(heap_in_use: u64) -> u64 {
    const OBJECT_SIZE: u64 = 32;
    estimate_for_objects(heap_in_use / OBJECT_SIZE)
}

/// The same from the number of objects.
pub fn estimate_for_objects(objects: u64) -> u64 {
    /// An object's class, its size, and where its references start.
    const IN_GRAPH: usize = 10;
    let graph = IN_GRAPH + 2 * size_of::<Edge>();
    let analysis =
        evaluate::BYTES_PER_OBJECT + dominators::BYTES_PER_OBJECT + dominators::BYTES_PER_EXTRA_EDGE;
    objects.saturating_mul((graph + analysis) as u64)
}

fn for_each_object(graph: &Graph, bytes: usize) -> u64 {
    graph.object_count() as u64 * bytes as u64
}

/// The most native memory that one report may take.
///
/// That is the user's `max-memory`, but no more than the process has left. The default is half of what it has left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MemoryLimit {
    max_memory: Option<u64>,
    free: u64,
}

impl MemoryLimit {
    /// Takes the user's limit, and the memory that the process has left if that is known.
    pub fn new(max_memory: Option<u64>, free: Option<u64>) -> Self {
        Self { max_memory, free: free.unwrap_or(u64::MAX) }
    }

    /// The limit itself.
    #[inline]
    pub fn bytes(self) -> u64 {
        self.max_memory.map_or(self.free / 2, |given| given.min(self.free))
    }

    /// Fails if `bytes` are more than the limit. The error takes them for the whole need. If they are only what
    /// the work has taken so far, use [`MemoryShortage::about`] or [`MemoryShortage::so_far`] on it.
    #[inline]
    pub fn check(self, bytes: u64) -> Result<(), MemoryShortage> {
        if bytes <= self.bytes() {
            Ok(())
        } else {
            Err(MemoryShortage { limit: self, need: Need::Exactly(bytes) })
        }
    }
}

/// Some work needs more than its limit. The text says what would be enough.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub struct MemoryShortage {
    /// The limit that it has met.
    pub limit: MemoryLimit,
    /// What it needs.
    pub need: Need,
}

/// A number of bytes, and how well it is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// All of the work has been counted.
    Exactly(u64),
    /// An estimate for work that was stopped midway.
    About(u64),
    /// What such work had taken when it was stopped.
    AtLeast(u64),
}

impl MemoryShortage {
    /// For work that was stopped midway, with an [`estimate`] of its whole need. If the work has already taken
    /// more than that, the guess is twice what it has taken.
    pub fn about(self, estimate: u64) -> Self {
        let taken = self.bytes();
        Self { need: Need::About(if estimate > taken { estimate } else { taken.saturating_mul(2) }), ..self }
    }

    /// For work that was stopped midway, when there is no estimate. The text then names no amount.
    pub fn so_far(self) -> Self {
        Self { need: Need::AtLeast(self.bytes()), ..self }
    }

    fn bytes(self) -> u64 {
        let (Need::Exactly(bytes) | Need::About(bytes) | Need::AtLeast(bytes)) = self.need;
        bytes
    }

    /// What to change, if an amount is known: the option, the memory that the process has, or both.
    fn remedy(self) -> Option<String> {
        let (need, would_do) = match self.need {
            Need::Exactly(bytes) => (bytes, "would do"),
            Need::About(bytes) => (bytes, "would probably do"),
            Need::AtLeast(_) => return None,
        };
        // The heap of a running program is a little different at the next try.
        let wanted = need.saturating_add(need / 20);
        let MemoryLimit { max_memory, free } = self.limit;
        let option = format!("max-memory={}", rounded_up(wanted));
        if need <= free {
            return Some(format!("{option} {would_do}"));
        }
        let room = format!(
            "{} more for its container (or twice as much for ulimit -v or -d)",
            rounded_up(wanted - free)
        );
        Some(if max_memory.is_some_and(|given| given >= need) {
            format!("{room} {would_do}")
        } else {
            format!("{option} {would_do}, with {room}")
        })
    }
}

impl fmt::Display for MemoryShortage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = size(self.limit.bytes());
        let (cause, general_remedy) = match self.limit.max_memory {
            None => (
                format!("it needs more than {limit}, half of the memory that the process has left"),
                "max-memory=SIZE allows more",
            ),
            Some(given) if given <= self.limit.free => (
                format!("it needs more native memory than max-memory={}", limit.replace(' ', "")),
                "raise that limit",
            ),
            Some(_) => (
                format!("it needs more native memory than there is: the process has only {limit} left"),
                "raise the limit of its container or address space",
            ),
        };
        write!(out, "{cause}; {}", self.remedy().as_deref().unwrap_or(general_remedy))
    }
}

/// A size as options take it, rounded up to two significant digits: `37M`, `1300M`.
fn rounded_up(bytes: u64) -> String {
    let (unit, letter) = if bytes > 990 << 10 { (1 << 20, 'M') } else { (1 << 10, 'K') };
    let count = bytes.div_ceil(unit).max(1);
    format!("{}{letter}", count.next_multiple_of(10_u64.pow(count.ilog10().saturating_sub(1))))
}
