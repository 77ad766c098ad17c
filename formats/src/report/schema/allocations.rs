//! Where objects were made.

use serde::{Deserialize, Serialize};

/// A line of the program at which some of the objects in question were allocated.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Allocation {
    /// An estimate of their number. It is never below `samples`.
    pub objects: u64,
    /// How many of them were sampled.
    pub samples: u64,
    /// The most frequent of their stacks, the innermost frame first.
    pub frames: Vec<String>,
}
