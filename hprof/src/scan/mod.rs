//! The first pass, which reads all but the content of objects.

mod addresses;
mod file;
mod index;
mod names;

pub use addresses::Addresses;
pub use file::{Scan, scan};
pub use index::{Chunk, Index};
pub use names::{MethodId, Names};
