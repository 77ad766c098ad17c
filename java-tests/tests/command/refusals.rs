//! Processes that `dump` must leave alone. A JVM that gets a needless signal prints a thread dump, and then
//! `finish` fails.

use std::os::unix::net::UnixListener;
use std::process::Command;

use heapsets_java_tests::*;
use heapsets_os::testing::thread_ids;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};

use crate::terminal::*;

#[test]
fn a_process_that_is_no_jvm_gets_no_signal() {
    let terminal = Terminal::new();
    std::os::unix::fs::symlink("/bin/sh", terminal.path("java")).unwrap();
    let script = "trap 'echo signalled' QUIT; echo ready; read -r line; echo unharmed";
    let mut impostor = Running::start(Command::new(terminal.path("java")).args(["-c", script]));
    let (mut said, pid) = (impostor.stdout(), impostor.0.id());
    assert_eq!(said.next().unwrap(), "ready");
    terminal.run(&format!("dump {pid}")).said(1, "(java) is not a JVM");
    terminal.run(&format!("ps {pid}")).said(0, "no JVM found");
    drop(impostor.0.stdin.take());
    assert_eq!(Vec::from_iter(said), ["unharmed"]);

    let child = WaitId::Pid(Pid::from_child(&impostor.0));
    waitid(child, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
    terminal.run(&format!("dump {pid}")).said(1, "has ended");
    // This number is above the kernel's highest process id.
    terminal.run("dump 99999999").said(1, "there is no process 99999999");
}

#[test]
fn a_jvm_that_bars_attaching_gets_no_signal() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let barred = "-XX:+DisableAttachMechanism";
        for launch in [
            plain(jdk, "Hoard 0").file("flags", "+DisableAttachMechanism").flags("-XX:Flags=flags"),
            plain(jdk, "Hoard 0").flags("-XX:-UsePerfData").env("JAVA_TOOL_OPTIONS", barred),
        ] {
            let mut jvm = launch.start();
            terminal.run(&format!("dump {}", jvm.pid())).said(1, barred);
            jvm.finish();
        }
    }
    for jdk in jdks_since(21) {
        let mut jvm = plain(jdk, "Hoard 0").flags("-XX:-EnableDynamicAgentLoading").start();
        terminal.run(&format!("dump {}", jvm.pid())).said(1, "start it with -XX:+EnableDynamicAgentLoading");
        jvm.finish();
    }
}

#[test]
fn a_jvm_that_leaves_signals_alone_is_reached_only_through_its_socket() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let mut jvm = plain(jdk, "Hoard 1").flags("-Xrs -XX:-UsePerfData").start();
        assert_eq!(terminal.dump(jvm.pid(), "--sets items.xml").counts(), [1]);
        std::fs::remove_file(format!("/tmp/.java_pid{}", jvm.pid())).unwrap();
        terminal.run(&format!("dump {}", jvm.pid())).said(1, "-Xrs");
        jvm.finish();
    }
}

#[test]
fn the_programs_own_arguments_are_not_taken_for_flags() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let launch = plain(jdk, "Hoard 1 -Xrs -XX:+DisableAttachMechanism").flag("-Dchild=-Xmx1g -Xrs");
        let mut jvm = launch.flags("-XX:+PerfDisableSharedMem").start();
        assert_eq!(terminal.dump(jvm.pid(), "--sets items.xml").counts(), [1]);
        jvm.finish();
    }
}

#[test]
fn a_jvm_that_is_starting_is_waited_for() {
    let terminal = Terminal::new();
    for (jdk, counters) in
        jdks().iter().flat_map(|jdk| [(jdk, "-XX:+UsePerfData"), (jdk, "-XX:-UsePerfData")])
    {
        let mut jvm = plain(jdk, "Hoard 0")
            .flags("-XX:+UnlockDiagnosticVMOptions -XX:+PauseAtStartup")
            .flags(counters)
            .spawn();
        let pause = jvm.path(&format!("vm.paused.{}", jvm.pid()));
        while !pause.exists() {
            std::thread::yield_now();
        }
        let mut dump = Running::start(&mut terminal.command(&format!("dump {} --sets items.xml", jvm.pid())));
        let mut said = dump.stderr();
        assert!(said.next().unwrap().contains("to finish starting"));
        std::fs::remove_file(pause).unwrap();
        assert_eq!((dump.status(), &*jvm.line()), (Some(0), "ready"), "{:?}", said.last());
        jvm.finish();
    }
}

#[test]
fn mistakes_are_found_before_the_jvm_is_touched() {
    let mut jvm = plain(newest_jdk(), "Hoard 0").flags("-XX:-UsePerfData").start();
    let (terminal, pid) = (Terminal::new(), jvm.pid());
    std::fs::write(terminal.path("bad.xml"), "<objcts class='a'/>").unwrap();
    for (arguments, message) in [
        ("--sets bad.xml", "\n --> bad.xml:1:2\n"),
        ("--sets leeks", "did you mean the predefined set `leaks`?"),
        ("--out nowhere/r.json", "its folder does not exist"),
        ("--out r.pdf", ".json or .html"),
        ("--max-pause 5", "with its unit"),
        ("--tmpdir nowhere", "with --tmpdir"),
    ] {
        terminal.run(&format!("dump {pid} {arguments}")).said(1, message);
    }
    let thread = thread_ids(pid).unwrap().into_iter().find(|&thread| thread != pid).unwrap();
    terminal.run(&format!("dump {thread}")).said(1, &format!("is a thread of process {pid}"));

    send(Signal::STOP, pid);
    waitid(WaitId::Pid(Pid::from_raw(pid as i32).unwrap()), WaitIdOptions::STOPPED).unwrap();
    terminal.run(&format!("dump {pid}")).said(1, "is stopped");
    send(Signal::CONT, pid);

    let socket = UnixListener::bind(format!("/tmp/.java_pid{pid}")).unwrap();
    terminal.run(&format!("dump {pid}")).said(1, "another process than JVM");
    assert!(agents_in(pid).is_empty());
    // The file stays behind, as that of a killed process does.
    drop(socket);
    assert_eq!(terminal.dump(pid, "--sets items.xml").counts(), [0]);
    jvm.finish();
}
