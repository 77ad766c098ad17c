//! `on=heap:N%`, with each collector.

use std::time::{Duration, Instant};

use heapsets_formats::report::Trigger;
use heapsets_java_tests::*;

const OPTIONS: &str = "sets=s.xml,out=%n.json,on=heap:50%,paths=0";
const HEAP_LIMIT: u64 = 96 << 20;
const PATIENCE: Duration = Duration::from_secs(60);

/// The heap starts small, so that it is nearly full long before it has grown to its limit.
fn filling(jdk: &'static Jdk, collector: &str, array_bytes: u64) -> Launch {
    let launch = jdk.launch(&format!("Filling {array_bytes}")).flags(collector).flags("-Xms8m -Xmx96m");
    launch.file("s.xml", objects("byte[]"))
}

/// Gives the orders again and again, until the report is there.
fn order_until(jvm: &mut Jvm, orders: &[&str], report: &str) {
    let start = Instant::now();
    let mut orders = orders.iter().cycle();
    while !jvm.path(report).exists() {
        assert!(start.elapsed() < PATIENCE, "there is no {report}");
        jvm.order(orders.next().unwrap());
    }
}

#[test]
fn a_full_heap_is_reported_once_until_it_has_been_emptied() {
    let newest = jdks().iter().map(|jdk| jdk.version).max();
    for jdk in jdks() {
        let is_newest = Some(jdk.version) == newest;
        for collector in jdk.collectors().into_iter().take(if is_newest { usize::MAX } else { 1 }) {
            let mut jvm = filling(jdk, collector, 10_000).agent(OPTIONS).start();
            jvm.order("25");
            order_until(&mut jvm, &["60"], "1.json");
            (0..5).for_each(|_| jvm.order("60"));
            // A dump waits for a capture that has begun.
            assert_eq!(
                (jvm.load("dump,out=now.json"), jvm.path("2.json").exists()),
                (0, false),
                "{collector}"
            );
            // It stays full for long, since a capture that finds it empty again delays the next one.
            order_until(&mut jvm, &[&["0"; 10][..], &["60"; 200]].concat(), "2.json");
            assert_eq!(jvm.finish(), "");
            let report = jvm.report("1.json");
            assert!(report.trigger == Trigger::Heap && report.only().tally.bytes > HEAP_LIMIT * 4 / 10);
        }
    }
}

#[test]
fn room_that_is_lost_behind_large_arrays_counts_as_full() {
    // Each array takes two regions of 1 MB. JDK 8 does not count the lost room as used.
    let Some(&jdk) = jdks_since(11).first() else { return };
    let mut jvm = filling(jdk, "-XX:+UseG1GC", 1 << 20).start();
    assert_eq!(jvm.load("out:%n.json,on:heap:50%"), 0);
    order_until(&mut jvm, &["60"], "1.json");
    let report = jvm.report("1.json");
    assert!(report.live.unwrap().bytes < HEAP_LIMIT * 4 / 10);
    // With no sets and no `growth`, the report has the overview.
    assert!(report.retainers.is_some());
    jvm.finish();
}

#[test]
fn old_garbage_that_young_collections_leave_gives_no_report() {
    let Some(&jdk) = jdks_since(9).first() else { return };
    // Serial loses no room behind arrays of the second size, though other collectors can.
    for array_bytes in [10_000, 300_000] {
        let launch = filling(jdk, "-XX:+UseSerialGC", array_bytes);
        let mut jvm = launch.flags("-Xms96m -Xmn8m -Xlog:gc:gc.log").agent(OPTIONS).start();
        jvm.order("churn");
        assert_eq!(jvm.load("dump,out=now.json"), 0);
        jvm.finish();
        // Only a full old generation causes such a collection.
        assert!(jvm.read("gc.log").contains("Full"));
        assert!(!jvm.path("1.json").exists());
    }
}
