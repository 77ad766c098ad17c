//! Faults of the machine and of timing. Each leaves the program running, says why once, and never passes.

use heapsets_formats::report::{Trigger, Verdict};
use heapsets_java_tests::*;
use heapsets_os::testing::{self, Memory};
use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::triggers::shop;

/// Gives the JVM mounts of its own, which `script` arranges.
fn with_mounts(launch: Launch, script: &str) -> Option<Launch> {
    has_containers().then(|| launch.through(&testing::with_own_mounts(script)))
}

/// The JVM has no sessions left, so its report would pass if there were no fault.
fn check_abandoned(mut jvm: Jvm, words: &str) {
    assert_eq!(jvm.load("dump,sets=s.xml,out=r.json,max-memory=1000G"), 2);
    let report = jvm.report("r.json");
    assert_eq!(report.only().verdict, Verdict::Inconclusive);
    assert!(report.only().reason.as_ref().unwrap().contains(words), "{report:#?}");
    jvm.order("add 1");
    assert_eq!(jvm.finish().lines().filter(|line| line.contains("warning")).count(), 1);
}

fn large_and_clean(launch: Launch) -> Jvm {
    let mut jvm = launch.flags("-Xms256m -Xmx256m").start();
    jvm.order("clear");
    jvm.order("chain 3000000");
    jvm
}

#[test]
fn a_full_disk_sends_the_report_to_stderr_and_leaves_no_draft() {
    let script = "mkdir small; mount -t tmpfs -o size=4k none small; head -c 4096 /dev/zero >small/filler";
    for jdk in jdks() {
        let Some(launch) = with_mounts(shop(jdk), script) else { return };
        let mut jvm = launch.agent("sets=s.xml,out=small/r.json,fail").start();
        jvm.order("clear");
        assert_eq!(jvm.load("dump"), 2);
        assert_eq!(std::fs::read_dir(testing::working_folder(jvm.pid()).join("small")).unwrap().count(), 1);
        assert_eq!(jvm.read("stderr").matches("No space left on device").count(), 1);
        assert!(jvm.read("stderr").contains("sessions: 0 objects"));
        jvm.order("gc");
        assert_eq!(jvm.wait().status, Some(4));
    }
}

#[test]
fn a_containers_limit_outranks_max_memory() {
    let used = 4 << 30;
    let script = &testing::pretend_memory_limit(used + (32 << 20), used);
    for jdk in jdks() {
        let Some(launch) = with_mounts(shop(jdk), script) else { return };
        check_abandoned(large_and_clean(launch), "the process has only 32.0 MB left");
    }
}

#[test]
fn a_limit_on_the_address_space_is_respected() {
    for jdk in jdks() {
        let jvm = large_and_clean(shop(jdk).env("MALLOC_ARENA_MAX", "1"));
        let limit = Rlimit { current: Some(jvm.memory(Memory::AddressSpace) + (64 << 20)), maximum: None };
        prlimit(Pid::from_raw(jvm.pid() as i32), Resource::As, limit).unwrap();
        check_abandoned(jvm, "the process has only");
    }
}

#[test]
fn ten_dumps_at_once_give_ten_whole_reports() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).agent("sets=s.xml,out=own%n.json,log=log,every=1ms").start();
        let pid = jvm.pid();
        std::thread::scope(|scope| {
            for number in 0..10 {
                scope.spawn(move || assert_eq!(load_into(pid, &format!("dump,out={number}.json")), 0));
            }
        });
        jvm.finish();
        (0..10).for_each(|number| assert_eq!(jvm.report(&format!("{number}.json")).counts(), [3]));
    }
}

#[test]
fn a_dump_during_shutdown_or_on_a_full_heap_is_whole() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).flags("-Xmx32m").agent("sets=s.xml,out=%n.json").start();
        jvm.order("fill");
        assert_eq!(jvm.load("dump"), 0);
        jvm.order("release");
        jvm.order("wait-at-exit");
        assert_eq!(jvm.ask("exit 0"), "in a shutdown hook");
        assert_eq!([jvm.load("dump"), jvm.load("dump,walker=jvmti")], [0, 0]);
        jvm.finish();
        let summary = |number| (jvm.report(number).trigger, jvm.report(number).counts()[0]);
        let expected =
            [Trigger::Dump, Trigger::Dump, Trigger::Dump, Trigger::Exit].map(|trigger| (trigger, 3));
        assert_eq!(["1.json", "2.json", "3.json", "4.json"].map(summary), expected);
    }
}
