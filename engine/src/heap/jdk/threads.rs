//! The classes of threads.

use fixedbitset::FixedBitSet;

use crate::heap::classes::Classes;
use crate::pattern::Pattern;

/// `java.lang.Thread` and its subclasses.
pub fn thread_classes(classes: &Classes) -> FixedBitSet {
    classes.matching(&Pattern::new("java.lang.Thread"), true)
}
