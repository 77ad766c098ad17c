//! A dump gives the sets and the paths of a live report on the same heap.

use std::collections::BTreeMap;

use heapsets_formats::report::{Path, Report, Verdict};
use heapsets_java_tests::*;

use crate::command::*;

/// For each set its figures and its verdict, and the signatures of its paths with their other holders.
fn essence(report: &Report) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let group = |path: &Path| {
        let mut others: Vec<_> = path.other_holders.iter().map(|other| other.signature.clone()).collect();
        others.sort();
        let sources: Vec<_> = path.loaders.iter().map(|loader| loader.code_sources.clone()).collect();
        (
            path.signature.clone(),
            (path.tally, path.stale, path.root.thread.clone(), path.values.clone(), sources, others),
        )
    };
    let paths = |paths: &[Path]| paths.iter().map(group).collect::<BTreeMap<_, _>>();
    report.sets.iter().map(|set| (set.tally, set.verdict, set.scopes.clone(), paths(&set.paths))).collect()
}

/// Returns the report of the dump.
fn compare(jvm: &Jvm, xml: &str, values: bool) -> Report {
    let (flag, option) = if values { ("--values", ",values") } else { ("", "") };
    let report = evaluate(&jvm.heap_dump("heap.hprof", ""), xml, &format!("--paths 50 {flag}"));
    let live = jvm.dump_with(xml, &format!("paths=50{option}"));
    assert_eq!(essence(&report), essence(&live));
    assert_eq!((&report.jvm, &report.program), (&live.jvm, &live.program));
    report
}

#[test]
fn collections_listeners_threads_and_loaders() {
    let xml = sets(["Holders$Item", "Holders$Chart", "PluginLoader"].map(objects));
    for jdk in jdks() {
        let mut configurations = vec!["", "-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16"];
        configurations.extend(jdk.collectors().into_iter().filter(|flag| flag.contains("ZGC")));
        configurations.extend((jdk.version >= 25).then_some("-XX:+UseCompactObjectHeaders"));
        for flags in configurations {
            let mut jvm = jdk
                .launch("Holders")
                .flags("-Djava.awt.headless=true -XX:-CheckJNICalls -Xshare:off")
                .flags(flags)
                .start();
            ["chart", "collections 200", "stale", "plugin", "bulk", "gc"]
                .iter()
                .for_each(|order| jvm.order(order));
            assert_eq!(compare(&jvm, &xml, false).counts(), [22 * 200 + 102, 1, 1]);
            jvm.finish();
        }
    }
}

#[test]
fn the_leaks_that_people_report_before_and_after_their_fix() {
    let xml = budget(0, &format!("<or>{}{}</or>", objects("PluginLoader"), objects("Leaks$Victim")));
    let leaks = [
        "thread-local",
        "timer",
        "driver",
        "hooks",
        "empty-array",
        "unlinked-class",
        "running-method",
        "weak-map",
    ];
    for jdk in jdks() {
        // The dumps of JDK 8 lack the stack traces of exceptions, and call sites.
        let newer = ["exception", "call-site"].into_iter().filter(|_| jdk.version > 8);
        // Older ones lack the frames of parked threads, and the second reference from a method handle to its class.
        let newest = ["virtual-thread", "method-handle"].into_iter().filter(|_| jdk.version >= 25);
        for leak in leaks.into_iter().chain(newer).chain(newest) {
            let mut jvm = jdk.launch(&format!("Leaks {leak}")).flags("-XX:+UseSerialGC").start();
            assert_eq!(compare(&jvm, &xml, false).only().verdict, Verdict::Fail, "{leak}");
            jvm.order("fix");
            assert_eq!(jvm.ask("oracle"), "collected");
            assert_eq!(
                evaluate(&jvm.heap_dump("heap.hprof", ""), &xml, "").only().verdict,
                Verdict::Pass,
                "{leak}"
            );
            jvm.finish();
        }
    }
}

#[test]
fn values_and_the_names_of_threads() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Holders").flags("-Djava.awt.headless=true -XX:-CheckJNICalls").start();
        ["secret pässword-\u{20ac}", "thread wörker-\u{1f600}"].iter().for_each(|order| jvm.order(order));
        let with_values = format!("{:?}", compare(&jvm, &objects("Holders$Item"), true));
        assert!(with_values.contains("pässword-\u{20ac}") && with_values.contains("wörker-\u{1f600}"));
        analyze(&jvm.path("heap.hprof"), "--class Holders$Item --retainers");
        assert!(!jvm.read("analyzed.json").contains("ssword"));
        jvm.finish();
    }
}

#[test]
fn the_predefined_sets_pass_a_healthy_program_and_find_each_leak() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Habits").start();
        let failures = |jvm: &Jvm| {
            let report = analyze(&jvm.heap_dump("heap.hprof", ""), "--sets leaks");
            report
                .failures()
                .map(|set| (set.name.clone(), set.verdict, set.tally.objects))
                .collect::<Vec<_>>()
        };
        assert_eq!(failures(&jvm), []);
        for order in [
            "closed-loader",
            "InThreadLocal",
            "Driver",
            "InRegistries$AsLastResort",
            "thread-local",
            "threads",
            "executors",
        ] {
            jvm.order(order);
        }
        let virtual_ones = u64::from(jdk.version >= 21);
        let expected = [
            ("leaked-loaders", 4),
            ("stale-thread-locals", 1),
            ("terminated-threads", 1 + virtual_ones),
            ("shut-down-executors", 3 + virtual_ones),
        ];
        let expected = expected.map(|(set, objects)| (set.to_owned(), Verdict::Fail, objects));
        // Just after a virtual thread has ended, a frame of its carrier can still have it. Then it is in use.
        assert!((0..10).any(|_| failures(&jvm) == expected), "{:?}", failures(&jvm));
        jvm.finish();
    }
}

#[test]
fn lostui_finds_the_removed_child_of_a_real_frame() {
    let Some(display) = Display::start() else { return };
    for jdk in jdks() {
        let mut jvm = display.launch(jdk, "Desktop javax.swing.plaf.metal.MetalLookAndFeel").start();
        let lost = |jvm: &Jvm| {
            let report = analyze(&jvm.heap_dump("heap.hprof", ""), "--sets lostui");
            (report.only().verdict, report.only().tally.objects)
        };
        assert_eq!(lost(&jvm), (Verdict::Pass, 0));
        jvm.order("lose");
        assert_eq!(lost(&jvm), (Verdict::Fail, 1));
        jvm.finish();
    }
}
