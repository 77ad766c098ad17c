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
    /// The same for one check of the Java API.
    Watched(Vec<Arc<Expression>>),
    All,
}

impl Tracked {
    /// Takes the patterns of the `generations` option, which may be none.
    pub fn new(patterns: &[Pattern], sets: &[SetDefinition]) -> Self {
        let asking = sets.iter().filter(|set| set.expression.mentions_generation());
        let asking = asking.flat_map(SetDefinition::expressions).filter(|it| it.mentions_generation());
        let asking: Vec<_> = asking.cloned().collect();
        match (patterns.is_empty(), asking.is_empty()) {
            (false, _) => Self::Matching(patterns.to_vec()),
            (true, false) => Self::AskedBy(asking),
            (true, true) => Self::All,
        }
    }

    /// For one check of the Java API.
    pub fn for_check(self) -> Self {
        if let Self::AskedBy(sets) = self { Self::Watched(sets) } else { self }
    }

    /// The names of which each tracked class has one among its supertypes, if there are such names.
    ///
    /// Only a check uses them. A scan for them can delay the unloading of those classes, which a server would mind.
    pub fn supertypes(&self) -> Option<Vec<&Pattern>> {
        let Self::Watched(sets) = self else { return None };
        sets.iter()
            .map(|set| needs::supertypes_of_aged(set))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat())
    }

    /// The tracked ones among these classes.
    pub fn classes(&self, classes: &Classes) -> FixedBitSet {
        let parts = match self {
            Self::Matching(patterns) => {
                patterns.iter().map(|pattern| classes.matching(pattern, true)).collect()
            }
            Self::AskedBy(sets) | Self::Watched(sets) => {
                sets.iter().map(|set| needs::ages(set, classes)).collect()
            }
            Self::All => vec![classes.select(|_, _| true)],
        };
        parts.iter().fold(FixedBitSet::new(), |all, part| &all | part)
    }
}
