//! Large heaps of the shapes that need the most memory.

use heapsets_engine::heap::*;
use heapsets_sketch::Sketch;

/// A set of objects of this heap is larger than the headroom that the engine keeps for small allocations. So the
/// headroom cannot hide an allocation that is unable to fail.
pub const OBJECTS: u32 = 600_000;

/// It gives the classes and fields of all heaps, and their first object.
const TEMPLATE: &str = "
    @Main FIRST node:Node next last:Last
    @Main LAST last
    node other node
    array:Node[] [] entry:$LinkedHashMap$Entry $HashMap$Node.value node
    entry before entry after entry
    map:$LinkedHashMap
    inner:$HashMap";

/// The parts of a heap while it is being made. Object 0 is the class `Main`, and object 1 is in `Main.FIRST`.
pub struct Draft {
    template: SnapshotBuilder,
    graph: GraphBuilder,
}

pub type Shape = fn(&mut Draft) -> Result<(), GraphFull>;

pub const SHAPES: [(&str, Shape); 5] = [
    ("linked list", linked_list),
    ("queue with a head and a tail", queue),
    ("binary tree", binary_tree),
    ("array", array),
    ("linked map", linked_map),
];

impl Draft {
    pub fn new() -> Self {
        Self { template: Sketch::new(TEMPLATE).builder(), graph: GraphBuilder::default() }
    }

    pub fn fill(mut self, shape: Shape) -> Result<SnapshotBuilder, GraphFull> {
        self.add_objects("java.lang.Class", 1)?;
        self.add_edges("FIRST", [(0, 1)])?;
        shape(&mut self)?;
        Ok(SnapshotBuilder { graph: self.graph.finish()?, ..self.template })
    }

    fn add_objects(&mut self, class: &str, count: u32) -> Result<(), GraphFull> {
        let (class, _) = self.template.classes.iter().find(|(_, it)| it.name == class).unwrap();
        // Every eighth object is too large for the table of small sizes.
        (0..count).try_for_each(|index| {
            self.graph.add_object(class, if index % 8 == 7 { 70_000 } else { 16 }).map(drop)
        })
    }

    fn add_edges(
        &mut self,
        name: &str,
        edges: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<(), GraphFull> {
        let is_named = |link: &Link| link.name.as_deref().unwrap_or(link.kind.name()) == name;
        let link = self.template.links.iter().position(is_named).unwrap() as LinkId;
        edges.into_iter().try_for_each(|(from, to)| self.graph.add_edge(from, Edge { to, link }))
    }
}

pub fn linked_list(heap: &mut Draft) -> Result<(), GraphFull> {
    heap.add_objects("Node", OBJECTS - 2)?;
    heap.add_objects("Last", 1)?;
    heap.add_edges("next", (2..OBJECTS).map(|node| (node - 1, node)))
}

/// The other holder of the last object is a path along the whole list.
pub fn queue(heap: &mut Draft) -> Result<(), GraphFull> {
    linked_list(heap)?;
    heap.add_edges("LAST", [(0, OBJECTS - 1)])
}

/// Every object has two holders.
pub fn doubly_linked_list(heap: &mut Draft) -> Result<(), GraphFull> {
    queue(heap)?;
    heap.add_edges("other", (2..OBJECTS - 1).map(|node| (node, node - 1)))
}

/// Nearly every object has a lower id than its holder.
pub fn reversed_list(heap: &mut Draft) -> Result<(), GraphFull> {
    heap.add_objects("Node", OBJECTS - 1)?;
    heap.add_edges("next", (3..OBJECTS).map(|node| (node, node - 1)).chain([(1, OBJECTS - 1)]))
}

fn binary_tree(heap: &mut Draft) -> Result<(), GraphFull> {
    heap.add_objects("Node", OBJECTS - 2)?;
    heap.add_objects("Last", 1)?;
    heap.add_edges("next", (2..OBJECTS).map(|node| (node / 2, node)))?;
    heap.add_edges("other", [(OBJECTS - 2, OBJECTS - 1)])
}

pub fn array(heap: &mut Draft) -> Result<(), GraphFull> {
    heap.add_objects("Node[]", 1)?;
    heap.add_objects("Node", OBJECTS - 3)?;
    heap.add_objects("Last", 1)?;
    heap.add_edges("element", (2..OBJECTS).map(|node| (1, node)))?;
    heap.add_edges("next", [(2, OBJECTS - 1)])
}

/// Each entry has a value, which has two more objects. The last value refers to the one `Last`.
pub fn linked_map(heap: &mut Draft) -> Result<(), GraphFull> {
    let count = (OBJECTS - 3) / 4;
    let entries = 2..2 + count;
    heap.add_objects("Node[]", 1)?;
    heap.add_objects("java.util.LinkedHashMap$Entry", count)?;
    heap.add_objects("Node", 3 * count)?;
    heap.add_objects("Last", 1)?;
    heap.add_edges("element", entries.clone().map(|entry| (1, entry)))?;
    heap.add_edges("value", entries.clone().map(|entry| (entry, entry + count)))?;
    heap.add_edges("before", entries.clone().skip(1).map(|entry| (entry, entry - 1)))?;
    heap.add_edges("after", entries.clone().skip(1).map(|entry| (entry - 1, entry)))?;
    heap.add_edges("next", (entries.end..2 + 3 * count).map(|node| (node, node + count)))?;
    heap.add_edges("other", entries.rev().take(2).map(|entry| (entry + count, 2 + 4 * count)))
}
