//! Paths, as the JSON form has them.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Tally;

/// Members that are held the same way.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Path {
    /// How many and how big.
    #[serde(flatten)]
    pub tally: Tally,
    /// Their class.
    pub class: String,
    /// Their scope.
    pub scope: String,
    /// Eight hex digits that name this way of being held.
    pub signature: String,
    /// Whether it takes an entry whose key is dead.
    #[serde(skip_serializing_if = "Not::not")]
    pub stale: bool,
    /// The position in the set's `ignored` of the rule that excuses them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored_by: Option<usize>,
    /// The name of the nearest member, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Where the path starts.
    pub root: Root,
    /// From the root down to the nearest member.
    pub steps: Vec<Step>,
    /// The other paths to that one member, each of which would keep it too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_holders: Vec<Path>,
    /// Whether the search for those was cut short.
    #[serde(skip_serializing_if = "Not::not")]
    pub holders_cut: bool,
    /// The first few members, if they are class loaders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaders: Vec<Loader>,
}

/// The start of a path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Root {
    /// Why the collector keeps it.
    pub kind: String,
    /// The object's class, or the class that it stands for.
    pub class: String,
    /// Whether the object is that class itself.
    pub is_class: bool,
    /// Its name, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
}

/// One reference of a path, and the way through the collection or array that it leads to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// The holder's class, or the class that it stands for.
    pub class: String,
    /// The sort of reference.
    pub kind: String,
    /// The field, where it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The method, for a frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The holder's name, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// The class of the collection or array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    /// Where in it the target sits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// Whether the target is the value of an entry whose key is dead.
    #[serde(skip_serializing_if = "Not::not")]
    pub stale: bool,
    /// The class of the object held, or the class that it stands for.
    pub target: String,
    /// Whether the object held is that class itself.
    pub target_is_class: bool,
    /// How many times in a row the step is taken.
    pub repeats: u64,
    /// How many steps before this one are left out.
    pub omitted_before: u64,
}

/// A class loader that is a member.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loader {
    /// Its id as the class trace writes it, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
    /// The generation in which it was made, if its class is tracked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<String>,
    /// How many classes it has defined, array classes aside.
    pub classes: u64,
    /// Where those came from.
    pub code_sources: Vec<String>,
}
