//! The second pass, which turns the records of objects into the arrays of the graph.

mod batch;
mod heap;
mod parser;
mod plans;

pub use heap::Objects;
pub use parser::parse;
pub use plans::Plans;
