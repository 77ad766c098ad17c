//! The released rules for options that reach one agent at different times.

use heapsets_java_tests::Jvm;
use serde_json::Value;

use crate::json::{list, set_names};
use crate::recording::{dump, newest_jdk, program, take_report};

const PATHS_SETS: [&str; 3] = ["items", "loaders", "workers"];
const ALL_SETS: [&str; 4] = ["items", "loaders", "workers", "bare"];

fn request(jvm: &Jvm, options: &str) -> Value {
    std::fs::write(jvm.path("request"), format!("heapsets-request 1\n{options},out=now.json")).unwrap();
    assert_eq!(jvm.load("request=request"), 0);
    take_report(jvm, "now.json")
}

#[test]
fn at_start_up_sets_outputs_and_triggers_add_up() {
    let launch = program(newest_jdk()).agent("sets=paths.xml,out=first.json,on=exit,paths=1,retainers");
    let mut jvm = launch.agent("sets=bare.xml,out=second.json,on=signal,paths=2").start();
    jvm.finish();
    for report in ["first.json", "second.json"].map(|name| take_report(&jvm, name)) {
        assert_eq!(set_names(&report), ALL_SETS);
        assert!(report["trigger"] == "exit" && report["retainers"].is_object());
        assert_eq!(list(&report["sets"][0]["paths"]).len(), 2);
    }
}

#[test]
fn at_start_up_two_sets_cannot_share_a_name() {
    let launch = program(newest_jdk()).file("items.xml", "<roots/>");
    let ended = launch.agent("sets=paths.xml").agent("sets=items.xml").spawn().wait();
    assert!(ended.status == Some(1) && ended.stderr.contains("items"), "{ended:#?}");
}

#[test]
fn later_options_replace_those_that_they_mention() {
    let mut jvm = program(newest_jdk()).agent("sets=paths.xml,out=first.json,on=signal,walker=jvmti").start();
    assert_eq!(jvm.load("sets=bare.xml,out=second.json,on=exit"), 0);
    // Options that are refused change nothing.
    assert_eq!(jvm.load("sets=absent.xml,out=third.json,walker=direct"), 1);
    jvm.finish();
    let report = take_report(&jvm, "second.json");
    assert_eq!(set_names(&report), ["bare"]);
    assert_eq!(report["walker"], "jvmti");
    assert!(!jvm.path("first.json").exists() && !jvm.path("third.json").exists());
}

#[test]
fn with_fail_later_options_add_and_cannot_redefine_a_set() {
    let launch = program(newest_jdk()).file("items.xml", "<roots/>");
    let mut jvm = launch.agent("sets=paths.xml,out=first.json,fail").start();
    assert_eq!(jvm.load("sets=items.xml"), 1);
    assert_eq!(jvm.load("sets=bare.xml,out=second.json,on=signal"), 0);
    // A single report may still have other sets, even under a name that is in use.
    assert_eq!(set_names(&dump(&jvm, "sets=items.xml")), ["items"]);
    assert_eq!(jvm.wait().status, Some(4));
    for name in ["first.json", "second.json"] {
        assert_eq!(set_names(&take_report(&jvm, name)), ALL_SETS);
    }
}

#[test]
fn options_with_a_command_are_for_that_command_alone() {
    let mut jvm = program(newest_jdk()).agent("sets=paths.xml,out=standing.json").start();
    assert_eq!(set_names(&dump(&jvm, "sets=bare.xml,paths=1,retainers,walker=jvmti")), ["bare"]);
    assert_eq!(set_names(&dump(&jvm, "paths=1")), PATHS_SETS);
    assert!(!jvm.path("standing.json").exists());
    jvm.finish();
    let report = take_report(&jvm, "standing.json");
    assert_eq!(set_names(&report), PATHS_SETS);
    assert_eq!(list(&report["sets"][0]["paths"]).len(), 5);
    assert!(report["walker"] == "direct" && report.get("retainers").is_none());
}

#[test]
fn options_with_a_command_stay_if_they_say_when_to_report() {
    for (option, status) in [("on=exit", 0), ("every=1h", 0), ("fail", 4)] {
        let mut jvm = program(newest_jdk()).start();
        assert_eq!(dump(&jvm, &format!("sets=paths.xml,{option}"))["trigger"], "dump");
        assert_eq!(jvm.wait().status, Some(status), "{option}");
        assert_eq!(take_report(&jvm, "now.json")["trigger"], "exit", "{option}");
    }
}

#[test]
fn a_requested_dump_gives_the_overview_only_if_there_are_no_sets() {
    let mut jvm = program(newest_jdk()).start();
    let report = request(&jvm, "dump");
    assert!(set_names(&report).is_empty() && report["retainers"].is_object());
    assert_eq!(jvm.load("sets=paths.xml"), 0);
    let report = request(&jvm, "dump");
    assert!(set_names(&report) == PATHS_SETS && report.get("retainers").is_none());
    jvm.finish();
}
