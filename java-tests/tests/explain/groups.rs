//! What groups say of their threads and collections, with both walkers.

use heapsets_formats::report::{Path, Report, Threads};
use heapsets_java_tests::*;

/// A forked copy and the JVM itself learn of frames in different ways.
fn reports(jvm: &Jvm, xml: &str) -> Vec<Report> {
    let ways = ["jvmti,snapshot=off", "jvmti,snapshot=auto", "auto,snapshot=off", "auto,snapshot=auto"];
    ways.map(|way| jvm.dump_with(xml, &format!("retainers,walker={way}"))).into()
}

fn kinds(threads: Option<&Threads>) -> Vec<(u64, &str, &str)> {
    let kinds = threads.iter().flat_map(|threads| &threads.kinds);
    kinds.map(|kind| (kind.count, kind.name.as_str(), kind.frame.as_deref().unwrap_or_default())).collect()
}

fn largest(report: &Report) -> &Path {
    &report.sets[0].paths[0]
}

#[test]
fn leaked_pool_threads_do_not_appear_under_the_name_of_another() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Waiters").start();
        jvm.order("pools");
        for report in reports(&jvm, &objects("java.lang.Thread")) {
            let group = largest(&report);
            assert_eq!((&group.thread, &group.root.thread), (&None, &None));
            let leaked = (30, "pool-*-thread-*", "java.util.concurrent.ThreadPoolExecutor.getTask");
            assert_eq!(kinds(group.threads.as_ref())[0], leaked, "JDK {}, {}", jdk.version, report.walker);
            assert!(!format!("{group:?}").contains("housekeeper"));
        }
        jvm.finish();
    }
}

#[test]
fn virtual_threads_are_shown_with_the_method_in_which_they_wait() {
    let waiting = (30, "", "Waiters.awaitReply");
    for jdk in jdks_since(21) {
        let mut jvm = jdk.launch("Waiters").start();
        jvm.order("virtual");
        for report in reports(&jvm, &sets([objects("java.lang.VirtualThread"), objects("Waiters$Item")])) {
            let way = format!("JDK {}, {}, forked: {}", jdk.version, report.walker, report.snapshot);
            let all: Vec<_> = report.sets[0].paths.iter().flat_map(|it| kinds(it.threads.as_ref())).collect();
            assert_eq!(all, [waiting, (3, "", "Waiters.rest"), (1, "", "Waiters.spin")], "{way}");
            assert_eq!(kinds(report.sets[1].paths[0].threads.as_ref()), [waiting], "{way}");
            let overview = report.retainers.as_ref().unwrap().rows();
            assert!(overview.iter().any(|(_, row)| kinds(row.threads.as_ref()).contains(&waiting)), "{way}");
        }
        assert!(jvm.read("dump.txt").contains("· 30 virtual threads in Waiters.awaitReply"));
        jvm.finish();
    }
}

#[test]
fn keys_are_apart_from_values_and_a_sublist_is_visible() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Waiters").start();
        jvm.order("items");
        for report in jvm.dump_twice(&objects("Waiters$Item")) {
            let [view, values, keys] = &report.only().paths[..] else { panic!("three groups") };
            assert_eq!([holders(values), holders(keys)], ["MAP value", "MAP key"]);
            assert_eq!((view.steps[0].target.as_str(), view.steps.len()), ("java.util.ArrayList$SubList", 2));
        }
        jvm.finish();
    }
}

#[test]
fn a_group_describes_its_members_with_their_keys_only_if_asked() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Waiters").start();
        jvm.order("receipts");
        let receipts = objects("Waiters$Receipt");
        for walker in ["jvmti", "auto"] {
            let report = jvm.dump_with(&receipts, &format!("values,walker={walker}"));
            let values = &largest(&report).values;
            assert_eq!(values.len(), 3);
            for value in values {
                let (key, receipt) = value.split_once(" → ").unwrap();
                let id = key.replace("order", "receipt");
                assert!(key.starts_with("\"order-") && receipt.contains(&id), "{value}");
                assert!(jvm.read("dump.txt").contains(&format!("· for example {value}")));
            }
        }
        assert!(largest(&jvm.dump(&receipts)).values.is_empty());
        jvm.finish();
    }
}
