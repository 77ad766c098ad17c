//! A bug in the agent leaves the program running, and never lets a set pass.

use heapsets_formats::report::{Code, Verdict};
use heapsets_java_tests::*;

use crate::triggers::shop;

/// A JVM with no sessions left, so its set would pass.
fn clean_shop(jdk: &'static Jdk, walker: &str, panic_in: &str) -> Jvm {
    let options = format!("sets=s.xml,out=r.json,fail,walker={walker}");
    let flag = format!("-agentpath:{}={options}", debug_library().display());
    let mut jvm = shop(jdk).flag(&flag).env("HEAPSETS_PANIC_IN", panic_in).start();
    jvm.order("clear");
    jvm
}

#[test]
fn a_panic_makes_the_report_inconclusive_and_the_program_goes_on() {
    for jdk in jdks() {
        for walker in ["auto", "jvmti"] {
            for stage in ["pause", "analysis"] {
                let mut jvm = clean_shop(jdk, walker, stage);
                // The release library that this loads passes the call on to the first copy.
                assert_eq!(jvm.load("dump"), 2);
                let report = jvm.report("r.json");
                assert_eq!(report.only().verdict, Verdict::Inconclusive);
                assert!(
                    report.is_abandoned() && report.diagnostics.iter().any(|it| it.code == Code::Abandoned)
                );
                jvm.order("gc");
                let ended = jvm.wait();
                assert_eq!((ended.status, &ended.stdout[..]), (Some(4), &[][..]), "{ended:#?}");
                let message = format!("a test asked for a panic in the {stage}");
                assert_eq!(ended.stderr.matches(&message).count(), 2, "once for each report: {ended:#?}");
            }
        }
    }
}

#[test]
fn without_a_panic_the_same_run_passes() {
    for jdk in jdks() {
        let mut jvm = clean_shop(jdk, "auto", "nothing");
        jvm.finish();
        assert_eq!(jvm.report("r.json").only().verdict, Verdict::Pass);
    }
}
