//! Each predefined set is quiet on a healthy program, and finds its leak.

use heapsets_formats::report::{Report, SetReport, Verdict};
use heapsets_java_tests::*;

use crate::terminal::*;

/// The sets that have members which are not ignored.
pub fn findings(report: &Report) -> Vec<(&str, u64)> {
    assert_eq!(report.warnings, [""; 0]);
    let ignored = |set: &SetReport| set.ignored.iter().map(|rule| rule.tally.objects).sum::<u64>();
    let counts = report.sets.iter().map(|set| (&*set.name, set.tally.objects - ignored(set)));
    counts.filter(|&(_, count)| count > 0).collect()
}

/// Whether some path leads through this field.
pub fn is_held_by(set: &SetReport, field: &str) -> bool {
    set.paths
        .iter()
        .flat_map(|path| path.other_holders.iter().chain([path]))
        .any(|path| holders(path).contains(field))
}

#[test]
fn a_healthy_program_is_quiet_while_it_runs_and_when_it_exits() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let mut jvm = jdk.launch("Habits").agent("sets=leaks,out=exit.json").start();
        for walker in ["direct", "jvmti"] {
            assert_eq!(findings(&terminal.dump(jvm.pid(), &format!("--sets leaks --walker {walker}"))), []);
        }
        jvm.finish();
        assert_eq!(findings(&jvm.report("exit.json")), []);
    }
}

#[test]
fn a_thread_local_in_a_soft_cache_is_not_stale() {
    let mut jvm = plain(newest_jdk(), "Habits").flags("-XX:SoftRefLRUPolicyMSPerMB=100000").start();
    jvm.order("cache-thread-local");
    assert_eq!(findings(&Terminal::new().dump(jvm.pid(), "--sets stale-thread-locals")), []);
    jvm.finish();
}

#[test]
fn each_leak_is_found_by_its_set_alone() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        // The heap is so large that only the test starts a collection.
        let mut jvm = plain(jdk, "Habits").flags("-Xmn256m -XX:MetaspaceSize=256m").start();
        let pid = jvm.pid();
        let virtual_ones = u64::from(jdk.version >= 21);
        let mut expected = Vec::new();
        for (order, set, count, field) in [
            ("closed-loader", "leaked-loaders", 1, "KEPT"),
            ("thread-local", "stale-thread-locals", 1, "threadLocals"),
            ("threads", "terminated-threads", 1 + virtual_ones, "KEPT"),
            ("executors", "shut-down-executors", 3 + virtual_ones, "KEPT"),
        ] {
            jvm.order(order);
            expected.push((set, count));
            let report = terminal.dump(pid, "--sets leaks");
            let last = report.failures().last().unwrap();
            assert_eq!((findings(&report), &*last.name), (expected.clone(), set));
            assert!(is_held_by(last, field));
        }
        // Garbage waits for finalization only after a collection has found it.
        jvm.order("finalizers");
        assert_eq!(findings(&terminal.dump(pid, "--sets leaks --walker jvmti")), expected);

        jvm.order("collect-finalizers");
        let report = terminal.dump(pid, "--sets leaks");
        assert_eq!((&findings(&report)[..4], report.failures().count()), (&expected[..], 5));
        let backlog = report.sets.last().unwrap().classes.iter().find(|class| class.name == "Habits$Stuck");
        assert_eq!(backlog.unwrap().tally.objects, 499);
        assert!(report.failures().nth(1).unwrap().retained_bytes > 1 << 20);
        jvm.finish();
    }
}

#[test]
fn an_open_loader_is_leaked_if_only_the_jdk_or_a_cache_keeps_it() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let mut jvm = plain(jdk, "Habits").start();
        let ways = [
            ("context-loader", "contextClassLoader"),
            ("InThreadLocal", "threadLocals"),
            ("Hook", "hooks"),
            ("Driver", "registeredDrivers"),
            ("InClassValue", "classValueMap"),
            ("InRegistries$AsProvider", "provider"),
            ("InRegistries$AsHandler", "handlers"),
            ("InRegistries$AsBean", "domainTb"),
            ("InRegistries$AsLastResort", "defaultUncaughtExceptionHandler"),
            ("InRegistries$AsListener", "listenerList"),
            ("InRegistries$AsFactory", "factory"),
            ("class-cache", "BY_CLASS"),
            ("loader-cache", "BY_LOADER"),
        ];
        ways.iter().for_each(|(order, _)| jvm.order(order));
        let report = terminal.dump(jvm.pid(), "--sets leaked-loaders --paths 30");
        assert_eq!((report.only().verdict, report.counts()), (Verdict::Fail, vec![ways.len() as u64]));
        ways.iter().for_each(|(_, field)| assert!(is_held_by(report.only(), field), "{field}"));
        jvm.finish();
    }
}

#[test]
fn only_a_window_that_is_disposed_and_kept_is_found() {
    let Some(display) = Display::start() else { return };
    let terminal = Terminal::new();
    for jdk in jdks() {
        let mut jvm = display.launch(jdk, "Dialogs").start();
        for order in ["hide", "message", "close"] {
            jvm.order(order);
            assert_eq!(findings(&terminal.dump(jvm.pid(), "--sets leaks")), []);
        }
        jvm.order("leak");
        let report = terminal.dump(jvm.pid(), "--sets leaks");
        assert_eq!(findings(&report), [("disposed-windows", 1)]);
        assert!(is_held_by(report.failures().next().unwrap(), "KEPT"));
        jvm.order("quit");
        assert_eq!(findings(&terminal.dump(jvm.pid(), "--sets leaks")), []);
        jvm.finish();
    }
}
