//! The released options of the agent, its return codes and its request files.

use serde_json::json;

use crate::json::{list, set_names, strings_of};
use crate::recording::{dump, newest_jdk, parse, program, recorded_text, take_report};

#[test]
fn every_option_is_taken_at_start_up() {
    let options = "sets=paths.xml,out=r-%p-%n-%%.json,out=r.txt,out=r.html,on=exit+signal+oom,every=1h,fail,paths=2,\
                   retainers,walker=jvmti,generations=Released$Loader,max-pause=5m,max-memory=1G,classload=t-%p.log,\
                   classload-level=trace,classloaderdata,decorate=tid,log=agent.log";
    let mut jvm = program(newest_jdk()).agent(options).start();
    assert_eq!(jvm.load("generation=noon"), 0);
    jvm.order("grow");
    assert_eq!(jvm.load("dump"), 0);
    let ended = jvm.wait();
    assert_eq!(ended.status, Some(4));

    let [first, exit] = [1, 2].map(|number| take_report(&jvm, &format!("r-{}-{number}-%.json", jvm.pid())));
    assert_eq!([&first["trigger"], &exit["trigger"], &exit["walker"]], ["dump", "exit", "jvmti"]);
    assert_eq!(list(&exit["sets"][0]["paths"]).len(), 2);
    assert!(exit["retainers"].is_object());
    assert_eq!(strings_of(&exit["sets"][1]["paths"], "generation"), ["#2: noon"]);
    assert!(jvm.read("r.txt").contains("Released$Item") && jvm.read("r.html").contains("</html>"));
    assert!(jvm.read(&format!("t-{}.log", jvm.pid())).contains("] [Loader 0x"));
    assert!(jvm.read("agent.log").contains("items") && !ended.stderr.contains("items"), "{ended:#?}");
}

#[test]
fn every_repeats_the_report_and_on_leaves_out_other_triggers() {
    let mut jvm = program(newest_jdk()).start();
    assert_eq!(jvm.load("sets=bare.xml,out=%n.json,on=signal,every=20ms"), 0);
    jvm.follow("2.json", "\"periodic\"");
    assert_eq!(jvm.load("every=1h,out=last.json"), 0);
    jvm.finish();
    assert!(!jvm.path("last.json").exists());
}

#[test]
fn a_bad_option_stops_the_jvm_with_status_1() {
    let ended = program(newest_jdk()).agent("no-such-option").spawn().wait();
    assert!(ended.status == Some(1) && ended.stderr.contains("no-such-option"), "{ended:#?}");
}

#[test]
fn the_return_code_is_0_for_done_1_for_refused_and_2_for_failed() {
    let mut jvm = program(newest_jdk()).file("broken.xml", "<objects/>").start();
    let cases = [
        ("dump,sets:paths.xml,out:over-budget.json", 0),
        ("dump,sets=bare.xml,walker=auto", 0),
        ("no-such-option", 1),
        ("dump", 1),
        ("dump,sets=absent.xml", 1),
        ("dump,sets=broken.xml", 1),
        ("dump,sets=bare.xml,max-memory=1K", 2),
        ("dump,sets=bare.xml,max-pause=1us,walker=jvmti", 2),
    ];
    for (options, code) in cases {
        assert_eq!(jvm.load(options), code, "{options}");
    }
    assert_eq!(take_report(&jvm, "over-budget.json")["sets"][0]["verdict"], "fail");
    jvm.finish();
}

#[test]
fn the_requests_of_the_released_command_are_carried_out() {
    let mut jvm = program(newest_jdk()).file("exchange/paths.0", recorded_text("sets/paths.xml")).start();
    let send = |name: &str| {
        let request = recorded_text(&format!("requests/{name}")).replace("/srv/app/exchange", "exchange");
        std::fs::write(jvm.path("exchange/request"), request).unwrap();
        assert_eq!(jvm.load("request=exchange/request"), 0, "{name}");
    };
    assert_eq!(jvm.load("generation=forgotten,generations=Released*"), 0);
    send("generation.txt");
    send("dump.txt");
    let report = take_report(&jvm, "exchange/report.json");
    assert_eq!(set_names(&report), ["items", "loaders", "workers"]);
    assert_eq!(report["generations"], json!(["#1: JVM initialization", "#2: noon, or later"]));
    assert_eq!(list(&report["sets"][0]["paths"]).len(), 2);
    assert!(report["walker"] == "jvmti" && report["retainers"].is_object());

    send("overview.txt");
    let report = parse(&jvm.read("exchange/report.json"));
    assert!(set_names(&report).is_empty() && report["retainers"].is_object());

    assert_eq!(jvm.load("generation-reset"), 0);
    assert_eq!(dump(&jvm, "retainers")["generations"], json!(["#1: JVM initialization"]));
    jvm.finish();
}
