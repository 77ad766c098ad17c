//! When a capture forks, and what the report says when it does not.

use std::process::Command;

use heapsets_formats::report::{Code, Report, Verdict};
use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;
use tempfile::TempDir;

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

/// A shop with one of the libraries of programs/preloaded, which is compiled into `folder`.
fn shop_with(library: &str, folder: &TempDir) -> Launch {
    let file = folder.path().join(file_name(library));
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Werror", "-shared", "-fPIC", "-pthread", "-o"]).arg(&file);
    compiler.arg(repository().join(format!("java-tests/programs/preloaded/{library}.c")));
    assert!(compiler.status().unwrap().success());
    newest_jdk().launch("Shop").env("LD_PRELOAD", &file.to_string_lossy())
}

#[test]
fn the_system_may_refuse_to_fork() {
    let folder = TempDir::new().unwrap();
    check_no_fork(shop_with("no_fork", &folder), "the system refused to fork");
}

#[test]
fn native_libraries_hear_nothing_of_the_fork() {
    let folder = TempDir::new().unwrap();
    let mut jvm = shop_with("fork_handlers", &folder).start();
    assert!(jvm.dump_with(SESSIONS, "").snapshot);
    jvm.finish();
}

/// The analysis of a large heap starts a thread. That must not free the stack of the thread that has asked.
#[test]
fn the_copy_can_start_threads_in_a_jvm_that_has_many() {
    let mut jvm = newest_jdk().launch("Shop").start();
    ["chain 600000", "add 100"].iter().chain(&["thread"; 100]).for_each(|order| jvm.order(order));
    let report = jvm.dump_with(&objects("Shop$Link"), "retainers");
    assert_eq!((report.snapshot, report.counts(), report.retainers.is_some()), (true, vec![600_000], true));
    jvm.finish();
}
