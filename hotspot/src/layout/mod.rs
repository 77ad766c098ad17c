//! Where this JVM keeps objects, classes, fields and methods in its memory.

pub mod fields;

mod discovery;
mod offsets;

pub use offsets::{Layout, LoaderReferences};
