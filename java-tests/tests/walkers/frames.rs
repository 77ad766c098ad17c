//! What only the collector's view of a frame shows: the fields of objects that the JIT has optimised away.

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
