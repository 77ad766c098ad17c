//! The set language, the heap graph, and the evaluation of one on the other.
//!
//! This crate knows no JVM and does no I/O. Nothing in it recurses over the heap; only expressions,
//! whose depth the parser limits, are walked recursively.

#![forbid(unsafe_code)]

pub mod dominators;
pub mod heap;
pub mod language;
pub mod memory;
pub mod needs;
pub mod paths;
pub mod retainers;
pub mod spelling;
pub mod summary;

mod collections;
mod cores;
mod diagnostic;
mod evaluation;
mod field_gates;
mod forest;
mod ignoring;
mod matching;
mod pattern;
mod scope;
mod search;
mod warnings;

pub use diagnostic::Diagnostic;
pub use evaluation::{Evaluator, Members};
pub use pattern::Pattern;
pub use scope::Scope;
