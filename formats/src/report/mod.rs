//! A report, as its JSON form has it. docs/reports.md describes the keys.

mod diagnostics;
mod html;
mod parsing;
mod paths;
mod retainers;
mod text;
mod wording;

use serde::{Deserialize, Serialize};

use crate::options::Format;

pub use diagnostics::{Code, Diagnostic, Severity};
pub use paths::{Loader, Path, Root, Step};
pub use retainers::{Retainer, Retainers};

/// The version of the JSON form. New keys do not change it.
pub const FORMAT: u32 = 1;

/// What one capture found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Always [`FORMAT`].
    pub format: u32,
    /// Why it was made.
    pub trigger: Trigger,
    /// `jvmti` or `direct`.
    pub walker: String,
    /// How long the program stood still, in all.
    pub pause_ms: f64,
    /// From the trigger to the finished report.
    pub total_ms: f64,
    /// The process.
    #[serde(default)]
    pub pid: u32,
    /// When it was made, in RFC 3339.
    #[serde(default)]
    pub time: String,
    /// The JVM's name and version.
    #[serde(default)]
    pub jvm: String,
    /// The live objects of the whole heap, unless the capture was cut short.
    pub live: Option<Tally>,
    /// The names of all generations, the oldest first.
    pub generations: Vec<String>,
    /// Doubts about the capture and the sets.
    pub warnings: Vec<String>,
    /// What to keep in mind when reading it.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The warnings, the notes and the reasons for inconclusive verdicts, for programs to read.
    #[serde(default)]
    pub diagnostics: Vec<Diagnostic>,
    /// The sorts of reference that this walker cannot see on this JVM.
    #[serde(default)]
    pub unseen: Vec<String>,
    /// In the order of their files.
    pub sets: Vec<SetReport>,
    /// What retains the most memory, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retainers: Option<Retainers>,
}

impl Report {
    /// The whole content of a report file.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n",
            Format::Html => html::render(self),
        }
    }

    /// Whether the capture was given up, so that no set has figures.
    pub fn is_abandoned(&self) -> bool {
        self.live.is_none()
    }

    /// What a log says of a report that has gone to a file: its warnings, and the sets that fail.
    pub fn summary(&self) -> Vec<String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings.chain(self.failures().map(SetReport::headline)).collect()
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
}

/// How a set stands against its budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Within it.
    Pass,
    /// Over it.
    Fail,
    /// It has none.
    None,
    /// The capture cannot tell.
    #[default]
    Inconclusive,
}

/// A number of objects and their shallow size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// How many.
    pub objects: u64,
    /// How big.
    #[serde(default)]
    pub bytes: u64,
}

/// The members of one scope, class or generation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// Which.
    pub name: String,
    /// How many and how big.
    #[serde(flatten)]
    pub tally: Tally,
}

/// One limit of a budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    /// The attribute that sets it.
    pub name: String,
    /// The most allowed.
    pub allowed: u64,
    /// The figure for the members that the budget counts.
    pub found: u64,
}

/// One set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetReport {
    /// Its name.
    pub name: String,
    /// Its author's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// All its members.
    #[serde(flatten)]
    pub tally: Tally,
    /// The size of the members and all that they retain.
    pub retained_bytes: u64,
    /// The verdict.
    pub verdict: Verdict,
    /// Why the verdict is inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The limits that it was held against.
    #[serde(default)]
    pub budget: Vec<Limit>,
    /// The members by reachability: all four scopes.
    #[serde(default)]
    pub scopes: Vec<Part>,
    /// The members by class, the largest first.
    pub classes: Vec<Part>,
    /// The members by generation.
    #[serde(default)]
    pub generations: Vec<Part>,
    /// The set's known leaks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Ignored>,
    /// The first groups of paths.
    pub paths: Vec<Path>,
    /// How many more groups there are.
    #[serde(default)]
    pub more_paths: u64,
}

impl SetReport {
    /// The first line of its text form: figures and verdict.
    pub fn headline(&self) -> String {
        wording::headline(self)
    }

    /// Its whole part of the text form, paths included.
    pub fn text(&self) -> String {
        text::render_set(self)
    }
}

/// One `<ignore>`, and the members that it excuses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ignored {
    /// The class pattern.
    pub class: String,
    /// The field.
    pub field: String,
    /// Its author's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The members that are strongly held through no other fields than ignored ones.
    #[serde(flatten)]
    pub tally: Tally,
}
