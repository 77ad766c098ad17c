//! Dominators against their definition.

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::explain::dominators::Dominators;
use heapsets_engine::heap::{Edge, GraphBuilder, ObjectId, SnapshotBuilder};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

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

/// Trees under several roots with a few more references, so that most objects have one holder. The ids are in the
/// order of the trees, or shuffled.
pub fn forests(max_objects: u32) -> impl Strategy<Value = Model> {
    (4..max_objects, any::<bool>()).prop_flat_map(|(count, is_shuffled)| {
        let ids = Just(Vec::from_iter(0..count));
        let ids = if is_shuffled { ids.prop_shuffle().boxed() } else { ids.boxed() };
        let object = (select(&[BASE, BASE, LEAF, ARRAY, CLASS]), select(&[1, 1, 2, 3, 5, 40]), any::<bool>());
        let others = vec((0..count, 0..count, any::<bool>()), 0..count as usize / 2);
        (ids, vec(object, count as usize), others, 1..4_u32).prop_map(move |(ids, objects, others, roots)| {
            let id = |index: u32| ids[index as usize];
            let classes: Vec<_> = objects.iter().map(|&(class, ..)| class).collect();
            let tree = (roots..count).map(|index| {
                let (_, back, is_next) = objects[index as usize];
                (index.checked_sub(back).unwrap_or(index % roots), index, is_next)
            });
            let link = |holder: ObjectId, is_next| match classes[holder as usize] {
                ARRAY => SLOT,
                _ if is_next => NEXT,
                _ => DATA,
            };
            let edges =
                tree.chain(others).map(|(from, to, is_next)| (id(from), link(id(from), is_next), id(to)));
            Model {
                roots: (0..roots).map(id).collect(),
                leaf_mirror: classes
                    .iter()
                    .position(|&class| class == CLASS)
                    .map(|object| object as ObjectId),
                ..Model::new(&classes, &edges.collect::<Vec<_>>())
            }
        })
    })
}

pub fn in_order(dominators: &Dominators) -> Vec<ObjectId> {
    let mut objects = Vec::new();
    dominators.each_run(|run| objects.extend(run));
    objects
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
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn an_object_dominates_what_goes_with_it(model in prop_oneof![heaps(), tangles(), forests(40)]) {
        let heap = model.snapshot();
        let evaluator = Evaluator::new(&heap, false);
        let (dominators, strong) = (Dominators::new(&evaluator), reached_without(&model, None));
        prop_assert_eq!(&in_order(&dominators).into_iter().collect::<Set>(), &strong);
        let bytes = |set: &Set| set.iter().map(|&object| size_of(object)).sum::<u64>();
        for &object in &strong {
            let lost = &strong - &reached_without(&model, Some(object));
            let mut below = strong.clone();
            below.retain(|&other| std::iter::successors(Some(other), |&at| dominators.dominator(at)).any(|at| at == object));
            prop_assert_eq!(&below, &lost);
            prop_assert_eq!(dominators.retained_bytes(object), bytes(&lost));
        }
        prop_assert_eq!(dominators.total_bytes(), bytes(&strong));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// The heaps are larger than one word of a set of objects.
    #[test]
    fn the_order_is_that_of_the_ids_with_dominators_first(model in forests(300)) {
        let dominators = Dominators::new(&Evaluator::new(&model.snapshot(), false));
        let mut expected = Vec::new();
        let mut retained = vec![0; model.classes.len()];
        for object in model.all() {
            let upwards: Vec<_> = std::iter::successors(Some(object), |&at| dominators.dominator(at)).collect();
            upwards.iter().for_each(|&above| retained[above as usize] += size_of(object));
            let new: Vec<_> = upwards.into_iter().take_while(|above| !expected.contains(above)).collect();
            expected.extend(new.into_iter().rev());
        }
        prop_assert_eq!(in_order(&dominators), expected);
        prop_assert!((0..).zip(retained).all(|(object, bytes)| dominators.retained_bytes(object) == bytes));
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

/// Every object is in the skeleton, and its edges are enough to be sorted on two cores.
#[test]
fn a_list_that_is_linked_both_ways() {
    let length = 150_000;
    let both_ways = (2..=length).flat_map(|link| [(link - 1, NEXT, link), (link, DATA, link - 1)]);
    let mut edges: Vec<_> = both_ways.chain([(0, NEXT, 1)]).collect();
    let find = |edges: &[_]| {
        Dominators::with_evaluator(&Model::new(&vec![BASE; length as usize + 1], edges).snapshot(), false).1
    };
    let from_head = find(&edges);
    assert!((1..=length).all(|link| from_head.dominator(link) == Some(link - 1)));
    edges.push((0, DATA, length));
    let from_both_ends = find(&edges);
    assert!((1..=length).all(|link| from_both_ends.dominator(link) == Some(0)));
}

#[test]
fn a_retained_size_can_be_more_than_4_gigabytes() {
    let mut graph = GraphBuilder::default();
    for size in [16, 3 << 30, 3 << 30] {
        graph.add_object(BASE, size).unwrap();
    }
    (0..2).for_each(|holder| graph.add_edge(holder, Edge { to: holder + 1, link: NEXT }).unwrap());
    let builder = SnapshotBuilder { graph: graph.finish().unwrap(), ..Model::new(&[BASE], &[]).builder() };
    let dominators = Dominators::new(&Evaluator::new(&builder.build().unwrap(), false));
    assert_eq!([0, 1, 2].map(|object| dominators.retained_bytes(object)), [(6 << 30) + 16, 6 << 30, 3 << 30]);
    assert_eq!(dominators.total_bytes(), (6 << 30) + 16);
}
