//! The searches of the whole graph. Each is linear in the objects and edges that it reaches.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{Edge, Heap, LinkId, LinkKind, ObjectId, Root, RootKind, Strength};

/// The holder of a root, and of garbage.
pub const NOBODY: ObjectId = ObjectId::MAX;
/// Above this many edges, finding one of them again by its target is too slow.
const WIDE: usize = 64;

/// A heap, with what a search asks at every edge in tables small enough to stay in the cache.
pub struct Searcher<'a> {
    heap: &'a Heap,
    strengths: Vec<Strength>,
    mirrors: Vec<ObjectId>,
}

/// A shortest path to every live object, in five bytes an object.
pub struct Forest {
    /// Where the paths start.
    pub roots: FxHashMap<ObjectId, RootKind>,
    /// By object, the one before it.
    pub holders: Vec<ObjectId>,
    /// By object, the length of its path, up to 255.
    pub depths: Vec<u8>,
    /// The links that [`Forest::link`] could not find quickly.
    wide: FxHashMap<ObjectId, LinkId>,
}

impl<'a> Searcher<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let strengths = heap.links.iter().map(|link| link.strength).collect();
        Self {
            heap,
            strengths,
            mirrors: heap.classes.iter().map(|(_, class)| class.mirror.unwrap_or(NOBODY)).collect(),
        }
    }

    /// Sorts the objects into the four scopes by a breadth-first search, in which a weaker edge waits until all firmer
    /// ones are exhausted. Classes that are never unloaded start it too, so that a path begins at a static
    /// field rather than inside the application's loader.
    pub fn scopes(&self, with_paths: bool) -> ([FixedBitSet; 4], Option<Forest>) {
        let (heap, count) = (self.heap, self.heap.graph.object_count());
        let permanent = heap.classes.iter().filter_map(|(_, class)| class.mirror.filter(|_| class.permanent));
        let mut seeds: Vec<_> = permanent.map(|object| Root { object, kind: RootKind::Class }).collect();
        seeds.extend(&heap.roots);
        seeds.sort_by_key(|root| root.kind);
        let mut forest = with_paths.then(|| Forest {
            roots: seeds.iter().rev().map(|root| (root.object, root.kind)).collect(),
            holders: vec![NOBODY; count],
            depths: vec![0; count],
            wide: FxHashMap::default(),
        });
        let mut seen = FixedBitSet::with_capacity(count);
        let mut queue: VecDeque<_> =
            seeds.iter().map(|root| root.object).filter(|&root| !seen.put(root as usize)).collect();
        let mut waiting: [Vec<(ObjectId, Edge)>; 4] = Default::default();
        // Soft comes before weak, so that a path names the reference that keeps an object longer.
        let [strong, _, weak, live] = [Strength::Strong, Strength::Soft, Strength::Weak, Strength::Final]
            .map(|strength| {
                let mut reach =
                    |holder: ObjectId, edge: Edge, is_wide: bool, queue: &mut VecDeque<ObjectId>| {
                        if !seen.put(edge.to as usize) {
                            queue.push_back(edge.to);
                            forest.iter_mut().for_each(|forest| forest.add(heap, holder, edge, is_wide));
                        }
                    };
                for (holder, edge) in std::mem::take(&mut waiting[strength as usize]) {
                    reach(holder, edge, heap.graph.edges(holder).len() > WIDE, &mut queue);
                }
                while let Some(holder) = queue.pop_front() {
                    let is_wide = heap.graph.edges(holder).len() > WIDE;
                    self.each_edge(holder, |edge, needed| {
                        if needed <= strength {
                            reach(holder, edge, is_wide, &mut queue);
                        } else if needed != Strength::None {
                            waiting[needed as usize].push((holder, edge));
                        }
                    });
                }
                seen.clone()
            });
        seen.toggle_range(..);
        let (weak_or_soft, pending) = (&weak ^ &strong, &live ^ &weak);
        ([strong, weak_or_soft, pending, seen], forest)
    }

    /// Adds to `seen` all that the objects `from` reach strongly without passing through anything seen before.
    pub fn spread_strongly(&self, from: impl Iterator<Item = ObjectId>, seen: &mut FixedBitSet) {
        // Breadth-first is the order in which the direct walker numbers objects, so memory is read forwards.
        let mut queue = VecDeque::new();
        let mut from = from.fuse();
        while let Some(holder) = from.next().or_else(|| queue.pop_front()) {
            self.each_edge(holder, |edge, strength| {
                if strength == Strength::Strong && !seen.put(edge.to as usize) {
                    queue.push_back(edge.to);
                }
            });
        }
    }

    #[inline(always)]
    fn each_edge(&self, holder: ObjectId, mut visit: impl FnMut(Edge, Strength)) {
        for &edge in self.heap.graph.edges(holder) {
            visit(edge, self.strengths[edge.link as usize]);
        }
        let to = self.mirrors[self.heap.graph.class(holder) as usize];
        if to != NOBODY {
            visit(Edge { to, link: Heap::CLASS_LINK }, Strength::Strong);
        }
    }
}

impl Forest {
    #[inline]
    fn add(&mut self, heap: &Heap, holder: ObjectId, edge: Edge, is_wide: bool) {
        self.holders[edge.to as usize] = holder;
        self.depths[edge.to as usize] = self.depths[holder as usize].saturating_add(1);
        if is_wide && heap.link(edge).kind != LinkKind::Element {
            self.wide.insert(edge.to, edge.link);
        }
    }

    /// The link by which its holder reaches an object: the first of the firmest.
    pub fn link(&self, heap: &Heap, object: ObjectId) -> LinkId {
        let holder = self.holders[object as usize];
        let edges = heap.graph.edges(holder);
        if edges.len() > WIDE {
            return self.wide.get(&object).copied().unwrap_or(edges[0].link);
        }
        let class = heap.class_of(holder).mirror.map(|to| Edge { to, link: Heap::CLASS_LINK });
        let edges = edges.iter().copied().chain(class).filter(|edge| edge.to == object);
        edges.min_by_key(|&edge| heap.link(edge).strength).map_or(Heap::CLASS_LINK, |edge| edge.link)
    }
}
