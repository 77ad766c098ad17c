//! The language's definitions as fixed points over a list of edges. It shares no code with the engine.

use std::collections::BTreeSet;

use heapsets_engine::Scope;
use heapsets_engine::language::{Expression, FieldRule};

use crate::model::*;

pub type Set = BTreeSet<u32>;
const CLASS_LINK: u32 = 0;

impl Model {
    pub fn all_edges(&self) -> Vec<(u32, u32, u32)> {
        let leaves = self.all().into_iter().filter(|&object| self.classes[object as usize] == LEAF);
        let to_class = leaves.filter_map(|leaf| Some((leaf, CLASS_LINK, self.leaf_mirror?)));
        self.edges.iter().copied().chain(to_class).collect()
    }

    pub fn all(&self) -> Set {
        (0..self.classes.len() as u32).collect()
    }

    fn closure(&self, mut set: Set, follow: impl Fn(u32, u32, u32) -> bool) -> Set {
        loop {
            let edges = self.all_edges().into_iter();
            let next: Set = edges
                .filter(|&(from, link, to)| set.contains(&from) && follow(from, link, to))
                .map(|edge| edge.2)
                .collect();
            if next.is_subset(&set) {
                return set;
            }
            set.extend(next);
        }
    }

    pub fn scope(&self, scope: Scope) -> Set {
        let without = |links: &[u32]| {
            self.closure(self.roots.iter().copied().collect(), |_, link, _| !links.contains(&link))
        };
        let (strong, weak, live) =
            (without(&[WEAK, FINAL, PHANTOM]), without(&[FINAL, PHANTOM]), without(&[PHANTOM]));
        match scope {
            Scope::Strong => strong,
            Scope::WeakOrSoft => &weak - &strong,
            Scope::PendingFinalization => &live - &weak,
            Scope::Unreachable => &self.all() - &live,
        }
    }

    pub fn retained(&self, set: &Set) -> Set {
        let strong = |link| ![WEAK, FINAL, PHANTOM].contains(&link);
        let roots = &self.roots.iter().copied().collect::<Set>() - set;
        let kept = self.closure(roots, |_, link, to| strong(link) && !set.contains(&to));
        &self.closure(set.clone(), |_, link, _| strong(link)) - &kept
    }

    pub fn members(&self, expression: &Expression) -> Set {
        let whole_heap = format!("{expression:?}").contains("Unreachable");
        let universe = if whole_heap { self.all() } else { &self.all() - &self.scope(Scope::Unreachable) };
        self.evaluate(expression, &universe)
    }

    fn evaluate(&self, expression: &Expression, universe: &Set) -> Set {
        let such_that =
            |test: &dyn Fn(u32) -> bool| universe.iter().copied().filter(|&object| test(object)).collect();
        let each = |operands: &[std::sync::Arc<Expression>]| -> Vec<Set> {
            operands.iter().map(|operand| self.evaluate(operand, universe)).collect()
        };
        match expression {
            Expression::Objects { class, subclasses } => {
                such_that(&|object| self.is(object, class.as_str(), *subclasses))
            }
            Expression::Roots => such_that(&|object| self.roots.contains(&object)),
            Expression::And(operands) => {
                each(operands).into_iter().reduce(|one, other| &one & &other).unwrap()
            }
            Expression::Or(operands) => each(operands).into_iter().flatten().collect(),
            Expression::Not(operand) => universe - &self.evaluate(operand, universe),
            Expression::Reachable { from, objects, fields } => {
                let filter =
                    objects.as_ref().map_or(universe.clone(), |filter| self.evaluate(filter, universe));
                let follow = |from, link, to| filter.contains(&to) && self.passes(fields, from, link);
                &self.closure(self.evaluate(from, universe), follow) & &filter
            }
            Expression::Retained(operand) => self.retained(&self.evaluate(operand, universe)),
            Expression::Generation(name) => such_that(&|object| {
                let number = self.generations[object as usize];
                glob(name.as_str(), GENERATIONS[if number == 0 { 2 } else { number as usize - 1 }])
            }),
            Expression::Scope(scope) => self.scope(*scope),
            other => unreachable!("{other:?} is not generated"),
        }
    }

    fn is(&self, object: u32, pattern: &str, subclasses: bool) -> bool {
        class_is(self.classes[object as usize], pattern, subclasses)
    }

    fn passes(&self, rules: &[FieldRule], from: u32, link: u32) -> bool {
        let name = links()[link as usize].name.clone().unwrap_or_default();
        let forbids = |rule: &FieldRule| rule.forbidden.contains(&name);
        let applying: Vec<_> = rules.iter().filter(|rule| self.is(from, rule.class.as_str(), true)).collect();
        let allowed: Vec<_> = applying.iter().flat_map(|rule| &rule.allowed).collect();
        match link {
            CLASS_LINK | PHANTOM => false,
            STATIC => {
                allowed.is_empty()
                    && !rules.iter().any(|rule| class_is(BASE, rule.class.as_str(), true) && forbids(rule))
            }
            _ => (allowed.is_empty() || allowed.contains(&&name)) && !applying.into_iter().any(forbids),
        }
    }
}

fn class_is(class: u32, pattern: &str, subclasses: bool) -> bool {
    let (name, supertypes) = CLASSES[class as usize];
    let matches = |name: &str| glob(pattern, name) || glob(pattern, &name.replace('$', "."));
    matches(name) || (subclasses && supertypes.iter().any(|name| matches(name)))
}

fn glob(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((head, rest)) => {
            name.strip_prefix(head).is_some_and(|tail| (0..=tail.len()).any(|skip| glob(rest, &tail[skip..])))
        }
    }
}
