//! Generations, which tell in which period of the program an object was made.

use heapsets_formats::report::{Report, Verdict};
use heapsets_java_tests::*;
#[cfg(target_os = "linux")]
use heapsets_os::testing::{Memory, reset_peak_memory};

fn ages(report: &Report) -> Vec<(&str, u64)> {
    report.only().generations.iter().map(|age| (age.name.as_str(), age.tally.objects)).collect()
}

fn aged(class: &str, name: &str) -> String {
    within(class, &format!("<generation name='{name}'/>"))
}

#[test]
fn an_object_keeps_its_generation_through_collections_however_it_is_held() {
    let carts = within("int[]", &format!("<retained-objects>{}</retained-objects>", objects("Shop$Session")));
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = jdk.launch("Shop").flags(collector).start();
            for (description, orders) in [("warm", ["hide 1", "add 4"]), ("a=b: c", ["add 5", "hide 2"])] {
                assert_eq!(jvm.load(&format!("generation={description}")), 0);
                // The first new array gets the address of one of the collector's filler objects.
                orders.into_iter().chain(["drop 1000", "gc"]).for_each(|order| jvm.order(order));
            }
            let expected = [("#1: JVM initialization", 3), ("#2: warm", 5), ("#3: a=b: c", 7)];
            assert_eq!(ages(&jvm.dump(&objects("Shop$Session"))), expected);
            assert_eq!(ages(&jvm.dump(&carts)), expected);
            let by_name = sets(["#1:*", "*: warm", "#3:*", "*"].map(|name| aged("Shop$Session", name)));
            assert_eq!(jvm.dump(&by_name).counts(), [3, 5, 7, 15]);
            assert_eq!(jvm.load("generation-reset"), 0);
            assert_eq!(ages(&jvm.dump(&objects("Shop$Session"))), [("#1: JVM initialization", 15)]);
            jvm.finish();
        }
    }
}

#[test]
fn ages_are_right_where_eden_is_split_among_numa_nodes() {
    for jdk in jdks() {
        // Only these releases can be made to act as on a machine with several nodes.
        let forced = if jdk.version <= 15 { "-XX:+ForceNUMA" } else { "" };
        let flags = format!("-XX:+UseParallelGC -XX:+UseNUMA {forced} -XX:-UseTLAB -Xms256m");
        let mut jvm = jdk.launch("Shop").flags(&flags).start();
        assert_eq!(jvm.load("generation=next"), 0);
        jvm.order("add 4");
        assert_eq!(
            ages(&jvm.dump(&objects("Shop$Session"))),
            [("#1: JVM initialization", 3), ("#2: next", 4)]
        );
        jvm.finish();
    }
}

#[test]
fn garbage_has_its_generation_too() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-Xms512m -Xmn256m").start();
        jvm.order("drop 4");
        assert_eq!(jvm.load("generation=next,generations=Shop$Session"), 0);
        jvm.order("drop 6");
        let report = jvm.dump(&within("Shop$Session", "<unreachable/>"));
        assert_eq!(ages(&report), [("#1: JVM initialization", 4), ("#2: next", 6)]);
        jvm.finish();
    }
}

#[test]
fn only_the_classes_asked_for_are_tracked() {
    let asked = sets([aged("Shop$Session", "#2:*"), aged("java.lang.String", "#2:*")]);
    for jdk in jdks() {
        for options in ["sets=young.xml,on=signal", "generations=Shop.Sess*"] {
            let mut jvm =
                jdk.launch("Shop").file("young.xml", aged("Shop$Session", "#2:*")).agent(options).start();
            assert_eq!(jvm.load("generation=next"), 0);
            jvm.order("add 2");
            let report = jvm.dump_with(&asked, "");
            assert_eq!((report.counts()[0], report.sets[1].verdict), (2, Verdict::Inconclusive));
            assert!(report.sets[1].reason.as_ref().unwrap().contains("generations=java.lang.String"));
            assert_eq!(jvm.load("generation=later,generations=java.lang.String"), 2);
            assert!(jvm.finish().contains("reset the generations first"));
        }
    }
}

#[test]
fn a_large_heap_is_not_tagged_unasked_but_garbage_does_not_make_it_large() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-Xms1g -Xmn512m").agent("walker=jvmti").start();
        jvm.order("litter 2100000");
        assert_eq!(jvm.load("generation=next,generation-reset"), 0);
        jvm.order("chain 2100000");
        assert_eq!(jvm.load("generation=next"), 2);
        assert_eq!(jvm.load("generation=next,generations=Shop$Session"), 0);
        assert_eq!(jvm.dump_with("<roots/>", "").generations.len(), 2);
        assert!(jvm.finish().contains("more than 2,000,000 live objects"));
    }
}

#[test]
fn slots_track_ten_times_as_many_objects_unasked() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-XX:+UseSerialGC -Xms1g -Xmn700m -XX:-CheckJNICalls").start();
        jvm.order("litter 20100000");
        assert_eq!(jvm.load("generation=next,generation-reset"), 0);
        jvm.order("chain 2100000");
        assert_eq!(jvm.load("generation=next"), 0);
        assert_eq!(jvm.dump_with(&aged("Shop$Link", "#1:*"), "paths=0").counts(), [2_100_001]);
        jvm.order("chain 20100000");
        assert_eq!(jvm.load("generation=later"), 2);
        assert!(jvm.finish().contains("more than 20,000,000 objects"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_g1_one_scan_is_enough_for_all_objects_of_a_quiet_program() {
    let g1 = "-XX:+UseG1GC -XX:G1HeapRegionSize=1m -Xms600m -Xlog:safepoint:file=pauses -XX:-CheckJNICalls";
    for jdk in jdks_since(11) {
        let compact = if jdk.version >= 25 { "-XX:+UseCompactObjectHeaders" } else { "" };
        let wide = "-XX:-UseCompressedOops -XX:ObjectAlignmentInBytes=16";
        for (layout, options) in [("", ""), (wide, ",generations=*"), (compact, ",max-memory=64M")] {
            let mut jvm = jdk.launch("Shop").flags(g1).flags(layout).start();
            // The array fills several regions, and is garbage once the chain has replaced it.
            ["add 100000", "array 5000000", "chain 1500000"].into_iter().for_each(|order| jvm.order(order));
            reset_peak_memory(jvm.pid()).unwrap();
            let before = jvm.memory(Memory::Resident);
            assert_eq!(jvm.load(&format!("generation=next{options}")), 0);
            assert_eq!(jvm.read("pauses").matches("HeapIterateOperation").count(), 1, "{layout}{options}");
            // The slots of 1.7 million objects take 32 MB. An estimate that is far too high would show here.
            let peak = jvm.memory(Memory::PeakResident) - before;
            assert!(peak < 64 << 20, "{peak}");
            jvm.order("add 2");
            let expected = [("#1: JVM initialization", 100_003), ("#2: next", 2)];
            assert_eq!(ages(&jvm.dump_with(&objects("Shop$Session"), "paths=0")), expected);
            jvm.finish();
        }
    }
}

#[test]
fn either_walker_reads_what_either_has_tracked_in_place_and_in_a_copy() {
    let xml = sets(["#1:*", "#2:*", "#3:*"].map(|name| aged("Shop$Session", name)));
    for (jdk, first_walker) in jdks().iter().flat_map(|jdk| [(jdk, "jvmti"), (jdk, "direct")]) {
        let mut jvm = jdk.launch("Shop").flags("-XX:+UseG1GC").start();
        assert_eq!(jvm.load(&format!("generation=second,walker={first_walker}")), 0);
        ["add 4", "drop 3000", "gc"].into_iter().for_each(|order| jvm.order(order));
        assert_eq!(jvm.load("generation=third"), 0);
        jvm.order("hide 5");
        for (walker, mode) in snapshot_modes().iter().flat_map(|&mode| [("direct", mode), ("jvmti", mode)]) {
            let report = jvm.dump_with(&xml, &format!("walker={walker},snapshot={mode}"));
            assert_eq!((report.counts(), report.snapshot), (vec![3, 4, 5], mode == "on"), "{walker} {mode}");
        }
        jvm.finish();
    }
}

#[test]
fn an_advance_catches_up_with_a_busy_program_under_the_collectors_own_checks() {
    let verified =
        "-Xmx128m -XX:+UnlockDiagnosticVMOptions -XX:+VerifyAfterGC -XX:+LogVMOutput -XX:-DisplayVMOutput";
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags(verified).start();
        jvm.order("churn 2");
        for round in 0..12 {
            assert_eq!(jvm.load(&format!("generation={round}")), 0);
            jvm.order("add 2");
        }
        let report = jvm.dump(&objects("Shop$Session"));
        assert_eq!(Vec::from_iter(ages(&report).iter().map(|it| it.1)), [&[3][..], &[2; 12]].concat());
        jvm.finish();
    }
}

#[test]
fn an_advance_that_is_over_its_limit_loses_nothing() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").start();
        assert_eq!(jvm.load("generation=second"), 0);
        ["add 2", "chain 500000"].into_iter().for_each(|order| jvm.order(order));
        assert_eq!(jvm.load("generation=refused,max-memory=2M"), 2);
        assert_eq!(jvm.load("generation=third"), 0);
        jvm.order("add 1");
        let expected = [("#1: JVM initialization", 3), ("#2: second", 2), ("#3: third", 1)];
        assert_eq!(ages(&jvm.dump(&objects("Shop$Session"))), expected);
        assert!(jvm.finish().contains("more native memory than max-memory"));
    }
}
