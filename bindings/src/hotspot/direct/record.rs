//! The graph as it is written down in the pause.
//!
//! Objects are numbered as they are found, and that list is also the queue of the breadth-first search. The
//! edge that finds an object gets its number at once. Later edges to it only know its place in the heap,
//! and get the number after the pause. So the pause needs no table from addresses to numbers, only a bit
//! for each object.

use std::ops::Range;

use super::Stop;
use super::marks::Marks;
use super::snapshot::slots;

/// In an edge's second half: the first is a place, whose top bits lie below this flag.
const BY_PLACE: u32 = 1 << 31;
const SLOT_BITS: u32 = slots::LIMIT.trailing_zeros();
/// Enough for a heap of 4 TB.
const PLACE_BITS: u32 = 39;
const MAX_COUNT: usize = u32::MAX as usize - (1 << 24);

/// The object held, and the slot.
pub type Edge = [u32; 2];

pub struct Record {
    heap: Range<usize>,
    /// Each object's place, and above it, once it is expanded, its class.
    objects: Vec<u64>,
    pub sizes: Vec<u16>,
    pub large_sizes: Vec<(u32, u64)>,
    pub starts: Vec<u32>,
    pub edges: Vec<Edge>,
    found: Marks,
    /// Objects that wait until all else is expanded.
    postponed: Vec<usize>,
}

/// Turns places into numbers.
pub struct Numbers<'a> {
    ranks: super::marks::Ranks<'a>,
    by_rank: Vec<u32>,
}

impl Record {
    pub fn new(heap: Range<usize>) -> Result<Self, Stop> {
        if (heap.len() / 8) >> PLACE_BITS != 0 {
            return Err(Stop::Doubt("the heap is larger than 4 TB"));
        }
        let (objects, sizes, large_sizes, starts, edges, postponed) = Default::default();
        Ok(Self {
            found: Marks::new(heap.len() / 8),
            heap,
            objects,
            sizes,
            large_sizes,
            starts,
            edges,
            postponed,
        })
    }

    pub fn no_marks(&self) -> Marks {
        Marks::new(self.heap.len() / 8)
    }

    /// The number of objects found.
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// The number of objects expanded.
    pub fn expanded(&self) -> usize {
        self.starts.len()
    }

    pub fn bytes(&self) -> usize {
        self.objects.len() * (8 + 2 + 4) + size_of_val(&self.edges[..]) + self.found.bytes()
    }

    #[inline(always)]
    pub fn address(&self, object: usize) -> Option<usize> {
        self.objects.get(object).map(|&entry| self.heap.start + 8 * place_in(entry))
    }

    pub fn class(&self, object: usize) -> u32 {
        (self.objects[object] >> PLACE_BITS) as u32
    }

    #[inline(always)]
    pub fn place(&self, address: usize) -> Result<usize, Stop> {
        let offset = address.wrapping_sub(self.heap.start);
        if offset < self.heap.len() && offset.is_multiple_of(8) {
            Ok(offset / 8)
        } else {
            Err(Stop::Doubt("a reference leads out of the heap"))
        }
    }

    /// Makes room for this many more edges and objects, so that adding them cannot abort.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Result<(), Stop> {
        self.edges.try_reserve(more).and(self.objects.try_reserve(more)).map_err(|_| Stop::Memory)
    }

    pub fn check_counts(&self) -> Result<(), Stop> {
        if self.edges.len().max(self.objects.len()) < MAX_COUNT { Ok(()) } else { Err(Stop::TooLarge) }
    }

    /// Starts on the edges of the next object in the queue.
    #[inline(always)]
    pub fn begin(&mut self, class: u32, size: usize) -> Result<(), Stop> {
        let object = self.starts.len();
        self.starts.try_reserve(2).and(self.sizes.try_reserve(1)).map_err(|_| Stop::Memory)?;
        self.objects[object] |= u64::from(class) << PLACE_BITS;
        self.starts.push(self.edges.len() as u32);
        self.sizes.push(size.min(u16::MAX.into()) as u16);
        if size >= u16::MAX.into() {
            self.large_sizes.push((object as u32, size as u64));
        }
        Ok(())
    }

    /// Queues an object if it is new, and returns an edge to it.
    #[inline(always)]
    pub fn find(&mut self, address: usize, slot: u32) -> Result<Edge, Stop> {
        let place = self.place(address)?;
        if !self.found.insert(place)? {
            return Ok(by_place(place, slot));
        }
        self.objects.push(place as u64);
        Ok([self.objects.len() as u32 - 1, slot])
    }

    /// Adds an edge that JVMTI would report too, unless `address` is null.
    #[inline(always)]
    pub fn add(&mut self, address: usize, slot: u32) -> Result<(), Stop> {
        if address != 0 {
            let edge = self.find(address, slot)?;
            self.edges.push(edge);
        }
        Ok(())
    }

    /// Like [`Self::find`], but the object waits. So whatever JVMTI can reach is found by edges that JVMTI
    /// can follow, which the way to a virtual thread has to be.
    pub fn find_later(&mut self, address: usize, slot: u32) -> Result<Edge, Stop> {
        let place = self.place(address)?;
        if !self.found.contains(place) {
            self.postponed.push(address);
        }
        Ok(by_place(place, slot))
    }

    /// Adds an edge that JVMTI hides, unless `address` is null.
    pub fn add_hidden(&mut self, address: usize, slot: u32) -> Result<(), Stop> {
        if address != 0 {
            self.reserve(1)?;
            let edge = self.find_later(address, slot)?;
            self.edges.push(edge);
        }
        Ok(())
    }

    /// Queues the objects that have waited. Returns whether there is anything to expand.
    pub fn resume(&mut self) -> Result<bool, Stop> {
        self.reserve(self.postponed.len())?;
        for address in std::mem::take(&mut self.postponed) {
            self.find(address, slots::CLASS)?;
        }
        Ok(self.expanded() < self.count())
    }

    /// The objects that an expanded object was the first to refer to.
    pub fn found_by(&self, object: usize) -> impl Iterator<Item = usize> {
        let end = self.starts.get(object + 1).map_or(self.edges.len(), |&end| end as usize);
        self.edges[self.starts[object] as usize..end]
            .iter()
            .filter(|edge| edge[1] & BY_PLACE == 0)
            .map(|edge| edge[0] as usize)
    }

    /// After the pause: gives every edge its number, and lets `others` do the same for the edges `outside`.
    /// Returns each object's class.
    pub fn number<T>(
        &mut self,
        outside: impl Iterator<Item = Edge>,
        others: impl FnOnce(&Numbers<'_>) -> T,
    ) -> Result<(Vec<u32>, T), Stop> {
        self.found = self.no_marks();
        let mut wanted = self.no_marks();
        for place in self.edges.iter().copied().chain(outside).filter_map(place_of) {
            wanted.insert(place)?;
        }
        let ranks = wanted.ranks();
        let mut by_rank = vec![0; ranks.count];
        for (object, &entry) in (0..).zip(&self.objects) {
            if let Some(rank) = ranks.of(place_in(entry)) {
                by_rank[rank] = object;
            }
        }
        let numbers = Numbers { ranks, by_rank };
        self.edges.iter_mut().for_each(|edge| *edge = [numbers.of(*edge), edge[1] % slots::LIMIT]);
        let others = others(&numbers);
        drop(numbers);
        let classes = (0..self.count()).map(|object| self.class(object)).collect();
        self.objects = Vec::new();
        self.starts.push(self.edges.len() as u32);
        Ok((classes, others))
    }
}

impl Numbers<'_> {
    /// The object that an edge leads to.
    #[inline(always)]
    pub fn of(&self, edge: Edge) -> u32 {
        place_of(edge)
            .map_or(edge[0], |place| self.by_rank[self.ranks.of(place).expect("the edge was announced")])
    }
}

#[inline(always)]
fn place_in(entry: u64) -> usize {
    (entry % (1 << PLACE_BITS)) as usize
}

#[inline(always)]
fn by_place(place: usize, slot: u32) -> Edge {
    [place as u32, BY_PLACE | ((place >> 32) as u32) << SLOT_BITS | slot]
}

#[inline(always)]
fn place_of([low, rest]: Edge) -> Option<usize> {
    (rest & BY_PLACE != 0).then_some((((rest & !BY_PLACE) >> SLOT_BITS) as usize) << 32 | low as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_to_known_objects_get_their_numbers_beyond_32_bits_too() {
        let addresses = [(1 << 40) + 64, 4096, (1 << 36) + 8];
        let mut record = Record::new(4096..1 << 41).unwrap();
        record.find(addresses[0], 0).unwrap();
        record.begin(7, 16).unwrap();
        addresses.iter().chain(&addresses).for_each(|&address| record.add(address, 9).unwrap());
        assert_eq!(record.add(8, 9), Err(Stop::Doubt("a reference leads out of the heap")));
        assert_eq!(record.number(std::iter::empty(), |_| ()).unwrap().0, [7, 0, 0]);
        assert_eq!(record.edges, [0, 1, 2, 0, 1, 2].map(|object| [object, 9]));
    }
}
