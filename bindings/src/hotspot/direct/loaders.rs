//! Loader data: what the collector keeps alive together with a loader, or with a hidden class.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Stop;
use super::layout::{Holds, Layout};
use super::memory::Memory;

/// A chunk is this many handles, then the number in use, then the next chunk.
const CHUNK: usize = 32;

/// The records that belong to loaders. Each of the others belongs to one hidden class.
pub struct Loaders {
    by_loader: FxHashMap<usize, usize>,
    records: FxHashSet<usize>,
}

impl Loaders {
    /// The list runs from the newest record to the oldest, and a loader's own is older than those of its
    /// hidden classes. It has dead loaders too, whose addresses are only compared.
    pub fn read(memory: &impl Memory, layout: &Layout) -> Self {
        let mut by_loader = FxHashMap::default();
        let mut record = memory.word(layout.loader_data.newest);
        while record != 0 {
            by_loader.insert(layout.object_at(memory, record, layout.loader_data.loader), record);
            record = memory.word(record + layout.loader_data.next);
        }
        Self { records: by_loader.values().copied().collect(), by_loader }
    }

    /// A loader that has never been asked for a class has none.
    pub fn record_of(&self, loader: usize) -> Option<usize> {
        self.by_loader.get(&loader).copied()
    }

    /// The record of a class that can be unloaded by itself.
    pub fn private_record(&self, memory: &impl Memory, layout: &Layout, klass: usize) -> Option<usize> {
        Some(memory.word(klass + layout.klass.loader_data))
            .filter(|record| *record != 0 && !self.records.contains(record))
    }
}

/// The objects that a record holds, nulls included.
pub fn held(memory: &impl Memory, layout: &Layout, record: usize) -> Result<Vec<usize>, Stop> {
    let mut chunk = match layout.loader_data.holds {
        Holds::Dependencies(offset) => return Ok(vec![memory.word(record + offset)]),
        Holds::Handles(offset) => memory.word(record + offset),
    };
    let mut objects = Vec::new();
    while chunk != 0 {
        let used = memory.u32(chunk + 8 * CHUNK);
        if used > CHUNK {
            return Err(Stop::Doubt("a loader's handles are not where they should be"));
        }
        objects.extend((0..used).map(|index| memory.word(chunk + 8 * index)));
        chunk = memory.word(chunk + 8 * CHUNK + 8);
    }
    Ok(objects)
}
