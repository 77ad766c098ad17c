//! The classes in which the paths of one group can differ.

use fixedbitset::FixedBitSet;

use crate::heap::jdk::{self, Collections};
use crate::heap::{ClassId, Heap};

/// What collections or threads of different classes are called, the most exact first.
pub const SUPERTYPES: [&str; 6] = [
    "java.lang.Thread",
    "java.util.List",
    "java.util.Set",
    "java.util.Queue",
    "java.util.Collection",
    "java.util.Map",
];

/// The classes whose instances can be in the same place on the paths of one group, and yet look different.
pub struct VaryingClasses {
    all: FixedBitSet,
    pub threads: FixedBitSet,
    /// For each class, a bit for each of the [`SUPERTYPES`] that it has.
    pub supertypes: Vec<u8>,
}

impl VaryingClasses {
    pub fn new(heap: &Heap, collections: &Collections) -> Self {
        let classes = &heap.classes;
        let threads = jdk::thread_classes(classes);
        let all = classes.select(|id, class| {
            let is_primitive_array = class.name.ends_with("[]") && !class.name.contains(char::is_uppercase);
            (collections.is_container(id) && !collections.is_node(id) && !is_primitive_array)
                || threads.contains(id as usize)
                || class.name == "java.lang.Class"
                || jdk::stable_name(&class.name) != class.name
        });
        let bit =
            |&class: &ClassId| Some(1 << SUPERTYPES.iter().position(|&name| name == classes[class].name)?);
        let bits = |(id, _)| classes.lineage(id).iter().filter_map(bit).fold(0, |all, bit: u8| all | bit);
        Self { supertypes: classes.iter().map(bits).collect(), all, threads }
    }

    #[inline]
    pub fn contains(&self, class: ClassId) -> bool {
        self.all.contains(class as usize)
    }
}
