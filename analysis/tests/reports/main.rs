//! Whole reports from sketched heaps, with no JVM.
//!
//! The expected reports are in snapshots/. After a deliberate change, run these tests with `INSTA_UPDATE=always`,
//! and read the difference in git.

mod diagnostics;
mod explanations;
mod fixture;
mod groups;
mod heap_dumps;
mod shortages;
mod strict;
