//! The class trace. A JVM has at most one, which runs until the JVM ends.
//!
//! ```text
//! loading threads: tracer (ids, definitions, source_lookup, loaders) → channel → writer (order, originals, file)
//! ```
//!
//! The loading threads never run Java code, and the writer never enters the JVM. So the writer always makes
//! progress, and any thread may wait for it, even within a pause.

mod class_file;
mod clock;
mod definitions;
mod file;
mod ids;
mod interfaces;
mod labels;
mod lines;
mod loaders;
mod order;
mod originals;
mod plan;
mod source;
mod source_lookup;
mod start;
mod tracer;
mod writer;

pub use source_lookup::code_source;
pub use start::{start_now, start_with_jvm};
pub use tracer::loader_id;
