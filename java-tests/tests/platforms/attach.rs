//! `ps`, `dump`, `generation` and `watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use heapsets_formats::report::Report;
use heapsets_java_tests::*;
use serde_json::{Value, json};

use crate::workplace::*;

/// A JVM as users start it, which does not listen before it is asked to.
fn hoard(jdk: &'static Jdk) -> Launch {
    jdk.launch("Hoard 2").flags("-XX:-StartAttachListener")
}

#[test]
fn ps_finds_the_jvm_and_dump_its_leak_again_and_again() {
    for jdk in jdks() {
        let (place, mut jvm) = (Workplace::new(), hoard(jdk).start());
        let pid = jvm.pid();
        let listed = |arguments: &str| {
            let listing: Value = serde_json::from_str(&place.run(arguments).stdout).unwrap();
            listing["jvms"].as_array().unwrap().iter().find(|jvm| jvm["pid"] == pid).cloned().unwrap()
        };
        let before = listed("ps --json");
        assert!(before["java"].as_str().unwrap().contains(&jdk.version.to_string()), "{before}");
        assert_eq!(before["agent"], json!(false));
        // Under qemu, the command line is the emulator's.
        assert!(before["main"] == "Hoard" || before["main"].as_str().unwrap().contains("qemu"), "{before}");

        place.attach(&format!("dump {pid} --sets items.xml")).expect(4, HOLDER);
        place.attach(&format!("generation {pid} later")).expect(0, "");
        jvm.order("1");
        let dump = place.attach(&format!("dump {pid} --sets items.xml --json"));
        let report = Report::parse(dump.stdout.as_bytes()).unwrap();
        let ages: Vec<_> = report.only().generations.iter().map(|it| it.tally.objects).collect();
        assert_eq!((ages, report.walker.as_str()), (vec![2, 1], "direct"));
        assert_eq!(listed(&format!("ps {pid} --json"))["agent"], json!(true));
        // Only Linux with glibc can do without the library's file.
        assert_eq!(
            place.left_behind().len(),
            usize::from(!cfg!(all(target_os = "linux", target_env = "gnu")))
        );
        assert_eq!(jvm.finish(), "");

        let mut next = hoard(jdk).start();
        place.attach(&format!("dump {}", next.pid())).expect(0, "Hoard");
        assert!(!place.left_behind().iter().any(|name| name.contains(&format!("-{pid}-"))));
        next.finish();
    }
}

#[test]
fn watch_names_the_holder_and_its_line() {
    let (place, mut jvm) = (Workplace::new(), hoard(newest_jdk()).start());
    let arguments = format!("watch {} --every 500ms --count 4 --fail --json --allocations=0", jvm.pid());
    let mut command = place.command_with_tmpdir(&arguments);
    let mut watch = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(watch.stderr.take().unwrap()).lines().map(Result::unwrap);
    for capture in 1..4 {
        assert!(said.any(|line| line.contains(&format!("capture {capture} of 4"))));
        jvm.order("2");
    }
    let ran = Ran::from(watch.wait_with_output().unwrap());
    ran.expect(4, "Hoard.keep(Hoard.java:");
    let report = Report::parse(ran.stdout.as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(report.steady_growth().map(|entry| &entry.holder)), ["Hoard.ITEMS"]);
    jvm.finish();
}

#[test]
fn what_cannot_be_attached_to_is_refused_and_goes_on() {
    let place = Workplace::new();
    place.attach(&format!("dump {}", std::process::id())).expect(1, "is not a JVM");
    place.attach("dump 99999996").expect(1, "there is no process");
    let mut jvm = hoard(newest_jdk()).flags("-XX:+DisableAttachMechanism").start();
    place.attach(&format!("dump {}", jvm.pid())).expect(1, "-XX:+DisableAttachMechanism");
    jvm.order("1");
    assert_eq!((jvm.finish(), place.left_behind()), (String::new(), vec![]));
}

#[test]
fn a_jvm_without_counters_or_signal_handlers_answers() {
    for flags in ["-XX:-UsePerfData", "-Xrs"] {
        let (place, mut jvm) = (Workplace::new(), hoard(newest_jdk()).flags(flags).start());
        place.attach(&format!("dump {} --sets items.xml", jvm.pid())).expect(4, HOLDER);
        jvm.finish();
    }
}
