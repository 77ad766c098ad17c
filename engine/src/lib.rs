//! The set language, the heap graph, and the evaluation of one on the other.
//!
//! Read it in this order. Each part uses only those before it.
//!
//! 1. [`heap`]: a heap as plain data, and what the JDK's classes mean.
//! 2. [`language`]: set files and their syntax tree.
//! 3. [`evaluate`]: the members of a set, its figures and its verdict.
//! 4. [`explain`]: who holds those members, and what retains the most memory.
//!
//! This crate has no access to a JVM, and does no I/O. Nothing in it recurses over the heap. Only expressions are
//! walked recursively, and the parser limits their depth. Call the last two parts inside
//! [`memory::catch_out_of_memory`].

#![forbid(unsafe_code)]

pub mod evaluate;
pub mod explain;
pub mod heap;
pub mod language;
pub mod memory;
pub mod spelling;

mod diagnostic;
mod parallel;
mod pattern;
mod scope;

pub use diagnostic::Diagnostic;
pub use evaluate::needs;
pub use parallel::LARGE_HEAP;
pub use pattern::Pattern;
pub use scope::Scope;
