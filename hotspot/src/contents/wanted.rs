//! What a capture is asked to read in objects, and what it has read.

use std::collections::HashMap;

use heapsets_engine::heap::jdk::{NativeReading, NativeRule, ValueClass};
use heapsets_engine::heap::{ObjectId, SnapshotBuilder, Values};

/// What a capture is asked for. By default that is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    /// What the tree of holders needs: the repeated elements of arrays, and the fields that show native resources.
    pub holders: bool,
    /// The contents of strings and boxes.
    pub values: bool,
    /// The most memory that the report may take. The values get a share of it.
    pub memory_limit: u64,
}

impl Wanted {
    /// Whether anything is read in the instances of the class with this name, and so in those of its subclasses.
    pub fn reads(self, class: &str) -> bool {
        (self.holders && NativeRule::of_class(class).next().is_some())
            || (self.values && ValueClass::of(class).is_some())
    }
}

/// What a walk has read so far.
#[derive(Debug)]
pub struct Contents {
    /// By array, the elements that have no edge.
    pub repeated_elements: HashMap<ObjectId, u32>,
    /// The fields that show native resources.
    pub native_readings: Vec<NativeReading>,
    /// The contents of strings and boxes.
    pub values: Values,
}

impl Contents {
    /// It starts empty.
    pub fn new(wanted: Wanted) -> Self {
        let values = Values::new(wanted.memory_limit);
        Self { repeated_elements: HashMap::new(), native_readings: Vec::new(), values }
    }

    /// The native memory that it takes, with what the snapshot's builder will need for it.
    pub fn bytes(&self) -> usize {
        // A reading also gets an owner, a place in a sorted list, and a resource.
        self.repeated_elements.capacity() * size_of::<(ObjectId, u32)>()
            + 4 * size_of_val(&self.native_readings[..])
            + self.values.bytes()
    }

    /// Hands it over.
    pub fn add_to(self, snapshot: SnapshotBuilder) -> SnapshotBuilder {
        let Self { repeated_elements, native_readings, values } = self;
        SnapshotBuilder { repeated_elements, native_readings, values, ..snapshot }
    }
}
