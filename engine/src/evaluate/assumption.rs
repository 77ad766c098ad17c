//! What an evaluation assumes of the objects to which a heap dump has no path.

use crate::heap::{Heap, ObjectId};

/// A snapshot of a live JVM has no such objects, so there the choice makes no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// The objects that are probably held count as held, but they do not keep an object that has a recorded path. The
    /// figures in a report come from this.
    Likeliest,
    /// The same objects count as held, and they keep all that they refer to. So a set retains the least.
    Sharing,
    /// All are garbage.
    NoneHeld,
    /// All are held. A set that retains a class object or a thread retains them too, since that may be their holder.
    AllHeld,
}

impl Assumption {
    /// The objects that become GC roots.
    pub fn unknown_roots(self, heap: &Heap) -> [&[ObjectId]; 2] {
        match (self, &heap.untraced) {
            (Self::NoneHeld, _) | (_, None) => [&[], &[]],
            (Self::Likeliest | Self::Sharing, Some(untraced)) => [&untraced.held, &[]],
            (Self::AllHeld, Some(untraced)) => [&untraced.held, &untraced.dropped],
        }
    }
}
