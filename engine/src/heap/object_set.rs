//! Sets of objects, at one bit for each object of the heap.

use std::ops::Range;

use super::ids::ObjectId;
use crate::memory;

const BITS: usize = u64::BITS as usize;

/// Some of the objects of one heap. Sets that are combined must be of the same heap.
///
/// Making or cloning one can run out of memory, so do that inside [`memory::catch_out_of_memory`].
#[derive(Debug, PartialEq, Eq)]
pub struct ObjectSet {
    /// The bits past the heap's last object are always zero.
    words: Vec<u64>,
    heap_size: usize,
}

impl ObjectSet {
    /// The empty set, for a heap with `heap_size` objects.
    pub fn new(heap_size: usize) -> Self {
        Self { words: memory::zeroed(heap_size.div_ceil(BITS)), heap_size }
    }

    /// The set of these objects.
    pub fn of(heap_size: usize, objects: impl IntoIterator<Item = ObjectId>) -> Self {
        let mut set = Self::new(heap_size);
        set.extend(objects);
        set
    }

    /// The objects whose entry in a table passes a test. The table has one entry for each object.
    pub(super) fn select<T>(table: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word = |entries: &[T]| entries.iter().rfold(0, |bits, entry| bits << 1 | u64::from(test(entry)));
        Self { words: memory::collect(table.chunks(BITS).map(word)), heap_size: table.len() }
    }

    /// Whether an object is in the set.
    #[inline(always)]
    pub fn contains(&self, object: ObjectId) -> bool {
        self.words.get(object as usize / BITS).is_some_and(|word| word & bit(object) != 0)
    }

    /// Adds an object, and returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, object: ObjectId) -> bool {
        let word = &mut self.words[object as usize / BITS];
        let is_new = *word & bit(object) == 0;
        // A needless write would make the next test of the same word wait.
        if is_new {
            *word |= bit(object);
        }
        is_new
    }

    /// Takes an object out.
    pub fn remove(&mut self, object: ObjectId) {
        self.words[object as usize / BITS] &= !bit(object);
    }

    /// Whether the set has no object.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The number of objects in the set.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The objects, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = ObjectId> {
        let mut words = self.words.iter().enumerate();
        let (mut first_id, mut remaining_bits) = (0, 0_u64);
        std::iter::from_fn(move || {
            while remaining_bits == 0 {
                let (index, &word) = words.next()?;
                (first_id, remaining_bits) = ((index * BITS) as ObjectId, word);
            }
            let object = first_id + remaining_bits.trailing_zeros();
            remaining_bits &= remaining_bits - 1;
            Some(object)
        })
    }

    /// The objects as ranges of ids, none longer than 64. A loop over these is faster if the set has few gaps.
    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = Range<ObjectId>> {
        let runs = |(index, &bits)| WordRuns { first_id: (index * BITS) as ObjectId, bits };
        self.words.iter().enumerate().flat_map(runs)
    }

    /// Whether the set has any object of one of the [`Self::runs`] of another set.
    #[inline(always)]
    pub(crate) fn has_any_of(&self, run: &Range<ObjectId>) -> bool {
        self.words[run.start as usize / BITS] >> (run.start as usize % BITS) << (BITS - run.len()) != 0
    }

    /// The objects that are also in `other`.
    #[must_use]
    pub fn and(self, other: &Self) -> Self {
        self.combine(other, |own, other| own & other)
    }

    /// The objects that are in either set.
    #[must_use]
    pub fn or(self, other: &Self) -> Self {
        self.combine(other, |own, other| own | other)
    }

    /// The objects that are not in `other`.
    #[must_use]
    pub fn without(self, other: &Self) -> Self {
        self.combine(other, |own, other| own & !other)
    }

    /// All the other objects of the heap.
    #[must_use]
    pub fn complement(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        let unused_bits = self.words.len() * BITS - self.heap_size;
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> unused_bits;
        }
        self
    }

    fn combine(mut self, other: &Self, operator: impl Fn(u64, u64) -> u64) -> Self {
        assert_eq!(self.heap_size, other.heap_size);
        self.words.iter_mut().zip(&other.words).for_each(|(own, &other)| *own = operator(*own, other));
        self
    }
}

/// The runs of ones in one word of a set.
struct WordRuns {
    first_id: ObjectId,
    bits: u64,
}

impl WordRuns {
    #[inline(always)]
    fn take_run(&mut self, start: u32, length: u32) -> Range<ObjectId> {
        self.bits ^= u64::MAX >> (u64::BITS - length) << start;
        self.first_id + start..self.first_id + start + length
    }
}

impl Iterator for WordRuns {
    type Item = Range<ObjectId>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.bits.trailing_zeros();
        (self.bits != 0).then(|| self.take_run(start, (self.bits >> start).trailing_ones()))
    }
}

impl DoubleEndedIterator for WordRuns {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        let gap = self.bits.leading_zeros();
        let length = self.bits.checked_shl(gap)?.leading_ones();
        Some(self.take_run(u64::BITS - gap - length, length))
    }
}

/// Numbers the objects of a set from zero, in the order of their ids.
pub(crate) struct Numbering<'a> {
    set: &'a ObjectSet,
    /// For each word of the set, the number of objects before it.
    before: Vec<u32>,
}

impl<'a> Numbering<'a> {
    pub fn new(set: &'a ObjectSet) -> Self {
        let mut count = 0;
        let before = set.words.iter().map(|word| {
            count += word.count_ones();
            count - word.count_ones()
        });
        Self { set, before: memory::collect(before) }
    }

    /// The number of an object that is in the set.
    #[inline(always)]
    pub fn of(&self, object: ObjectId) -> u32 {
        let index = object as usize / BITS;
        self.before[index] + (self.set.words[index] & (bit(object) - 1)).count_ones()
    }
}

impl Clone for ObjectSet {
    fn clone(&self) -> Self {
        let mut words = memory::with_capacity(self.words.len());
        words.extend_from_slice(&self.words);
        Self { words, heap_size: self.heap_size }
    }
}

impl Extend<ObjectId> for ObjectSet {
    fn extend<I: IntoIterator<Item = ObjectId>>(&mut self, objects: I) {
        for object in objects {
            self.insert(object);
        }
    }
}

#[inline(always)]
fn bit(object: ObjectId) -> u64 {
    1 << (object as usize % BITS)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::{Numbering, ObjectSet};

    proptest! {
        #[test]
        fn agrees_with_a_set_of_the_standard_library(
            size in prop_oneof![Just(128_u32), 128..200_u32],
            one in btree_set(0..128_u32, 0..60),
            other in btree_set(0..128_u32, 0..60),
        ) {
            let of = |objects: &BTreeSet<u32>| ObjectSet::of(size as usize, objects.iter().copied());
            prop_assert!(of(&one).iter().eq(one.iter().copied()));
            for set in [of(&one), of(&one).complement()] {
                prop_assert!(set.runs().flatten().eq(set.iter()));
                prop_assert!(set.runs().flatten().rev().eq(Vec::from_iter(set.iter()).into_iter().rev()));
                prop_assert!(set.runs().all(|run| of(&other).has_any_of(&run) == (other.range(run).count() > 0)));
            }
            prop_assert!((0..).zip(&one).all(|(number, &object)| Numbering::new(&of(&one)).of(object) == number));
            prop_assert_eq!(of(&one).count(), one.len());
            prop_assert_eq!(of(&one).is_empty(), one.is_empty());
            prop_assert_eq!(of(&one).and(&of(&other)), of(&(&one & &other)));
            prop_assert_eq!(of(&one).or(&of(&other)), of(&(&one | &other)));
            prop_assert_eq!(of(&one).without(&of(&other)), of(&(&one - &other)));
            prop_assert_eq!(of(&one).complement(), of(&(&(0..size).collect() - &one)));
            prop_assert_eq!(ObjectSet::select(&Vec::from_iter(0..size), |id| one.contains(id)), of(&one));
        }
    }
}
