//! A report: its types, its three output formats, and the reader of its JSON. docs/reports.md describes the keys.

mod allocation_text;
mod brief;
mod growth;
mod html;
mod parsing;
mod path_text;
mod rendering;
mod schema;
mod text;
mod wording;

pub use rendering::{capture_table, growth_in_test};
pub use schema::{
    Allocation, CaptureInfo, Code, Diagnostic, FORMAT, Growth, HeapDump, Held, HeldAllocations, HeldSite,
    HeldThreads, HeldValues, HolderNode, Holders, Ignored, Layout, Limit, Loader, Part, Path, Report,
    Retainer, Retainers, Root, SetReport, Severity, Step, Tally, ThreadGrowth, ThreadKind, Threads, Trend,
    Trigger, Verdict,
};
pub use text::VALUES_NOTICE;
