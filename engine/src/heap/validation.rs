//! Checks what a source has recorded, so that the analysis can index by any id without a check of its own.
//!
//! It reads each array once, from start to end.

use super::graph::Graph;
use super::ids::{ClassId, LinkId, ObjectId};
use super::links::{Link, LinkKind};
use super::model::Heap;
use super::roots::RootKind;

/// The first fault that was found in the parts of a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InvalidSnapshot {
    /// An id is out of range.
    #[error("{part} refers to {table} {id}, and there are only {count}")]
    UnknownId {
        /// The part of the snapshot that has the id.
        part: &'static str,
        /// What the id stands for: an object, a class, a link or a generation.
        table: &'static str,
        /// The id itself.
        id: u32,
        /// The length of that table.
        count: usize,
    },
    /// The edge ranges of the objects overlap, or do not cover the edges.
    #[error("the edges are not in the order of their objects")]
    EdgeOrder,
    /// An object is marked as large, and the table of large sizes does not have it.
    #[error("object {0} has no size")]
    MissingSize(ObjectId),
    /// The first link is not [`Heap::CLASS_LINK`].
    #[error("the first link is not the one from an object to its class")]
    ClassLink,
    /// There is no open generation, or there are more ages than objects.
    #[error("the generations do not fit the objects")]
    Generations,
}

type Checked = Result<(), InvalidSnapshot>;

pub fn check_heap(heap: &Heap) -> Checked {
    if heap.links.first() != Some(&Link::of_kind(LinkKind::Class)) {
        return Err(InvalidSnapshot::ClassLink);
    }
    check_layout(&heap.graph)?;
    check_classes(heap, "an object", heap.graph.classes.iter().copied())?;
    let edges = heap.graph.edges.iter().map(|edge| (edge.to, edge.link));
    let largest = edges.reduce(|most, next| (most.0.max(next.0), most.1.max(next.1)));
    check_objects(heap, "an edge", largest.map(|(object, _)| object))?;
    check_links(heap, "an edge", largest.map(|(_, link)| link))?;
    check_classes(heap, "a field", heap.links.iter().filter_map(|link| link.declared_by))?;
    for (_, class) in heap.classes.iter() {
        let related = class.supertypes.iter().copied().chain(class.innermost).chain(class.loader_class);
        check_classes(heap, "a class", related)?;
        check_objects(heap, "a class", class.mirror.into_iter().chain(class.loader))?;
    }
    for root in &heap.roots {
        check_objects(heap, "a root", [root.object])?;
        if let RootKind::Frame { thread, link } = root.kind {
            check_objects(heap, "a stack frame", [thread])?;
            check_links(heap, "a stack frame", [link])?;
        }
    }
    let values = heap.readings.iter().flat_map(|reading| &reading.values);
    check_objects(heap, "a field value", values.map(|&(object, _)| object))?;
    check_generations(heap)
}

pub fn check_objects(heap: &Heap, part: &'static str, ids: impl IntoIterator<Item = ObjectId>) -> Checked {
    check_ids(part, "object", heap.graph.object_count(), ids)
}

pub fn check_classes(heap: &Heap, part: &'static str, ids: impl IntoIterator<Item = ClassId>) -> Checked {
    check_ids(part, "class", heap.classes.count(), ids)
}

fn check_links(heap: &Heap, part: &'static str, ids: impl IntoIterator<Item = LinkId>) -> Checked {
    check_ids(part, "link", heap.links.len(), ids)
}

fn check_layout(graph: &Graph) -> Checked {
    let ends = (graph.starts.first(), graph.starts.last().map(|&end| end as usize));
    if ends != (Some(&0), Some(graph.edges.len())) || !graph.starts.is_sorted() {
        return Err(InvalidSnapshot::EdgeOrder);
    }
    // Few objects are large, and a whole block is searched much faster than each size in turn.
    const BLOCK: usize = 256;
    let blocks = (0_usize..).step_by(BLOCK).zip(graph.sizes.small.chunks(BLOCK));
    let sizes =
        blocks.filter(|(_, block)| block.contains(&u16::MAX)).flat_map(|(first, block)| (first..).zip(block));
    let mut large = sizes.filter(|&(_, &size)| size == u16::MAX).map(|(object, _)| object as ObjectId);
    match large.find(|object| !graph.sizes.large.contains_key(object)) {
        Some(object) => Err(InvalidSnapshot::MissingSize(object)),
        None => Ok(()),
    }
}

fn check_generations(heap: &Heap) -> Checked {
    let generations = &heap.generations;
    if generations.names.is_empty() || generations.closed.len() > heap.graph.object_count() {
        return Err(InvalidSnapshot::Generations);
    }
    // The numbers count from one, and the last generation is open, so no object has its number.
    check_ids("an object", "generation", generations.names.len(), generations.closed.iter().copied())?;
    check_classes(heap, "a generation", generations.untracked.maximum().map(|class| class as ClassId))
}

fn check_ids(
    part: &'static str,
    table: &'static str,
    count: usize,
    ids: impl IntoIterator<Item = u32>,
) -> Checked {
    match ids.into_iter().reduce(u32::max) {
        Some(id) if id as usize >= count => Err(InvalidSnapshot::UnknownId { part, table, id, count }),
        _ => Ok(()),
    }
}
