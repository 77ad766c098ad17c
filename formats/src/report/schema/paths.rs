//! Paths from GC roots to the members of a set.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::allocations::Allocation;
use super::tally::Tally;

/// A group of members that are held in the same way, with the path to one that is near to a GC root.
///
/// A name on the path is true of all members. Where they differ it is a pattern with `*`, an interface, or left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Path {
    /// The number and size of the members in the group.
    #[serde(flatten)]
    pub tally: Tally,
    /// The class of the members.
    pub class: String,
    /// Their reachability, such as `strong-reachable`.
    pub scope: String,
    /// Eight hex digits that identify the path, also across runs.
    pub signature: String,
    /// Whether the path goes through a map entry whose weak key is dead.
    #[serde(skip_serializing_if = "Not::not")]
    pub stale: bool,
    /// The rule that ignores these members, as an index into the set's `ignored`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored_by: Option<usize>,
    /// The name of the members, if they are threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Where the path starts.
    pub root: Root,
    /// The references from the root down to the nearest member.
    pub steps: Vec<Step>,
    /// The other paths to that one member, each of which would also keep it alive.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_holders: Vec<Path>,
    /// Whether the search for other holders stopped early, so that there may be more.
    #[serde(skip_serializing_if = "Not::not")]
    pub holders_cut: bool,
    /// The first few members, if they are class loaders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaders: Vec<Loader>,
    /// The most numerous kinds of the threads that are the members, or that hold them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<Threads>,
    /// Whether the paths of the other members take other ways through a linked structure.
    #[serde(skip_serializing_if = "Not::not")]
    pub folded: bool,
    /// A few of the members or their keys, as text, if values were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// Where the members were made, the most frequent site first, if allocations were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Vec<Allocation>>,
}

/// The GC root at the start of a path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Root {
    /// The kind of GC root, such as `thread` or `jni-global`.
    pub kind: String,
    /// The object's class. For a `java.lang.Class` object, it is the class that the object represents.
    pub class: String,
    /// Whether the object is the `java.lang.Class` of `class`, and not an instance.
    pub is_class: bool,
    /// The object's name, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
}

/// One reference of a path. If it leads to a collection or an array, the step also covers the references inside
/// that, and ends at the element.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// The holder's class. For a `java.lang.Class` object, it is the class that the object represents.
    pub class: String,
    /// The kind of reference, such as `field` or `static-field`.
    pub kind: String,
    /// The field's name, if the reference is a field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The method's name, if the reference is on a thread stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The holder's name, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// The class of the collection or array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    /// Where the collection has the target, such as `key` or `value`. It is `any` if the members differ in that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// Whether the target is the value of a map entry whose weak key is dead.
    #[serde(skip_serializing_if = "Not::not")]
    pub stale: bool,
    /// The target's class. For a `java.lang.Class` object, it is the class that the object represents.
    pub target: String,
    /// Whether the target is the `java.lang.Class` of `target`, and not an instance.
    pub target_is_class: bool,
    /// How many times in a row the step occurs, as it does in a linked list.
    pub repeats: u64,
    /// How many steps before this one are left out.
    pub omitted_before: u64,
}

/// Some threads.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Threads {
    /// Their number.
    pub count: u64,
    /// Their most numerous kinds, the largest first.
    pub kinds: Vec<ThreadKind>,
}

/// Threads that have one pattern of name, and wait in one method.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadKind {
    /// Their name, or its pattern. It is empty for threads without a name.
    pub name: String,
    /// The innermost method of the program on their stacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// Whether they are virtual threads.
    #[serde(rename = "virtual", skip_serializing_if = "Not::not")]
    pub is_virtual: bool,
    /// Their number.
    pub count: u64,
}

/// A class loader that is a member.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loader {
    /// The loader's id in the class trace, if the JVM writes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
    /// The generation in which it was made, if its class is tracked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<String>,
    /// How many classes it has defined, not counting array classes.
    pub classes: u64,
    /// The jars and folders that those classes came from.
    pub code_sources: Vec<String>,
}
