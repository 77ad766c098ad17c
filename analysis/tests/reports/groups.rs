//! A group shows only what is true of all its members.

use heapsets_analysis::Query;
use heapsets_formats::report::{Path, Report};
use heapsets_sketch::{Sketch, sketch};

use crate::fixture::*;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn objects(class: &str) -> String {
    format!("<set name='{class}'><objects class='{class}'/></set>")
}

fn only_group(text: &str, class: &str) -> Path {
    let Report { mut sets, .. } = report(&sketch(text), &objects(class));
    assert_eq!(sets[0].paths.len(), 1);
    sets.remove(0).paths.remove(0)
}

#[test]
fn threads_are_shown_by_pattern_and_method() {
    let pool = lines(40, |n| {
        format!(
            "thread pool-{n}-thread-1:java.lang.Thread running(jdk.internal.misc.Unsafe.park) @jdk.internal.misc.Unsafe
             pool-{n}-thread-1 running(java.util.concurrent.LinkedBlockingQueue.take) @java.util.concurrent.LinkedBlockingQueue
             pool-{n}-thread-1 running(java.util.concurrent.ThreadPoolExecutor.getTask) @java.util.concurrent.ThreadPoolExecutor
             pool-{n}-thread-1 running(java.lang.Thread.run) @java.lang.Thread
             pool-{n}-thread-1 buffer buffer{n}:shop.Buffer"
        )
    });
    let parked = lines(30, |n| {
        format!(
            "all [] v{n}:java.lang.VirtualThread<java.lang.Thread cont c{n}:Continuation tail t{n}:Chunk
             v{n} running(java.util.concurrent.CompletableFuture.join) @java.util.concurrent.CompletableFuture
             v{n} running(shop.Client.awaitReply) @shop.Client
             v{n} running(shop.Client.call) @shop.Client"
        )
    });
    let heap = format!(
        "thread housekeeper:java.lang.Thread cart cart:shop.Cart \n{pool} @shop.Calls ALL all:java.lang.Object[] \n{parked}"
    );
    let sets = ["java.lang.Thread", "shop.Buffer", "shop.Cart"].map(objects).concat();
    let sets = crate::fixture::sets(&format!("<sets>{sets}</sets>"));
    check("thread_groups", &findings(&sketch(&heap), &Query { retainers: true, ..Query::new(&sets) }).report);
}

#[test]
fn a_thread_on_the_path_has_the_name_or_the_pattern_of_all_or_none() {
    let root = |names: [&str; 2]| {
        let thread = |n: usize| format!("thread {}:java.lang.Thread held a{n}:Leak", names[n]);
        only_group(&lines(2, thread), "Leak").root.thread
    };
    assert_eq!(root(["exec-1", "exec-22"]).as_deref(), Some("exec-*"));
    assert_eq!(root(["exec-1", "timer"]), None);
    let on_one_stack = only_group("local(a.B.run) a:Leak \n local(a.B.run) b:Leak", "Leak");
    assert_eq!((on_one_stack.root.thread.as_deref(), on_one_stack.threads), (Some("main"), None));
}

#[test]
fn every_member_of_a_large_set_counts_for_the_name() {
    let sketch = Sketch::new(
        "thread exec-1:java.lang.Thread held x:Object[] [] a:Leak \n thread timer:java.lang.Thread held y:Object[] [] b:Leak",
    );
    let (leak, array, first) = (sketch.class_id("Leak"), sketch.object_id("x"), sketch.object_id("a"));
    let mut builder = sketch.builder();
    let mut graph = heapsets_engine::heap::GraphBuilder::default();
    let old = &builder.graph;
    for object in 0..old.object_count() as u32 {
        graph.add_object(old.class(object), 16).unwrap();
    }
    for object in 0..old.object_count() as u32 {
        old.edges(object).iter().for_each(|&edge| graph.add_edge(object, edge).unwrap());
    }
    let element = old.edges(array).iter().find(|edge| edge.to == first).copied().unwrap();
    for _ in 0..120_000 {
        let to = graph.add_object(leak, 16).unwrap();
        graph.add_edge(array, heapsets_engine::heap::Edge { to, ..element }).unwrap();
    }
    builder.graph = graph.finish().unwrap();
    let report = report(&builder.build().unwrap(), &objects("Leak"));
    let [group] = &report.sets[0].paths[..] else { panic!("one group") };
    assert_eq!((group.tally.objects, &group.root.thread), (120_002, &None));
    assert_eq!(group.threads.as_ref().unwrap().count, 2);
}

#[test]
fn each_of_many_groups_has_its_own_thread() {
    let heap = lines(30, |n| format!("thread t{n}:java.lang.Thread field{n} a{n}:Leak"));
    let sets = sets(&objects("Leak"));
    let report = findings(&sketch(&heap), &Query { paths: 30, ..Query::new(&sets) }).report;
    assert_eq!(report.sets[0].paths.len(), 30);
    for path in &report.sets[0].paths {
        assert_eq!(path.root.thread, path.steps[0].field.as_ref().map(|field| field.replace("field", "t")));
    }
}

#[test]
fn different_collections_are_shown_by_their_interface() {
    let group = only_group(
        "@A all all:Object[] [] one:$ArrayList elementData data:Object[] [] a:Leak
         all [] other:$ImmutableCollections$List12 e0 b:Leak",
        "Leak",
    );
    assert_eq!(group.steps[0].target, "java.util.Collection");
    let collections: Vec<_> = group.steps.iter().map(|step| step.collection.as_deref().unwrap()).collect();
    assert_eq!(collections, ["Object[]", "java.util.Collection"]);
}

#[test]
fn the_key_and_the_value_of_one_entry_are_shown_as_neither() {
    let group = only_group(
        "@A all map:$HashMap table t:Object[] [] n:$HashMap$Node key a:Leak \n n value b:Leak",
        "Leak",
    );
    assert_eq!(group.steps[0].slot.as_deref(), Some("any"));
}

#[test]
fn generated_classes_are_one_group_under_their_pattern() {
    let scripts = lines(12, |n| {
        let class =
            format!("Script_{:032x}", 0xd41d_8cd9_8f00_b204_e980_0998_ecf8_427e_u128 / (n as u128 + 1));
        format!("all [] s{n}:{class}<groovy.lang.Script binding b{n}:groovy.lang.Binding")
    });
    let heap = sketch(&format!("@shop.Rules CACHE all:java.lang.Object[] \n{scripts}"));
    let sets =
        sets(&format!("<sets>{}{}</sets>", objects("groovy.lang.Script"), objects("groovy.lang.Binding")));
    check_text("generated_classes", &findings(&heap, &Query { retainers: true, ..Query::new(&sets) }).report);
}

#[test]
fn a_chain_of_several_classes_takes_few_lines_in_the_overview() {
    let class = |n: usize| ["One", "Two"][n % 2];
    let nodes = lines(60, |n| format!("n{n}:{}<Node Node.next n{}:{}<Node", class(n), n + 1, class(n + 1)));
    let heap = sketch(&format!("{nodes} @A first n0"));
    let report = findings(&heap, &Query { retainers: true, ..Query::new(&[]) }).report;
    let overview = report.retainers.unwrap();
    let fields: Vec<_> =
        overview.rows().iter().map(|(_, row)| row.field.clone().unwrap_or_default()).collect();
    assert_eq!(fields, ["", "first", "next", "next"]);
}
