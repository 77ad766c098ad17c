//! What the builders of graphs and snapshots accept and refuse.

use heapsets_engine::heap::*;
use proptest::collection::vec;
use proptest::prelude::*;

/// The arrays of a valid heap with two objects, one class, two links and one edge.
struct Parts {
    object_classes: Vec<ClassId>,
    sizes: Sizes,
    starts: Vec<u32>,
    edge: Edge,
    class: Class,
}

fn parts() -> Parts {
    Parts {
        object_classes: vec![0, 0],
        sizes: Sizes { small: vec![16, 16], ..Sizes::default() },
        starts: vec![0, 1, 1],
        edge: Edge { to: 1, link: 1 },
        class: Class::default(),
    }
}

fn builder(Parts { object_classes, sizes, starts, edge, class }: Parts) -> SnapshotBuilder {
    let graph = Graph::new(object_classes, sizes, starts, vec![edge], Vec::new()).unwrap();
    let links = vec![Link::of_kind(LinkKind::Class), Link::field(LinkKind::Field, "next", 0)];
    SnapshotBuilder::new(
        graph,
        Classes::new(vec![class]),
        links,
        vec![Root { object: 0, kind: RootKind::Thread }],
    )
}

fn fault(builder: SnapshotBuilder) -> String {
    match builder.build() {
        Err(BuildError::Invalid(fault)) => fault.to_string(),
        other => panic!("not refused: {other:?}"),
    }
}

#[track_caller]
fn check_arrays(damage: impl FnOnce(&mut Parts), expected: &str) {
    let mut parts = parts();
    damage(&mut parts);
    assert_eq!(fault(builder(parts)), expected);
}

#[track_caller]
fn check(damage: impl FnOnce(&mut SnapshotBuilder), expected: &str) {
    let mut builder = builder(parts());
    damage(&mut builder);
    assert_eq!(fault(builder), expected);
}

fn no_object(part: &str) -> String {
    format!("{part} refers to object 2, and there are only 2")
}

fn no_class(part: &str) -> String {
    format!("{part} refers to class 1, and there are only 1")
}

#[test]
fn a_valid_heap_and_an_empty_one_are_accepted() {
    assert_eq!(builder(parts()).build().unwrap().heap().graph.edges(0), [Edge { to: 1, link: 1 }]);
    assert_eq!(heapsets_sketch::sketch("").heap().graph.object_count(), 0);
}

#[test]
fn a_damaged_graph_is_refused() {
    check_arrays(|parts| parts.object_classes[1] = 1, &no_class("an object"));
    check_arrays(|parts| parts.edge.to = 2, &no_object("an edge"));
    check_arrays(|parts| parts.edge.link = 2, "an edge refers to link 2, and there are only 2");
    check_arrays(|parts| parts.sizes.small[1] = u16::MAX, "object 1 has no size");
    for starts in [[1, 1, 1], [0, 0, 0], [0, 2, 1]] {
        check_arrays(|parts| parts.starts = starts.into(), "the edges are not in the order of their objects");
    }
}

#[test]
fn a_damaged_class_or_link_is_refused() {
    check_arrays(|parts| parts.class.supertypes.push(1), &no_class("a class"));
    check_arrays(|parts| parts.class.innermost = Some(1), &no_class("a class"));
    check_arrays(|parts| parts.class.loader_class = Some(1), &no_class("a class"));
    check_arrays(|parts| parts.class.mirror = Some(2), &no_object("a class"));
    check_arrays(|parts| parts.class.loader = Some(2), &no_object("a class"));
    check(|it| it.links[1].declared_by = Some(1), &no_class("a field"));
    check(|it| it.links.swap(0, 1), "the first link is not the one from an object to its class");
}

#[test]
fn a_damaged_root_is_refused() {
    check(|it| it.roots[0].object = 2, &no_object("a root"));
    check(|it| it.roots[0].kind = RootKind::Frame { thread: 2, link: 1 }, &no_object("a stack frame"));
    let no_link = "a stack frame refers to link 2, and there are only 2";
    check(|it| it.roots[0].kind = RootKind::Frame { thread: 0, link: 2 }, no_link);
}

#[test]
fn damaged_generations_are_refused() {
    check(|it| it.generations.names.clear(), "the generations do not fit the objects");
    check(|it| it.generations.closed = vec![0; 3], "the generations do not fit the objects");
    check(|it| it.generations.closed = vec![1], "an object refers to generation 1, and there are only 1");
    check(|it| it.generations.untracked.grow_and_insert(1), &no_class("a generation"));
}

#[test]
fn a_fact_about_an_unknown_object_or_class_is_refused() {
    check(|it| it.readings.add(&[], "A", 2, Number::Integer(0)).unwrap(), &no_object("a field value"));
    check(|it| it.thread_names.extend([(2, "main".to_owned())]), &no_object("a thread name"));
    check(|it| it.blind_spots.push(BlindSpot::GarbageOf(vec![1])), &no_class("a blind spot"));
    for caller in [
        Caller { subjects: vec![2], ..Caller::default() },
        Caller { arguments: vec![2], ..Caller::default() },
        Caller { released: vec![2], ..Caller::default() },
    ] {
        check(|it| it.caller = Some(caller), &no_object("the caller"));
    }
}

proptest! {
    #[test]
    fn a_graph_keeps_the_sizes_and_the_order_of_each_objects_edges(
        sizes in vec(prop_oneof![16..100_u64, 65_534..65_537_u64, Just(1 << 40)], 8),
        holders in vec(0..8_u32, 0..60),
    ) {
        let mut builder = GraphBuilder::default();
        for &size in &sizes {
            builder.add_object(0, size).unwrap();
        }
        for (link, &holder) in (0..).zip(&holders) {
            builder.add_edge(holder, Edge { to: 0, link }).unwrap();
        }
        let graph = builder.finish().unwrap();
        for (object, size) in (0..).zip(sizes) {
            let expected = (0..).zip(&holders).filter(|&(_, &holder)| holder == object).map(|(link, _)| link);
            prop_assert!(graph.edges(object).iter().map(|edge| edge.link).eq(expected));
            prop_assert_eq!(graph.size(object), size);
        }
    }
}
