//! The top level of a report.

use serde::{Deserialize, Serialize};

use super::diagnostics::Diagnostic;
use super::growth::{CaptureInfo, Growth};
use super::heap_dump::HeapDump;
use super::holders::Holders;
use super::retainers::Retainers;
use super::sets::{SetReport, Verdict};
use super::tally::Tally;

/// The version of the JSON form. New keys do not change it.
pub const FORMAT: u32 = 1;

/// What one capture found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Always [`FORMAT`].
    pub format: u32,
    /// Why the report was made.
    pub trigger: Trigger,
    /// `jvmti`, `direct`, or `hprof` for a heap dump.
    pub walker: String,
    /// Whether the heap was read in a forked copy of the JVM.
    #[serde(default)]
    pub snapshot: bool,
    /// The total time for which the program was paused.
    pub pause_ms: f64,
    /// The time from the trigger to the finished report.
    pub total_ms: f64,
    /// The JVM's process id. It is zero for a heap dump, which does not have it.
    #[serde(default)]
    pub pid: u32,
    /// When the report was made, in RFC 3339.
    #[serde(default)]
    pub time: String,
    /// The JVM's name and version.
    #[serde(default)]
    pub jvm: String,
    /// The JVM's main class or jar.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The file that was read in place of a JVM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heap_dump: Option<HeapDump>,
    /// Whether the report may have data of the program in it, because values were asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_values: bool,
    /// The mean number of allocated bytes between two samples, if allocations were being sampled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocation_interval: Option<u32>,
    /// The live objects of the whole heap, unless the capture was abandoned.
    pub live: Option<Tally>,
    /// The names of all generations, the oldest first.
    pub generations: Vec<String>,
    /// Warnings about the capture and the sets, as text.
    pub warnings: Vec<String>,
    /// Facts that help to read the report, as text.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The warnings, the notes and the reasons for inconclusive verdicts, for programs to read.
    #[serde(default)]
    pub diagnostics: Vec<Diagnostic>,
    /// The kinds of reference that this walker cannot see on this JVM.
    #[serde(default)]
    pub unseen: Vec<String>,
    /// The sets, in the order in which the set files define them.
    pub sets: Vec<SetReport>,
    /// What retains the most memory, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retainers: Option<Retainers>,
    /// The captures that `growth` compares, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub captures: Vec<CaptureInfo>,
    /// What has grown, the likeliest leak first, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<Vec<Growth>>,
    /// The tree of holders, from which a later comparison finds what grows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holders: Option<Holders>,
}

impl Report {
    /// The fewest captures that can show steady growth.
    pub const MIN_CAPTURES: usize = 3;

    /// Whether the capture stopped early, so that no set has figures.
    pub fn is_abandoned(&self) -> bool {
        self.live.is_none()
    }

    /// Whether it was made from a heap dump that is cut short.
    pub fn is_partial(&self) -> bool {
        self.heap_dump.as_ref().is_some_and(|dump| dump.partial)
    }

    /// Whether it has a set, the overview or the holders. If not, all that was asked for was left out.
    pub fn has_findings(&self) -> bool {
        !self.sets.is_empty() || self.retainers.is_some() || self.holders.is_some() || self.growth.is_some()
    }

    /// The entries of `growth` that are likely to be leaks.
    pub fn steady_growth(&self) -> impl Iterator<Item = &Growth> {
        self.growth.iter().flatten().filter(|entry| entry.steady)
    }

    /// Whether it compares enough captures. If not, a lack of steady growth means nothing.
    pub fn can_tell_steady_growth(&self) -> bool {
        self.growth.is_some() && self.captures.len() >= Self::MIN_CAPTURES
    }

    /// The sets that would fail a build.
    pub fn failures(&self) -> impl Iterator<Item = &SetReport> {
        self.sets.iter().filter(|set| matches!(set.verdict, Verdict::Fail | Verdict::Inconclusive))
    }
}

/// What causes a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    /// The JVM ends.
    Exit,
    /// `JVMTI.data_dump`, or SIGQUIT.
    Signal,
    /// The `dump` command.
    #[default]
    Dump,
    /// The `every` option.
    Periodic,
    /// The first `OutOfMemoryError`.
    Oom,
    /// The heap is as full as `on=heap:N%` says.
    Heap,
}
