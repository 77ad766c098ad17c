//! The regions into which G1 divides the heap.

use std::ops::Range;

use crate::memory::{Memory, pointer};
use crate::tables::Tables;

/// More than a heap has in practice. A wrong layout could make the table endless.
const MAX_REGIONS: usize = 1 << 20;

/// The offsets that lead to G1's regions. JDK 8 does not export them all.
#[derive(Debug, Clone, Copy)]
pub struct Regions {
    /// The address of the pointer to the collector's record of the heap.
    heap: usize,
    /// These two are within that record.
    table: usize,
    length: usize,
    /// These three are within a region's record.
    bottom: usize,
    top: usize,
    tag: usize,
    /// The bit of the tag that says that the region has only one large object, or a part of one.
    humongous: usize,
}

impl Regions {
    /// Gives `None` with another collector, or if the tables lack an entry.
    pub fn of(tables: &Tables) -> Option<Self> {
        // The names have a prefix from JDK 23 on.
        let named = |prefix| Self::with_prefix(tables, prefix);
        tables.is_on("UseG1GC").then(|| named("G1").or_else(|| named("")))?
    }

    fn with_prefix(tables: &Tables, prefix: &str) -> Option<Self> {
        let [region, manager, kind] = ["", "Manager", "Type"].map(|it| format!("{prefix}HeapRegion{it}"));
        let table = tables.offset("G1CollectedHeap", "_hrm", &[&manager])?
            + tables.offset(&manager, "_regions", &["G1HeapRegionTable"])?;
        let address = |name| tables.offset(&region, name, &["HeapWord* const", "HeapWord* volatile"]);
        Some(Self {
            heap: tables.address("Universe", "_collectedHeap", &["CollectedHeap*"])?,
            table: table + tables.offset("G1HeapRegionTable", "_base", &["address"])?,
            length: table + tables.offset("G1HeapRegionTable", "_length", &["size_t"])?,
            // On JDK 11 a region inherits these two fields.
            bottom: address("_bottom").or(tables.offset("Space", "_bottom", &["HeapWord*"]))?,
            top: address("_top").or(tables.offset("G1ContiguousSpace", "_top", &["HeapWord* volatile"]))?,
            tag: tables.offset(&region, "_type", &[&kind])?
                + tables.offset(&kind, "_tag", &[&format!("{kind}::Tag volatile")])?,
            humongous: tables.int_constant(&format!("{kind}::HumongousMask"))?.try_into().ok()?,
        })
    }

    /// The used part of each region that has objects of an ordinary size. An object starts where such a part does.
    pub fn ordinary(self, memory: &impl Memory) -> Option<Vec<Range<usize>>> {
        let heap = pointer(memory, self.heap)?;
        let (table, length) = (pointer(memory, heap + self.table)?, memory.word(heap + self.length));
        let regions = (0..length.min(MAX_REGIONS)).filter_map(|index| pointer(memory, table + 8 * index));
        let ordinary = regions.filter(|region| memory.u32(region + self.tag) & self.humongous == 0);
        let parts = ordinary.map(|region| memory.word(region + self.bottom)..memory.word(region + self.top));
        Some(parts.filter(|part| !part.is_empty()).collect())
    }
}
