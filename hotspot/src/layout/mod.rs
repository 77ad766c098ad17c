//! Where this JVM keeps objects, classes, fields and methods in its memory.

pub mod fields;

mod classes;
mod discovery;
mod offsets;

pub use classes::ClassLayout;
pub use offsets::{Layout, LoaderReferences, ObjectLayout};
