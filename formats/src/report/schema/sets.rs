//! What a report says about one set.

use heapsets_engine::Scope;
use serde::{Deserialize, Serialize};

use super::paths::Path;
use super::tally::{Part, Tally};

/// The result of comparing a set with its budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The set is within its budget.
    Pass,
    /// The set is over its budget.
    Fail,
    /// The set has no budget.
    None,
    /// The capture cannot show whether the set is within its budget.
    #[default]
    Inconclusive,
}

/// One limit of a budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    /// The XML attribute that sets the limit, such as `max-objects`.
    pub name: String,
    /// The highest value that is allowed.
    pub allowed: u64,
    /// The measured value. It covers only the members that count against the budget.
    pub found: u64,
}

/// The figures, the verdict and the paths of one set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetReport {
    /// The set's name.
    pub name: String,
    /// The description from the set file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The number and size of all members.
    #[serde(flatten)]
    pub tally: Tally,
    /// The size of the members and all that they retain.
    pub retained_bytes: u64,
    /// Whether the set is within its budget.
    pub verdict: Verdict,
    /// Why the verdict is inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The limits that the set was compared with.
    #[serde(default)]
    pub budget: Vec<Limit>,
    /// The members by reachability. All four scopes are listed, even empty ones.
    #[serde(default)]
    pub scopes: Vec<Part>,
    /// The members by class, the largest first.
    pub classes: Vec<Part>,
    /// The members by generation.
    #[serde(default)]
    pub generations: Vec<Part>,
    /// The set's `<ignore>` rules, which describe known leaks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Ignored>,
    /// The paths from GC roots to the members, up to the number that the `paths` option allows.
    pub paths: Vec<Path>,
    /// The number of paths that are left out of `paths`.
    #[serde(default)]
    pub more_paths: u64,
}

/// One `<ignore>` rule, and the members that it keeps from counting against the budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ignored {
    /// The rule's class pattern. It is empty, like the field, if the rule has an expression.
    pub class: String,
    /// The rule's field name.
    pub field: String,
    /// The reason from the set file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The members that do not count because of it.
    #[serde(flatten)]
    pub tally: Tally,
}

impl SetReport {
    /// The paths that explain its verdict. Those are the strong ones that no rule ignores or, if there are none, the others
    /// that no rule ignores.
    pub fn counted_paths(&self) -> impl Iterator<Item = &Path> {
        let paths = self.paths.iter().filter(|path| path.ignored_by.is_none());
        let is_strong = |path: &Path| path.scope == Scope::Strong.name();
        let has_strong = paths.clone().any(is_strong);
        paths.filter(move |path| is_strong(path) || !has_strong)
    }
}
