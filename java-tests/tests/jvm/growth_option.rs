//! The agent's option `growth`.

use heapsets_formats::report::Report;
use heapsets_java_tests::*;

fn steady_holders(report: &Report) -> Vec<&str> {
    report.steady_growth().map(|entry| entry.holder.as_str()).collect()
}

/// Starts `Hoard`, and has it report after each of the orders.
fn reported_after(options: &str, orders: &[&str]) -> Jvm {
    let mut jvm = jdks()[0].launch("Hoard 1").agent(options).start();
    for order in orders {
        jvm.order(order);
        // The jcmd of JDK 8 lacks this command.
        if jdks()[0].version == 8 {
            assert_eq!(jvm.load("dump"), 0);
        } else {
            jvm.attach("jcmd", ["JVMTI.data_dump", "", ""]);
        }
    }
    jvm
}

#[test]
fn each_report_has_the_growth_since_the_first_and_other_dumps_stay_out_of_it() {
    let mut jvm = reported_after("growth,fail,out=%n.json,log=log", &["1", "1", "1"]);
    assert_eq!(jvm.load("dump,retainers,out=other.json"), 0);
    assert_eq!(jvm.report("other.json").growth, None);
    jvm.order("1");
    assert_eq!(jvm.load("dump"), 0);
    let captures = |number| jvm.report(&format!("{number}.json")).captures.len();
    assert_eq!([1, 2, 3, 4].map(captures), [1, 2, 3, 4]);
    let report = jvm.report("4.json");
    assert_eq!((steady_holders(&report), report.program.as_deref()), (vec!["Hoard.ITEMS"], Some("Hoard")));
    assert_eq!(report.growth.unwrap()[0].entries, [2, 3, 4, 5]);

    assert_eq!(jvm.wait().status, Some(4));
    assert_eq!(steady_holders(&jvm.report("5.json")), ["Hoard.ITEMS"]);
    let log = jvm.read("log");
    assert!(
        log.contains("steady growth in Hoard.ITEMS: +3.0 MB") && log.contains("there is steady growth"),
        "{log}"
    );
}

#[test]
fn fail_passes_only_a_series_that_can_tell() {
    for (orders, status) in [(&["0"][..], 4), (&["0", "0", "0"], 0)] {
        let mut jvm = reported_after("growth,fail,out=r.txt,log=log", orders);
        assert_eq!(jvm.wait().status, Some(status));
        assert_eq!(jvm.read("log").contains("too few captures"), status == 4);
    }
}

#[test]
fn without_memory_the_series_is_not_compared_and_not_lost() {
    let mut jvm = reported_after("growth,out=%n.json,log=log", &["1", "1", "1"]);
    jvm.load("dump,max-memory=1M");
    let refused = jvm.report("4.json");
    assert_eq!(refused.growth, None);
    assert!(refused.warnings.iter().any(|it| it.starts_with("the growth is left out")), "{refused:?}");

    jvm.order("1");
    assert_eq!(jvm.load("dump"), 0);
    let report = jvm.report("5.json");
    assert_eq!((steady_holders(&report), report.captures.len()), (vec!["Hoard.ITEMS"], 4));
    jvm.finish();
}

#[test]
fn fail_does_not_pass_a_flat_series_whose_end_is_missing() {
    for (limit, warning) in
        [("max-memory=1M", "the growth is left out"), ("max-pause=1ms", "lacks 1 capture")]
    {
        let mut jvm = reported_after("growth,fail,out=r.json,log=log", &["0", "0", "0"]);
        assert_eq!(jvm.load(limit), 0);
        assert_eq!(jvm.wait().status, Some(4));
        assert!(jvm.read("log").contains("the growth is not known"), "{}", jvm.read("log"));
        let report = jvm.report("r.json");
        assert!(
            report.growth.is_none() && report.warnings.iter().any(|it| it.contains(warning)),
            "{report:?}"
        );
    }
}

#[test]
fn steady_growth_is_reported_though_the_capture_at_exit_fails() {
    let mut jvm = reported_after("growth,fail,out=r.json,log=log", &["1", "1", "1", "1"]);
    assert_eq!(jvm.load("max-pause=1ms"), 0);
    assert_eq!(jvm.wait().status, Some(4));
    let report = jvm.report("r.json");
    assert_eq!((steady_holders(&report), report.captures.len()), (vec!["Hoard.ITEMS"], 4));
}
