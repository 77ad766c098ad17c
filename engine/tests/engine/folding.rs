//! Which members form one group, and which signature that has.

use heapsets_engine::heap::LinkKind;

use crate::explanations::*;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// The size and the signature of each group.
fn signatures(text: &str) -> Vec<(u64, u32)> {
    let groups = groups(&sketch(text), "<objects class='Leak'/>");
    groups.iter().map(|group| (group.tally.objects, group.path.signature)).collect()
}

fn signature(text: &str) -> u32 {
    let [(_, signature)] = signatures(text)[..] else { panic!("one group") };
    signature
}

fn map(count: usize, key: &str, value: &str) -> String {
    let entry = |n| format!("t [] n{n}:$HashMap$Node key k{n}:{key} \n n{n} value v{n}:{value}");
    format!("@A all map:$HashMap table t:Object[] \n{}", lines(count, entry))
}

#[test]
fn keys_and_values_are_two_groups_and_the_values_keep_the_signature() {
    let released = signature("@A all list:Object[] [] a:Leak");
    assert_eq!(signature(&map(3, "Leak", "Other")), released);
    assert_eq!(signature(&map(3, "Other", "Leak")), released);
    assert_eq!(explain(&map(3, "Leak", "Leak")), ["3 all[value]", "3 all[key]"]);
    let [(_, values), (_, keys)] = signatures(&map(3, "Leak", "Leak"))[..] else { panic!("two groups") };
    assert!(values == released && keys != released);
    assert_eq!(signatures(&map(40, "Leak", "Leak")), [(40, values), (40, keys)]);
    assert_eq!(signatures(&map(1, "Leak", "Leak")), [(2, released)]);
}

#[test]
fn what_keys_hold_is_apart_from_what_values_hold() {
    let bytes = lines(2, |n| format!("k{n} bytes a{n}:Leak \n v{n} bytes b{n}:Leak"));
    assert_eq!(explain(&(map(2, "Text", "Text") + &bytes)), ["2 all[value] bytes", "2 all[key] bytes"]);
}

#[test]
fn the_elements_of_a_set_are_no_keys() {
    let set = "jni kind:$Set<$Collection
               @A all both:Object[] [] set:$HashSet<$Set map inner:$HashMap table t:Object[]
               both [] map:$HashMap table u:Object[] \n";
    let entries = lines(2, |n| {
        format!("t [] n{n}:$HashMap$Node key a{n}:Leak \n u [] m{n}:$HashMap$Node value b{n}:Leak")
    });
    assert_eq!(signatures(&(set.to_owned() + &entries))[0].0, 4);
}

#[test]
fn a_librarys_hash_table_is_one_group_with_the_signature_of_an_entry_without_collision() {
    let table = "@A all map:lib.Table table t:Object[] \n".to_owned();
    let direct = lines(9, |n| format!("t [] e{n}:lib.Entry value a{n}:Leak"));
    let chained = lines(4, |n| format!("e{n} next f{n}:lib.Entry value b{n}:Leak"));
    let nested = lines(4, |n| format!("t [] bin{n}:Object[] [] g{n}:lib.Entry value c{n}:Leak"));
    let all = [table.as_str(), &direct, &chained, &nested].concat();
    assert_eq!(signatures(&all), [(17, signature(&(table + &direct)))]);
    assert_eq!(explain(&all), ["17 all table[element] value"]);
}

#[test]
fn a_circular_list_is_one_group_at_any_length() {
    let list = |count: usize| {
        let nodes = lines(count, |n| format!("n{n}:Handler<Node call a{n}:Leak"));
        let links = lines(count - 1, |n| format!("n{n} Node.next n{0} Node.prev n{n}", n + 1));
        format!(
            "{nodes}{links} @A state list:Head<Node Node.next n0 Node.prev list Node.prev n{} Node.next list",
            count - 1
        )
    };
    assert_eq!(signatures(&list(20)), [(20, signature(&list(61)))]);
}

#[test]
fn a_list_with_two_ends_is_one_group_and_two_lists_are_two() {
    let nodes = lines(20, |n| format!("n{n}:Node item a{n}:Leak"));
    let links = lines(19, |n| format!("n{n} next n{0} prev n{n}", n + 1));
    let ends = |one, other| format!("{nodes}{links} @A queue q:Queue {one} n0 \n q {other} n19");
    assert_eq!(signatures(&ends("head", "tail")).len(), 1);
    assert_eq!(signatures(&ends("waiting", "done")).len(), 2);
}

#[test]
fn a_chain_of_several_classes_is_one_group_and_one_step_in_any_order() {
    let chain = |seed: usize| {
        let class = |n: usize| ["One", "Two", "Three"][(n * n / 7 + n * seed / 3) % 3];
        let nodes = lines(200, |n| format!("n{n}:{}<Node Node.item a{n}:Leak", class(n)));
        format!(
            "{nodes}{} @A first n0 \n n199 Node.item end:End",
            lines(199, |n| format!("n{n} Node.next n{}", n + 1))
        )
    };
    assert_eq!(signatures(&chain(1)), [(200, signature(&chain(2)))]);
    let heap = sketch(&chain(1));
    let path = groups(&heap, "<objects class='End'/>").remove(0).path;
    assert_eq!((steps(&heap, &path).as_str(), path.steps[1].repeats), ("first next item", 199));
}

#[test]
fn all_ways_to_the_nodes_of_a_librarys_map_are_one_holder() {
    let cache = |class: &str| {
        let entries = lines(12, |n| format!("t [] e{n}:$HashMap$Node value n{n}:lib.Node value a{n}:Leak"));
        let order = lines(11, |n| format!("n{n} newer n{}", n + 1));
        format!("@A all cache:{class} data map:$HashMap table t:Object[] \n{entries}{order} cache oldest n0")
    };
    assert_eq!(explain(&cache("lib.Cache<$Map")), ["12 all data[value] value"]);
    assert!(signatures(&cache("lib.Service")).len() > 1);
}

#[test]
fn the_arrays_of_a_sequence_are_one_holder_and_those_of_a_map_are_not() {
    let arrays = |class: &str| {
        let elements = lines(5, |n| format!("x [] a{n}:Leak \n y [] b{n}:Leak"));
        format!("@A all it:{class} one x:Object[] \n it other y:Object[] \n{elements}")
    };
    assert_eq!(signatures(&arrays("lib.Vector<scala.collection.Seq")).len(), 1);
    assert_eq!(signatures(&arrays("lib.OpenMap<$Map")).len(), 2);
}

#[test]
fn a_view_of_a_part_of_a_list_stays_visible() {
    let heap = "@A links view:$ArrayList$SubList root list:$ArrayList elementData data:Object[] [] a:Leak";
    assert_eq!(explain(heap), ["1 links root[element]"]);
}

#[test]
fn class_objects_are_no_nodes_though_they_refer_to_each_other() {
    let sketch =
        heapsets_sketch::Sketch::new(&lines(9, |n| format!("@C{n} kind @Other \n @C{n} name a{n}:Leak")));
    let class_class = sketch.class_id("java.lang.Class");
    let mut builder = sketch.builder();
    for link in builder.links.iter_mut().filter(|link| link.kind == LinkKind::StaticField) {
        (link.kind, link.declared_by) = (LinkKind::Field, Some(class_class));
    }
    let found = groups(&builder.build().unwrap(), "<objects class='Leak'/>");
    assert!(found.iter().all(|group| group.tally.objects == 1));
}
