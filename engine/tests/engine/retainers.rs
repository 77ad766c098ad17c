//! The overview against a model that decides for each object anew where it is counted.

use std::collections::BTreeMap;

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::explain::dominators::Dominators;
use heapsets_engine::explain::retainers::{HeldBy, retainers};
use heapsets_engine::heap::{ClassId, LinkId, ObjectId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::dominators::{forests, in_order};
use crate::explanations::overview;
use crate::model::*;
use crate::random::heaps;

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    largest: ObjectId,
    depth: usize,
    objects: u64,
    retained_bytes: u64,
    is_in_collection: bool,
}

/// One step on the way from the top to a node.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    field: Option<LinkId>,
    class: ClassId,
    /// An object that shares its node with no other.
    single: Option<ObjectId>,
}

struct NaiveTree<'a> {
    model: &'a Model,
    dominators: &'a Dominators,
    nodes: BTreeMap<Vec<Step>, Node>,
    node_of: BTreeMap<ObjectId, Vec<Step>>,
}

impl NaiveTree<'_> {
    fn add(&mut self, object: ObjectId, link: Option<LinkId>) {
        if self.node_of.contains_key(&object) {
            return;
        }
        let class_of = |object: ObjectId| self.model.classes[object as usize];
        let (class, dominator) = (class_of(object), self.dominators.dominator(object));
        let retained = self.dominators.retained_bytes(object);
        let is_single = self.model.leaf_mirror == Some(object)
            || dominator.is_none() && retained >= self.dominators.total_bytes() / 20;
        let mut steps = dominator.map(|dominator| self.node_of[&dominator].clone()).unwrap_or_default();
        let continues_list = dominator.map(class_of) == Some(class)
            && class_of(self.nodes[&steps].largest) == class
            && link != Some(SLOT)
            && !is_single;
        if steps.len() < 20 && continues_list {
            self.nodes.get_mut(&steps).unwrap().objects += 1;
        } else if steps.len() < 20 {
            steps.push(Step {
                field: link.filter(|&link| link != SLOT),
                class,
                single: is_single.then_some(object),
            });
            let new = Node { largest: object, depth: steps.len(), ..Node::default() };
            let node = self.nodes.entry(steps.clone()).or_insert(new);
            node.objects += 1;
            node.retained_bytes += retained;
            node.is_in_collection |= link == Some(SLOT);
            if retained > self.dominators.retained_bytes(node.largest) {
                node.largest = object;
            }
        }
        self.node_of.insert(object, steps);
    }
}

fn naive_nodes(model: &Model, dominators: &Dominators) -> Vec<Node> {
    let mut tree = NaiveTree { model, dominators, nodes: BTreeMap::new(), node_of: BTreeMap::new() };
    let mut edges = model.all_edges();
    edges.retain(|&(from, link, to)| {
        ![WEAK, FINAL, PHANTOM].contains(&link) && dominators.dominator(to) == Some(from)
    });
    for object in in_order(dominators) {
        tree.add(object, None);
        edges.iter().filter(|edge| edge.0 == object).for_each(|&(_, link, to)| tree.add(to, Some(link)));
    }
    let mut nodes: Vec<_> = tree.nodes.into_values().collect();
    nodes.sort();
    nodes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// The heaps are so small that every node is shown.
    #[test]
    fn the_nodes_are_the_naive_ones(model in prop_oneof![heaps(), forests(100)]) {
        let heap = model.snapshot();
        let evaluator = Evaluator::new(&heap, false);
        let dominators = Dominators::new(&evaluator);
        let at_top = retainers(&evaluator, &dominators);
        prop_assert_eq!(at_top.iter().map(|top| top.retained_bytes).sum::<u64>(), dominators.total_bytes());
        let (mut found, mut next) = (Vec::new(), Vec::from_iter(at_top.iter().map(|retainer| (retainer, 1))));
        while let Some((retainer, depth)) = next.pop() {
            prop_assert!(retainer.children.iter().map(|child| child.retained_bytes).sum::<u64>() < retainer.retained_bytes);
            next.extend(retainer.children.iter().map(|child| (child, depth + 1)));
            found.push(Node {
                largest: retainer.largest,
                depth,
                objects: retainer.objects,
                retained_bytes: retainer.retained_bytes,
                is_in_collection: retainer.held_by == HeldBy::Collection,
            });
        }
        found.sort();
        prop_assert_eq!(found, naive_nodes(&model, &dominators));
    }
}

#[test]
fn the_overview_merges_what_is_alike_and_hides_the_insides_of_collections() {
    let found = overview(
        "@A all map:$HashMap table t:Object[] [] n:$HashMap$Node value a:Session cart x:Cart
         n next m:$HashMap$Node value b:Session cart y:Cart
         a next c:Session next d:Session
         a user user:User \n b user user",
    );
    assert_eq!(
        found,
        "1 java.lang.Class 12\n 1 java.util.HashMap 11\n  4 Session 6\n   2 Cart 2\n  1 User 1\n"
    );
}
