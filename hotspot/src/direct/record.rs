//! The graph as it is written down during the pause.
//!
//! Objects get their ids in the order in which they are found, and that list is also the queue of the
//! breadth-first search. The edge that finds an object gets its id at once. A later edge to it gets only its
//! position in the heap, and the id is filled in after the pause. So the pause needs no table from addresses to
//! ids, only one bit that says "found".
//!
//! ```text
//!  the heap         during the pause                        after `resolve`
//!
//!  A at 40 → B, C   objects  0: at 40  1: at 96  2: at 64
//!  B at 96 → C      edges    of 0: id 1, id 2               of 0: 1, 2
//!  C at 64 → A               of 1: position 64              of 1: 2
//!                            of 2: position 40              of 2: 0
//! ```

use std::iter::repeat_n;
use std::ops::Range;

use heapsets_engine::heap::{ClassId, Edge, Graph, GraphFull, LinkId, ObjectId, Sizes};

use super::links::{self, ID_LIMIT};
use super::marks::{Marks, Ranks};
use super::stop::{Stop, Unsupported, try_collect, try_push};

/// A flag in an edge's `link`. It says that `to` has the low bits of a position, whose top bits are just below
/// the flag.
const BY_POSITION: u32 = 1 << 31;
const LINK_BITS: u32 = ID_LIMIT.trailing_zeros();
/// Enough for a heap of 4 TB.
const POSITION_BITS: u32 = 39;
const MAX_COUNT: usize = u32::MAX as usize - (1 << 24);

/// An object that something outside the graph refers to, such as a root. [`Ids::of`] gives its id.
#[derive(Debug, Clone, Copy)]
pub struct Target(Edge);

impl Target {
    /// Stands for no object.
    pub const NONE: Self = Self(Edge { to: Self::NO_ID, link: links::CLASS });
    /// The id of [`Self::NONE`].
    pub const NO_ID: ObjectId = ObjectId::MAX;
}

pub struct Record {
    heap: Range<usize>,
    /// Each object's position and, in the bits above that, its class once it is expanded.
    objects: Vec<u64>,
    sizes: Sizes,
    /// Where the edges of each expanded object start.
    starts: Vec<u32>,
    edges: Vec<Edge>,
    found: Marks,
    /// The addresses of objects that wait until all others are expanded.
    postponed: Vec<usize>,
}

/// Turns positions into ids.
pub struct Ids<'a> {
    ranks: Ranks<'a>,
    by_rank: Vec<ObjectId>,
}

impl Record {
    pub fn new(heap: Range<usize>) -> Result<Self, Stop> {
        if (heap.len() / 8) >> POSITION_BITS != 0 {
            return Err(Unsupported::HeapTooLarge.into());
        }
        Ok(Self {
            found: Marks::new(heap.len() / 8)?,
            heap,
            objects: Vec::new(),
            sizes: Sizes::default(),
            starts: Vec::new(),
            edges: Vec::new(),
            postponed: Vec::new(),
        })
    }

    /// An empty set of this heap's positions.
    pub fn new_marks(&self) -> Result<Marks, Stop> {
        Marks::new(self.heap.len() / 8)
    }

    /// The number of objects found.
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// The number of objects whose references have been read.
    pub fn expanded(&self) -> usize {
        self.starts.len()
    }

    pub fn bytes(&self) -> usize {
        let object = size_of::<u64>() + size_of::<u16>() + size_of::<u32>();
        self.objects.len() * object + size_of_val(&self.edges[..]) + self.found.bytes()
    }

    #[inline(always)]
    pub fn address(&self, object: usize) -> Option<usize> {
        self.objects.get(object).map(|&entry| self.heap.start + 8 * position_in(entry))
    }

    /// The position of each object.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.objects.iter().map(|&entry| position_in(entry))
    }

    pub fn class(&self, object: usize) -> ClassId {
        (self.objects[object] >> POSITION_BITS) as ClassId
    }

    #[inline(always)]
    pub fn position(&self, address: usize) -> Result<usize, Stop> {
        position(&self.heap, address)
    }

    /// Whether an object at this address has its id.
    pub fn is_found(&self, address: usize) -> bool {
        self.position(address).is_ok_and(|position| self.found.contains(position))
    }

    /// Makes room for this many more edges and objects, so that adding them cannot abort.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Result<(), Stop> {
        self.edges.try_reserve(more)?;
        Ok(self.objects.try_reserve(more)?)
    }

    /// Makes room for this many calls of [`Self::begin`].
    pub fn reserve_expansions(&mut self, more: usize) -> Result<(), Stop> {
        self.starts.try_reserve(more)?;
        Ok(self.sizes.small.try_reserve(more)?)
    }

    pub fn check_counts(&self) -> Result<(), Stop> {
        if self.edges.len().max(self.objects.len()) < MAX_COUNT { Ok(()) } else { Err(GraphFull::Ids.into()) }
    }

    /// Starts on the edges of the next object in the queue.
    #[inline(always)]
    pub fn begin(&mut self, class: ClassId, size: usize) {
        let object = self.starts.len();
        self.objects[object] |= u64::from(class) << POSITION_BITS;
        self.starts.push(self.edges.len() as u32);
        self.sizes.small.push(size as u16);
        if size >= u16::MAX.into() {
            self.set_large_size(object as ObjectId, size as u64);
        }
    }

    /// A lack of memory here is reported by [`Self::into_graph`].
    #[cold]
    fn set_large_size(&mut self, object: ObjectId, size: u64) {
        self.sizes.set(object, size);
    }

    /// Adds an edge that JVMTI would report too, unless `address` is null. Call [`Self::reserve`] first.
    #[inline(always)]
    pub fn add(&mut self, address: usize, link: LinkId) -> Result<(), Stop> {
        if address != 0 {
            let position = self.position(address)?;
            let is_new = self.found.insert(position)?;
            let edge = self.edge_to(position, is_new, link);
            self.edges.push(edge);
        }
        Ok(())
    }

    /// Adds an edge that JVMTI does not report, unless `address` is null. A new object waits, as in
    /// [`Self::find_later`].
    pub fn add_unreported(&mut self, address: usize, link: LinkId) -> Result<(), Stop> {
        if address != 0 {
            self.reserve(1)?;
            let position = self.postpone(address)?;
            self.edges.push(by_position(position, link));
        }
        Ok(())
    }

    /// Queues an object if it is new.
    pub fn find(&mut self, address: usize) -> Result<Target, Stop> {
        self.objects.try_reserve(1)?;
        let position = self.position(address)?;
        let is_new = self.found.insert(position)?;
        Ok(Target(self.edge_to(position, is_new, links::CLASS)))
    }

    /// Like [`Self::find`], but a new object waits until the queue is empty. So every object that JVMTI can reach
    /// is first found by an edge that JVMTI can follow. The route to a virtual thread depends on that.
    pub fn find_later(&mut self, address: usize) -> Result<Target, Stop> {
        self.postpone(address).map(|position| Target(by_position(position, links::CLASS)))
    }

    /// Gives [`Target::NONE`] for an object that has not been found.
    #[inline]
    pub fn look_up(&self, address: usize) -> Result<Target, Stop> {
        let position = self.position(address)?;
        Ok(if self.found.contains(position) {
            Target(by_position(position, links::CLASS))
        } else {
            Target::NONE
        })
    }

    /// Queues the objects that have waited. Returns whether there is anything to expand.
    pub fn resume(&mut self) -> Result<bool, Stop> {
        for address in std::mem::take(&mut self.postponed) {
            self.find(address)?;
        }
        Ok(self.expanded() < self.count())
    }

    /// The objects that an expanded object was the first to refer to.
    pub fn found_by(&self, object: usize) -> impl Iterator<Item = usize> {
        let end = self.starts.get(object + 1).map_or(self.edges.len(), |&end| end as usize);
        let edges = &self.edges[self.starts[object] as usize..end];
        edges.iter().filter(|edge| edge.link & BY_POSITION == 0).map(|edge| edge.to as usize)
    }

    /// After the pause: gives every edge the id of its object. `resolve_targets` can do the same for `targets`.
    pub fn resolve<T>(
        &mut self,
        targets: impl Iterator<Item = Target>,
        resolve_targets: impl FnOnce(&Ids<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.found = self.new_marks()?;
        let mut wanted = self.new_marks()?;
        for position in self.edges.iter().copied().chain(targets.map(|it| it.0)).filter_map(position_of) {
            wanted.insert(position)?;
        }
        let ranks = wanted.ranks()?;
        let mut by_rank = try_collect(repeat_n(0, ranks.count))?;
        for (object, &entry) in (0..).zip(&self.objects) {
            if let Some(rank) = ranks.of(position_in(entry)) {
                by_rank[rank] = object;
            }
        }
        let ids = Ids { ranks, by_rank };
        self.edges
            .iter_mut()
            .for_each(|edge| *edge = Edge { to: ids.of(Target(*edge)), link: edge.link % ID_LIMIT });
        resolve_targets(&ids)
    }

    /// After [`Self::resolve`]: hands the arrays over, with further edges in any order.
    pub fn into_graph(mut self, late_edges: Vec<(ObjectId, Edge)>) -> Result<Graph, Stop> {
        let classes = try_collect((0..self.count()).map(|object| self.class(object)))?;
        drop(self.objects);
        try_push(&mut self.starts, self.edges.len() as u32)?;
        Ok(Graph::new(classes, self.sizes, self.starts, self.edges, late_edges)?)
    }

    /// Queues an object if it is new. There must be room for it.
    #[inline(always)]
    fn edge_to(&mut self, position: usize, is_new: bool, link: LinkId) -> Edge {
        if !is_new {
            return by_position(position, link);
        }
        self.objects.push(position as u64);
        Edge { to: self.objects.len() as ObjectId - 1, link }
    }

    fn postpone(&mut self, address: usize) -> Result<usize, Stop> {
        let position = self.position(address)?;
        if !self.found.contains(position) {
            try_push(&mut self.postponed, address)?;
        }
        Ok(position)
    }
}

impl Ids<'_> {
    /// The id of a target that was given to [`Record::resolve`].
    #[inline(always)]
    pub fn of(&self, Target(edge): Target) -> ObjectId {
        // A closure here would not be inlined. Then fewer of the lookups could wait for memory at the same time.
        let Some(position) = position_of(edge) else { return edge.to };
        self.by_rank[self.ranks.of(position).expect("the target was announced")]
    }
}

/// The position of an object in a heap, as [`Marks`] count it.
#[inline(always)]
pub fn position(heap: &Range<usize>, address: usize) -> Result<usize, Stop> {
    let offset = address.wrapping_sub(heap.start);
    if offset < heap.len() && offset.is_multiple_of(8) {
        Ok(offset / 8)
    } else {
        Err(Unsupported::OutsideHeap.into())
    }
}

#[inline(always)]
fn position_in(entry: u64) -> usize {
    (entry % (1 << POSITION_BITS)) as usize
}

#[inline(always)]
fn by_position(position: usize, link: LinkId) -> Edge {
    Edge { to: position as u32, link: BY_POSITION | ((position >> 32) as u32) << LINK_BITS | link }
}

#[inline(always)]
fn position_of(Edge { to, link }: Edge) -> Option<usize> {
    (link & BY_POSITION != 0).then_some((((link & !BY_POSITION) >> LINK_BITS) as usize) << 32 | to as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Walks a heap of objects, each given as its address and the addresses that it refers to.
    fn targets_by_object(heap: Range<usize>, objects: &[(usize, &[usize])]) -> Vec<Vec<ObjectId>> {
        let mut record = Record::new(heap).unwrap();
        record.find(objects[0].0).unwrap();
        while let Some(address) = record.address(record.expanded()) {
            record.begin(7, 16);
            let (_, held) = objects.iter().find(|(own, _)| *own == address).unwrap();
            held.iter().for_each(|&address| record.add(address, 9).unwrap());
        }
        record.resolve(std::iter::empty(), |_| Ok(())).unwrap();
        let graph = record.into_graph(Vec::new()).unwrap();
        assert!(graph.classes().iter().all(|&class| class == 7));
        let targets = |object| graph.edges(object).iter().inspect(|edge| assert_eq!(edge.link, 9));
        (0..objects.len() as ObjectId).map(|object| targets(object).map(|edge| edge.to).collect()).collect()
    }

    #[test]
    fn the_example_at_the_top_gets_its_ids() {
        let [a, b, c] = [40, 96, 64].map(|position| 4096 + 8 * position);
        let found = targets_by_object(4096..8192, &[(a, &[b, c]), (b, &[c]), (c, &[a])]);
        assert_eq!(found, [vec![1, 2], vec![2], vec![0]]);
    }

    #[test]
    fn positions_beyond_32_bits_get_their_ids_too() {
        let [a, b, c] = [(1 << 40) + 64, 4096, (1 << 36) + 8];
        let found = targets_by_object(4096..1 << 41, &[(a, &[a, b, c, a, b, c]), (b, &[]), (c, &[])]);
        assert_eq!(found[0], [0, 1, 2, 0, 1, 2]);
    }
}
