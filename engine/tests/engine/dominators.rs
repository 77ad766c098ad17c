//! Dominators against their definition, and the overview that is made of them.

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::explain::dominators::Dominators;
use heapsets_engine::explain::retainers::retainers;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::explanations::overview;
use crate::model::*;
use crate::naive::Set;
use crate::random::heaps;

/// Deep and tangled, where the heaps of the other tests are shallow.
fn tangles() -> impl Strategy<Value = Model> {
    (2..40_u32).prop_flat_map(|count| {
        (vec(1..3_u32, count as usize), vec((0..count, 0..count), 0..count as usize)).prop_map(
            move |(back, others)| {
                let spine = (1..count).map(|object| (object.saturating_sub(back[object as usize]), object));
                let edges: Vec<_> =
                    others.into_iter().chain(spine).map(|(from, to)| (from, NEXT, to)).collect();
                Model::new(&vec![BASE; count as usize], &edges)
            },
        )
    })
}

/// What the roots reach strongly if `gone` is taken out of the heap.
fn reached_without(model: &Model, gone: Option<u32>) -> Set {
    let edges = model.all_edges();
    let (mut reached, mut next) = (Set::new(), model.roots.clone());
    while let Some(object) = next.pop() {
        if Some(object) != gone && reached.insert(object) {
            let own =
                edges.iter().filter(|edge| edge.0 == object && ![WEAK, FINAL, PHANTOM].contains(&edge.1));
            next.extend(own.map(|edge| edge.2));
        }
    }
    reached
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn an_object_dominates_what_goes_with_it(model in prop_oneof![heaps(), tangles()]) {
        let heap = model.snapshot();
        let evaluator = Evaluator::new(&heap, false);
        let (dominators, strong) = (Dominators::new(&evaluator), reached_without(&model, None));
        prop_assert_eq!(&dominators.objects().iter().copied().collect::<Set>(), &strong);
        let bytes = |set: &Set| set.iter().map(|&object| size_of(object)).sum::<u64>();
        for &object in &strong {
            let lost = &strong - &reached_without(&model, Some(object));
            let mut below = strong.clone();
            below.retain(|&other| std::iter::successors(Some(other), |&at| dominators.dominator(at)).any(|at| at == object));
            prop_assert_eq!(&below, &lost);
            prop_assert_eq!(dominators.retained_bytes(object), bytes(&lost));
        }
        let mut nodes = retainers(&evaluator);
        prop_assert_eq!(nodes.iter().map(|top| top.retained_bytes).sum::<u64>(), bytes(&strong));
        while let Some(node) = nodes.pop() {
            prop_assert!(node.children.iter().map(|child| child.retained_bytes).sum::<u64>() < node.retained_bytes);
            nodes.extend(node.children);
        }
    }
}

/// A plain climb of the tree would take the square of the length, and recursion would overflow the stack.
#[test]
fn a_long_list_whose_items_are_in_an_array_too() {
    let length = 300_000;
    let (array, item) = (length + 1, |link: u32| length + 1 + link);
    let list = (1..=length).flat_map(|link| [(link - 1, NEXT, link), (link, DATA, item(link))]);
    let edges = list.chain([(0, DATA, array)]).chain((1..=length).map(|link| (array, SLOT, item(link))));
    let heap = Model::new(&vec![BASE; item(length) as usize + 1], &edges.collect::<Vec<_>>()).snapshot();
    let dominators = Dominators::new(&Evaluator::new(&heap, false));
    let found = |link| (dominators.dominator(link), dominators.dominator(item(link)));
    assert!((1..=length).all(|link| found(link) == (Some(link - 1), Some(0))));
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
