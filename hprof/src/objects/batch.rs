//! The objects of one chunk. A batch is used again and again, which spares the kernel from clearing new pages.

use heapsets_engine::heap::{ClassId, Edge, LinkId, ObjectId};

use crate::classes::FieldId;
use crate::scan::Addresses;

/// Stands for the rank of an id that the dump has no object for.
pub const NO_RANK: u32 = u32::MAX;
/// How many ids are looked up at a time. In a loop of their own, the processor waits for many cache misses at once.
pub const LOOKUPS: usize = 4096;

#[derive(Debug, Default)]
pub struct Batch {
    /// The number of the first object in the whole dump.
    first: ObjectId,
    pub classes: Vec<ClassId>,
    /// A size that does not fit is in `large_sizes`.
    pub sizes: Vec<u16>,
    pub large_sizes: Vec<(ObjectId, u64)>,
    /// The rank of each object's own address.
    pub ranks: Vec<u32>,
    /// Where each object's edges end.
    pub ends: Vec<u32>,
    /// Each leads to the rank of an address.
    pub edges: Vec<Edge>,
    pub repeated_elements: Vec<(ObjectId, u32)>,
    pub primitives: Vec<(ObjectId, FieldId, i64)>,
    /// The ids that have not been looked up yet: of the last objects, and of the targets of the last edges.
    own_ids: Vec<u64>,
    targets: Vec<(u64, LinkId)>,
}

impl Batch {
    pub fn start(&mut self, first: ObjectId) {
        self.first = first;
        self.classes.clear();
        self.sizes.clear();
        self.large_sizes.clear();
        self.ranks.clear();
        self.ends.clear();
        self.edges.clear();
        self.repeated_elements.clear();
        self.primitives.clear();
    }

    /// The number that the next object gets.
    #[inline(always)]
    pub fn next_object(&self) -> ObjectId {
        self.first + self.classes.len() as ObjectId
    }

    /// Adds a reference of the next object, unless it is null.
    #[inline(always)]
    pub fn add_reference(&mut self, id: u64, link: LinkId) {
        if id != 0 {
            self.targets.push((id, link));
        }
    }

    /// Adds an object, which gets the references that have been added since the last one.
    #[inline(always)]
    pub fn add_object(&mut self, id: u64, class: ClassId, size: u64) {
        if size >= u16::MAX.into() {
            self.large_sizes.push((self.next_object(), size));
        }
        self.classes.push(class);
        self.sizes.push(size as u16);
        self.own_ids.push(id);
        self.ends.push((self.edges.len() + self.targets.len()) as u32);
    }

    #[inline(always)]
    pub fn look_up_if_due(&mut self, addresses: &Addresses) {
        if self.targets.len() >= LOOKUPS {
            self.look_up(addresses);
        }
    }

    /// A reference to an object that is not in the dump is left out, as if it were null.
    pub fn finish(&mut self, addresses: &Addresses) {
        self.look_up(addresses);
        if self.edges.iter().all(|edge| edge.to != NO_RANK) {
            return;
        }
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.ends {
            kept += self.edges[start..*end as usize].iter().filter(|edge| edge.to != NO_RANK).count() as u32;
            start = std::mem::replace(end, kept) as usize;
        }
        self.edges.retain(|edge| edge.to != NO_RANK);
    }

    #[inline(never)]
    fn look_up(&mut self, addresses: &Addresses) {
        let rank = |id| addresses.rank(id).unwrap_or(NO_RANK);
        self.ranks.extend(self.own_ids.drain(..).map(rank));
        self.edges.extend(self.targets.drain(..).map(|(id, link)| Edge { to: rank(id), link }));
    }
}
