//! Writes each line after the lines that it refers to.
//!
//! Threads report in any order, and the list of loaded classes has none. An item waits under the first id that
//! it lacks, and is looked at again when that id is written. So it is looked at once for each of its needs at most.
//!
//! ```text
//! reported                 waiting               written
//! ArrayList needs 1, 2     1: ArrayList
//! 1 Object                 2: ArrayList          Object
//! 2 List needs 1                                 List, ArrayList
//! ```

use std::collections::{BTreeMap, VecDeque};

use fixedbitset::FixedBitSet;
use heapsets_formats::trace::{Id, NO_ID};

pub struct Item<T> {
    /// The id that it introduces, or [`NO_ID`].
    pub id: Id,
    pub needs: Vec<Id>,
    pub value: T,
}

pub struct Order<T> {
    /// Ids are dense, so this takes a bit for each class that there ever was.
    written: FixedBitSet,
    waiting: BTreeMap<Id, Vec<Item<T>>>,
}

impl<T> Order<T> {
    pub fn new() -> Self {
        Self { written: FixedBitSet::new(), waiting: BTreeMap::new() }
    }

    /// Passes to `write` whatever can be written now.
    pub fn add(&mut self, item: Item<T>, write: impl FnMut(T)) {
        self.settle(VecDeque::from([item]), write);
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Gives up on the ids that never came, and writes all the rest.
    pub fn drain(&mut self, mut write: impl FnMut(T)) {
        let mut coming = FixedBitSet::new();
        self.waiting.values().flatten().for_each(|item| coming.grow_and_insert(item.id as usize));
        let needs = self.waiting.values().flatten().flat_map(|item| &item.needs);
        let lost: Vec<_> = needs.copied().filter(|&id| !coming.contains(id as usize)).collect();
        lost.into_iter().for_each(|id| self.written.grow_and_insert(id as usize));
        let all = std::mem::take(&mut self.waiting).into_values().flatten().collect();
        self.settle(all, &mut write);
    }

    fn settle(&mut self, mut queue: VecDeque<Item<T>>, mut write: impl FnMut(T)) {
        while let Some(item) = queue.pop_front() {
            match item.needs.iter().find(|&&id| id != NO_ID && !self.written.contains(id as usize)) {
                Some(&lacking) => self.waiting.entry(lacking).or_default().push(item),
                None => {
                    self.written.grow_and_insert(item.id as usize);
                    queue.extend(self.waiting.remove(&item.id).unwrap_or_default());
                    write(item.value);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_wait_for_their_needs_and_none_is_lost() {
        let (mut order, mut written) = (Order::new(), Vec::new());
        for (id, needs) in [(3, vec![1, 2]), (2, vec![1]), (5, vec![6]), (6, vec![3, 9]), (1, vec![NO_ID])] {
            order.add(Item { id, needs, value: id }, |id| written.push(id));
        }
        assert_eq!((&written[..], order.is_waiting()), (&[1, 2, 3][..], true));
        order.drain(|id| written.push(id));
        assert_eq!((&written[..], order.is_waiting()), (&[1, 2, 3, 6, 5][..], false));
    }
}
