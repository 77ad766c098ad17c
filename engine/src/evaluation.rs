//! Evaluates expressions to bit sets. Each element costs at most two passes over the graph.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use crate::field_gates::FieldGates;
use crate::heap::{Heap, LinkId, ObjectId, Strength};
use crate::language::{Expression, FieldRule};
use crate::scope::search_by_strength;
use crate::{Scope, warnings};

/// How many rejected objects are kept for each field, from which to work out the fix.
const REJECTED_SAMPLES: usize = 64;

/// The answer to an expression.
#[derive(Debug)]
pub struct Members {
    /// One bit for each object of the heap.
    pub objects: FixedBitSet,
    /// Allowed fields that led nowhere, each with its fix.
    pub dead_ends: Vec<String>,
}

/// Evaluates expressions on one heap.
pub struct Evaluator<'a> {
    heap: &'a Heap,
    scopes: [FixedBitSet; 4],
}

impl<'a> Evaluator<'a> {
    /// Sorts the heap's objects into scopes.
    pub fn new(heap: &'a Heap) -> Self {
        let mut scopes = [(); 4].map(|()| FixedBitSet::with_capacity(heap.graph.object_count()));
        scopes[Scope::Unreachable as usize].insert_range(..);
        search_by_strength(heap, heap.roots.iter().map(|root| root.object), |object, scope, _| {
            scopes[scope as usize].insert(object as usize);
            scopes[Scope::Unreachable as usize].remove(object as usize);
        });
        Self { heap, scopes }
    }

    /// The heap that it evaluates on.
    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    /// The objects of a scope.
    pub fn scope(&self, scope: Scope) -> &FixedBitSet {
        &self.scopes[scope as usize]
    }

    /// The objects that a set ranges over.
    pub fn universe(&self, expression: &Expression) -> FixedBitSet {
        let mut universe = self.nothing();
        universe.insert_range(..);
        if !expression.mentions_unreachable() {
            universe.difference_with(self.scope(Scope::Unreachable));
        }
        universe
    }

    /// Evaluates a whole set.
    pub fn members(&self, expression: &Expression) -> Members {
        let mut dead_ends = Vec::new();
        let objects = self.evaluate(expression, &self.universe(expression), &mut dead_ends);
        Members { objects, dead_ends }
    }

    /// The `set`, and what it reaches strongly that the roots do not reach strongly without it.
    pub fn retained(&self, set: &FixedBitSet) -> FixedBitSet {
        let mut retained = set.clone();
        if set.is_clear() {
            return retained;
        }
        // Marking the set beforehand makes it a wall for the search from the roots.
        let mut seen = set.clone();
        let roots = self.heap.roots.iter().map(|root| root.object);
        let roots = roots.filter(|&root| !seen.put(root as usize)).collect();
        self.spread_strongly(roots, &mut seen, |_| {});
        self.spread_strongly(ids(set).collect(), &mut seen, |object| retained.insert(object as usize));
        retained
    }

    fn spread_strongly(
        &self,
        mut stack: Vec<ObjectId>,
        seen: &mut FixedBitSet,
        mut found: impl FnMut(ObjectId),
    ) {
        while let Some(holder) = stack.pop() {
            for edge in self.heap.edges_and_class(holder) {
                if self.heap.link(edge).strength == Strength::Strong && !seen.put(edge.to as usize) {
                    found(edge.to);
                    stack.push(edge.to);
                }
            }
        }
    }

    fn evaluate(
        &self,
        expression: &Expression,
        universe: &FixedBitSet,
        dead_ends: &mut Vec<String>,
    ) -> FixedBitSet {
        let heap = self.heap;
        let mut operand = |operand: &Expression| self.evaluate(operand, universe, dead_ends);
        match expression {
            Expression::Objects { class, subclasses } => {
                let classes = heap.classes.matching(class, *subclasses);
                self.collect(
                    ids(universe).filter(|&object| classes.contains(heap.graph.class(object) as usize)),
                )
            }
            Expression::Roots => self.collect(heap.roots.iter().map(|root| root.object)),
            Expression::And(operands) => {
                operands.iter().fold(universe.clone(), |all, next| &all & &operand(next))
            }
            Expression::Or(operands) => {
                operands.iter().fold(self.nothing(), |any, next| &any | &operand(next))
            }
            Expression::Not(inner) => universe ^ &operand(inner),
            Expression::Reachable { from, objects, fields } => {
                let (from, filter) = (operand(from), objects.as_deref().map(operand));
                self.reachable(&from, filter.as_ref().unwrap_or(universe), fields, dead_ends)
            }
            Expression::Retained(inner) => self.retained(&operand(inner)),
            Expression::Generation(pattern) => {
                let wanted: Vec<_> =
                    heap.generations.names.iter().map(|name| pattern.matches(name)).collect();
                self.collect(
                    ids(universe).filter(|&object| heap.generation_of(object).is_some_and(|age| wanted[age])),
                )
            }
            Expression::Scope(scope) => self.scope(*scope).clone(),
        }
    }

    fn reachable(
        &self,
        from: &FixedBitSet,
        filter: &FixedBitSet,
        rules: &[FieldRule],
        dead_ends: &mut Vec<String>,
    ) -> FixedBitSet {
        let heap = self.heap;
        let gates = FieldGates::new(heap, rules);
        let mut useful = FixedBitSet::with_capacity(heap.links.len());
        let mut rejected = BTreeMap::<LinkId, Vec<ObjectId>>::new();
        let mut reached = from.clone();
        let mut stack: Vec<_> = ids(from).collect();
        while let Some(holder) = stack.pop() {
            let class = heap.graph.class(holder);
            let open = gates.of(class);
            for &edge in heap.graph.edges(holder) {
                if heap.link(edge).strength == Strength::None || !open(edge.link) {
                    continue;
                }
                if filter.contains(edge.to as usize) {
                    useful.insert(edge.link as usize);
                    if !reached.put(edge.to as usize) {
                        stack.push(edge.to);
                    }
                } else if gates.names(class, edge.link) {
                    let samples = rejected.entry(edge.link).or_default();
                    if samples.len() < REJECTED_SAMPLES {
                        samples.push(edge.to);
                    }
                }
            }
        }
        rejected.retain(|&link, _| !useful.contains(link as usize));
        dead_ends
            .extend(rejected.iter().map(|(&link, samples)| warnings::dead_end(heap, link, samples, filter)));
        reached.intersect_with(filter);
        reached
    }

    fn nothing(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.heap.graph.object_count())
    }

    fn collect(&self, objects: impl Iterator<Item = ObjectId>) -> FixedBitSet {
        let mut set = self.nothing();
        objects.for_each(|object| set.insert(object as usize));
        set
    }
}

pub(crate) fn ids(set: &FixedBitSet) -> impl Iterator<Item = ObjectId> {
    set.ones().map(|object| object as ObjectId)
}
