//! The paths that a search has found, stored as the parent of each object.

use rustc_hash::FxHashMap;

use super::ranked_graph::{NO_OBJECT, RankedGraph};
use crate::heap::{Edge, Heap, LinkId, LinkKind, ObjectId, Root, RootKind};
use crate::memory;

/// What a [`ShortestPathTree`] takes for each object of the heap.
pub const TREE_BYTES_PER_OBJECT: usize = size_of::<ObjectId>();
/// What a [`RawPath`] takes for each object on it. Along a linked list, that can be every object of the heap.
pub const PATH_BYTES_PER_OBJECT: usize = size_of::<Edge>();

/// If an object has more edges than this, finding one of them by its target is too slow.
const MAX_SCANNED_EDGES: usize = 64;

/// A path from a GC root to every object that a search has reached.
///
/// It does not store the link from a parent to its child. That is found again among the parent's edges.
pub struct ShortestPathTree {
    /// The parent of each object, or [`NO_OBJECT`] for a root. It starts as zeros, so only the pages that a
    /// search touches take memory.
    parents: Vec<ObjectId>,
    root_kinds: FxHashMap<ObjectId, RootKind>,
    /// The link to each child of a parent with too many edges to scan, unless the parent is an array.
    stored_links: FxHashMap<ObjectId, LinkId>,
}

/// What comes before an object on its path.
pub enum Parent {
    Object(ObjectId),
    /// Nothing does, since the object is a GC root.
    Root(RootKind),
}

/// One reference, with the object that has it.
#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub holder: ObjectId,
    pub edge: Edge,
}

/// A path from a GC root, with every reference on it. The root's object has the index 0.
#[derive(Debug)]
pub struct RawPath {
    pub root: Root,
    pub edges: Vec<Edge>,
}

impl RawPath {
    /// The object after `index` references.
    pub fn object(&self, index: usize) -> ObjectId {
        index.checked_sub(1).map_or(self.root.object, |edge| self.edges[edge].to)
    }

    pub fn last_object(&self) -> ObjectId {
        self.object(self.edges.len())
    }

    /// The reference from the object at `index` to the next.
    pub fn reference(&self, index: usize) -> Reference {
        Reference { holder: self.object(index), edge: self.edges[index] }
    }

    pub fn references(&self) -> impl Iterator<Item = Reference> {
        (0..self.edges.len()).map(|index| self.reference(index))
    }

    pub fn extend(&mut self, edges: &[Edge]) {
        memory::reserve_exact(&mut self.edges, edges.len());
        self.edges.extend_from_slice(edges);
    }
}

impl ShortestPathTree {
    pub fn new(object_count: usize) -> Self {
        Self {
            parents: memory::zeroed(object_count),
            root_kinds: FxHashMap::default(),
            stored_links: FxHashMap::default(),
        }
    }

    /// The parent of an object that the search has reached.
    #[inline]
    pub fn parent(&self, object: ObjectId) -> Parent {
        match self.parents[object as usize] {
            NO_OBJECT => Parent::Root(self.root_kinds[&object]),
            parent => Parent::Object(parent),
        }
    }

    /// The reference from a parent to its child.
    #[inline(always)]
    pub fn reference(&self, graph: &RankedGraph<'_>, parent: ObjectId, child: ObjectId) -> Reference {
        let link = if has_many_edges(graph.heap, parent) {
            self.stored_links.get(&child).copied().unwrap_or(graph.heap.graph.edges(parent)[0].link)
        } else {
            graph.link_between(parent, child).unwrap_or(Heap::CLASS_LINK)
        };
        Reference { holder: parent, edge: Edge { to: child, link } }
    }

    /// The path to an object that the search has reached.
    pub fn path_to(&self, graph: &RankedGraph<'_>, object: ObjectId) -> RawPath {
        // A path can have millions of references. Counting them first avoids a vector that doubles.
        let (mut top, mut length) = (object, 0);
        let root = loop {
            match self.parent(top) {
                Parent::Object(parent) => (top, length) = (parent, length + 1),
                Parent::Root(kind) => break Root { object: top, kind },
            }
        };
        let mut edges = memory::with_capacity(length);
        let mut child = object;
        while let Parent::Object(parent) = self.parent(child) {
            edges.push(self.reference(graph, parent, child).edge);
            child = parent;
        }
        edges.reverse();
        RawPath { root, edges }
    }

    pub(super) fn add_root(&mut self, root: Root) {
        self.parents[root.object as usize] = NO_OBJECT;
        memory::insert(&mut self.root_kinds, root.object, root.kind);
    }

    /// `has_many_edges` is the answer of [`has_many_edges`] for the holder. A search asks that once for all edges.
    #[inline(always)]
    pub(super) fn add_child(
        &mut self,
        heap: &Heap,
        Reference { holder, edge }: Reference,
        has_many_edges: bool,
    ) {
        self.parents[edge.to as usize] = holder;
        if has_many_edges && heap.link(edge).kind != LinkKind::Element {
            memory::insert(&mut self.stored_links, edge.to, edge.link);
        }
    }
}

#[inline(always)]
pub(super) fn has_many_edges(heap: &Heap, object: ObjectId) -> bool {
    heap.graph.edges(object).len() > MAX_SCANNED_EDGES
}
