//! What retains the most memory: the top of the dominator tree.

use serde::{Deserialize, Serialize};

use super::paths::{Path, Threads};
use super::tally::{Part, Tally};

/// The overview of the whole heap.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retainers {
    /// All strongly reachable objects.
    #[serde(flatten)]
    pub tally: Tally,
    /// Their largest classes, by shallow size.
    pub classes: Vec<Part>,
    /// The largest of the objects that no other object retains.
    pub tree: Vec<Retainer>,
}

/// Objects of one class, with the memory that would be freed if they were collected.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retainer {
    /// Their class. For a `java.lang.Class` object, it is the class that the object represents.
    pub class: String,
    /// Whether they are the `java.lang.Class` of `class`, and not instances.
    pub is_class: bool,
    /// The kind of reference from the parent retainer. It is `None` if the parent holds them only through
    /// several other objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The field's name, if that reference is a field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The method's name, if that reference is on a thread stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// If they are threads, the name or the pattern of names that all have. In a report without `threads`, it is
    /// the name of the one that retains the most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Their most numerous kinds, if they are threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<Threads>,
    /// The number of objects.
    pub objects: u64,
    /// Their retained size.
    pub retained_bytes: u64,
    /// The path to the object that retains the most. Only a retainer at the top of the tree has one, and only
    /// if that object is not itself a class or thread root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Path>,
    /// The largest parts of what they retain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Retainer>,
}

impl Retainers {
    /// Lists every retainer with its depth. A parent comes before its children.
    pub fn rows(&self) -> Vec<(usize, &Retainer)> {
        let mut rows = Vec::new();
        let mut stack: Vec<_> = self.tree.iter().rev().map(|retainer| (0, retainer)).collect();
        while let Some((depth, retainer)) = stack.pop() {
            rows.push((depth, retainer));
            stack.extend(retainer.children.iter().rev().map(|child| (depth + 1, child)));
        }
        rows
    }
}
