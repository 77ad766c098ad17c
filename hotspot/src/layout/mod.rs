//! Where this JVM keeps objects, classes, fields and methods in its memory.

pub mod fields;

mod classes;
mod discovery;
mod offsets;

pub use classes::{ClassLayout, FieldTable};
pub use offsets::{Layout, LayoutHelper, LoaderReferences, ObjectLayout};
