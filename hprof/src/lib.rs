//! Makes a [`Snapshot`](heapsets_engine::heap::Snapshot) from an HPROF heap dump. It needs no JVM.
//!
//! The file is streamed through small buffers, so the memory follows the number of objects and references.
//!
//! 1. `scan` goes through the file once. It notes the classes, the roots and the address of each object, and divides
//!    the objects into chunks.
//! 2. `classes` works out the fields of each class, and from the addresses the JVM's layout of objects.
//! 3. `objects` parses the chunks on all cores, into the arrays of the graph.
//! 4. `contents` reads the few strings that are needed from the chunks that have them.
//! 5. `roots` and `reader` add the threads and the classes' own references, and build the snapshot.

#![forbid(unsafe_code)]

mod classes;
mod contents;
mod error;
mod input;
mod objects;
mod parallel;
mod reader;
mod records;
mod request;
mod roots;
mod scan;

pub use error::Error;
pub use reader::{Dump, read};
pub use request::{LayoutChoice, Request, Stage};
