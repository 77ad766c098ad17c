//! Leaks that people report, each before and after its fix, with the collector as the oracle.

use heapsets_formats::report::{Path, Verdict};
use heapsets_java_tests::*;

const WATCHED: &str = "<set name='leak' max-objects='0'>
    <or><objects class='PluginLoader'/><objects class='Leaks$Victim'/></or></set>";

/// Checks one leak before and after its fix. Each capture comes before the collector is asked, so the heap still
/// has all the garbage that could mislead the capture.
fn check_on(jdk: &'static Jdk, flags: &str, leak: &str, count: u64, holder: &str) -> Path {
    let mut jvm = jdk.launch(&format!("Leaks {leak}")).flags(flags).start();
    let [forked_jvmti, forked] = jvm.dump_twice(WATCHED);
    let [jvmti, auto] =
        ["jvmti", "auto"].map(|walker| jvm.dump_with(WATCHED, &format!("walker={walker},snapshot=off")));
    assert_eq!(jvm.ask("oracle"), "kept");
    let [.., path] = [jvmti, auto, forked_jvmti, forked].map(|report| {
        assert_eq!((report.only().verdict, report.scopes()[0]), (Verdict::Fail, count));
        let [path] = &report.only().paths[..] else { panic!("all are held one way") };
        assert!(holders(path).contains(holder) && path.tally.objects == count, "{}", holders(path));
        assert!(!path.holders_cut);
        path.clone()
    });
    assert!(jvm.read("dump.json").len() < 15_000);

    jvm.order("fix");
    let fixed = jvm.dump(WATCHED);
    assert_eq!(jvm.ask("oracle"), "collected");
    assert_eq!((fixed.only().verdict, fixed.scopes()[0]), (Verdict::Pass, 0));
    jvm.finish();
    path
}

fn check(leak: &str, count: u64, holder: &str) -> Vec<Path> {
    jdks().iter().map(|jdk| check_on(jdk, "", leak, count, holder)).collect()
}

#[test]
fn a_thread_local_on_a_pool_thread() {
    for path in check("thread-local", 1, "threadLocals value class") {
        assert_eq!((path.root.thread.as_deref(), path.stale), (Some("pool-worker"), false));
    }
}

#[test]
fn a_timers_context_loader() {
    for path in check("timer", 1, "contextClassLoader") {
        assert_eq!(path.root.thread.as_deref(), Some("plugin-timer"));
    }
}

#[test]
fn a_registered_jdbc_driver() {
    for path in check("driver", 1, "registeredDrivers element driver class") {
        assert_eq!(path.steps[0].class, "java.sql.DriverManager");
    }
}

#[test]
fn three_hundred_shutdown_hooks_are_one_group_with_a_stable_signature() {
    let signatures = || {
        check("hooks", 300, "hooks element class").into_iter().map(|path| path.signature).collect::<Vec<_>>()
    };
    assert_eq!(signatures(), signatures());
}

#[test]
fn a_class_value_on_a_jdk_class() {
    check("class-value", 1, "classValueMap");
    check("primitive-class-value", 1, "classValueMap");
}

#[test]
fn a_loader_behind_references_that_jvmti_hides() {
    // Where the matrix asks for Parallel, these releases would free the loader of a live array (JDK-8297499).
    let is_parallel = std::env::var("HEAPSETS_FLAGS").is_ok_and(|flags| flags.contains("Parallel"));
    for jdk in jdks().iter().filter(|jdk| !(is_parallel && (12..20).contains(&jdk.version))) {
        check_on(jdk, "", "empty-array", 1, "holder class");
    }
    check("unlinked-class", 1, "holder");
    check("method-handle", 1, "holder member");
    check("exception", 1, "holder backtrace");
    check("other-loader", 1, "holder");
    check("running-method", 1, "running-method");
}

#[test]
fn a_linked_call_site_on_every_collector() {
    for jdk in jdks() {
        for collector in jdk.collectors() {
            check_on(jdk, collector, "call-site", 1, "holder call-sites");
        }
    }
}

#[test]
fn a_weak_maps_value_that_refers_to_its_key() {
    for path in check("weak-map", 1, "holder value element") {
        assert_eq!(path.steps[0].collection.as_deref(), Some("java.util.WeakHashMap"));
        assert!(!path.stale && path.other_holders.is_empty());
    }
}

#[test]
fn a_parked_virtual_threads_local() {
    for jdk in jdks_since(21) {
        let path = check_on(jdk, "", "virtual-thread", 1, "holder local");
        assert_eq!(path.steps[1].thread.as_deref(), Some("parked"));
    }
}

#[test]
fn a_softly_held_object_is_no_leak() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Leaks soft").start();
        let report = jvm.dump(WATCHED);
        assert_eq!((report.only().verdict, report.scopes()), (Verdict::Pass, vec![0, 1, 0, 0]));
        let last = report.only().paths[0].steps.last().unwrap();
        assert_eq!(
            (last.class.as_str(), last.field.as_deref()),
            ("java.lang.ref.SoftReference", Some("referent"))
        );
        assert_eq!(jvm.ask("oracle"), "collected");
        assert_eq!(jvm.dump(WATCHED).counts(), [0]);
        jvm.finish();
    }
}
