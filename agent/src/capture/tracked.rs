//! Which classes a sequence of generations is for.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use heapsets_engine::heap::Classes;
use heapsets_engine::language::{Expression, SetDefinition};
use heapsets_engine::{Pattern, needs};

/// The classes whose instances get an age. The first advance settles them, since earlier ages cannot be had later.
#[derive(Clone, PartialEq)]
pub enum Tracked {
    /// Those of the `generations` option.
    Matching(Vec<Pattern>),
    /// Those whose age can change the answer of these sets.
    AskedBy(Vec<Arc<Expression>>),
    All,
}

impl Tracked {
    /// Takes the patterns of the `generations` option, which may be none.
    pub fn new(patterns: &[Pattern], sets: &[SetDefinition]) -> Self {
        let asking = sets.iter().map(|set| &set.expression).filter(|set| set.mentions_generation());
        let asking: Vec<_> = asking.cloned().collect();
        match (patterns.is_empty(), asking.is_empty()) {
            (false, _) => Self::Matching(patterns.to_vec()),
            (true, false) => Self::AskedBy(asking),
            (true, true) => Self::All,
        }
    }

    /// The tracked ones among these classes.
    pub fn classes(&self, classes: &Classes) -> FixedBitSet {
        let parts = match self {
            Self::Matching(patterns) => {
                patterns.iter().map(|pattern| classes.matching(pattern, true)).collect()
            }
            Self::AskedBy(sets) => sets.iter().map(|set| needs::ages(set, classes)).collect(),
            Self::All => vec![classes.select(|_, _| true)],
        };
        parts.iter().fold(FixedBitSet::new(), |all, part| &all | part)
    }
}
