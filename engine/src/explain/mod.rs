//! Says why objects are still there: their paths from the GC roots, and what retains the most memory.

pub mod allocation_sites;
pub mod dominators;
pub mod holders;
pub mod paths;
pub mod retainers;
pub mod threads;
pub mod values;
