//! Finds the [`Untraced`] objects of a heap.

use super::graph::Edge;
use super::ids::ObjectId;
use super::jdk::{self, Fillers};
use super::links::Strength;
use super::liveness::live_objects;
use super::model::Heap;
use super::object_set::ObjectSet;
use super::untraced::{Collected, Untraced};
use crate::memory;

pub fn find(heap: &Heap, collected: Collected) -> Untraced {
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
    let (is_filler, is_class_value_map) = (is_of(Fillers::can_be_in_dump), is_of(jdk::is_class_value_map));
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
    Untraced { traced, without_path, held, dropped: tops, has_garbage, bytes }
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
