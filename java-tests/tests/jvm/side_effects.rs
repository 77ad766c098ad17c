//! With the direct walker, neither a capture nor a generation keeps anything alive or changes an object.

use std::time::Instant;

use heapsets_java_tests::*;

const PLUGINS: u64 = 10;
const MAX_TRIES: usize = 5;

/// G1 may pause only 1 ms in every 3 seconds here. So it puts off the end of its marking, which then lasts for seconds.
fn with_long_marking(jdk: &'static Jdk) -> Launch {
    let launch = jdk.launch("Bystander").flags("-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent").gc_log();
    launch.flags("-XX:MaxGCPauseMillis=1 -XX:GCPauseIntervalMillis=3000")
}

/// Whether the collector has logged this pause after the position `logged`.
fn has_had(jvm: &Jvm, pause: &str, logged: usize) -> bool {
    jvm.read("gc.log")[logged..].to_lowercase().contains(pause)
}

/// Runs commands while G1 is marking, and returns how many classes that cycle has unloaded.
fn unloaded_despite(jvm: &mut Jvm, commands: &str) -> u64 {
    for _ in 0..MAX_TRIES {
        jvm.order("load");
        // Its full collection moves the loaders to the old generation.
        jvm.attach("jcmd", ["GC.class_histogram", "", ""]);
        let logged = jvm.read("gc.log").len();
        jvm.order("mark");
        assert_eq!(jvm.load(commands), 0);
        let was_in_time = !has_had(jvm, "remark", logged);
        let unloaded = jvm.ask("unloaded").parse().unwrap();
        if was_in_time {
            return unloaded;
        }
    }
    panic!("the marking was always over before the commands were");
}

#[test]
fn generations_garbage_and_printed_loaders_let_g1_unload_classes() {
    let xml = sets([objects("PluginLoader"), within("Maker", "<unreachable/>")]);
    for jdk in jdks_since(11) {
        let mut jvm = with_long_marking(jdk).file("s.xml", &xml).start();
        let commands = "sets=s.xml,out=r.json,generation=one,dump,generation=two,dump,generation-reset";
        assert!(unloaded_despite(&mut jvm, commands) >= PLUGINS);
        let report = jvm.report("r.json");
        assert_eq!(report.counts(), [1, PLUGINS]);
        let loader = &report.sets[0].paths[0].loaders[0];
        assert!(loader.code_sources[0].ends_with("/plugin/") && loader.generation.is_some(), "{loader:?}");
        // This shows that the test can fail: the other walker lists all classes.
        assert!(unloaded_despite(&mut jvm, "sets=s.xml,out=r.json,dump,walker=jvmti") < PLUGINS);
        jvm.finish();
    }
}

/// Ends the first generation when G1 has found a filling dead. Returns whether that was before its cleanup.
fn advance_after_remark(jvm: &mut Jvm) -> bool {
    assert_eq!(jvm.load("generation-reset"), 0);
    jvm.order("fill");
    jvm.attach("jcmd", ["GC.class_histogram", "", ""]);
    let (logged, start) = (jvm.read("gc.log").len(), Instant::now());
    jvm.order("mark");
    while !has_had(jvm, "remark", logged) {
        assert!(start.elapsed() < PATIENCE, "the marking does not end");
        std::thread::yield_now();
    }
    assert_eq!(jvm.load("generation=next"), 0);
    let was_in_time = !has_had(jvm, "cleanup", logged);
    jvm.ask("unloaded");
    was_in_time
}

/// Between its remark and its cleanup, the G1 of JDK 8 still lists the objects that it is about to free.
#[test]
fn a_generation_that_ends_just_before_g1_frees_garbage_gives_no_new_object_an_old_age() {
    for jdk in jdks() {
        let mut jvm = with_long_marking(jdk).flags("-Xms64m -Xmx64m").start();
        assert!((0..MAX_TRIES).any(|_| advance_after_remark(&mut jvm)), "the cleanup always came first");
        jvm.order("fill");
        assert_eq!(
            jvm.dump_with(&within("Bystander$Item", "<generation name='#1:*'/>"), "").counts(),
            [1000]
        );
        jvm.finish();
    }
}

#[test]
fn no_capture_holds_garbage_or_soft_referents() {
    let garbage = within("Bystander$Item", "<unreachable/>");
    for jdk in jdks() {
        // With the G1 of JDK 8, a search for garbage is not safe.
        let collector = if jdk.version == 8 { "-XX:+UseSerialGC" } else { "-XX:+UseG1GC" };
        let mut jvm = jdk.launch("Bystander").flags(collector).flags("-Xmx64m -XX:-CheckJNICalls").start();
        jvm.order("squeeze");
        for mode in snapshot_modes().iter().cycle().take(4) {
            assert_eq!(jvm.load("generation=next"), 0);
            jvm.dump_with(&garbage, &format!("snapshot={mode},paths=0"));
        }
        jvm.order("stop");
        jvm.finish();
    }
}

#[test]
fn tracking_an_object_leaves_its_header_as_it_is() {
    for jdk in jdks() {
        // No collection runs, which would change the ages in the headers.
        let mut jvm = jdk.launch("Bystander").flags("-XX:+UseSerialGC -Xms512m -Xmn400m").start();
        let headers = jvm.ask("headers");
        assert_eq!(jvm.load("generation=next"), 0);
        let xml = sets([within("Bystander$Item", "<generation name='#1:*'/>"), "<unreachable/>".to_owned()]);
        assert_eq!(jvm.dump_with(&xml, "snapshot=off").counts()[0], 1000);
        assert_eq!(jvm.ask("headers"), headers);
        assert_eq!(jvm.wait().status, Some(0));
    }
}
