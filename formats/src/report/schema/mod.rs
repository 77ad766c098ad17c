//! The types of a report. Their fields are the keys of its JSON form.

mod allocations;
mod diagnostics;
mod growth;
mod heap_dump;
mod holders;
mod paths;
mod report;
mod retainers;
mod sets;
mod tally;

pub use allocations::Allocation;
pub use diagnostics::{Code, Diagnostic, Severity};
pub use growth::{CaptureInfo, Growth, Held, ThreadGrowth, Trend};
pub use heap_dump::{HeapDump, Layout};
pub use holders::{HeldAllocations, HeldSite, HeldThreads, HeldValues, HolderNode, Holders};
pub use paths::{Loader, Path, Root, Step, ThreadKind, Threads};
pub use report::{FORMAT, Report, Trigger};
pub use retainers::{Retainer, Retainers};
pub use sets::{Ignored, Limit, SetReport, Verdict};
pub use tally::{Part, Tally};
