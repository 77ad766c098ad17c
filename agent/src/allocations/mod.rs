//! Samples allocations, so that a report can say where its objects were made.
//!
//! `sampler` turns the JVM's sampling on and off, and receives its events. Each sample gets its stack from `stacks`,
//! and stays in the `table` for as long as its object lives.
//!
//! The events come on the program's own threads, and a debugger can stop such a thread in any call to the JVM. So
//! none of them waits for a lock that another may hold during such a call.

mod budget;
mod class_filter;
mod lease;
mod sampler;
mod stacks;
mod table;

pub use sampler::{Client, Demand, SAMPLER, Samples};
