//! What only the collector's view of a frame shows: the fields of objects that the JIT has optimised away.

use heapsets_formats::report::{Code, Verdict};
use heapsets_java_tests::*;

/// The JIT compiles the program's methods while it warms them up, and with its optimising compiler only.
const COMPILED: &str = "-Xbatch -XX:-TieredCompilation -XX:CompileCommand=quiet \
    -XX:CompileCommand=dontinline,OptimisedAway::opaque* -XX:CompileCommand=dontinline,OptimisedAway::call \
    -XX:CompileCommand=dontinline,OptimisedAway::spin -XX:CompileCommand=dontinline,OptimisedAway::forget";

fn check(jdk: &'static Jdk, flags: &str) {
    let (mut kinds, mut started_once) = (vec!["Blocked", "DeadSlot"], vec!["Spinning"]);
    let mut launch = jdk.launch("OptimisedAway").flags(COMPILED).flags(flags);
    if jdk.version >= 21 {
        kinds.extend(["Virtual", "Continuation"]);
        started_once.push("Pinned");
        launch = launch.flags("--add-exports java.base/jdk.internal.vm=ALL-UNNAMED");
        launch = launch.flags("-Djdk.virtualThreadScheduler.parallelism=2");
    }
    let mut jvm = launch.start();
    kinds.iter().chain(&started_once).for_each(|kind| jvm.order(kind));
    let histogram = jvm.attach("inspectheap", ["-live", "", ""]);
    assert!(histogram.contains("$OfBlocked") && !histogram.contains("$Box"), "{histogram}");
    // That has collected. No collection has seen the following frames, so the dead slot still points to its
    // object, and the stack chunks have no bitmap.
    kinds.iter().for_each(|kind| jvm.order(kind));

    let report = jvm.dump_with(&within("OptimisedAway$Of*", "<strong-reachable/>"), "walker=direct");
    let mut held: Vec<_> = report.only().classes.iter().map(|class| class.name.as_str()).collect();
    held.sort_unstable();
    assert_eq!(held.join(" "), jvm.ask("oracle"));
    assert!(!held.contains(&"OptimisedAway$OfDeadSlot"));
    assert_eq!(report.counts()[0] as usize, 2 * (kinds.len() - 1) + started_once.len());
    let text = jvm.read("dump.txt");
    assert!(text.contains("OptimisedAway.call") && text.contains("OptimisedAway.spin"), "{text}");
    jvm.finish();
}

#[test]
fn what_an_optimised_away_object_holds_is_strong_and_a_dead_slot_holds_nothing() {
    for jdk in jdks() {
        check(jdk, "-XX:+UseG1GC");
        check(jdk, "-XX:+UseSerialGC -XX:-UseCompressedOops");
    }
}

const NO_CONTENTS: &str = "<set name='contents' max-objects='0'><objects class='OptimisedAway$Of*'/></set>";

/// A JVM in which nothing but an optimised-away object leads to one content, not even a weak reference.
fn with_unwatched_content(launch: Launch) -> Jvm {
    let mut jvm = launch.flags(COMPILED).flags("-Xlog:safepoint:file=safepoints").start();
    ["Blocked", "unwatch"].iter().for_each(|order| jvm.order(order));
    let histogram = jvm.attach("inspectheap", ["-live", "", ""]);
    assert!(histogram.contains("$OfBlocked") && !histogram.contains("$Box"), "{histogram}");
    jvm
}

fn has_deoptimised(jvm: &Jvm) -> bool {
    jvm.read("safepoints").contains("DeoptimizeFrame")
}

#[test]
fn each_walker_gives_the_same_in_a_copy_and_in_place_and_deoptimises_nothing() {
    for jdk in jdks_since(11) {
        let mut jvm =
            jdk.launch("OptimisedAway").flags(COMPILED).flags("-Xlog:safepoint:file=safepoints").start();
        let kinds = &["Blocked", "Virtual"][..if jdk.version >= 21 { 2 } else { 1 }];
        kinds.iter().for_each(|kind| jvm.order(kind));
        for walker in ["direct", "jvmti"] {
            let dump = |mode| jvm.dump_with(NO_CONTENTS, &format!("walker={walker},snapshot={mode}"));
            let reports: Vec<_> = snapshot_modes().iter().map(dump).collect();
            for report in &reports {
                assert_eq!(
                    (report.scopes(), &report.sets),
                    (vec![kinds.len() as u64, 0, 0, 0], &reports[0].sets)
                );
            }
        }
        assert_eq!(jvm.load("generation=next,generations=*"), 0);
        assert!(!has_deoptimised(&jvm));
        assert_eq!(jvm.ask("oracle").split(' ').count(), kinds.len());
        jvm.finish();
    }
}

#[test]
fn what_the_jvmti_walker_cannot_reach_is_settled_by_deoptimising_if_the_limits_allow() {
    for jdk in jdks_since(17) {
        let mut jvm = with_unwatched_content(jdk.launch("OptimisedAway"));
        assert_eq!(jvm.dump_with(NO_CONTENTS, "walker=direct").only().verdict, Verdict::Fail);
        // With no budget there is no verdict to settle.
        let report = jvm.dump_with(&objects("OptimisedAway$Of*"), "walker=jvmti");
        assert!(
            report.diagnostics.iter().any(|it| it.code == Code::ReferencesUnseen) && !has_deoptimised(&jvm)
        );

        // The estimate for these frames is over the limit.
        jvm.order("Deep");
        let report = jvm.dump_with(NO_CONTENTS, "walker=jvmti,max-memory=20M");
        assert_eq!((report.only().verdict, has_deoptimised(&jvm)), (Verdict::Inconclusive, false));

        let report = jvm.dump_with(NO_CONTENTS, "walker=jvmti");
        assert_eq!(
            (report.only().verdict, report.counts(), has_deoptimised(&jvm)),
            (Verdict::Fail, vec![1], true)
        );
        jvm.finish();
    }
}

#[test]
fn where_deoptimising_cannot_be_skipped_it_is_held_against_the_limits_first() {
    for jdk in jdks_since(17) {
        let agent = format!("-agentpath:{}=", debug_library().display());
        let launch = jdk.launch("OptimisedAway").flag(&agent).env("HEAPSETS_PRETEND", "hides-filter");
        let mut jvm = with_unwatched_content(launch.file("s.xml", NO_CONTENTS));
        assert_eq!(jvm.load("dump,sets=s.xml,out=r.json,max-pause=1ms"), 2);
        assert!(!has_deoptimised(&jvm) && !jvm.read("safepoints").contains("HeapWalk"));
        assert_eq!(
            (jvm.dump_with(NO_CONTENTS, "").only().verdict, has_deoptimised(&jvm)),
            (Verdict::Fail, true)
        );
        jvm.finish();
    }
}

/// Before the collection the JVM has to report the interpreted frames, and after it the walker reads them.
#[test]
fn half_a_million_frames_of_virtual_threads_take_little_memory() {
    for jdk in jdks_since(21) {
        let mut jvm = jdk.launch("ManyVirtualThreads").flags("-Xint -XX:+UseParallelGC -Xmn256m").start();
        for _ in 0..2 {
            let sessions = within("ManyVirtualThreads$Session", "<strong-reachable/>");
            assert_eq!(jvm.dump_with(&sessions, "walker=direct,max-memory=24M").counts(), [1000]);
            assert!(jvm.read("dump.txt").contains("(local in ManyVirtualThreads.descend)"));
            jvm.order("gc");
        }
        jvm.finish();
    }
}
