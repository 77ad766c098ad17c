//! What retains the most memory, as the JSON form has it.

use serde::{Deserialize, Serialize};

use super::{Part, Path, Tally};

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

/// Objects of one class, and all that would go with them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retainer {
    /// Their class, or the class that they stand for.
    pub class: String,
    /// Whether they are that class itself.
    pub is_class: bool,
    /// The sort of reference from the retainer above, unless they hang on several objects between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The field, where it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The name of the one that retains the most, if it is a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// How many they are.
    pub objects: u64,
    /// Their size and that of all that they retain.
    pub retained_bytes: u64,
    /// At the top of the tree, a path to the one that retains the most, unless that is a class or thread root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Path>,
    /// The largest parts of what they retain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Retainer>,
}

impl Retainers {
    /// Every retainer with its depth, each before its children.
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
