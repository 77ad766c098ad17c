//! `dump`, `generation` and `ps`.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use heapsets_formats::report::{Report, Trigger, Verdict};
use heapsets_java_tests::*;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::terminal::*;

fn listed(terminal: &Terminal, pid: u32) -> Value {
    serde_json::from_str::<Value>(&terminal.run(&format!("ps --json {pid}")).stdout).unwrap()["jvms"][0]
        .take()
}

#[test]
fn a_jvm_without_the_agent_reports_in_the_callers_terminal_and_folder() {
    for jdk in jdks() {
        // A file in the JVM's folder must not be read in place of the caller's file or a predefined set.
        let mut jvm = plain(jdk, "Hoard 3").file("items.xml", "<roots/>").file("lostui", "<roots/>").start();
        let (terminal, pid) = (Terminal::new(), jvm.pid());
        let before = listed(&terminal, pid);
        assert_eq!((&before["main"], &before["agent"]), (&json!("Hoard"), &json!(false)));
        assert!(
            before["java"].as_str().unwrap().trim_start_matches("1.").starts_with(&jdk.version.to_string())
        );

        let ran =
            terminal.run(&format!("dump {pid} --sets items.xml --sets lostui --out %p.json --out r.html"));
        assert!(
            ran.status == 4 && ran.stdout.contains("items: 3 objects") && ran.stdout.contains("ITEMS"),
            "{ran:#?}"
        );
        assert_eq!(terminal.report(&format!("{pid}.json")).counts(), [3, 0]);
        assert!(terminal.read("r.html").starts_with("<!doctype html>"));

        let odd = "it's 100%, a=b\\.xml";
        std::fs::write(terminal.path(odd), objects("Hoard$Item")).unwrap();
        let ran = Ran::of(terminal.command(&format!("dump {pid} --json --sets")).arg(odd));
        let report = Report::parse(ran.stdout.as_bytes()).unwrap();
        assert_eq!((ran.status, &*report.only().name, report.counts()), (0, "it's 100%, a=b\\", vec![3]));

        let agents = agents_in(pid);
        assert!(agents.len() == 1 && !Path::new(&agents[0]).parent().unwrap().exists(), "{agents:?}");
        assert!(!Path::new(&format!("/tmp/.attach_pid{pid}")).exists());
        assert!(terminal.run(&format!("ps {pid}")).stdout.ends_with("yes    Hoard\n"));
        assert_eq!(jvm.finish(), "");
    }
}

#[test]
fn with_no_sets_it_shows_what_retains_the_most_and_diff_what_grew() {
    let mut jvm = plain(newest_jdk(), "Hoard 20").start();
    let terminal = Terminal::new();
    let ran = terminal.run(&format!("dump {} --out %n.json", jvm.pid()));
    assert!(
        ran.status == 0 && ran.stdout.contains("Hoard$Item") && ran.stdout.contains("20.0 MB"),
        "{ran:#?}"
    );
    jvm.order("5");
    terminal.dump(jvm.pid(), "--out %n.json");
    let difference = terminal.run("diff 1.json 2.json").stdout;
    let parts = ["1. +5.0 MB, +10 objects", "Hoard.ITEMS", "25 entries, was 20"];
    assert!(parts.iter().all(|part| difference.contains(part)), "{difference}");
    jvm.finish();
}

#[test]
fn three_hundred_hooks_are_one_path_in_a_small_report() {
    for jdk in jdks() {
        let mut jvm = plain(jdk, "Leaks hooks").start();
        let terminal = Terminal::new();
        let report = terminal.dump(jvm.pid(), "--sets leaked-loaders --out r.txt --out r.json");
        let [path] = &report.only().paths[..] else { panic!("{report:#?}") };
        assert!(path.tally.objects == 300 && holders(path).starts_with("hooks"));
        assert!(terminal.read("r.txt").len() < 4_000 && terminal.read("r.json").len() < 10_000);
        jvm.order("fix");
        assert_eq!(terminal.dump(jvm.pid(), "--sets leaked-loaders").counts(), [0]);
        jvm.finish();
    }
}

#[test]
fn generations_are_those_of_the_agent_that_the_jvm_has() {
    for (jdk, at_start) in jdks().iter().flat_map(|jdk| [(jdk, true), (jdk, false)]) {
        let terminal = Terminal::new();
        let mut jvm = match at_start {
            true => plain(jdk, "Hoard 1")
                .flags("-XX:+StartAttachListener")
                .agent(&format!("sets={},on=signal", terminal.path("items.xml").display())),
            false => plain(jdk, "Hoard 1"),
        }
        .start();
        let pid = jvm.pid();
        if at_start {
            assert_eq!(jvm.load("generation=warm,generations=Hoard$Item"), 0);
        } else {
            terminal.run(&format!("generation {pid} warm --generations Hoard$Item")).said(0, "");
        }
        jvm.order("2");
        Ran::of(terminal.command(&format!("generation {pid}")).arg("load, then=dump")).said(0, "");
        jvm.order("4");
        terminal
            .run(&format!("generation {pid} more --generations other.*"))
            .said(1, "reset the generations first");

        let report = terminal.dump(pid, if at_start { "" } else { "--sets items.xml" });
        let ages: Vec<_> =
            report.only().generations.iter().map(|part| (&*part.name, part.tally.objects)).collect();
        assert_eq!(ages, [("#1: JVM initialization", 1), ("#2: warm", 2), ("#3: load, then=dump", 4)]);
        terminal.run(&format!("generation {pid} --reset")).said(0, "");
        assert_eq!(terminal.dump(pid, "--sets items.xml").generations.len(), 1);
        assert_eq!(agents_in(pid).len(), 1);
        assert_eq!(jvm.finish(), "");
    }
}

#[test]
fn a_capture_that_is_cut_short_is_no_success() {
    let mut jvm = plain(newest_jdk(), "Hoard 0").start();
    let terminal = Terminal::new();
    assert_eq!(
        terminal.dump(jvm.pid(), "--sets items.xml --max-memory 1K").only().verdict,
        Verdict::Inconclusive
    );
    let ran = terminal.run(&format!("dump {} --max-memory 1K", jvm.pid()));
    assert!(ran.status == 1 && ran.stdout.matches("abandoned").count() == 1, "{ran:#?}");
    jvm.finish();
}

#[test]
fn several_commands_at_once_wake_a_jvm_once() {
    let mut jvm = plain(newest_jdk(), "Hoard 1").start();
    let terminal = Terminal::new();
    let dump = format!("dump {} --sets items.xml", jvm.pid());
    let dumps = [(); 4].map(|()| Running::start(&mut terminal.command(&dump)));
    assert_eq!(dumps.map(|mut dump| dump.status()), [Some(4); 4]);
    // A second signal would have put a thread dump on its output.
    jvm.finish();
}

#[test]
fn a_long_wait_shows_progress_keeps_its_files_private_and_ends_with_the_jvm() {
    let jvm = plain(newest_jdk(), "Hoard 1").flags("-XX:+StartAttachListener").start();
    let terminal = Terminal::new();
    std::fs::create_dir(terminal.path("a b,%")).unwrap();
    // The JVM serves one caller at a time, and this one says nothing.
    let _first = UnixStream::connect(format!("/tmp/.java_pid{}", jvm.pid())).unwrap();
    let mut command = terminal.command(&format!("dump {} --sets items.xml --tmpdir", jvm.pid()));
    let mut dump = Running::start(command.arg("a b,%"));
    let mut said = dump.stderr();
    assert!(said.next().unwrap().contains("s so far"));

    let mode = |name: &str| terminal.path(name).metadata().unwrap().permissions().mode() & 0o777;
    let folders = terminal.list("a b,%");
    assert_eq!(folders.len(), 2);
    for folder in folders.iter().map(|name| format!("a b,%/{name}")) {
        assert_eq!(mode(&folder), 0o700);
        assert!(terminal.list(&folder).iter().all(|name| mode(&format!("{folder}/{name}")) == 0o600));
    }
    send(Signal::KILL, jvm.pid());
    assert!(said.last().unwrap().contains("before it answered"));
    assert_eq!((dump.status(), terminal.list("a b,%")), (Some(1), vec![]));
    std::fs::remove_file(format!("/tmp/.java_pid{}", jvm.pid())).unwrap();
}

#[test]
fn a_dump_without_its_overview_is_no_success() {
    let mut jvm = plain(newest_jdk(), "Heaps chain 200000").start();
    let terminal = Terminal::new();
    // It searches for a limit that is enough for the capture, but not for the overview.
    let (mut too_little, mut enough) = (1, 256 << 20);
    let (ran, limit) = loop {
        let limit = (too_little + enough) / 2;
        assert!(limit > too_little, "no limit leaves out only the overview");
        let ran = terminal.run(&format!("dump {} --json --max-memory {limit}", jvm.pid()));
        match Report::parse(ran.stdout.as_bytes()).unwrap() {
            report if report.is_abandoned() => too_little = limit,
            report if report.retainers.is_some() => enough = limit,
            _ => break (ran, limit),
        }
    };
    assert!(ran.status == 1 && ran.stdout.contains("retainers-left-out"), "{ran:#?}");
    assert_eq!(jvm.load(&format!("dump,retainers,max-memory={limit}")), 2);
    jvm.finish();
}

#[test]
fn a_jvm_can_be_named_by_its_main_class_or_jar() {
    let terminal = Terminal::new();
    // No other JVM of this machine has the folder's random name in its main class or jar.
    let (jar, unique) = (terminal.path("heaps.jar"), terminal.path(""));
    let mut pack = Command::new(newest_jdk().tool("jar"));
    Ran::of(pack.arg("cfe").arg(&jar).args(["Heaps", "-C"]).arg(classes().join("app")).arg(".")).said(0, "");
    let dump = || Ran::of(terminal.command("dump --json --sets items.xml").arg(&unique));
    dump().said(1, "no JVM has");

    let start = || plain(newest_jdk(), &format!("-jar {} chain 300000", jar.display())).start();
    let mut first = start();
    assert_eq!(Report::parse(dump().stdout.as_bytes()).unwrap().pid, first.pid());
    // The copy in which the agent reads the heap has the same command line, but is no JVM to attach to.
    let forked = format!("dump {} --sets items.xml --snapshot on --walker jvmti", first.pid());
    let mut forked = Running::start(&mut terminal.command(&forked));
    while forked.0.try_wait().unwrap().is_none() {
        assert_eq!(terminal.run("ps --json").stdout.matches(jar.to_str().unwrap()).count(), 1);
    }
    assert_eq!(forked.status(), Some(0));
    let mut second = start();
    let ambiguous = dump();
    ambiguous.said(1, "2 JVMs match");
    for jvm in [&mut first, &mut second] {
        ambiguous.said(1, &format!(" {}  ", jvm.pid()));
        jvm.finish();
    }
    terminal.run("dump 0").said(2, "a process id or a main class");
}

#[test]
fn periodic_reports_can_be_turned_off_and_on() {
    let terminal = Terminal::new();
    let options = format!("sets={},out=%n.json,every=1ms,log=log", terminal.path("items.xml").display());
    let mut jvm = plain(newest_jdk(), "Hoard 1").agent(&options).start();
    let periodic = |every| terminal.run(&format!("periodic {} {every}", jvm.pid())).said(0, "");
    let next =
        || (1..).map(|number| jvm.path(&format!("{number}.json"))).find(|file| !file.exists()).unwrap();
    periodic("off");
    let first_after = next();
    periodic("1ms");
    while !first_after.exists() {
        std::thread::yield_now();
    }
    periodic("off");
    let (last, logged) = (next(), jvm.read("log").len());
    jvm.finish();
    assert_eq!(Report::parse(&std::fs::read(last).unwrap()).unwrap().trigger, Trigger::Exit);
    assert!(jvm.read("log").len() > logged, "the JVM has kept its own log");
}
