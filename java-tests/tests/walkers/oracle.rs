//! On seeded random heaps, an object is strong exactly when a collection that clears soft references keeps it.

use std::collections::BTreeSet;

use heapsets_java_tests::*;

use crate::COLLECTORS;

/// Whether the JDK has the bug JDK-8297499: its Parallel collector unloads a class, and frees the loader, although
/// an empty array of that class is still alive.
fn loses_array_classes(jdk: &Jdk) -> bool {
    (12..20).contains(&jdk.version)
}

fn check(jdk: &'static Jdk, flags: &str, seeds: std::ops::Range<u32>) {
    let no_arrays = format!("-Dno.arrays={}", loses_array_classes(jdk) && flags.contains("Parallel"));
    let mut jvm = jdk.launch("RandomHeap").flags(flags).flags(&no_arrays).start();
    for seed in seeds {
        jvm.order(&seed.to_string());
        let report = jvm.dump(&within("RandomHeap$Label[]*", "<strong-reachable/>"));
        let strong: BTreeSet<_> =
            report.only().classes.iter().map(|class| class.name.matches("[]").count()).collect();
        let kept: BTreeSet<_> =
            jvm.ask("oracle").split(' ').map(|node| node.parse::<usize>().unwrap()).collect();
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
    for (seed, (versions, flags)) in (100..).zip(layouts) {
        for jdk in jdks_where(&format!("a JDK that takes {flags}"), |jdk| versions.contains(&jdk.version)) {
            check(jdk, flags, seed..seed + 1);
        }
    }
}

/// A JVM whose collector has corrupted its heap through the bug JDK-8297499, if this build of the JDK has it.
fn corrupted(jdk: &'static Jdk) -> Option<Jvm> {
    let mut jvm =
        jdk.launch("Leaks empty-array").flags("-XX:+UseParallelGC").file("s.xml", "<roots/>").start();
    (jvm.ask("oracle") == "collected").then_some(jvm)
}

#[test]
fn a_heap_that_the_collector_has_corrupted_is_refused() {
    let has_bug = |jdk| loses_array_classes(jdk) && corrupted(jdk).is_some();
    for jdk in jdks_where("a JDK from 12 to 19 that has the bug JDK-8297499", has_bug) {
        let mut jvm = corrupted(jdk).expect("the bug shows on every run");
        assert_eq!(jvm.load("dump,sets=s.xml"), 2);
        assert!(jvm.finish().contains("JDK-8297499"));
    }
}

#[test]
fn the_same_heap_is_read_while_the_collector_has_not_corrupted_it() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Leaks empty-array").flags("-XX:+UseParallelGC -Xmn256m").start();
        assert_eq!(jvm.dump(&objects("PluginLoader")).scopes(), [1, 0, 0, 0]);
        jvm.finish();
        let mut jvm = jdk.launch("Leaks empty-array").flags("-XX:+UseSerialGC").start();
        assert_eq!(jvm.ask("oracle"), "kept");
        assert_eq!(jvm.dump(&objects("PluginLoader")).scopes(), [1, 0, 0, 0]);
        jvm.finish();
    }
}
