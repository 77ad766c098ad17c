//! What a set needs of a capture, worked out from classes alone.
//!
//! Garbage and ages cost a tag an object, so they are gathered only for the classes where they can change
//! the answer. The analysis errs only towards needing more.

use fixedbitset::FixedBitSet;

use crate::heap::Classes;
use crate::language::{Condition, Expression, SetDefinition};
use crate::{Pattern, Scope};

/// The classes whose unreachable instances must be in the graph, besides what those refer to.
pub fn garbage(expression: &Expression, classes: &Classes) -> FixedBitSet {
    let analysis = Analysis { classes, of_garbage: true };
    if !expression.mentions_unreachable() {
        return analysis.none();
    }
    let bounds = analysis.bounds(expression);
    &bounds.may_contain | &bounds.starts
}

/// The classes whose instances' age can change the answer.
pub fn ages(expression: &Expression, classes: &Classes) -> FixedBitSet {
    let analysis = Analysis { classes, of_garbage: false };
    if !expression.mentions_generation() {
        return analysis.none();
    }
    let bounds = analysis.bounds(expression);
    &bounds.own_age | &bounds.others_age
}

/// The conditions of these sets, each with its class pattern and whether subclasses count.
pub fn conditions(sets: &[SetDefinition]) -> Vec<(&Pattern, bool, &Condition)> {
    let parts = sets.iter().flat_map(|set| set.expression.descendants());
    parts
        .filter_map(|part| match part {
            Expression::Where { class, subclasses, condition } => Some((class, *subclasses, condition)),
            _ => None,
        })
        .collect()
}

/// Sets of classes.
struct Bounds {
    /// Some instance may be a member.
    may_contain: FixedBitSet,
    /// Every instance is a member.
    contains: FixedBitSet,
    /// An instance's age may decide whether it is a member.
    own_age: FixedBitSet,
    /// An instance's age may decide whether another object is one.
    others_age: FixedBitSet,
    /// A traversal may start at an instance.
    starts: FixedBitSet,
}

struct Analysis<'a> {
    classes: &'a Classes,
    /// Whether "instance" means an unreachable one.
    of_garbage: bool,
}

impl Analysis<'_> {
    fn bounds(&self, expression: &Expression) -> Bounds {
        let operands: Vec<_> =
            expression.operands().into_iter().map(|operand| self.bounds(operand)).collect();
        let union = |part: fn(&Bounds) -> &FixedBitSet| {
            operands.iter().fold(self.none(), |any, next| &any | part(next))
        };
        let common = |part: fn(&Bounds) -> &FixedBitSet| {
            operands.iter().fold(self.all(), |all, next| &all & part(next))
        };
        let (may_contain, contains) = match expression {
            Expression::Objects { class, subclasses } => {
                let matching = self.classes.matching(class, *subclasses);
                (matching.clone(), matching)
            }
            Expression::DefinedBy { loader, subclasses } => {
                let defined = self.classes.defined_by(loader, *subclasses);
                (defined.clone(), defined)
            }
            Expression::Where { class, subclasses, .. } => {
                (self.classes.matching(class, *subclasses), self.none())
            }
            Expression::Scope(Scope::Unreachable) if self.of_garbage => (self.all(), self.all()),
            Expression::Scope(_) | Expression::Roots if self.of_garbage => (self.none(), self.none()),
            Expression::Scope(_) | Expression::Roots | Expression::Generation(_) | Expression::Subjects => {
                (self.all(), self.none())
            }
            Expression::And(_) => (common(|part| &part.may_contain), common(|part| &part.contains)),
            Expression::Or(_) => (union(|part| &part.may_contain), union(|part| &part.contains)),
            Expression::Not(_) => {
                (&self.all() ^ &operands[0].contains, &self.all() ^ &operands[0].may_contain)
            }
            Expression::Reachable { .. } => {
                (operands.get(1).map_or(self.all(), |filter| filter.may_contain.clone()), self.none())
            }
            Expression::Retained(_) => (self.all(), operands[0].contains.clone()),
        };
        let mut own_age = union(|part| &part.own_age);
        let (mut others_age, mut starts) = (union(|part| &part.others_age), union(|part| &part.starts));
        match expression {
            Expression::Generation(_) => own_age = self.all(),
            Expression::Reachable { .. } | Expression::Retained(_) => {
                others_age |= &own_age;
                starts |= &operands[0].may_contain;
            }
            _ => {}
        }
        // Where the class alone settles membership, age has no say.
        own_age &= &may_contain;
        own_age.difference_with(&contains);
        Bounds { may_contain, contains, own_age, others_age, starts }
    }

    fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.classes.count())
    }

    fn all(&self) -> FixedBitSet {
        self.classes.select(|_, _| true)
    }
}
