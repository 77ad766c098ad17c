//! What a source must gather for a set, worked out from the classes alone.
//!
//! To record an unreachable object, or the age of an object, the agent must remember it, and that is expensive. So it
//! does that only for the classes where it can change the result. In doubt, a class is needed.
//!
//! For each part of an expression, two bounds are worked out: the classes of which some instances *may* be members,
//! and those of which all *must* be. The age of an instance can matter only between the two.
//!
//! ```text
//! expression                              may        must       age matters for
//! <objects class="Session"/>              Session    Session    none
//! <generation name="#2*"/>                all        none       all
//! <and> of the two                        Session    none       Session
//! <or> of the two                         all        Session    all but Session
//! <retained-objects> of that <and>        all        none       Session
//! ```
//!
//! In the last line, the age of a session decides whether other objects are members. The test `examples::needs`
//! checks the last column.

use fixedbitset::FixedBitSet;

use crate::heap::Classes;
use crate::language::{Condition, Expression, SetDefinition};
use crate::{Pattern, Scope};

/// The classes whose unreachable instances must be in the graph, together with what those refer to.
pub fn garbage(expression: &Expression, classes: &Classes) -> FixedBitSet {
    let finder = BoundsFinder { classes, of_garbage: true };
    if !expression.mentions_unreachable() {
        return finder.none();
    }
    let bounds = finder.bounds(expression);
    &bounds.may_contain | &bounds.starts
}

/// The classes whose instances' age can change the answer.
pub fn ages(expression: &Expression, classes: &Classes) -> FixedBitSet {
    let finder = BoundsFinder { classes, of_garbage: false };
    if !expression.mentions_generation() {
        return finder.none();
    }
    let bounds = finder.bounds(expression);
    &bounds.own_age | &bounds.others_age
}

/// Names, without wildcards, of classes that are no arrays. Each class that [`ages`] gives, on any heap, is a subtype
/// of a class with one of them. It gives `None` if the expression does not narrow the classes down so far.
pub fn supertypes_of_aged(expression: &Expression) -> Option<Vec<&Pattern>> {
    fn of_members(expression: &Expression) -> Option<Vec<&Pattern>> {
        match expression {
            Expression::Objects { class, .. } | Expression::Where { class, .. } => {
                (!class.as_str().contains(['*', '[', '/'])).then(|| vec![class])
            }
            Expression::And(operands) => operands.iter().filter_map(|it| of_members(it)).min_by_key(Vec::len),
            Expression::Or(operands) => {
                operands.iter().map(|it| of_members(it)).collect::<Option<Vec<_>>>().map(|all| all.concat())
            }
            _ => None,
        }
    }
    let asks_of_others = |part: &Expression| {
        matches!(part, Expression::Reachable { .. } | Expression::Retained(_)) && part.mentions_generation()
    };
    of_members(expression).filter(|_| !expression.descendants().into_iter().any(asks_of_others))
}

/// The conditions of these sets, each with its class pattern and whether subclasses count.
pub fn conditions(sets: &[SetDefinition]) -> Vec<(&Pattern, bool, &Condition)> {
    let parts = sets.iter().flat_map(SetDefinition::expressions).flat_map(|it| it.descendants());
    parts
        .filter_map(|part| match part {
            Expression::Where { class, subclasses, condition } => Some((class, *subclasses, condition)),
            _ => None,
        })
        .collect()
}

/// What is known of an expression without looking at any object. Each field is a set of classes.
struct ClassBounds {
    /// Some instance may be a member.
    may_contain: FixedBitSet,
    /// Every instance is a member.
    must_contain: FixedBitSet,
    /// An instance's age may decide whether it is a member.
    own_age: FixedBitSet,
    /// An instance's age may decide whether another object is one.
    others_age: FixedBitSet,
    /// A search for reachable or retained objects may start at an instance.
    starts: FixedBitSet,
}

struct BoundsFinder<'a> {
    classes: &'a Classes,
    /// Whether "instance" means an unreachable one.
    of_garbage: bool,
}

impl BoundsFinder<'_> {
    fn bounds(&self, expression: &Expression) -> ClassBounds {
        let operands: Vec<_> =
            expression.operands().into_iter().map(|operand| self.bounds(operand)).collect();
        let union = |part: fn(&ClassBounds) -> &FixedBitSet| {
            operands.iter().fold(self.none(), |any, next| &any | part(next))
        };
        let common = |part: fn(&ClassBounds) -> &FixedBitSet| {
            operands.iter().fold(self.all(), |all, next| &all & part(next))
        };
        let (may_contain, must_contain) = match expression {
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
            Expression::Scope(_)
            | Expression::Roots
            | Expression::Generation(_)
            | Expression::Subjects
            | Expression::Constants
            | Expression::AbandonedLoaders => (self.all(), self.none()),
            Expression::And(_) => (common(|part| &part.may_contain), common(|part| &part.must_contain)),
            Expression::Or(_) => (union(|part| &part.may_contain), union(|part| &part.must_contain)),
            Expression::Not(_) => {
                (&self.all() ^ &operands[0].must_contain, &self.all() ^ &operands[0].may_contain)
            }
            Expression::Reachable { .. } => {
                (operands.get(1).map_or(self.all(), |filter| filter.may_contain.clone()), self.none())
            }
            Expression::Retained(_) => (self.all(), operands[0].must_contain.clone()),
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
        // Age does not matter where the class alone decides.
        own_age &= &may_contain;
        own_age.difference_with(&must_contain);
        ClassBounds { may_contain, must_contain, own_age, others_age, starts }
    }

    fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.classes.count())
    }

    fn all(&self) -> FixedBitSet {
        self.classes.select(|_, _| true)
    }
}
