//! Finds the members of a set on a heap, counts them, and compares them with the set's budget.
//!
//! An [`Evaluator`] first searches the whole heap once, to learn how each object is reachable. Then each set is
//! evaluated to one bit for each object, and a [`Summary`] gives its figures and its verdict.

pub mod needs;

pub(crate) mod excused;
pub(crate) mod ignored_fields;
pub(crate) mod path_tree;
pub(crate) mod queue;
pub(crate) mod ranked_bfs;
pub(crate) mod ranked_graph;
pub(crate) mod ranks;
pub(crate) mod reachability;

mod abandoned_loaders;
mod assumption;
mod conditions;
mod constants;
mod doubts;
mod evaluator;
mod field_filter;
mod field_lookup;
mod filtered_search;
mod implementers;
mod limits;
mod summary;
mod tally;
mod unmatched_names;
mod verdict;

pub use evaluator::{BYTES_PER_OBJECT, Evaluator, Members};
pub use limits::Limit;
pub use summary::{GenerationTally, Summary};
pub use tally::{ClassTally, Tally};
pub use verdict::Verdict;
