//! Reads stack frames as the collector does, from the tables that HotSpot exports.
//!
//! The JVM tells a walker only of the variables of a frame. But the JIT may have replaced an object by its
//! fields, and then no variable leads to what those fields hold. The collector finds them in the frame's *oop
//! map*, the list of the stack slots and registers that hold references at one place in the code. So does this
//! module. It never guesses: a slot that no map lists is not read as a reference.
//!
//! A wrong picture of the JVM cannot crash it. Plain loads stay within the list of threads, a thread's stack or a
//! stack chunk, and all else is read through the kernel. At any doubt a function gives `None`, which means that
//! the frames are unread.
//!
//! Read the files in this order: `contents`, `stacks`, `sites` and `chunks`.

mod blobs;
mod chunk_reader;
mod chunks;
mod contents;
#[cfg(test)]
mod damage;
mod methods;
mod offsets;
mod oop_maps;
mod processor;
mod reader;
mod reading;
mod scopes;
mod sites;
mod stacks;

pub use chunk_reader::ChunkReader;
pub(crate) use chunks::{ChunkLayout, Coverage};
pub(crate) use contents::{Contents, Role};
pub(crate) use methods::{Method, MethodId};
pub(crate) use offsets::FrameLayout;
pub use reader::{FrameReader, FrameReference, OptimisedFrames};
pub(crate) use sites::Sites;
pub(crate) use stacks::{Stack, for_each_stack};
