//! A report from a forked copy equals one that was made in place.

use heapsets_formats::report::{Report, SetReport};
use heapsets_java_tests::*;

/// All of a report but how and when it was made.
fn content(report: Report) -> Report {
    let Report { walker, live, sets, retainers, unseen, warnings, .. } = report;
    Report { walker, live, sets, retainers, unseen, warnings, ..Report::default() }
}

fn figures(report: &Report) -> impl PartialEq {
    let of_set = |set: &SetReport| (set.scopes.clone(), set.classes.clone(), set.retained_bytes);
    (report.live, report.sets.iter().map(of_set).collect::<Vec<_>>())
}

fn check(jdk: &'static Jdk, flags: &str) {
    let xml = sets([
        objects("*"),
        objects("RandomHeap$Node"),
        objects("PluginLoader"),
        objects("java.lang.Thread"),
        "<retained-objects><objects class='java.util.Map'/></retained-objects>".to_owned(),
    ]);
    // Without the JIT, nothing changes between the captures.
    let mut jvm = jdk.launch("RandomHeap").flags(flags).flags("-Xint").start();
    jvm.order("1");
    jvm.ask("oracle");
    for walker in ["auto", "jvmti"].into_iter().skip(usize::from(jvm.moves_concurrently)) {
        let capture = |mode| jvm.dump_with(&xml, &format!("retainers,walker={walker},snapshot={mode}"));
        // Of several equally short paths, the order of the roots picks one, and the JVM changes that order between
        // captures. So the figures must always agree, and the whole report must equal one of those made in place.
        let mut in_place = Vec::new();
        let has_equal = (0..10).any(|_| {
            let [before, forked, after] = ["off", "on", "off"].map(capture);
            assert_eq!([before.snapshot, forked.snapshot], [false, true]);
            assert!(forked.counts()[1] > 20 && !forked.sets[2].paths[0].loaders.is_empty());
            // The JDK's own threads tidy up for a while after a collection.
            let is_quiet = figures(&before) == figures(&after);
            assert!(
                !is_quiet || figures(&forked) == figures(&before),
                "JDK {} {flags} {walker}",
                jdk.version
            );
            in_place.extend([before, after].map(content));
            in_place.contains(&content(forked))
        });
        assert!(has_equal, "JDK {} {flags} {walker}", jdk.version);
    }
    jvm.finish();
}

#[test]
fn on_each_jdk_and_collector_that_forks() {
    for jdk in jdks() {
        for collector in jdk.collectors().into_iter().filter(|&collector| collector != "-XX:+UseZGC") {
            // On JDK 17, Parallel would otherwise damage this heap (JDK-8297499).
            check(jdk, &format!("{collector} -XX:-ClassUnloading"));
        }
    }
}

/// The first thread's objects are the last that the JVM visits, and the copy has to know when that is over.
#[test]
fn the_last_element_of_the_last_array_is_seen() {
    for jdk in jdks() {
        for flags in ["", "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"] {
            // JDK 25 says that the last flag is deprecated.
            let mut jvm =
                jdk.launch("LastVisited").flags("-XX:-PrintWarnings -Xshare:off").flags(flags).start();
            let report = jvm.dump_with(&objects("LastVisited$Leak"), "walker=jvmti,snapshot=on");
            assert_eq!((report.snapshot, report.scopes()), (true, vec![1, 0, 0, 0]), "{flags}");
            jvm.finish();
        }
    }
}
