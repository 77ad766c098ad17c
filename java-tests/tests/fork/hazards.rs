//! Whatever happens to the copy, the program is not touched.

use heapsets_formats::report::{Report, Verdict};
use heapsets_java_tests::*;
use heapsets_os::fork::testing::*;
use heapsets_os::libraries::file_name;
use heapsets_os::testing::{self, Memory};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{PidfdFlags, Signal, pidfd_open};

use crate::held_copy::*;

const MB: u64 = 1 << 20;

fn assert_passed_in_copy(report: &Report) {
    assert_eq!((report.snapshot, report.only().verdict, report.counts()), (true, Verdict::Pass, vec![3]));
}

fn assert_inconclusive(report: &Report, cause: &str) {
    assert_eq!(report.only().verdict, Verdict::Inconclusive);
    assert!(report.warnings[0].contains(cause), "{:?}", report.warnings);
}

#[test]
fn the_copy_has_none_of_the_programs_files_and_is_the_first_to_be_killed() {
    let mut jvm = shop().gc_log().start();
    let dump = HeldDump::start(&jvm, "walk", "");
    let copy = dump.next_copy();
    let [own, inherited] = [jvm.pid(), copy].map(|process| open_files(process).unwrap());
    assert!(
        own.iter().any(|file| file.starts_with("socket:")) && own.iter().any(|file| file.ends_with("gc.log"))
    );
    // The only pipe that they share is the one for the answer.
    assert!(inherited.iter().all(|file| file.starts_with("pipe:")), "{inherited:?}");
    assert_eq!(inherited.iter().filter(|file| own.contains(file)).count(), 1);
    // The JVM has its performance counters in such a mapping.
    assert_eq!(
        [jvm.pid(), copy].map(|process| shared_writable_mappings(process).unwrap() > 0),
        [true, false]
    );
    assert_eq!([jvm.pid(), copy].map(|process| is_killed_first(process).unwrap()), [false, true]);
    let listed = String::from_utf8(command().arg("ps").output().unwrap().stdout).unwrap();
    let is_listed = |process: u32| {
        listed.lines().any(|line| line.split_whitespace().next() == Some(&process.to_string()))
    };
    assert_eq!([jvm.pid(), copy].map(is_listed), [true, false]);
    assert_passed_in_copy(&dump.release());
    assert!(is_gone(copy));
    jvm.finish();
}

#[test]
fn the_program_runs_on_while_the_copy_keeps_the_heap_as_it_was() {
    let mut jvm = shop().start();
    for walker in ["direct", "jvmti"] {
        let dump = HeldDump::start(&jvm, "walk", &format!("walker={walker},snapshot=on"));
        dump.next_copy();
        ["add 5", "gc", "clear", "gc", "add 3"].iter().for_each(|order| jvm.order(order));
        assert_passed_in_copy(&dump.release());
    }
    jvm.finish();
}

#[test]
fn the_copy_lets_go_of_the_heap_before_the_analysis() {
    let mut jvm = shop().flags("-Xms512m -Xmx512m -XX:+AlwaysPreTouch").start();
    let resident = ["walk", "analysis"].map(|stage| {
        let dump = HeldDump::start(&jvm, stage, "");
        let resident = testing::memory(dump.next_copy(), Memory::Resident).unwrap();
        assert_passed_in_copy(&dump.release());
        resident
    });
    assert!(resident[0] > 512 * MB && resident[1] < resident[0] - 480 * MB, "{resident:?}");
    jvm.finish();
}

#[test]
fn a_crash_or_a_kill_is_tried_again_once_and_leaves_no_trace() {
    // With the JDK's library for signal chaining, the usual call cannot remove the JVM's handlers.
    let mut files = walkdir::WalkDir::new(newest_jdk().home()).follow_links(true).into_iter().flatten();
    let chaining = files.find(|file| file.file_name() == &*file_name("jsig")).unwrap();
    let launch =
        shop().env("LD_PRELOAD", &chaining.path().to_string_lossy()).flag("-XX:OnError=touch on-error");
    let mut jvm = launch.through(&["bash", "-c", "ulimit -Sc hard; exec \"$@\"", "bash"]).start();
    for (stage, ending, cause) in
        [("walk", Signal::SEGV, "signal 11"), ("analysis", Signal::KILL, "was killed")]
    {
        let dump = HeldDump::start(&jvm, stage, "");
        let first = dump.next_copy();
        signal(first, ending);
        assert!(dump.next_copy() != first && is_gone(first));
        assert_passed_in_copy(&dump.release());

        let dump = HeldDump::start(&jvm, stage, "");
        let copies = [(); 2].map(|()| Some(dump.next_copy()).inspect(|&copy| signal(copy, ending)).unwrap());
        assert_inconclusive(&dump.report(), cause);
        assert_eq!(copies.map(is_gone), [true; 2]);
    }
    let files = std::fs::read_dir(jvm.path("")).unwrap().map(|file| file.unwrap().file_name());
    let mut files: Vec<_> = files.collect();
    files.sort();
    assert_eq!(files, ["agent.log", "r.json", "s.xml", "stderr"]);
    assert_eq!(jvm.finish(), "");
}

fn check_hang(stage: &str) {
    let mut jvm = shop().start();
    let dump = HeldDump::start(&jvm, stage, "");
    let first = dump.next_copy();
    signal(first, Signal::STOP);
    assert!(dump.next_copy() != first && is_gone(first));
    assert_passed_in_copy(&dump.release());
    jvm.finish();
}

#[test]
fn a_copy_that_hangs_in_the_walk_is_replaced() {
    check_hang("walk");
}

#[test]
fn a_copy_that_hangs_in_the_analysis_is_replaced() {
    check_hang("analysis");
}

#[test]
fn the_copy_dies_with_the_jvm() {
    let jvm = shop().start();
    let dump = HeldDump::start(&jvm, "walk", "");
    let copy = dump.next_copy();
    let ended = pidfd_open(pid(copy), PidfdFlags::empty()).unwrap();
    // Stopped, it cannot notice by itself that nobody reads its messages.
    signal(copy, Signal::STOP);
    signal(jvm.pid(), Signal::KILL);
    let patience = Timespec::try_from(PATIENCE).unwrap();
    assert_eq!(poll(&mut [PollFd::new(&ended, PollFlags::IN)], Some(&patience)), Ok(1));
}

#[test]
fn the_copy_is_ended_when_the_program_writes_more_than_the_limit() {
    let mut jvm = shop().flags("-Xms256m -Xmx256m -XX:+AlwaysPreTouch").start();
    for mode in ["auto", "on"] {
        let dump = HeldDump::start(&jvm, "walk", &format!("snapshot={mode},max-memory=30M"));
        let copy = dump.next_copy();
        jvm.order("litter 6000000");
        let report = dump.report();
        if mode == "auto" {
            assert_eq!((report.snapshot, report.only().verdict), (false, Verdict::Pass));
            assert!(report.notes[0].contains("pages that had to be copied"), "{:?}", report.notes);
        } else {
            assert_inconclusive(&report, "pages that had to be copied");
        }
        assert!(is_gone(copy));
    }
    jvm.finish();
}

#[test]
fn the_copy_is_ended_before_the_container_is_full_and_not_made_in_a_full_one() {
    if !has_containers() {
        return;
    }
    let (limit, script) = (8000 * MB, testing::pretend_memory_limit(8000 * MB, 4000 * MB));
    let launch = shop().flags("-Xms256m -XX:+AlwaysPreTouch").through(&testing::with_own_mounts(&script));
    let mut jvm = launch.start();
    let dump = HeldDump::start(&jvm, "analysis", "snapshot=on");
    let copy = dump.next_copy();
    pretend_memory_in_use(jvm.pid(), limit - 40 * MB).unwrap();
    assert_inconclusive(&dump.report(), "little memory was left");
    assert!(is_gone(copy));

    // The walk in place gets half of what is left by then, which is too little for this heap.
    pretend_memory_in_use(jvm.pid(), 4000 * MB).unwrap();
    jvm.order("chain 1000000");
    let dump = HeldDump::start(&jvm, "walk", "");
    dump.next_copy();
    pretend_memory_in_use(jvm.pid(), limit - 40 * MB).unwrap();
    assert_inconclusive(&dump.report(), "it needs more than 20.0 MB");
    jvm.order("release");

    assert_eq!(jvm.load("dump,out=r.json"), 0);
    let report = jvm.report("r.json");
    assert!(!report.snapshot && report.notes[0].contains("and there is 40.0 MB"), "{:?}", report.notes);
    jvm.finish();
}

#[test]
fn a_program_may_ignore_the_end_of_its_children() {
    let mut jvm = shop().through(&["bash", "-c", "trap '' CHLD; exec \"$@\"", "bash"]).start();
    let dump = HeldDump::start(&jvm, "walk", "");
    signal(dump.next_copy(), Signal::KILL);
    let second = dump.next_copy();
    assert_passed_in_copy(&dump.release());
    assert!(is_gone(second));
    jvm.finish();
}

#[test]
fn a_cancelled_request_ends_the_copy_and_leaves_no_report() {
    let mut jvm = shop().file("request", "heapsets-request 1\ndump,out=r.json").start();
    let dump = HeldDump::of_options(&jvm, "walk", "request=request".to_owned());
    let copy = dump.next_copy();
    std::fs::remove_file(jvm.path("request")).unwrap();
    assert_eq!(dump.status(), 2);
    assert!(is_gone(copy) && !jvm.path("r.json").exists());
    assert_eq!((jvm.finish(), jvm.read("agent.log")), Default::default());
}
