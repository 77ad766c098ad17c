//! Loader data: what the collector keeps alive together with a loader, or with a hidden class.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stop::{Stop, Unsupported, try_push};
use crate::layout::{Layout, LoaderReferences};
use crate::memory::{Guarded, Memory};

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
        let loader = |record| (layout.object_at(memory, record, layout.loader_data.loader), record);
        let by_loader: FxHashMap<_, _> = records(memory, layout).map(loader).collect();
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

/// Tells a loaded class from the remains of an unloaded one, whose memory may be unreadable. It is needed only
/// where the collector can unload the class of a live array.
pub struct LiveClassCheck {
    memory: Guarded,
    records: FxHashSet<usize>,
}

impl LiveClassCheck {
    pub fn new(memory: Guarded, layout: &Layout) -> Self {
        let records = records(&memory, layout).collect();
        Self { memory, records }
    }

    pub fn is_loaded(&self, layout: &Layout, klass: usize) -> bool {
        let memory = &self.memory;
        let is_loaded = match memory.word(klass + layout.klass.loader_data) {
            // An unused class of the CDS archive.
            0 => memory.u16(memory.word(klass + layout.klass.name) + layout.klass.symbol_length) != 0,
            record if !self.records.contains(&record) => false,
            _ => match layout.mirror(memory, klass) {
                0 => true,
                mirror => memory.word(mirror + layout.mirrors.klass) == klass,
            },
        };
        is_loaded && !memory.has_failed()
    }
}

/// The JVM's list of loader data.
pub fn records(memory: &impl Memory, layout: &Layout) -> impl Iterator<Item = usize> {
    let after = |record: &usize| Some(memory.follow(*record, layout.loader_data.next));
    std::iter::successors(Some(memory.word(layout.loader_data.newest)), after)
        .take_while(|&record| record != 0)
}

/// The objects that a record holds, nulls included.
pub fn held(memory: &impl Memory, layout: &Layout, record: usize) -> Result<Vec<usize>, Stop> {
    let mut chunk = match layout.loader_data.references {
        LoaderReferences::Dependencies(offset) => return Ok(vec![memory.word(record + offset)]),
        LoaderReferences::Handles(offset) => memory.word(record + offset),
    };
    let mut objects = Vec::new();
    while chunk != 0 {
        let used = memory.u32(chunk + 8 * CHUNK);
        if used > CHUNK {
            return Err(Unsupported::BadLoaderData.into());
        }
        (0..used).try_for_each(|index| try_push(&mut objects, memory.word(chunk + 8 * index)))?;
        chunk = memory.word(chunk + 8 * CHUNK + 8);
    }
    Ok(objects)
}
