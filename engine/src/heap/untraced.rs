//! The objects to which a source has recorded no path, although something may hold them.
//!
//! A heap dump lacks some references, such as those from a class to its `ClassValue` values. So an object without a
//! path is either held in a way that is not recorded, or it is garbage. Only the *tops* of such objects are listed:
//! the fewest from which all the others can be reached.
//!
//! ```text
//!   class App → a          a has a path
//!   map → entry → b        map is a top
//!   c ⇄ d → e              c is a top, and stands for the cycle
//! ```
//!
//! A top that is taken for held becomes a GC root of the kind [`RootKind::Unknown`](super::RootKind::Unknown). Such a
//! root holds only what no recorded root holds strongly, so it changes no other object's path or retained size.

use super::graph::Edge;
use super::ids::ObjectId;
use super::jdk::{self, Fillers};
use super::links::Strength;
use super::liveness::live_objects;
use super::model::Heap;
use super::object_set::ObjectSet;
use crate::memory;

/// Whether the JVM collected its garbage just before the heap was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collected {
    /// The objects without a path have to tell that.
    Unknown,
    /// Whole holders are missing from the source, so all objects without a path are taken for held.
    Assumed,
}

/// The objects of a heap that have no recorded path.
#[derive(Debug)]
pub struct Untraced {
    /// The objects that the recorded roots hold strongly.
    pub traced: ObjectSet,
    /// The objects for which the recorded references give no reason to be there.
    pub without_path: ObjectSet,
    /// The tops that are taken for held.
    pub held: Vec<ObjectId>,
    /// The tops that are taken for garbage.
    pub dropped: Vec<ObjectId>,
    /// Whether the heap seems to have been recorded with its garbage.
    pub has_garbage: bool,
    /// The size of all objects without a path, apart from those that look like the collector's fillers.
    pub bytes: u64,
}

impl Untraced {
    pub(super) fn find(heap: &Heap, collected: Collected) -> Self {
        let strong: Vec<_> = heap.links.iter().map(|link| link.strength == Strength::Strong).collect();
        let traced = live_objects(heap, &strong);
        let mut search = Search::new(heap, traced.clone());
        // A collection clears a weak or phantom reference, unless something else holds its referent. So after one, an
        // object that only such references lead to is held.
        let survives = |strength| !matches!(strength, Strength::Weak | Strength::None);
        search.go_on(survives);
        let mut tops = search.tops(survives);
        let class_name = |object: ObjectId| heap.class_of(object).name.as_str();
        let is_of = |test: fn(&str) -> bool| {
            let classes = heap.classes.select(|_, class| test(&class.name));
            move |&object: &ObjectId| classes.contains(heap.graph.class(object) as usize)
        };
        let (is_filler, is_class_value_map) =
            (is_of(Fillers::can_be_in_dump), is_of(jdk::is_class_value_map));
        let has_garbage =
            collected == Collected::Unknown && jdk::shows_garbage(tops.iter().map(|&top| class_name(top)));
        if has_garbage {
            search.go_on(|strength| strength != Strength::None);
        }
        let without_path = search.marked.complement();
        let size = |object: ObjectId| heap.graph.size(object);
        let fillers = tops.iter().copied().filter(|top| is_filler(top) && without_path.contains(*top));
        let bytes = without_path.iter().map(size).sum::<u64>() - fillers.map(size).sum::<u64>();
        let is_held = |top: &ObjectId| if has_garbage { is_class_value_map(top) } else { !is_filler(top) };
        let held = memory::collect(tops.iter().copied().filter(is_held));
        tops.retain(|top| !is_held(top));
        Self { traced, without_path, held, dropped: tops, has_garbage, bytes }
    }
}

/// Marks further objects, along the references of some strengths.
struct Search<'a> {
    heap: &'a Heap,
    marked: ObjectSet,
    stack: Vec<ObjectId>,
    /// The references that are not strong, and lead to an object that was not marked at first. Each has its holder.
    weaker: Vec<(ObjectId, Edge)>,
}

impl<'a> Search<'a> {
    fn new(heap: &'a Heap, marked: ObjectSet) -> Self {
        let is_weaker: Vec<_> = heap.links.iter().map(|link| link.strength != Strength::Strong).collect();
        let mut weaker = Vec::new();
        for (holder, _, edges) in heap.graph.objects(0..heap.graph.object_count() as ObjectId) {
            for &edge in
                edges.iter().filter(|edge| is_weaker[edge.link as usize] && !marked.contains(edge.to))
            {
                memory::push(&mut weaker, (holder, edge));
            }
        }
        Self { heap, marked, stack: Vec::new(), weaker }
    }

    /// Marks all that the marked objects lead to.
    fn go_on(&mut self, follows: impl Fn(Strength) -> bool) {
        for index in 0..self.weaker.len() {
            let (holder, edge) = self.weaker[index];
            if self.marked.contains(holder) && follows(self.heap.link(edge).strength) {
                self.mark(edge.to, &follows);
            }
        }
    }

    /// Marks an object and all that it leads to. Returns false if it was marked already.
    fn mark(&mut self, start: ObjectId, follows: impl Fn(Strength) -> bool) -> bool {
        let Self { heap, marked, stack, .. } = self;
        let is_new = marked.insert(start);
        let mut next = is_new.then_some(start);
        while let Some(holder) = next {
            let edges = heap.graph.edges(holder).iter().filter(|&&edge| follows(heap.link(edge).strength));
            let targets = edges.map(|edge| edge.to).chain(heap.class_of(holder).mirror);
            targets.filter(|&target| marked.insert(target)).for_each(|target| memory::push(stack, target));
            next = stack.pop();
        }
        is_new
    }

    /// The tops of the objects that are not marked. The marks stay as they are.
    ///
    /// A first sweep starts at each object that it has not reached yet. No start reaches a later one. So a second
    /// sweep, from the last start to the first, drops those that another reaches.
    fn tops(&mut self, follows: impl Fn(Strength) -> bool) -> Vec<ObjectId> {
        let before = self.marked.clone();
        let mut sweep = |objects: &mut dyn Iterator<Item = ObjectId>| {
            let starts = memory::collect(objects.filter(|&object| self.mark(object, &follows)));
            self.marked = before.clone();
            starts
        };
        let starts = sweep(&mut before.clone().complement().iter());
        sweep(&mut starts.into_iter().rev())
    }
}
