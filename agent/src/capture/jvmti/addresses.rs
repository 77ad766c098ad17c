//! The ids of objects by their address. With this table the JVM need not keep a tag for every object.

use heapsets_engine::heap::{GraphFull, ObjectId};
use rustc_hash::FxHashMap;

/// One entry for every eight bytes, so a page covers 32 KB of the heap.
const ENTRIES: usize = 4096;

/// Neighbours in the heap are neighbours here, so it misses the cache no more than the JVM's walk does.
#[derive(Default)]
pub struct AddressTable {
    /// Ids plus one.
    pages: FxHashMap<usize, Vec<u32>>,
}

impl AddressTable {
    pub fn bytes(&self) -> usize {
        self.pages.len() * ENTRIES * size_of::<u32>()
    }

    #[inline]
    pub fn get(&self, address: usize) -> Option<ObjectId> {
        self.pages.get(&(address / 8 / ENTRIES))?[address / 8 % ENTRIES].checked_sub(1)
    }

    #[inline]
    pub fn insert(&mut self, address: usize, id: ObjectId) -> Result<(), GraphFull> {
        self.pages.try_reserve(1)?;
        let page = self.pages.entry(address / 8 / ENTRIES).or_default();
        if page.is_empty() {
            page.try_reserve_exact(ENTRIES)?;
            page.resize(ENTRIES, 0);
        }
        page[address / 8 % ENTRIES] = id + 1;
        Ok(())
    }
}
