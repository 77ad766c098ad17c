//! When a capture forks, and what the report says when it does not.

use std::process::Command;

use heapsets_formats::report::{Code, Report, Verdict};
use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;

use crate::held_copy::newest_jdk;

const SESSIONS: &str = "<set name='sessions' max-objects='3'><objects class='Shop$Session'/></set>";

fn assert_read_in_place(report: &Report, reason: &str) {
    assert_eq!((report.snapshot, report.only().verdict, report.counts()), (false, Verdict::Pass, vec![3]));
    let note = report.diagnostics.iter().find(|it| it.code == Code::ReadInPlace).unwrap();
    assert!(note.message.contains(reason), "{note:?}");
}

/// `auto` reads in place, and `on` does not.
fn check_no_fork(launch: Launch, reason: &str) {
    let mut jvm = launch.start();
    assert_read_in_place(&jvm.dump_with(SESSIONS, ""), reason);
    assert_eq!(jvm.load("dump,sets=set.xml,out=r.json,snapshot=on"), 2);
    let report = jvm.report("r.json");
    assert_eq!((report.snapshot, report.only().verdict), (false, Verdict::Inconclusive));
    assert!(report.warnings[0].contains(reason), "{:?}", report.warnings);
    jvm.finish();
}

#[test]
fn auto_forks_a_running_program_and_not_one_that_has_ended() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").file("s.xml", SESSIONS).agent("sets=s.xml,out=r.json").start();
        let report = jvm.dump_with(SESSIONS, "");
        assert_eq!((report.snapshot, report.counts(), report.notes), (true, vec![3], vec![]));
        assert!(jvm.read("dump.txt").contains("walker in a forked copy."));
        assert_read_in_place(&jvm.dump_with(SESSIONS, "snapshot=off"), "`snapshot` is off");
        jvm.finish();
        assert_read_in_place(&jvm.report("r.json"), "the program has ended");
    }
}

#[test]
fn a_heap_in_shared_memory_is_never_forked() {
    for jdk in jdks_where("a JDK with ZGC", |jdk| jdk.collectors().contains(&"-XX:+UseZGC")) {
        check_no_fork(jdk.launch("Shop").flags("-XX:+UseZGC"), "the heap is shared memory");
    }
    for jdk in jdks_since(11) {
        let launch = jdk.launch("Shop").flags("-XX:+UseG1GC -Xmx32m -XX:AllocateHeapAt=.");
        check_no_fork(launch, "the heap is shared memory");
    }
}

#[test]
fn the_system_may_refuse_to_fork() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join(file_name("no_fork"));
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Werror", "-shared", "-fPIC", "-o"]).arg(&library);
    assert!(
        compiler.arg(repository().join("java-tests/programs/launcher/no_fork.c")).status().unwrap().success()
    );
    let launch = newest_jdk().launch("Shop").env("LD_PRELOAD", &library.to_string_lossy());
    check_no_fork(launch, "the system refused to fork");
}
