//! What an evaluation assumes of the objects to which a heap dump has no path.

use crate::heap::{Heap, ObjectId};

/// On a snapshot of a live JVM, they all come to the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// Those that the heap takes for held are held, and are no holders of an object with a path. Reports show this.
    Likeliest,
    /// The same, but they are holders like any other. So a set retains the least.
    Sharing,
    /// All are garbage.
    NoneHeld,
    /// All are held, and by whichever class object or thread makes a set retain the most.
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
