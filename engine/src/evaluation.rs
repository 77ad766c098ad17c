//! Evaluates expressions to bit sets. Each element costs at most two passes over the graph.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use fixedbitset::FixedBitSet;

use crate::field_gates::FieldGates;
use crate::heap::{ClassId, Heap, LinkId, ObjectId, Snapshot, Strength};
use crate::language::{Expression, FieldRule};
use crate::search::{Searcher, Survey};
use crate::{Diagnostic, Scope, matching, warnings};

/// How many rejected objects are kept for each field, from which to work out the fix.
const REJECTED_SAMPLES: usize = 64;

/// How many answers to traversals are kept, for sets that share them.
const REMEMBERED: usize = 16;

/// The answer to an expression.
#[derive(Debug, Clone)]
pub struct Members {
    /// One bit for each object of the heap.
    pub objects: FixedBitSet,
    /// Allowed fields that led nowhere and conditions that could not be tried, each with its fix.
    pub dead_ends: Vec<Diagnostic>,
}

/// Evaluates expressions on one heap.
pub struct Evaluator<'a> {
    snapshot: &'a Snapshot,
    heap: &'a Heap,
    pub(crate) searcher: Searcher<'a>,
    scopes: [FixedBitSet; 4],
    pub(crate) survey: Option<Survey>,
    /// Each with the size of its universe, which tells the two universes apart.
    traversals: RefCell<VecDeque<(Expression, usize, Members)>>,
}

impl<'a> Evaluator<'a> {
    /// Sorts the heap's objects into scopes, and `with_paths` notes how each was reached.
    pub fn new(snapshot: &'a Snapshot, with_paths: bool) -> Self {
        let heap = snapshot.heap();
        let searcher = Searcher::new(heap);
        let (scopes, survey) = searcher.scopes(with_paths);
        Self { snapshot, heap, searcher, scopes, survey, traversals: RefCell::default() }
    }

    /// The snapshot that it evaluates on.
    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// The heap that it evaluates on.
    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    pub fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.searcher.mirrored(object)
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
        if set.is_clear() {
            return set.clone();
        }
        // Marking the set beforehand makes it a wall for the search from the roots.
        let mut seen = set.clone();
        let roots = self.heap.roots.iter().map(|root| root.object);
        let roots: Vec<_> = roots.filter(|&root| !seen.put(root as usize)).collect();
        self.searcher.spread_strongly(roots.into_iter(), &mut seen);
        let kept = &seen ^ set;
        self.searcher.spread_strongly(ids(set), &mut seen);
        seen ^= &kept;
        seen
    }

    fn evaluate(
        &self,
        expression: &Expression,
        universe: &FixedBitSet,
        dead_ends: &mut Vec<Diagnostic>,
    ) -> FixedBitSet {
        if !matches!(expression, Expression::Reachable { .. } | Expression::Retained(_)) {
            return self.compute(expression, universe, dead_ends);
        }
        let size = universe.count_ones(..);
        let same =
            |(earlier, within, _): &&(Expression, usize, Members)| earlier == expression && *within == size;
        let earlier = self.traversals.borrow().iter().find(same).map(|(_, _, answer)| answer.clone());
        let answer = earlier.unwrap_or_else(|| {
            let mut dead_ends = Vec::new();
            let answer = Members { objects: self.compute(expression, universe, &mut dead_ends), dead_ends };
            let mut traversals = self.traversals.borrow_mut();
            traversals.truncate(REMEMBERED - 1);
            traversals.push_front((expression.clone(), size, answer.clone()));
            answer
        });
        dead_ends.extend(answer.dead_ends);
        answer.objects
    }

    fn compute(
        &self,
        expression: &Expression,
        universe: &FixedBitSet,
        dead_ends: &mut Vec<Diagnostic>,
    ) -> FixedBitSet {
        let heap = self.heap;
        let instances = |classes: &FixedBitSet| &heap.instances_of(classes) & universe;
        let mut operand = |operand: &Expression| self.evaluate(operand, universe, dead_ends);
        match expression {
            Expression::Objects { class, subclasses } => {
                instances(&heap.classes.matching(class, *subclasses))
            }
            Expression::DefinedBy { loader, subclasses } => {
                instances(&heap.classes.defined_by(loader, *subclasses))
            }
            Expression::Where { class, subclasses, condition } => {
                let candidates = instances(&heap.classes.matching(class, *subclasses));
                let (members, trouble) = matching::meeting(heap, ids(&candidates), class, condition);
                dead_ends.extend(trouble);
                members
            }
            Expression::Subjects => &self.collect(heap.subjects.iter().copied()) & universe,
            Expression::Roots => self.collect(heap.roots.iter().map(|root| root.object)),
            Expression::And(operands) => {
                let narrow =
                    |all: FixedBitSet, next: &_| if all.is_clear() { all } else { &all & &operand(next) };
                operands.iter().map(|operand| &**operand).fold(universe.clone(), narrow)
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
        dead_ends: &mut Vec<Diagnostic>,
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
