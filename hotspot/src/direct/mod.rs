//! The direct walker. It takes the roots from FollowReferences, and reads the rest of the heap from the JVM's
//! memory inside that callback, while the JVM stands still. It never writes to the heap.
//!
//! Before its first raw read it runs a *self-check*: it reads some roots and objects through the kernel, where a
//! wrong address is an error and not a crash. After that it still checks every reference against the heap's
//! bounds, every class against its class object and its map of references, and the size of whatever the JVM
//! reports. If anything is not as expected, it stops with [`Unsupported`].
//!
//! Read the files in this order: `walker`, `callbacks`, `traversal`, `record` and `assembly`. It remembers objects
//! from one pause to the next in `slots`, which `scan` fills.

mod assembly;
mod callbacks;
mod class_list;
mod classes;
mod continuations;
mod description;
mod estimate;
mod field_values;
mod frame_roots;
mod group_numbers;
mod inspector;
mod links;
mod loaders;
mod lookups;
mod marks;
mod methods;
mod named_objects;
mod probes;
mod record;
mod scan;
mod selection;
mod self_check;
mod slots;
mod stop;
#[cfg(test)]
mod tests;
mod traversal;
mod walker;

pub use assembly::{Recording, RunningMethod};
pub use inspector::{Descriptions, Inspector};
pub use lookups::FoundClasses;
pub use named_objects::{Named, NamedIds};
pub use scan::Sought;
pub use selection::Select;
pub use slots::Slots;
pub use stop::{Stop, Unsupported};
pub use walker::{DirectWalker, Outcome, Request, UserInCopy};
