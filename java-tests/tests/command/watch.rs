//! `heapsets watch`, and growth in `run` and `periodic`.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Instant;

use heapsets_formats::report::{Code, Report, Trigger};
use heapsets_java_tests::*;
use rustix::process::Signal;

use crate::terminal::*;

/// A running `watch --json`, and the lines of its progress.
struct Watch {
    command: Running,
    said: Box<dyn Iterator<Item = String>>,
}

impl Watch {
    fn start(terminal: &Terminal, jvm: &Jvm, flags: &str) -> Self {
        let mut command =
            Running::start(&mut terminal.command(&format!("watch {} --json {flags}", jvm.pid())));
        Self { said: Box::new(command.stderr()), command }
    }

    #[track_caller]
    fn await_line(&mut self, part: &str) {
        assert!(self.said.any(|line| line.contains(part)), "it never said {part}");
    }

    fn result(mut self) -> (Option<i32>, Report) {
        let json: String = self.command.stdout().collect();
        (self.command.status(), Report::parse(json.as_bytes()).unwrap())
    }
}

#[test]
fn it_names_the_holder_and_leaves_the_agents_own_reports_alone() {
    let terminal = Terminal::new();
    let options =
        format!("sets={},retainers,values,out=%n.json,on=signal", terminal.path("items.xml").display());
    let mut jvm = plain(newest_jdk(), "Hoard 1 secret").agent(&options).start();
    let mut watch =
        Watch::start(&terminal, &jvm, "--every 500ms --count 4 --fail --out w-%n.html --out w.txt");
    for capture in 1..4 {
        watch.await_line(&format!("capture {capture} of 4"));
        jvm.order("2");
    }
    let (status, report) = watch.result();
    assert_eq!((status, report.captures.len(), report.program.as_deref()), (Some(4), 4, Some("Hoard")));
    assert_eq!(Vec::from_iter(report.steady_growth().map(|entry| &entry.holder)), ["Hoard.ITEMS"]);
    assert!(
        report.sets.is_empty()
            && report.retainers.is_none()
            && report.holders.is_none()
            && !report.has_values
    );
    assert!(
        terminal.read("w.txt").starts_with("1 thing grew ")
            && terminal.read("w.txt").contains("7 entries, was ")
    );
    assert_eq!(terminal.list(""), ["items.xml", "w-1.html", "w.txt"]);
    assert_eq!((jvm.load("dump"), jvm.report("1.json").counts()), (0, vec![7]));
    jvm.finish();
}

#[test]
fn it_shows_values_only_with_the_flag() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Growing collections leaking").start());
    for (flag, has_values) in [("--values", true), ("", false)] {
        let mut watch = Watch::start(&terminal, &jvm, &format!("--every 500ms --count 3 --out w.txt {flag}"));
        for capture in 1..3 {
            watch.await_line(&format!("capture {capture} of 3"));
            jvm.order("round");
        }
        let growth = watch.result().1.growth.unwrap();
        assert!(!growth.is_empty());
        assert_eq!(growth.iter().any(|entry| !entry.path.values.is_empty()), has_values);
        assert_eq!(terminal.read("w.txt").contains("for example"), has_values);
    }
    jvm.finish();
}

#[test]
fn it_samples_allocations_until_it_ends_however_it_ends() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Hoard 1").start());
    let is_sampling = |jvm: &Jvm| jvm.dump_with("<roots/>", "paths=0").allocation_interval.is_some();
    let await_the_end = |jvm: &Jvm| {
        let start = Instant::now();
        while is_sampling(jvm) || jvm.attach("threaddump", ["", "", ""]).contains("heapsets-allocations") {
            assert!(start.elapsed() < PATIENCE, "the sampling goes on");
        }
    };
    let mut watch = Watch::start(&terminal, &jvm, "--every 500ms --count 3 --allocations=64K --out w.txt");
    for capture in 1..3 {
        watch.await_line(&format!("capture {capture} of 3"));
        jvm.order("4");
    }
    let growth = watch.result().1.growth.unwrap();
    assert!(
        growth[0].allocations.as_ref().unwrap()[0].frames[0].starts_with("Hoard$Item.<init>(Hoard.java:")
    );
    assert!(terminal.read("w.txt").contains("called from Hoard.keep(Hoard.java:"));
    await_the_end(&jvm);
    for signal in [Signal::INT, Signal::KILL] {
        let mut watch = Watch::start(&terminal, &jvm, "--every 1h --allocations");
        watch.await_line("capture 1");
        assert!(is_sampling(&jvm));
        send(signal, watch.command.0.id());
        await_the_end(&jvm);
    }
    // Sampling that the JVM had before goes on.
    assert_eq!(jvm.load("allocations=1M"), 0);
    let report = Watch::start(&terminal, &jvm, "--count 1 --allocations=4K").result().1;
    assert_eq!(report.allocation_interval, Some(4096));
    let start = Instant::now();
    while jvm.dump_with("<roots/>", "paths=0").allocation_interval != Some(1 << 20) {
        assert!(start.elapsed() < PATIENCE, "the interval does not go back");
    }
    jvm.finish();
}

#[test]
fn an_interruption_or_the_end_of_the_jvm_gives_the_report_so_far() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Hoard 1").start());
    // Between two captures, and then while it does little else than capture.
    for (flags, signal, expected) in [("--fail", Signal::INT, 1), ("--every 1ms --count 0", Signal::TERM, 0)]
    {
        let mut watch = Watch::start(&terminal, &jvm, flags);
        watch.await_line("capture 1");
        send(signal, watch.command.0.id());
        watch.await_line("interrupted; this is the report so far");
        let (status, report) = watch.result();
        assert!(status == Some(expected) && !report.captures.is_empty() && report.warnings.is_empty());
    }
    let mut watch = Watch::start(&terminal, &jvm, "--every 1ms --count 0 --fail --out w.json");
    watch.await_line("capture 4");
    assert!(terminal.report("w.json").captures.len() >= 3);
    jvm.finish();
    watch.await_line("has ended; this is the report so far");
    let (status, report) = watch.result();
    assert_eq!((status, &report), (Some(0), &terminal.report("w.json")));
}

#[test]
fn a_failed_capture_does_not_lose_the_series() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Hoard 1").start());
    let mut watch = Watch::start(&terminal, &jvm, "--every 300ms --count 0");
    watch.await_line("capture 1");
    // The captures inherit the standing limit.
    assert_eq!(jvm.load("max-memory=1K,log=log"), 0);
    watch.await_line("failed");
    assert_eq!(jvm.load("max-memory=1G"), 0);
    watch.await_line(" live, ");
    assert_eq!(jvm.load("max-memory=1K"), 0);
    watch.await_line("3 captures in a row have failed");
    let (status, report) = watch.result();
    assert!(status == Some(1) && report.captures.len() >= 2);
    assert!(report.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::CaptureLeftOut));
    terminal.run(&format!("watch {}", jvm.pid())).said(1, "abandoned");
    jvm.finish();
}

#[test]
fn class_makes_a_set_and_suggests_the_whole_name() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Hoard 3").start());
    let odd = r#"a"/><roots/>&'"#;
    let report = terminal
        .dump(jvm.pid(), &format!("--class Hoard.Item --class ArrayList --class {odd} --class Hoard.Item"));
    assert_eq!((report.counts(), report.sets[2].name.as_str()), (vec![3, 0, 0], odd));
    assert_eq!(report.diagnostics[0].suggestion.as_deref(), Some("java.util.ArrayList"));
    terminal
        .run(&format!("dump {} --class items --sets items.xml", jvm.pid()))
        .said(1, "another set of that name");
    jvm.finish();
}

#[test]
fn periodic_starts_a_series_in_a_jvm_without_the_agent() {
    let (terminal, mut jvm) = (Terminal::new(), plain(newest_jdk(), "Hoard 1").start());
    terminal.run(&format!("periodic {} 10ms --growth --on heap:90% --out %n.json", jvm.pid())).said(0, "");
    while !terminal.path("2.json").exists() {
        jvm.order("0");
    }
    terminal
        .run(&format!("periodic {} 1s --out no/%n.json", jvm.pid()))
        .said(1, "now makes no periodic reports");
    terminal.run(&format!("periodic {} off", jvm.pid())).said(0, "");
    let report = terminal.report("2.json");
    assert_eq!((report.trigger, report.captures.len()), (Trigger::Periodic, 2));
    jvm.finish();
}

#[test]
fn run_gives_one_report_for_a_jvm_that_was_captured_many_times() {
    let terminal = Terminal::new();
    std::fs::create_dir(terminal.path("tmp")).unwrap();
    let java = |flags| {
        let mut command = terminal.command(&format!("run --growth {flags} --tmpdir tmp --out r.json --"));
        command.arg(newest_jdk().tool("java")).arg("-cp").arg(classes().join("app")).args(["Hoard", "1"]);
        command
    };
    Ran::of(java("--fail").stdin(Stdio::null())).said(1, "cannot tell steady growth from 1 capture");
    Ran::of(java("--max-memory 1M").stdin(Stdio::null())).said(1, "lacks the growth");
    let mut run = Running::start(&mut java("--every 10ms --on heap:90% --fail"));
    let files = || terminal.list("tmp").first().map(|folder| terminal.list(&format!("tmp/{folder}")));
    let mut seen = HashSet::new();
    while seen.len() < 4 {
        let reports = files().unwrap_or_default().into_iter().filter(|name| name.ends_with(".json"));
        seen.extend(reports);
    }
    // Each periodic report takes the place of the one before it.
    assert!(files().unwrap().iter().filter(|name| seen.contains(*name)).count() <= 2);
    drop(run.0.stdin.take());
    assert_eq!(run.status(), Some(0));
    let report = terminal.report("r.json");
    assert!(report.trigger == Trigger::Exit && report.captures.len() > 4);
}
