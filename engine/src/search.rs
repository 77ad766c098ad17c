//! The searches of the whole graph. Each is linear in the objects and edges that it reaches.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::collections::Collections;
use crate::forest::{Forest, Growth, NOBODY, Watcher};
use crate::heap::{ClassId, Edge, Heap, Link, LinkId, LinkKind, ObjectId, Root, RootKind, Strength};
use crate::ignoring::IgnoredFields;

/// How well a root or reference explains that an object is held. A search takes one only when all better
/// ones are exhausted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// From node to node of a collection. It adds nothing to a path's length, so that neither a hash
    /// collision nor a long list makes another path the shorter one.
    Free,
    /// Classes that are never unloaded, threads, fields and array slots.
    Plain,
    /// The roots of native code and of the JVM.
    Native,
    /// Locals, and the second ways into a collection or reference, which come and go.
    Passing,
    /// A field that the set ignores. This is the last of the strong ranks.
    Ignored,
    /// Before weak, so that a path names the reference that keeps an object longer.
    Soft,
    Weak,
    Final,
    Never,
}

/// A heap, with what a search asks at every edge in tables small enough to stay in the cache.
#[derive(Clone)]
pub struct Searcher<'a> {
    pub heap: &'a Heap,
    pub collections: Arc<Collections>,
    /// The roots, the best first. Classes that are never unloaded are among them, so that a path begins at a
    /// static field rather than inside the application's loader.
    pub seeds: Vec<(Rank, Root)>,
    pub ignored: IgnoredFields,
    ranks: Vec<Rank>,
    mirrors: Vec<ObjectId>,
    mirrored: FxHashMap<ObjectId, ClassId>,
    class_class: Option<ClassId>,
}

/// The shortest paths to all live objects, and what the search learnt on its way.
pub struct Survey {
    pub forest: Forest,
    /// The objects with more than one strong holder.
    pub shared: FixedBitSet,
    /// The objects that the next collection will keep, unless memory is short.
    pub lasting: FixedBitSet,
}

struct Sharing(Option<FixedBitSet>);

impl Watcher for Sharing {
    #[inline(always)]
    fn again(&mut self, _: ObjectId, edge: Edge) {
        self.0.iter_mut().for_each(|shared| shared.insert(edge.to as usize));
    }
}

impl<'a> Searcher<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let collections = Arc::new(Collections::new(heap));
        let mirrored = heap.classes.iter().filter_map(|(id, class)| Some((class.mirror?, id))).collect();
        Self {
            heap,
            seeds: seeds(heap, &mirrored),
            ignored: IgnoredFields::default(),
            ranks: (0..).zip(&heap.links).map(|(id, link)| rank(heap, &collections, id, link)).collect(),
            mirrors: heap.classes.iter().map(|(_, class)| class.mirror.unwrap_or(NOBODY)).collect(),
            class_class: mirrored.keys().next().map(|&mirror| heap.graph.class(mirror)),
            mirrored,
            collections,
        }
    }

    /// The same heap, with these fields at the rank [`Rank::Ignored`].
    pub fn ignoring(&self, ignored: IgnoredFields) -> Self {
        let mut ranks = self.ranks.clone();
        ignored.links().for_each(|link| ranks[link as usize] = Rank::Ignored);
        Self { ignored, ranks, ..self.clone() }
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    #[inline]
    pub fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        let is_class = Some(self.heap.graph.class(object)) == self.class_class;
        is_class.then(|| self.mirrored.get(&object).copied()).flatten()
    }

    /// Sorts the objects into the four scopes.
    pub fn scopes(&self, with_paths: bool) -> ([FixedBitSet; 4], Option<Survey>) {
        let count = self.heap.graph.object_count();
        let mut growth = Growth::new(self, with_paths.then(|| Forest::new(count)));
        let mut sharing = Sharing(with_paths.then(|| FixedBitSet::with_capacity(count)));
        growth.run(Rank::Ignored, &mut sharing);
        let strong = growth.seen.clone();
        let [lasting, weak, live] = [Rank::Soft, Rank::Weak, Rank::Final].map(|rank| {
            growth.run(rank, &mut Sharing(None));
            growth.seen.clone()
        });
        growth.seen.toggle_range(..);
        let survey = growth.forest.zip(sharing.0).map(|(forest, shared)| Survey { forest, shared, lasting });
        let (weak_or_soft, pending) = (&weak ^ &strong, &live ^ &weak);
        ([strong, weak_or_soft, pending, growth.seen], survey)
    }

    /// Adds to `seen` all that the objects `from` reach strongly without passing through anything seen before.
    pub fn spread_strongly(&self, from: impl Iterator<Item = ObjectId>, seen: &mut FixedBitSet) {
        // Breadth-first is the order in which the direct walker numbers objects, so memory is read forwards.
        let mut queue = VecDeque::new();
        let mut from = from.fuse();
        while let Some(holder) = from.next().or_else(|| queue.pop_front()) {
            self.each_edge(holder, |edge, rank| {
                if rank <= Rank::Ignored && !seen.put(edge.to as usize) {
                    queue.push_back(edge.to);
                }
            });
        }
    }

    /// Visits an object's references, the one to its class last.
    #[inline(always)]
    pub fn each_edge(&self, holder: ObjectId, mut visit: impl FnMut(Edge, Rank)) {
        for &edge in self.heap.graph.edges(holder) {
            visit(edge, self.rank(holder, edge.link));
        }
        if let Some(edge) = self.class_edge(holder) {
            visit(edge, Rank::Plain);
        }
    }

    #[inline(always)]
    pub fn class_edge(&self, holder: ObjectId) -> Option<Edge> {
        let to = self.mirrors[self.heap.graph.class(holder) as usize];
        (to != NOBODY).then_some(Edge { to, link: Heap::CLASS_LINK })
    }

    #[inline(always)]
    pub fn rank(&self, holder: ObjectId, link: LinkId) -> Rank {
        match self.ranks[link as usize] {
            Rank::Ignored if self.ignored.rule(self.heap.graph.class(holder), link).is_none() => Rank::Plain,
            rank => rank,
        }
    }

    /// The first of the best links from one object to another.
    #[inline]
    pub fn link_between(&self, holder: ObjectId, to: ObjectId) -> Option<LinkId> {
        let mut best = (Rank::Never, None);
        for edge in self.heap.graph.edges(holder).iter().filter(|edge| edge.to == to) {
            match self.rank(holder, edge.link) {
                Rank::Free | Rank::Plain => return Some(edge.link),
                rank if rank < best.0 => best = (rank, Some(edge.link)),
                _ => {}
            }
        }
        self.class_edge(holder).filter(|edge| edge.to == to).map(|edge| edge.link).or(best.1)
    }
}

fn rank(heap: &Heap, collections: &Collections, id: LinkId, link: &Link) -> Rank {
    let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
    match (link.strength, link.kind, owner, link.name.as_deref()) {
        (Strength::Soft, ..) => Rank::Soft,
        (Strength::Weak, ..) => Rank::Weak,
        (Strength::Final, ..) => Rank::Final,
        (Strength::None, ..) => Rank::Never,
        (_, LinkKind::Local | LinkKind::JniLocal | LinkKind::RunningMethod, ..)
        | (_, _, "java.lang.ref.Reference", Some("next" | "discovered"))
        | (_, _, "java.lang.ref.ReferenceQueue", Some("head"))
        | (_, _, "java.util.LinkedHashMap", Some("head" | "tail"))
        | (_, _, "java.util.LinkedHashMap$Entry", _) => Rank::Passing,
        _ if collections.joins_nodes(id) => Rank::Free,
        _ => Rank::Plain,
    }
}

/// Their order decides between paths of one length, so it does not depend on the order of loading.
fn seeds(heap: &Heap, mirrored: &FxHashMap<ObjectId, ClassId>) -> Vec<(Rank, Root)> {
    let permanent = heap.classes.iter().filter(|(_, class)| class.permanent);
    let mut classes: Vec<_> = permanent.filter_map(|(_, class)| Some((&class.name, class.mirror?))).collect();
    classes.sort_unstable();
    let classes =
        classes.into_iter().map(|(_, object)| (Rank::Plain, Root { object, kind: RootKind::Class }));
    let rank = |root: &Root| match root.kind {
        RootKind::Class => match mirrored.get(&root.object) {
            Some(&class) if heap.classes[class].permanent => None,
            Some(_) => Some(Rank::Plain),
            None => Some(Rank::Native),
        },
        RootKind::Thread => Some(Rank::Plain),
        RootKind::JniGlobal | RootKind::Jvm => Some(Rank::Native),
        RootKind::Monitor | RootKind::Frame { .. } => Some(Rank::Passing),
    };
    // A stack is listed from its top, and the frame nearest to its bottom is the one that stays.
    let others = heap.roots.iter().rev().filter_map(|root| Some((rank(root)?, *root)));
    let mut seeds: Vec<_> = classes.chain(others).collect();
    seeds.sort_by_key(|&(rank, root)| (rank, matches!(root.kind, RootKind::Jvm | RootKind::Monitor)));
    seeds
}
