//! How paths are chosen, grouped, folded and shortened.

use heapsets_engine::explain::paths::FoldedPath;

use crate::explanations::*;
use crate::model::*;

/// A chain of `length` objects that cycles through `pattern`, and ends in an `int[]`.
fn chain(length: u32, pattern: &[(u32, u32)]) -> Model {
    let cycle = || (0..length).zip(pattern.iter().cycle());
    let classes: Vec<_> = cycle().map(|(_, &(class, _))| class).chain([INTS]).collect();
    Model::new(&classes, &cycle().map(|(object, &(_, link))| (object, link, object + 1)).collect::<Vec<_>>())
}

fn tail(model: &Model) -> FoldedPath {
    groups(&model.snapshot(), "<objects class='int[]'/>").remove(0).path
}

fn signature(text: &str) -> u32 {
    let [group] = &groups(&sketch(text), "<objects class='Leak'/>")[..] else { panic!("one group") };
    group.path.signature
}

#[test]
fn different_holders_are_different_groups_the_largest_first() {
    assert_eq!(
        explain("@A one a:Leak \n @A all array:Leak[] [] b:Leak \n array [] c:Leak"),
        ["2 all[element]", "1 one"]
    );
    assert_ne!(signature("@A one a:Leak"), signature("@A other a:Leak"));
    assert_ne!(signature("@A one a:Leak"), signature("@B one a:Leak"));
}

#[test]
fn a_static_field_comes_before_a_nearer_local_or_native_reference() {
    let heap = "local leak:Leak \n jni a:Peer target leak \n @A far b:B c c:C leak leak";
    assert_eq!(explain(heap), ["1 far c leak | target | local"]);
}

#[test]
fn each_collection_is_one_step() {
    let heap = "@A byUser map:$HashMap table t:$HashMap$Node[] [] n:$HashMap$Node next m:$HashMap$Node \
                value list:$ArrayList elementData data:Object[] [] a:Leak
                m key b:Leak
                @A seen set:$HashSet<$Set map inner:$HashMap table u:$HashMap$Node[] [] o:$HashMap$Node key c:Leak";
    let mut found = explain(&format!("jni kind:$Set<$Collection \n {heap}"));
    found.sort();
    assert_eq!(found, ["1 byUser[key]", "1 byUser[value] [element]", "1 seen[element]"]);
}

#[test]
fn what_a_collection_holds_besides_its_contents_is_not_folded() {
    assert_eq!(
        explain("@A sorted map:$HashMap comparator order:Order owner a:Leak"),
        ["1 sorted comparator owner"]
    );
    assert_eq!(explain("@A own list:my.List first node:my.List$Node item a:Leak"), ["1 own first item"]);
}

#[test]
fn a_signature_outlasts_growth_and_collisions() {
    let of_one = signature("@A all list:$ImmutableCollections$List12 e0 a:Leak");
    assert_eq!(
        of_one,
        signature("@A all list:$ArrayList elementData data:Object[] [] a:Leak \n data [] b:Leak")
    );
    let colliding = "@A all map:$HashMap table t:Object[] [] n:$HashMap$Node value a:Leak
                     n next m:$HashMap$Node next o:$HashMap$Node value b:Leak
                     t [] bin:$HashMap$TreeNode left p:$HashMap$TreeNode $HashMap$Node.value c:Leak";
    assert_eq!(of_one, signature(colliding));
    // By way of its neighbour, b is nearer than along the bucket.
    assert_eq!(of_one, signature(&format!("{colliding} \n a friend b")));
}

#[test]
fn an_entry_is_stale_once_its_key_is_dead_whether_cleared_or_not() {
    let map = "@A cache map:$WeakHashMap table t:Object[] [] entry:$WeakHashMap$Entry value a:Leak";
    assert_eq!(explain(map), ["1 cache[value]!"]);
    assert_eq!(signature(map), signature(&format!("{map} \n entry ~ key:Key")));
    assert_eq!(explain(&format!("{map} \n entry ~ key:Key \n @B current key")), ["1 cache[value]"]);
    let behind = format!("{map} \n entry next live:$WeakHashMap$Entry value b:Leak \n live ~ b");
    let mut found = explain(&behind);
    found.sort();
    assert_eq!(found, ["1 cache[value]", "1 cache[value]!"]);
}

#[test]
fn a_long_list_is_one_repeated_step_whatever_its_length() {
    let tail = |length| tail(&chain(length, &[(BASE, NEXT)]));
    assert_eq!(tail(100_000).steps.iter().map(|step| step.repeats).collect::<Vec<_>>(), [100_000]);
    assert_eq!(tail(100_000).signature, tail(7).signature);
    let nested = self::tail(&chain(10_000, &[(BASE, DATA), (ARRAY, SLOT)]));
    assert_eq!(nested.steps.iter().map(|step| step.repeats).collect::<Vec<_>>(), [5000]);
}

#[test]
fn a_big_set_is_counted_whole() {
    let found = groups(&chain(250_001, &[(BASE, NEXT)]).snapshot(), "<objects class='a.Base'/>");
    let found: Vec<_> = found.iter().map(|group| (group.tally.objects, group.member)).collect();
    assert_eq!(found, [(250_000, 1), (1, 0)]);
}

#[test]
fn a_long_cycle_of_classes_is_few_groups_and_a_shortened_path() {
    let model = chain(10_000, &[(BASE, DATA), (LEAF, EXTRA)]);
    let found = groups(&model.snapshot(), "<objects class='a.Base' subclasses='false'/>");
    assert_eq!(
        found.iter().map(|group| (group.tally.objects, group.path.steps.len())).collect::<Vec<_>>(),
        [(4999, 2), (1, 0)]
    );
    let steps = tail(&model).steps;
    assert_eq!(steps.len(), 3);
    assert_eq!(steps.iter().map(|step| step.repeats + step.omitted_before).sum::<u64>(), 10_000);
}
