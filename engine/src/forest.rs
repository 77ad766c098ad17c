//! The breadth-first search that gives each object its holder.
//!
//! Roots and references are taken rank by rank: one of a worse rank waits until all that the better ones
//! reach has been seen. So an object's path is the shortest of those whose worst rank is the best.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{Edge, Heap, LinkId, LinkKind, ObjectId, Root, RootKind};
use crate::search::{Rank, Searcher};

/// The holder of a root.
pub const NOBODY: ObjectId = ObjectId::MAX;
/// Above this many edges, finding one of them again by its target is too slow.
const WIDE: usize = 64;

/// A path to every object that a search has reached, in four bytes an object.
pub struct Forest {
    roots: FxHashMap<ObjectId, RootKind>,
    /// It starts as zeros, so that only the pages that a search touches take memory.
    holders: Vec<ObjectId>,
    /// The links that [`Forest::link`] could not find quickly.
    wide: FxHashMap<ObjectId, LinkId>,
}

/// A path, reference by reference.
#[derive(Debug, Clone)]
pub struct Trail {
    pub root: Root,
    pub edges: Vec<Edge>,
}

impl Trail {
    /// The object after that many references.
    pub fn object(&self, position: usize) -> ObjectId {
        position.checked_sub(1).map_or(self.root.object, |index| self.edges[index].to)
    }

    /// The references after that many, each with its holder.
    pub fn hops_from(&self, position: usize) -> impl Iterator<Item = (ObjectId, Edge)> {
        (position..self.edges.len()).map(|index| (self.object(index), self.edges[index]))
    }
}

impl Forest {
    pub fn new(objects: usize) -> Self {
        Self { roots: FxHashMap::default(), holders: vec![0; objects], wide: FxHashMap::default() }
    }

    /// The object before this one, or else why it is a root.
    #[inline]
    pub fn holder(&self, object: ObjectId) -> Result<ObjectId, RootKind> {
        match self.holders[object as usize] {
            NOBODY => Err(self.roots[&object]),
            holder => Ok(holder),
        }
    }

    /// The link by which its holder reaches an object.
    #[inline]
    pub fn link(&self, searcher: &Searcher<'_>, holder: ObjectId, object: ObjectId) -> LinkId {
        let edges = searcher.heap.graph.edges(holder);
        if edges.len() > WIDE {
            return self.wide.get(&object).copied().unwrap_or(edges[0].link);
        }
        searcher.link_between(holder, object).unwrap_or(Heap::CLASS_LINK)
    }

    pub fn trail(&self, searcher: &Searcher<'_>, mut object: ObjectId) -> Trail {
        let mut edges = Vec::new();
        loop {
            match self.holder(object) {
                Ok(holder) => {
                    edges.push(Edge { to: object, link: self.link(searcher, holder, object) });
                    object = holder;
                }
                Err(kind) => {
                    edges.reverse();
                    return Trail { root: Root { object, kind }, edges };
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, heap: &Heap, holder: ObjectId, edge: Edge, is_wide: bool) {
        self.holders[edge.to as usize] = holder;
        if is_wide && heap.link(edge).kind != LinkKind::Element {
            self.wide.insert(edge.to, edge.link);
        }
    }
}

/// Follows a search, and can narrow it.
pub trait Watcher {
    /// A reference leads to an object that is seen already. The holder is [`NOBODY`] for a root.
    fn again(&mut self, _holder: ObjectId, _edge: Edge) {}

    /// Whether to follow an object's references.
    fn enters(&mut self, _object: ObjectId) -> bool {
        true
    }
}

impl Watcher for () {}

/// A search under way. Objects that are put in `seen` beforehand are walls.
pub struct Growth<'a> {
    pub seen: FixedBitSet,
    pub forest: Option<Forest>,
    searcher: &'a Searcher<'a>,
    seeds: &'a [(Rank, Root)],
    queue: VecDeque<ObjectId>,
    waiting: [Vec<(ObjectId, Edge)>; Rank::Never as usize],
}

impl<'a> Growth<'a> {
    pub fn new(searcher: &'a Searcher<'a>, forest: Option<Forest>) -> Self {
        let seen = FixedBitSet::with_capacity(searcher.heap.graph.object_count());
        Self {
            seen,
            forest,
            searcher,
            seeds: &searcher.seeds,
            queue: VecDeque::new(),
            waiting: Default::default(),
        }
    }

    /// Goes on until only what is worse than `worst` is left.
    pub fn run(&mut self, worst: Rank, watcher: &mut impl Watcher) {
        use Rank::*;
        for rank in
            [Plain, Native, Passing, Ignored, Soft, Weak, Final].into_iter().filter(|&rank| rank <= worst)
        {
            while let [(next, root), rest @ ..] = self.seeds
                && *next == rank
            {
                self.seeds = rest;
                self.plant(*root, watcher);
            }
            for (holder, edge) in std::mem::take(&mut self.waiting[rank as usize]) {
                if self.seen.put(edge.to as usize) {
                    watcher.again(holder, edge);
                } else {
                    self.open(holder, edge);
                }
            }
            self.drain(rank, watcher);
        }
    }

    /// Has the next run go on from an object, though it be a wall.
    pub fn open(&mut self, holder: ObjectId, edge: Edge) {
        let heap = self.searcher.heap;
        self.queue.push_back(edge.to);
        if let Some(forest) = &mut self.forest {
            forest.add(heap, holder, edge, heap.graph.edges(holder).len() > WIDE);
        }
    }

    /// The references of that rank that the search has met and not taken.
    pub fn waiting(&self, rank: Rank) -> &[(ObjectId, Edge)] {
        &self.waiting[rank as usize]
    }

    fn plant(&mut self, root: Root, watcher: &mut impl Watcher) {
        if self.seen.put(root.object as usize) {
            return watcher.again(NOBODY, Edge { to: root.object, link: Heap::CLASS_LINK });
        }
        self.queue.push_back(root.object);
        if let Some(forest) = &mut self.forest {
            forest.holders[root.object as usize] = NOBODY;
            forest.roots.insert(root.object, root.kind);
        }
    }

    fn drain(&mut self, worst: Rank, watcher: &mut impl Watcher) {
        let Self { seen, forest, searcher, queue, waiting, .. } = self;
        let heap = searcher.heap;
        while let Some(holder) = queue.pop_front() {
            if !watcher.enters(holder) {
                continue;
            }
            let is_wide = heap.graph.edges(holder).len() > WIDE;
            searcher.each_edge(
                holder,
                #[inline(always)]
                |edge, rank| {
                    if rank > worst {
                        waiting.get_mut(rank as usize).into_iter().for_each(|list| list.push((holder, edge)));
                    } else if seen.put(edge.to as usize) {
                        watcher.again(holder, edge);
                    } else {
                        if rank == Rank::Free {
                            queue.push_front(edge.to);
                        } else {
                            queue.push_back(edge.to);
                        }
                        forest.iter_mut().for_each(|forest| forest.add(heap, holder, edge, is_wide));
                    }
                },
            );
        }
    }
}
