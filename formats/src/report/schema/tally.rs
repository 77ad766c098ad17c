//! Counts of objects and bytes.

use serde::{Deserialize, Serialize};

/// A number of objects and their shallow size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The number of objects.
    pub objects: u64,
    /// The sum of their shallow sizes.
    #[serde(default)]
    pub bytes: u64,
}

/// The members of one scope, class or generation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The name of the scope, class or generation.
    pub name: String,
    /// The number and size of its members.
    #[serde(flatten)]
    pub tally: Tally,
}
