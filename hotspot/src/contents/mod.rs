//! What a walk reads in objects besides their references: the fields that show native resources, and values.
//!
//! The engine says which classes and fields those are. A `plan` has their offsets, and both walkers read by it.
//! The direct walker does so as it expands an object, and the `jvmti` walker through a [`ContentReader`].

mod plan;
mod reader;
mod wanted;

pub(crate) use plan::{Plan, primitive};
pub use reader::ContentReader;
pub use wanted::{Contents, Wanted};
