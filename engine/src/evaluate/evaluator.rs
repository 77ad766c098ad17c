//! Evaluates expressions to sets of objects. Each element costs at most two passes over the graph.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::assumption::Assumption;
use super::ignored_fields::IgnoredFields;
use super::ranked_graph::RankedGraph;
use super::reachability::{Reachability, RootPaths};
use super::{abandoned_loaders, conditions, constants, filtered_search, queue};
use crate::diagnostic::Diagnostic;
use crate::heap::jdk::thread_classes;
use crate::heap::{ClassId, Heap, ObjectId, ObjectSet, Snapshot, Untraced};
use crate::language::Expression;
use crate::parallel::run_in_parallel;
use crate::pattern::Pattern;
use crate::scope::Scope;

/// What the evaluation takes for each object, without paths: the queue of one search, and the sets of objects.
pub const BYTES_PER_OBJECT: usize = queue::BYTES_PER_OBJECT + LIVE_OBJECT_SETS.div_ceil(u8::BITS as usize);

/// How many sets of objects exist at one time: the scopes, the members of a set, the operands of an expression of
/// the usual depth, and a few cached results.
const LIVE_OBJECT_SETS: usize = 24;
/// How many results of `<reachable-objects>` and `<retained-objects>` are kept, for the sets that share them.
const MAX_CACHED_RESULTS: usize = 16;

/// The result of an expression.
#[derive(Debug, Clone)]
pub struct Members {
    /// The objects that it stands for.
    pub objects: ObjectSet,
    /// The mistakes that came to light: allowed fields that led nowhere, and conditions that fit no object.
    pub diagnostics: Vec<Diagnostic>,
}

/// Evaluates expressions on one heap.
pub struct Evaluator<'a> {
    snapshot: &'a Snapshot,
    pub(crate) graph: RankedGraph<'a>,
    reachability: Reachability,
    /// The newest comes first.
    cache: RefCell<VecDeque<CachedResult>>,
    /// The scopes that [`Self::assuming`] has found.
    other_scopes: [OnceCell<[ObjectSet; 4]>; 2],
}

struct CachedResult {
    expression: Expression,
    /// This tells the universe of the live objects from that of all objects.
    universe_size: usize,
    members: Members,
}

impl<'a> Evaluator<'a> {
    /// Sorts the heap's objects into scopes. With `with_paths`, it also records how each was reached.
    pub fn new(snapshot: &'a Snapshot, with_paths: bool) -> Self {
        Self::on(snapshot, RankedGraph::new(snapshot.heap()), with_paths)
    }

    /// Like [`Self::new`], but the caller gives the graph, and so chooses which references the paths prefer.
    pub(crate) fn on(snapshot: &'a Snapshot, graph: RankedGraph<'a>, with_paths: bool) -> Self {
        let reachability = Reachability::new(&graph, with_paths);
        Self::of(snapshot, graph, reachability)
    }

    fn of(snapshot: &'a Snapshot, graph: RankedGraph<'a>, reachability: Reachability) -> Self {
        Self { snapshot, graph, reachability, cache: RefCell::default(), other_scopes: Default::default() }
    }

    /// An evaluator of the same heap, with no paths.
    pub(super) fn assuming(&self, assumption: Assumption) -> Self {
        let graph = RankedGraph::assuming(self.heap(), assumption);
        let search = || Reachability::new(&graph, false).scopes;
        let scopes = match assumption {
            Assumption::Likeliest | Assumption::Sharing => &self.reachability.scopes,
            Assumption::NoneHeld => self.other_scopes[0].get_or_init(search),
            Assumption::AllHeld => self.other_scopes[1].get_or_init(search),
        };
        Self::of(self.snapshot, graph, Reachability { scopes: scopes.clone(), paths: None })
    }

    /// An evaluator of the same heap, with no paths. For its `<retained-objects>`, these fields hold nothing.
    pub(super) fn without(&self, fields: IgnoredFields) -> Self {
        let scopes = self.reachability.scopes.clone();
        Self::of(self.snapshot, self.graph.without(fields), Reachability { scopes, paths: None })
    }

    /// Like [`Self::on`], while a second core is used for another `job` on the same graph.
    pub(crate) fn beside<T>(
        snapshot: &'a Snapshot,
        graph: RankedGraph<'a>,
        with_paths: bool,
        job: impl FnOnce(&RankedGraph<'a>) -> T,
    ) -> (Self, T) {
        let (result, reachability) =
            run_in_parallel(|| job(&graph), || Reachability::new(&graph, with_paths));
        (Self::of(snapshot, graph, reachability), result)
    }

    /// The snapshot that it evaluates on.
    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// The heap that it evaluates on.
    pub fn heap(&self) -> &'a Heap {
        self.graph.heap
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    pub fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.graph.mirrored(object)
    }

    /// The objects of a scope.
    pub fn scope(&self, scope: Scope) -> &ObjectSet {
        &self.reachability.scopes[scope as usize]
    }

    /// The objects to which any path leads.
    pub fn live_objects(&self) -> ObjectSet {
        self.scope(Scope::Unreachable).clone().complement()
    }

    /// Evaluates a whole set.
    pub fn members(&self, expression: &Expression) -> Members {
        let mut diagnostics = Vec::new();
        let objects = self.evaluate(expression, &self.universe(expression), &mut diagnostics);
        Members { objects, diagnostics }
    }

    /// The `set`, and the objects that are strongly reachable only through it.
    pub fn retained(&self, set: &ObjectSet) -> ObjectSet {
        let mut marked = set.clone();
        if set.is_empty() {
            return marked;
        }
        // The set is marked already, so the search from the roots does not go through it.
        self.graph.mark_from(self.heap().roots.iter().map(|root| root.object), &mut marked);
        self.graph.mark_from_unknown_roots(&mut marked);
        let held_by_others = marked.clone().without(set);
        self.graph.mark_held_by(set, &mut marked);
        let retained = marked.without(&held_by_others);
        match &self.heap().untraced {
            Some(Untraced { traced, .. })
                if self.graph.assumption == Assumption::AllHeld && self.has_hidden_references(&retained) =>
            {
                retained.or(&self.scope(Scope::Strong).clone().without(traced))
            }
            _ => retained,
        }
    }

    /// Whether one of these objects is a class object or a thread, some of whose references a heap dump lacks.
    fn has_hidden_references(&self, objects: &ObjectSet) -> bool {
        let threads = thread_classes(&self.heap().classes);
        let mut classes = objects.iter().map(|object| self.heap().graph.class(object));
        classes.any(|class| self.graph.is_class_class(class) || threads.contains(class as usize))
    }

    pub(crate) fn root_paths(&self) -> Option<&RootPaths> {
        self.reachability.paths.as_ref()
    }

    /// The objects from which a set takes its members: the live ones, or all if it mentions `<unreachable/>`.
    pub(super) fn universe(&self, expression: &Expression) -> ObjectSet {
        if expression.mentions_unreachable() { self.set_of([]).complement() } else { self.live_objects() }
    }

    fn evaluate(
        &self,
        expression: &Expression,
        universe: &ObjectSet,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> ObjectSet {
        if !matches!(expression, Expression::Reachable { .. } | Expression::Retained(_)) {
            return self.evaluate_uncached(expression, universe, diagnostics);
        }
        let universe_size = universe.count();
        let is_same = |it: &&CachedResult| it.expression == *expression && it.universe_size == universe_size;
        let cached = self.cache.borrow().iter().find(is_same).map(|it| it.members.clone());
        let members = cached.unwrap_or_else(|| {
            let mut diagnostics = Vec::new();
            let objects = self.evaluate_uncached(expression, universe, &mut diagnostics);
            let members = Members { objects, diagnostics };
            let mut cache = self.cache.borrow_mut();
            cache.truncate(MAX_CACHED_RESULTS - 1);
            cache.push_front(CachedResult {
                expression: expression.clone(),
                universe_size,
                members: members.clone(),
            });
            members
        });
        diagnostics.extend(members.diagnostics);
        members.objects
    }

    fn evaluate_uncached(
        &self,
        expression: &Expression,
        universe: &ObjectSet,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> ObjectSet {
        let heap = self.heap();
        let instances = |classes: FixedBitSet| heap.instances_of(&classes).and(universe);
        let mut evaluate = |operand: &Expression| self.evaluate(operand, universe, diagnostics);
        match expression {
            Expression::Objects { class, subclasses } => instances(heap.classes.matching(class, *subclasses)),
            Expression::DefinedBy { loader, subclasses } => {
                instances(heap.classes.defined_by(loader, *subclasses))
            }
            Expression::Where { class, subclasses, condition } => {
                let candidates = instances(heap.classes.matching(class, *subclasses));
                conditions::objects_matching(heap, &candidates, class, condition, diagnostics)
            }
            Expression::Subjects => self.set_of(heap.subjects.iter().copied()).and(universe),
            Expression::Roots => self.set_of(heap.roots.iter().map(|root| root.object)),
            Expression::Constants => constants::find(&self.graph, &self.live_objects()),
            Expression::AbandonedLoaders => abandoned_loaders::find(&self.graph, self.scope(Scope::Strong)),
            // Once the intersection is empty, the later operands are skipped. A mistake in a `<where>` among them
            // is then not reported. That hides no leak, since the result is empty whatever they say.
            Expression::And(operands) => {
                operands.iter().fold(universe.clone(), |common, operand| match &**operand {
                    _ if common.is_empty() => common,
                    // Each object's age is looked up singly, so it pays to ask only about those that are left.
                    Expression::Generation(pattern) => self.of_generations(pattern, &common),
                    _ => common.and(&evaluate(operand)),
                })
            }
            Expression::Or(operands) => {
                operands.iter().fold(self.set_of([]), |union, operand| union.or(&evaluate(operand)))
            }
            Expression::Not(operand) => evaluate(operand).complement().and(universe),
            Expression::Reachable { from, objects, fields } => {
                let starts = evaluate(from);
                let object_filter = objects.as_deref().map(evaluate);
                let object_filter = object_filter.as_ref().unwrap_or(universe);
                filtered_search::reachable_objects(heap, starts, object_filter, fields, diagnostics)
            }
            Expression::Retained(operand) => self.retained(&evaluate(operand)),
            Expression::Generation(pattern) => self.of_generations(pattern, universe),
            Expression::Scope(scope) => self.scope(*scope).clone(),
        }
    }

    fn of_generations(&self, pattern: &Pattern, candidates: &ObjectSet) -> ObjectSet {
        let heap = self.heap();
        let is_wanted: Vec<_> = heap.generations.names.iter().map(|name| pattern.matches(name)).collect();
        let is_member = |&object: &ObjectId| heap.generation_of(object).is_some_and(|index| is_wanted[index]);
        self.set_of(candidates.iter().filter(is_member))
    }

    fn set_of(&self, objects: impl IntoIterator<Item = ObjectId>) -> ObjectSet {
        ObjectSet::of(self.graph.object_count(), objects)
    }
}
