//! An order of the objects in which each comes after its dominator, at two bits for each object.
//!
//! It is the order of the ids, except that an object *pulls* its dominator in front of itself if that would come
//! later. The dominator may then pull its own.
//!
//! ```text
//!   dominator tree     0 → 4 → 3 → 1        order    0, 4, 3, 1, 2
//!                          └─→ 2
//! ```

use std::ops::Range;

use crate::evaluate::ranked_graph::NO_OBJECT;
use crate::heap::{ObjectId, ObjectSet};
use crate::memory;

pub struct Order {
    /// The objects that no other has pulled.
    in_place: ObjectSet,
    /// The objects that have pulled their dominator.
    pulling: ObjectSet,
}

impl Order {
    /// The other methods must be given the same `dominators`.
    pub fn new(dominators: &[ObjectId], objects: ObjectSet) -> Self {
        let (mut in_place, mut pulling) = (objects, ObjectSet::new(dominators.len()));
        let is_later = |dominator: ObjectId, place: ObjectId| dominator > place && dominator != NO_OBJECT;
        for (place, &dominator) in (0..).zip(dominators).filter(|&(place, &it)| is_later(it, place)) {
            // The dominator of an object that was pulled has been dealt with then.
            let (mut object, mut dominator) = (place, dominator);
            while is_later(dominator, place) && in_place.contains(dominator) {
                in_place.remove(dominator);
                pulling.insert(object);
                (object, dominator) = (dominator, dominators[dominator as usize]);
            }
        }
        Self { in_place, pulling }
    }

    /// Visits each object after its dominator. The objects come in ranges of ids, to be taken from the lowest.
    pub fn forwards(&self, dominators: &[ObjectId], mut visit: impl FnMut(Range<ObjectId>)) {
        let mut waiting = Vec::new();
        for run in self.in_place.runs() {
            if !self.pulling.has_any_of(&run) {
                visit(run);
                continue;
            }
            for object in run {
                // They can be millions. Counting them first avoids a vector that doubles.
                let count = self.with_pulled(dominators, object).count();
                if count > waiting.capacity() {
                    drop(waiting);
                    waiting = memory::with_capacity(count);
                }
                waiting.extend(self.with_pulled(dominators, object));
                waiting.drain(..).rev().for_each(|object| visit(object..object + 1));
            }
        }
    }

    /// Visits each object before its dominator, until `visit` returns `None`. The objects come in ranges of ids, to be
    /// taken from the highest.
    pub fn backwards(
        &self,
        dominators: &[ObjectId],
        mut visit: impl FnMut(Range<ObjectId>) -> Option<()>,
    ) -> Option<()> {
        self.in_place.runs().rev().try_for_each(|run| {
            if !self.pulling.has_any_of(&run) {
                return visit(run);
            }
            let mut objects = run.rev().flat_map(|object| self.with_pulled(dominators, object));
            objects.try_for_each(|object| visit(object..object + 1))
        })
    }

    /// An object, the dominator that it has pulled, and so on.
    #[inline(always)]
    fn with_pulled(&self, dominators: &[ObjectId], object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |&at| self.pulling.contains(at).then(|| dominators[at as usize]))
    }
}
