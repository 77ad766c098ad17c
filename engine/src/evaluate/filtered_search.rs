//! `<reachable-objects>`: a search that goes only through certain objects and fields.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::field_filter::FieldFilter;
use super::queue::ObjectQueue;
use crate::diagnostic::Diagnostic;
use crate::heap::{Heap, LinkId, ObjectId, ObjectSet, Strength};
use crate::language::FieldRule;

/// How many rejected objects are kept for each allowed field. The advice is worked out from them.
const MAX_SAMPLES: usize = 64;
/// How many references deep the advice looks behind a rejected object.
const ADVICE_DEPTH: usize = 3;
/// How many references of each object the advice looks at.
const ADVICE_WIDTH: usize = 16;

/// The objects of the `object_filter` that the `starts` reach through it. Adds a diagnostic for each allowed field
/// that leads only to rejected objects.
pub fn reachable_objects(
    heap: &Heap,
    starts: ObjectSet,
    object_filter: &ObjectSet,
    rules: &[FieldRule],
    diagnostics: &mut Vec<Diagnostic>,
) -> ObjectSet {
    let field_filter = FieldFilter::new(heap, rules);
    let mut useful_links = FixedBitSet::with_capacity(heap.links.len());
    let mut rejected = BTreeMap::<LinkId, Vec<ObjectId>>::new();
    let mut stack = ObjectQueue::new(heap);
    starts.iter().for_each(|start| stack.push_back(start));
    let mut reached = starts;
    while let Some(holder) = stack.pop_back() {
        let class = heap.graph.class(holder);
        let may_follow = field_filter.for_class(class);
        for &edge in heap.graph.edges(holder) {
            if heap.link(edge).strength == Strength::None || !may_follow(edge.link) {
                continue;
            }
            if object_filter.contains(edge.to) {
                useful_links.insert(edge.link as usize);
                if reached.insert(edge.to) {
                    stack.push_back(edge.to);
                }
            } else if field_filter.is_listed_as_allowed(class, edge.link) {
                let samples = rejected.entry(edge.link).or_default();
                if samples.len() < MAX_SAMPLES {
                    samples.push(edge.to);
                }
            }
        }
    }
    for (&link, samples) in rejected.iter().filter(|&(&link, _)| !useful_links.contains(link as usize)) {
        diagnostics.push(leads_nowhere(heap, link, samples, object_filter));
    }
    reached.and(object_filter)
}

/// Works out which classes the filter would have to accept for the search to get through a field.
fn leads_nowhere(heap: &Heap, link: LinkId, rejected: &[ObjectId], filter: &ObjectSet) -> Diagnostic {
    let link = &heap.links[link as usize];
    let chain = rejected.iter().find_map(|&object| chain_to_accepted(heap, object, filter, ADVICE_DEPTH));
    let missing = chain.as_deref().unwrap_or(&rejected[..1]);
    let mut missing_classes: Vec<_> =
        missing.iter().map(|&object| heap.class_of(object).name.clone()).collect();
    missing_classes.dedup();
    Diagnostic::FieldLeadsNowhere {
        class: link.declared_by.map(|owner| heap.classes[owner].name.clone()).unwrap_or_default(),
        field: link.name.clone().unwrap_or_default(),
        missing_classes,
    }
}

/// A chain of at most `depth` rejected objects from `start`, the last of which refers to an accepted one.
fn chain_to_accepted(
    heap: &Heap,
    start: ObjectId,
    filter: &ObjectSet,
    depth: usize,
) -> Option<Vec<ObjectId>> {
    let mut targets = heap.graph.edges(start).iter().take(ADVICE_WIDTH).map(|edge| edge.to);
    let mut chain = if targets.clone().any(|target| filter.contains(target)) {
        Vec::new()
    } else if depth > 1 {
        targets.find_map(|target| chain_to_accepted(heap, target, filter, depth - 1))?
    } else {
        return None;
    };
    chain.insert(0, start);
    Some(chain)
}
