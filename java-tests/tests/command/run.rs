//! `heapsets run`, which starts a command and checks its JVMs.

use std::io::Write;
use std::process::Command;

use heapsets_java_tests::*;
use rustix::process::Signal;

use crate::terminal::*;

/// `heapsets run` around a script, in which `java` is that of `jdk` and knows the test programs.
fn script(terminal: &Terminal, jdk: &Jdk, flags: &str, script: &str) -> Command {
    let mut command = terminal.command(&format!("run --sets items.xml {flags} -- sh -c"));
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([jdk.tool("")].into_iter().chain(std::env::split_paths(&path))).unwrap();
    command.arg(script).env("PATH", path).env("CLASSPATH", classes().join("app"));
    command
}

#[test]
fn the_status_tells_of_the_budget_and_the_output_is_the_programs() {
    let terminal = Terminal::new();
    let awkward = "it's \"100%\", and\\";
    std::fs::create_dir(terminal.path(awkward)).unwrap();
    for jdk in jdks() {
        let mut command = terminal.command("run --sets items.xml --tmpdir");
        command.arg(awkward).arg("--").arg(jdk.tool("java")).arg("-cp").arg(classes().join("app"));
        let ran = Ran::of(command.args(["Hoard", "2"]).env("JAVA_TOOL_OPTIONS", "-Dfarewell=bye"));
        ran.said(4, "\nitems: 2 objects");
        assert_eq!((&*ran.stdout, terminal.list(awkward)), ("ready\nbye\n", vec![]));

        Ran::of(&mut script(&terminal, jdk, "--out r.json", "cd / && java Hoard 0")).said(0, "wrote r.json");
        assert_eq!(terminal.report("r.json").counts(), [0]);
    }
}

#[test]
fn each_jvm_of_a_script_gets_its_report_and_any_of_them_fails_the_run() {
    let terminal = Terminal::new();
    std::fs::create_dir(terminal.path("out")).unwrap();
    let jvms = "java Hoard 1 & java Hoard 2; wait; java Hoard 0";
    let ran = Ran::of(&mut script(&terminal, newest_jdk(), "--out out/r.json --out out/%p.txt", jvms));
    ran.said(4, "3 JVMs reported; 2 over budget");
    let mut counts = Vec::new();
    for name in terminal.list("out").iter().filter(|name| name.ends_with(".json")) {
        let report = terminal.report(&format!("out/{name}"));
        assert!(
            *name == format!("r-{}.json", report.pid)
                && terminal.path(&format!("out/{}.txt", report.pid)).exists()
        );
        counts.extend(report.counts());
    }
    counts.sort_unstable();
    assert_eq!(counts, [0, 1, 2]);
}

#[test]
fn the_commands_own_failure_comes_first_and_a_missing_report_is_an_error() {
    let terminal = Terminal::new();
    let killed = "mkfifo in out; exec 3<>in; java -XX:-UsePerfData Hoard 1 <&3 >out & read -r _ <out; kill -9 $!; wait";
    for (commands, status, message) in [
        ("echo exit 7 | java Hoard 1", 7, "items: 1 object"),
        ("true", 1, "no JVM reported"),
        ("exit 3", 3, "failed with status 3 before any JVM"),
        ("kill -9 $$", 137, "no JVM reported"),
        ("java Hoard 1; rm -r heapsets-*", 1, "was removed or emptied"),
        (&format!("java Hoard 0; {killed}"), 1, "ended without a report"),
    ] {
        Ran::of(&mut script(&terminal, newest_jdk(), "--tmpdir .", commands)).said(status, message);
    }
    terminal.run("run --sets leaks -- ./nothing").said(127, "cannot run ./nothing");
    terminal.run("run --sets nothing.xml -- touch started").said(1, "cannot read the set file");
    assert!(!terminal.path("started").exists());
}

#[test]
fn a_jvm_that_outlives_the_command_is_waited_for_a_while() {
    let terminal = Terminal::new();
    // This one reads the test's pipe, so it ends when the test does.
    let daemon = "mkfifo out; exec 3<&0; java Hoard 1 <&3 >out 2>/dev/null & read -r _ <out; echo started";
    for (ends_soon, status, message) in [(true, 4, "items: 1 object"), (false, 1, "is still running")] {
        let _ = std::fs::remove_file(terminal.path("out"));
        let mut run = Running::start(&mut script(&terminal, newest_jdk(), "--tmpdir .", daemon));
        assert_eq!(run.stdout().next().unwrap(), "started");
        run.0.stdin.take_if(|_| ends_soon);
        assert!(run.stderr().any(|line| line.contains(message)));
        assert_eq!(run.status(), Some(status));
    }
}

#[test]
fn a_jvm_that_starts_in_the_background_is_judged() {
    let terminal = Terminal::new();
    let ran = Ran::of(&mut script(&terminal, newest_jdk(), "", "java Hoard 0; java Hoard 1 &"));
    ran.said(4, "2 JVMs reported; 1 over budget");
}

#[test]
fn a_jvms_own_agent_options_add_to_those_of_the_run() {
    let terminal = Terminal::new();
    let own =
        format!("java -agentpath:{}=sets=lostui,on=signal,out=own.json Hoard 1", agent_library().display());
    Ran::of(&mut script(&terminal, newest_jdk(), "", &own)).said(4, "items: 1 object");
    assert_eq!(terminal.report("own.json").counts(), [1, 0]);
}

#[test]
fn signals_and_input_reach_the_jvm_and_dump_finds_its_agent() {
    let terminal = Terminal::new();
    for (signal, status) in [(Signal::TERM, 143), (Signal::HUP, 129)] {
        let commands = "echo $$; exec java -Dfarewell=bye Hoard 1";
        let mut run = Running::start(&mut script(&terminal, newest_jdk(), "--out r.json", commands));
        let mut said = run.stdout();
        let pid = said.next().unwrap().parse().unwrap();
        writeln!(run.0.stdin.as_ref().unwrap(), "2").unwrap();
        assert_eq!(Vec::from_iter(said.by_ref().take(2)), ["ready", "done"]);
        assert_eq!((terminal.dump(pid, "").counts(), agents_in(pid).len()), (vec![3], 1));
        send(signal, run.0.id());
        assert_eq!((said.next().unwrap(), run.status()), ("bye".to_owned(), Some(status)));
        assert_eq!(terminal.report("r.json").pid, pid);
    }
}

#[test]
fn a_script_that_keeps_a_signal_from_its_jvm_is_named_as_the_cause() {
    let terminal = Terminal::new();
    let mut run = Running::start(&mut script(&terminal, newest_jdk(), "--tmpdir .", "java Hoard 1; true"));
    assert_eq!(run.stdout().next().unwrap(), "ready");
    send(Signal::TERM, run.0.id());
    let mut said = run.stderr();
    assert!(said.find(|line| line.contains("is still running")).unwrap().contains("`exec java"));
    assert_eq!(run.status(), Some(143));
}

/// JDK 8 ignores a variable of more than 1,023 bytes, and the flags after its 64th.
#[test]
fn neither_long_options_nor_a_full_variable_lose_the_agent_or_the_users_flags() {
    let (terminal, oldest) = (Terminal::new(), jdks().iter().min_by_key(|jdk| jdk.version).unwrap());
    let long = format!("-Dfill={} -Dfarewell=bye", "x".repeat(990));
    let many = format!("{}-Dfarewell=bye", "-Da ".repeat(63));
    for own in ["-Dfarewell=bye", &long, &many] {
        let mut command = script(&terminal, oldest, &"--sets leaks ".repeat(40), "java Hoard 1");
        let ran = Ran::of(command.env("JAVA_TOOL_OPTIONS", own));
        ran.said(4, "items: 1 object");
        assert_eq!(ran.stdout, "ready\nbye\n");
        assert_eq!(ran.stderr.contains("Picked up _JAVA_OPTIONS"), own.len() > 100, "{ran:#?}");
    }
    let mut command = script(&terminal, oldest, "", "touch started");
    Ran::of(command.env("JAVA_TOOL_OPTIONS", &long).env("_JAVA_OPTIONS", &many)).said(1, "has room");
    assert!(!terminal.path("started").exists());
}

#[test]
fn a_jvm_that_writes_a_class_archive_is_named_as_the_cause() {
    let terminal = Terminal::new();
    if let Some(jdk) = jdks_since(17).first() {
        let mut command = terminal.command("run --sets leaks --");
        let ran =
            Ran::of(command.arg(jdk.tool("java")).args(["-XX:ArchiveClassesAtExit=app.jsa", "-version"]));
        ran.said(1, "because of -XX:ArchiveClassesAtExit");
    }
}

#[test]
fn the_overview_needs_no_sets() {
    let terminal = Terminal::new();
    for (flags, status, message) in [
        ("--retainers", 0, "What retains the most memory"),
        ("--retainers --max-memory 1K", 1, "lacks the overview"),
        ("", 2, "--sets"),
    ] {
        let mut command = terminal.command(&format!("run {flags} --"));
        Ran::of(command.arg(newest_jdk().tool("java")).arg("-version")).said(status, message);
    }
}

#[test]
fn maven_is_a_command_like_any_other() {
    if Command::new("mvn").arg("--version").output().is_err() {
        return missing_tool("Maven");
    }
    let terminal = Terminal::new();
    let pom = "<project><modelVersion>4.0.0</modelVersion>
        <groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>";
    std::fs::write(terminal.path("pom.xml"), pom).unwrap();
    std::fs::write(terminal.path("realms.xml"), objects("org.codehaus.plexus.classworlds.realm.ClassRealm"))
        .unwrap();
    let ran = terminal.run("run --sets realms.xml --out r.json -- mvn --batch-mode --offline validate");
    assert!(ran.status == 0 && ran.stdout.contains("BUILD SUCCESS"), "{ran:#?}");
    assert!(terminal.report("r.json").only().tally.objects > 0);
}
