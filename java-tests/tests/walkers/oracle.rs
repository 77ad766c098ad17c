//! On seeded random heaps, an object is strong exactly when a collection that clears soft references keeps it.

use std::collections::BTreeSet;

use heapsets_java_tests::*;

use crate::COLLECTORS;

fn check(jdk: &'static Jdk, flags: &str, seeds: std::ops::Range<u32>) {
    let mut jvm = jdk.launch("RandomHeap").flags(flags).start();
    for seed in seeds {
        jvm.order(&seed.to_string());
        let report = jvm.dump(&within("RandomHeap$Label[]*", "<strong-reachable/>"));
        let strong: BTreeSet<_> = report.only().classes.iter().map(|class| class.name.matches("[]").count()).collect();
        let kept: BTreeSet<_> = jvm.ask("oracle").split(' ').map(|node| node.parse::<usize>().unwrap()).collect();
        assert_eq!((&strong, report.counts()[0]), (&kept, kept.len() as u64), "seed {seed}");
        assert!((3..120).contains(&kept.len()), "seed {seed} keeps some nodes and loses others");
    }
    jvm.finish();
}

#[test]
fn on_each_collector() {
    for jdk in jdks() {
        for (first, collector) in (0..).step_by(3).zip(COLLECTORS) {
            check(jdk, collector, first..first + 3);
        }
    }
}

#[test]
fn with_each_layout_of_objects() {
    let layouts = [
        (8..=u32::MAX, "-XX:-UseCompressedOops"),
        (8..=21, "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers"),
        (8..=u32::MAX, "-Xmx256m -Xshare:off"),
        (8..=u32::MAX, "-Xmx1g -XX:HeapBaseMinAddress=72g"),
        (8..=u32::MAX, "-Xmx40g -XX:ObjectAlignmentInBytes=32 -XX:+UseG1GC"),
        (8..=u32::MAX, "-Xmx100g -Xms64m -XX:+UseParallelGC"),
        (25..=u32::MAX, "-XX:+UseCompactObjectHeaders"),
        (25..=u32::MAX, "-XX:+UseCompactObjectHeaders -XX:-UseCompressedOops -XX:+UseSerialGC"),
    ];
    for jdk in jdks() {
        for (seed, (_, flags)) in (100..).zip(&layouts).filter(|(_, (versions, _))| versions.contains(&jdk.version)) {
            check(jdk, flags, seed..seed + 1);
        }
    }
}
