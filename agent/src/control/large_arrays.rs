//! The room that a collector loses behind large arrays. The JVM counts it as in use, though no object has it.

use heapsets_engine::heap::{Graph, ObjectId};
use heapsets_hotspot::HotSpot;

/// ZGC and Shenandoah can give an object above this size regions of its own. ZGC's have at least `REGION` bytes.
const LARGE_OBJECT: u64 = 256 << 10;
const REGION: u64 = 2 << 20;

/// How a collector stores large arrays.
#[derive(Clone, Copy)]
pub enum LargeArrays {
    /// Like any other object, as Serial and Parallel do.
    Packed,
    /// G1 gives whole regions of this size to an object that fills more than half of one.
    InRegions(u64),
    /// ZGC and Shenandoah do the like, in sizes that they do not tell.
    Unknown,
}

impl LargeArrays {
    pub fn of(jvm: Option<&HotSpot>) -> Self {
        let known = jvm.filter(|jvm| jvm.shows_garbage());
        known.map_or(Self::Unknown, |jvm| jvm.g1_region_size().map_or(Self::Packed, Self::InRegions))
    }

    /// The most room that can be lost in a heap.
    pub fn waste(self, graph: &Graph) -> u64 {
        (0..graph.object_count() as ObjectId).map(|object| self.behind(graph.size(object))).sum()
    }

    fn behind(self, size: u64) -> u64 {
        match self {
            Self::InRegions(region) if size > region / 2 => size.next_multiple_of(region) - size,
            Self::Unknown if size > LARGE_OBJECT => size.max(REGION.saturating_sub(size)),
            _ => 0,
        }
    }
}
