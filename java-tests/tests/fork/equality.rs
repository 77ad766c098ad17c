//! A report from a forked copy equals one that was made in place.

use heapsets_formats::options::Format;
use heapsets_formats::report::Report;
use heapsets_java_tests::*;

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
        let content = |report: &Report| {
            (
                report.walker.clone(),
                report.live,
                report.sets.clone(),
                report.retainers.clone(),
                report.unseen.clone(),
            )
        };
        // The JDK's own threads tidy up after a collection. The heap is quiet once two reports in place agree. Only
        // every second capture is compared: JDK 11 gives out its handles, and so the roots, in two orders by turns.
        let rounds = (0..10).map(|_| ["off", "off", "on", "off"].map(capture));
        let mut quiet = rounds.filter(|[_, before, _, after]| content(before) == content(after));
        let [in_place, _, forked, _] = quiet.next().expect("the heap becomes quiet");
        assert_eq!([in_place.snapshot, forked.snapshot], [false, true]);
        assert!(in_place.counts()[1] > 20 && !in_place.sets[2].paths[0].loaders.is_empty());
        assert!(
            content(&in_place) == content(&forked),
            "JDK {} {flags}:\n{}\n{}",
            jdk.version,
            in_place.render(Format::Text),
            forked.render(Format::Text)
        );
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
