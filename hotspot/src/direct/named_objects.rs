//! The objects that the caller of a walk names by weak references, to learn their ids.

use heapsets_bindings::WeakRef;
use heapsets_engine::heap::ObjectId;

use super::record::{Ids, Record, Target};
use super::slots;
use super::stop::{Stop, try_collect};
use crate::memory::Memory;

/// What a walk takes for each of them, until the caller has their ids.
const BYTES_EACH: usize = size_of::<Target>() + 2 * size_of::<ObjectId>();

/// Each of the first three fields is one list, given in parts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Named<'a> {
    /// The threads and classes to which [`RunningMethod`](super::RunningMethod)s refer. They count as reachable.
    pub running: &'a [&'a [WeakRef]],
    /// These are recorded with all that they refer to, even if no root reaches them.
    pub included: &'a [&'a [WeakRef]],
    /// These get an id only if they are recorded anyway.
    pub sought: &'a [&'a [WeakRef]],
    /// The objects of each closed generation, the oldest first.
    pub generations: &'a [&'a [WeakRef]],
}

/// The ids of one list, in its order.
#[derive(Debug, Default)]
pub struct NamedIds(Vec<ObjectId>);

/// One list during the pause.
#[derive(Default)]
pub struct Targets(Vec<Target>);

impl Named<'_> {
    /// Whether it names no object.
    pub fn is_empty(&self) -> bool {
        [self.running, self.included, self.sought, self.generations].into_iter().all(|list| count(list) == 0)
    }

    pub(super) fn bytes(&self) -> usize {
        [self.running, self.included, self.sought].into_iter().map(count).sum::<usize>() * BYTES_EACH
            + count(self.generations) * size_of::<u32>()
    }
}

impl NamedIds {
    /// An object has none if it has been collected, or is not in the graph.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<ObjectId>> {
        (0..self.0.len()).map(|position| self.get(position))
    }

    /// The id at one position of the list.
    pub fn get(&self, position: usize) -> Option<ObjectId> {
        Some(self.0[position]).filter(|&id| id != Target::NO_ID)
    }
}

impl Targets {
    /// Has the traversal record these objects.
    pub fn include(memory: &impl Memory, record: &mut Record, list: &[&[WeakRef]]) -> Result<Self, Stop> {
        Self::of(memory, list, |object| record.find_later(object))
    }

    /// Looks for these objects among those that are recorded.
    pub fn seek(memory: &impl Memory, record: &Record, list: &[&[WeakRef]]) -> Result<Self, Stop> {
        Self::of(memory, list, |object| record.look_up(object))
    }

    pub fn iter(&self) -> impl Iterator<Item = Target> {
        self.0.iter().copied()
    }

    pub fn ids(&self, ids: &Ids<'_>) -> Result<NamedIds, Stop> {
        try_collect(self.0.iter().map(|&target| ids.of(target))).map(NamedIds)
    }

    #[inline]
    fn of(
        memory: &impl Memory,
        list: &[&[WeakRef]],
        mut target: impl FnMut(usize) -> Result<Target, Stop>,
    ) -> Result<Self, Stop> {
        let mut targets = Vec::new();
        targets.try_reserve_exact(count(list))?;
        for weak in list.iter().copied().flatten() {
            let object = slots::read(memory, weak);
            targets.push(if object == 0 { Target::NONE } else { target(object)? });
        }
        Ok(Self(targets))
    }
}

fn count(list: &[&[WeakRef]]) -> usize {
    list.iter().map(|part| part.len()).sum()
}
