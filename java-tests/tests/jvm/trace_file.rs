//! The trace's file, under load and when things go wrong.

use std::collections::BTreeSet;
#[cfg(target_os = "linux")]
use std::io::Read;

use heapsets_formats::trace::Record;
use heapsets_java_tests::*;
#[cfg(target_os = "linux")]
use rustix::fs::{CWD, Mode, mkfifoat};
#[cfg(target_os = "linux")]
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};
#[cfg(target_os = "linux")]
use tempfile::TempDir;

use crate::trace::traced;

#[cfg(target_os = "linux")]
fn pid(jvm: &Jvm) -> Pid {
    Pid::from_raw(jvm.pid() as i32).unwrap()
}

#[test]
fn sixteen_threads_define_classes_while_printing() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "decorate=uptime+tid+duration").start();
        jvm.order("threads 16 200");
        assert_eq!(jvm.finish().lines().count(), 3200);
        let trace = jvm.trace();
        assert_eq!(trace.named("many.").len(), 3200);
        let ids: BTreeSet<_> =
            trace.named("many.C199").iter().flat_map(|it| [it.id, it.loader_id()]).collect();
        assert_eq!(ids.len(), 32);
        let is_made =
            |record: &Record| matches!(record, Record::Class(class) if class.name.starts_with("many."));
        let made = || trace.lines.iter().filter(|line| is_made(&line.record)).map(|line| line.decorations);
        assert_eq!(made().map(|it| it.tid.unwrap()).collect::<BTreeSet<_>>().len(), 16);
        assert!(made().all(|it| it.uptime > trace.lines[0].decorations.uptime));
        assert!(made().any(|it| !it.duration.unwrap().is_zero()));
    }
}

#[test]
fn a_supertype_comes_first_even_if_its_thread_is_slower() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "").start();
        jvm.order("chase");
        jvm.finish();
        assert_eq!(jvm.trace().named("chase.").iter().filter(|class| class.bytes > 0).count(), 4000);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_reader_holds_the_program_back_and_loses_nothing() {
    for jdk in jdks() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("pipe");
        mkfifoat(CWD, &path, Mode::RWXU).unwrap();
        let mut jvm = jdk.launch("Loading").agent(&format!("classload={}", path.display())).spawn();
        let mut pipe = std::fs::File::open(path).unwrap();
        jvm.tell("threads 4 5000");
        jvm.tell("exit");
        let (mut text, mut lines) = (Vec::new(), 0);
        while let length @ 1.. = pipe.by_ref().take(1 << 15).read_to_end(&mut text).unwrap() {
            lines += text[text.len() - length..].iter().filter(|&&byte| byte == b'\n').count();
            // The agent's queue, the writer's batch and the pipe together hold fewer than 4,000 lines.
            assert!(jvm.read("stderr").lines().count() < lines + 4000);
        }
        assert_eq!(jvm.wait().status, Some(0));
        assert_eq!(Trace::parse(&String::from_utf8(text).unwrap()).named("many.").len(), 20_000);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_running_jvm_does_not_wait_for_a_pipes_reader() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").start();
        mkfifoat(CWD, jvm.path("pipe"), Mode::RWXU).unwrap();
        assert_eq!(jvm.load("classload=pipe"), 1);
        assert!(jvm.finish().contains("start its reader first"));
    }
}

#[test]
fn odd_names_stay_on_their_lines() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "").start();
        jvm.order("names");
        jvm.finish();
        let trace = jvm.trace();
        let names: Vec<_> = trace.named("odd.").iter().map(|class| &class.name).collect();
        assert_eq!(names, ["odd.a b", "odd.x\nForged klass: 0x1", "odd.Größe😀", "odd.\0'\\"]);
        assert_eq!(trace.only("odd.a b").source, "file:/a b/é\n] bytes: 1.jar");
        assert!(jvm.read("t.log").contains("\nodd.Größe😀 klass: 0x") && trace.named("Forged").is_empty());
    }
}

#[test]
fn it_is_complete_after_exit_and_halt() {
    for jdk in jdks() {
        for end in ["exit", "halt"] {
            let mut jvm = traced(jdk, "").start();
            jvm.tell(&format!("threads 2 500\ndefine last.One\n{end}"));
            assert_eq!(jvm.wait().status, Some(0));
            let trace = jvm.trace();
            assert_eq!([trace.named("many.").len(), trace.named("last.One").len()], [1000, 1]);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_can_be_followed_and_has_whole_lines_after_sigkill() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "").start();
        jvm.order("define seen.AtOnce");
        jvm.follow("t.log", "seen.AtOnce");
        jvm.tell("threads 4 100000");
        jvm.follow("t.log", "many.C500 ");
        kill_process(pid(&jvm), Signal::KILL).unwrap();
        assert_eq!(jvm.wait().status, None);
        let text = jvm.read("t.log");
        // The kernel itself may stop a write where a page ends.
        let whole = if text.len().is_multiple_of(4096) { &text[..=text.rfind('\n').unwrap()] } else { &text };
        assert!(Trace::parse(whole).named("many.").len() > 500);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_full_disk_the_program_goes_on_with_one_message() {
    for jdk in jdks() {
        let full = jdk.launch("Loading").agent("classload=/dev/full").start();
        let filling = traced(jdk, "").start();
        let limit = Some(300_001);
        prlimit(Some(pid(&filling)), Resource::Fsize, Rlimit { current: limit, maximum: limit }).unwrap();
        let [_, filled] = [full, filling].map(|mut jvm| {
            jvm.order("threads 4 2000");
            let stderr = jvm.finish();
            let messages: Vec<_> = stderr.lines().filter(|line| !line.starts_with("many.")).collect();
            assert!(messages.len() == 1 && messages[0].contains("is incomplete"), "{messages:?}");
            jvm
        });
        assert!((500..8000).contains(&filled.trace().named("many.").len()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_standard_error_it_overwrites_nothing_of_the_programs() {
    let mut jvm = jdks()[0].launch("Loading").start();
    jvm.order("threads 1 10");
    assert_eq!(jvm.load("classload:/dev/stderr"), 0);
    jvm.order("threads 2 500");
    let stderr = jvm.finish();
    let (traced, printed): (Vec<_>, Vec<_>) = stderr.split_inclusive('\n').partition(|it| it.contains(' '));
    assert_eq!([printed.len(), Trace::parse(&traced.concat()).named("many.").len()], [1010, 1010]);
}

#[test]
fn bad_options_stop_the_jvm_and_spare_the_file() {
    let jdk = &jdks()[0];
    let mut running = traced(jdk, "").start();
    let taken = format!("classload={}", running.path("t.log").display());
    for (options, words) in [
        (
            "classload=missing/t.log",
            if cfg!(windows) { r"missing\t.log: " } else { "missing/t.log: No such file or directory" },
        ),
        ("classloaderdata", "add classload=FILE"),
        ("classload=t.log,decorate=time", "bad option `decorate=time`"),
        ("classload=t.log,sets=missing.xml", "missing.xml"),
        (&taken, "put %p in the name"),
    ] {
        let mut jvm = jdk.launch("Loading").agent(options).file("t.log", "earlier").spawn();
        let ended = jvm.wait();
        assert!(
            ended.status == Some(1) && ended.stdout.is_empty() && ended.stderr.contains(words),
            "{ended:#?}"
        );
        assert_eq!(jvm.read("t.log"), "earlier");
    }
    running.finish();
    assert_eq!(running.trace().only("java.lang.Object").superclass, 0);
}
