//! How paths are grouped and shortened.

use heapsets_engine::Evaluator;
use heapsets_engine::paths::{PathFinder, PathGroup};

use crate::model::*;

fn groups(model: &Model, xml: &str) -> Vec<PathGroup> {
    let heap = model.heap();
    PathFinder::new(&Evaluator::new(&heap, true)).unwrap().groups(&summarize(&heap, xml).members, 100).0
}

/// A chain of `length` objects that cycles through `pattern`, and ends in an `int[]`.
fn chain(length: u32, pattern: &[(u32, u32)]) -> Model {
    let cycle = || (0..length).zip(pattern.iter().cycle());
    let classes: Vec<_> = cycle().map(|(_, &(class, _))| class).chain([INTS]).collect();
    Model::new(&classes, &cycle().map(|(object, &(_, link))| (object, link, object + 1)).collect::<Vec<_>>())
}

#[test]
fn different_holders_are_different_groups_the_largest_first() {
    let edges = [(0, NEXT, 1), (0, DATA, 2), (2, SLOT, 3), (2, SLOT, 4)];
    let found =
        groups(&Model::new(&[BASE, LEAF, ARRAY, LEAF, LEAF], &edges), "<objects class='a.Base.Leaf'/>");
    let links = |group: &PathGroup| group.steps.iter().map(|step| step.link).collect::<Vec<_>>();
    assert_eq!(
        found.iter().map(|group| (group.objects, links(group))).collect::<Vec<_>>(),
        [(2, vec![DATA, SLOT]), (1, vec![NEXT])]
    );
    assert_ne!(found[0].signature, found[1].signature);
}

#[test]
fn a_hash_collision_is_no_new_group() {
    let edges = [(0, VALUE, 2), (0, CHAIN, 1), (1, VALUE, 3)];
    let found = groups(&Model::new(&[NODE, NODE, INTS, INTS], &edges), "<objects class='int[]'/>");
    assert_eq!((found.len(), found[0].objects), (1, 2));
}

#[test]
fn a_long_list_is_one_repeated_step_whatever_its_length() {
    let tail = |length| groups(&chain(length, &[(BASE, NEXT)]), "<objects class='int[]'/>").remove(0);
    assert_eq!(tail(100_000).steps.iter().map(|step| step.repeats).collect::<Vec<_>>(), [100_000]);
    assert_eq!(tail(100_000).signature, tail(7).signature);
}

#[test]
fn a_long_cycle_of_classes_is_few_groups_and_a_shortened_path() {
    let model = chain(10_000, &[(BASE, DATA), (ARRAY, SLOT)]);
    assert_eq!(
        groups(&model, "<objects class='a.Base'/>").iter().map(|group| group.objects).collect::<Vec<_>>(),
        [4999, 1]
    );
    let steps = groups(&model, "<objects class='int[]'/>").remove(0).steps;
    assert_eq!(steps.len(), 48);
    assert_eq!(steps.iter().map(|step| step.repeats + step.omitted_before).sum::<u64>(), 10_000);
}
