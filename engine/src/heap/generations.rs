//! The ages of objects.

use fixedbitset::FixedBitSet;

/// When the objects were made.
#[derive(Debug, Clone)]
pub struct Generations {
    /// `#N: description`, oldest first. The last is the open one, so there is always one.
    pub names: Vec<String>,
    /// For each object, the number of its closed generation, from one. Zero or no entry means the open one.
    pub closed: Vec<u32>,
    /// The classes whose instances have no known age.
    pub untracked: FixedBitSet,
}

/// A JVM starts with one open generation, which has all objects.
impl Default for Generations {
    fn default() -> Self {
        let names = vec!["#1: JVM initialization".to_owned()];
        Self { names, closed: Vec::new(), untracked: FixedBitSet::new() }
    }
}
