//! Marks what the roots reach, with no queue and in about the time that it takes to read the graph.

use super::ids::ObjectId;
use super::model::Heap;
use super::object_set::ObjectSet;
use crate::memory;

/// `holds` says for each link whether it is followed.
///
/// It goes through the objects in the order of their ids, which is the order in memory. A walker numbers most objects
/// after their holders. An object that is found behind the current one goes on a stack.
pub fn live_objects(heap: &Heap, holds: &[bool]) -> ObjectSet {
    let graph = &heap.graph;
    let permanent = heap.classes.iter().filter(|(_, class)| class.permanent);
    let roots =
        heap.roots.iter().map(|root| root.object).chain(permanent.filter_map(|(_, class)| class.mirror));
    let roots = roots.chain(heap.untraced.iter().flat_map(|untraced| untraced.held.iter().copied()));
    let (mut live, mut behind) = (ObjectSet::of(graph.object_count(), roots), Vec::new());
    let mut unmarked_mirrors: Vec<_> = heap.classes.iter().map(|(_, class)| class.mirror).collect();
    for (current, class, edges) in graph.objects(0..graph.object_count() as ObjectId) {
        let mut next = live.contains(current).then_some((class, edges));
        while let Some((class, edges)) = next {
            let mut mark = |object| {
                if live.insert(object) && object < current {
                    memory::push(&mut behind, object);
                }
            };
            edges.iter().filter(|edge| holds[edge.link as usize]).for_each(|edge| mark(edge.to));
            if let Some(mirror) = unmarked_mirrors[class as usize].take() {
                mark(mirror);
            }
            next = behind.pop().map(|object| (graph.class(object), graph.edges(object)));
        }
    }
    live
}
