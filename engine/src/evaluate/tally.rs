//! Counts objects and their shallow sizes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::heap::{Heap, ObjectId, ObjectSet};

/// A number of objects and their shallow size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// The number of objects.
    pub objects: u64,
    /// The sum of their shallow sizes.
    pub bytes: u64,
}

/// The objects of a set that have one class name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClassTally {
    /// The name. Classes of several loaders may share it.
    pub name: String,
    /// The number and size of the objects.
    pub tally: Tally,
}

impl Tally {
    /// Counts a set.
    pub fn of(heap: &Heap, set: &ObjectSet) -> Self {
        Self { objects: set.count() as u64, bytes: set.runs().map(|run| heap.graph.size_of_all(run)).sum() }
    }

    /// Counts a set by class name. The class with the most bytes comes first.
    pub fn by_class(heap: &Heap, set: &ObjectSet) -> Vec<ClassTally> {
        let mut by_id = vec![Self::default(); heap.classes.count()];
        set.runs()
            .flatten()
            .for_each(|object| by_id[heap.graph.class(object) as usize] += Self::of_one(heap, object));
        let mut by_name = BTreeMap::<&str, Self>::new();
        for ((_, class), tally) in heap.classes.iter().zip(by_id).filter(|(_, tally)| tally.objects > 0) {
            *by_name.entry(&class.name).or_default() += tally;
        }
        let mut classes: Vec<_> =
            by_name.into_iter().map(|(name, tally)| ClassTally { name: name.to_owned(), tally }).collect();
        classes.sort_by_key(|class| Reverse(class.tally.bytes));
        classes
    }

    #[inline]
    pub(crate) fn of_one(heap: &Heap, object: ObjectId) -> Self {
        Self { objects: 1, bytes: heap.graph.size(object) }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.objects += other.objects;
        self.bytes += other.bytes;
    }
}
