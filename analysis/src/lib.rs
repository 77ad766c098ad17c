//! Makes a [`Report`](heapsets_formats::report::Report) from a [`Snapshot`](heapsets_engine::heap::Snapshot)
//! and a [`Query`].
//!
//! This crate has no access to a JVM, and does no I/O. The agent and the command both call it.

#![forbid(unsafe_code)]

pub mod changes;
pub mod growth;
pub mod memory;
pub mod settling;
pub mod strict;

mod allocation_sites;
mod query;
mod report;
mod wording;

pub use query::{Origin, Query};
pub use report::{Findings, LoaderDetails, abandoned, members_among, report};
