//! What the copy sends to the JVM. Both run the same code, so the format needs no version.
//!
//! A message is a header of two 64-bit numbers, its kind and a figure. For some kinds, that many bytes follow.

use serde::{Deserialize, Serialize};

pub type Header = [u64; 2];

/// The walk goes on. The figure is the memory that the copy has taken.
pub const PROGRESS: u64 = 0;
/// The copy has let go of the Java heap.
pub const HEAP_RELEASED: u64 = 1;
/// A part of a large result follows.
pub const PART: u64 = 2;
/// The last message: a `Result` with a [`CopyError`] follows, in JSON.
pub const RESULT: u64 = 3;

/// Why the copy has no answer.
#[derive(Serialize, Deserialize)]
pub enum CopyError {
    /// The direct walker cannot run, for this reason.
    Unsupported(String),
    /// The walk had counted this many bytes, which is over the limit.
    Memory(u64),
    /// The text of any other failure.
    Failed(String),
    /// The message of a panic.
    Panic(String),
}
