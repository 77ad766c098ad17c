//! Commands that are interrupted, killed or run at once, and JVMs that stop. Nothing may pile up in the JVM or in
//! the temporary folder.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use heapsets_formats::protocol::REQUEST_FILE_NAME;
use heapsets_java_tests::*;
use rustix::process::Signal;

use crate::terminal::*;

/// A terminal with the folder `tmp`, for the command's files.
fn terminal() -> Terminal {
    let terminal = Terminal::new();
    std::fs::create_dir(terminal.path("tmp")).unwrap();
    terminal
}

/// A JVM whose heap takes the `jvmti` walker long enough for a test to step in.
fn large_jvm() -> Jvm {
    plain(newest_jdk(), "Heaps chain 3000000").start()
}

/// Starts a dump, and returns it with its folder once the agent has begun, which it shows by opening its log.
fn dump_at_work(terminal: &Terminal, jvm: &Jvm) -> (Running, PathBuf) {
    let dump =
        Running::start(&mut terminal.command(&format!("dump {} --walker jvmti --tmpdir tmp", jvm.pid())));
    loop {
        let mut folders = terminal.list("tmp").into_iter().map(|name| terminal.path("tmp").join(name));
        match folders.find(|folder| folder.join("agent.heapsets.jsonl").exists()) {
            Some(folder) => return (dump, folder),
            None => std::thread::yield_now(),
        }
    }
}

#[test]
fn an_interruption_cancels_the_capture() {
    let (terminal, mut jvm) = (terminal(), large_jvm());
    let (mut dump, _) = dump_at_work(&terminal, &jvm);
    send(Signal::TERM, dump.0.id());
    let said = dump.stderr().last().unwrap();
    assert!(said.contains("has cancelled the request"), "{said}");
    assert_eq!((dump.status(), terminal.list("tmp")), (Some(143), vec![]));
    assert_eq!(jvm.finish(), "");
}

#[test]
fn a_jvm_that_stops_during_a_capture_gives_a_timeout() {
    let (terminal, mut jvm) = (terminal(), large_jvm());
    let (mut dump, folder) = dump_at_work(&terminal, &jvm);
    send(Signal::STOP, jvm.pid());
    let said = dump.stderr().last().unwrap();
    assert!(said.contains("timed out") && said.contains("kill -CONT"), "{said}");
    assert_eq!((dump.status(), folder.join(REQUEST_FILE_NAME).exists()), (Some(1), false));
    send(Signal::CONT, jvm.pid());
    terminal.run(&format!("generation {} --reset --tmpdir tmp", jvm.pid())).said(0, "");
    assert_eq!((terminal.list("tmp"), jvm.finish()), (vec![], String::new()));
}

#[test]
fn a_request_that_waits_for_its_turn_is_never_carried_out_once_its_command_has_ended() {
    let terminal = terminal();
    for jdk in jdks() {
        let mut jvm = plain(jdk, "Hoard 1").flags("-XX:+StartAttachListener").start();
        // The JVM serves one caller at a time, and this one takes its time.
        let mut first = UnixStream::connect(format!("/tmp/.java_pid{}", jvm.pid())).unwrap();
        let start = || Running::start(&mut terminal.command(&format!("dump {} --tmpdir tmp", jvm.pid())));
        let mut killed = start();
        assert!(killed.stderr().next().unwrap().contains("to take the request"));
        drop(killed);
        let mut dump = start();
        let mut said = dump.stderr();
        assert!(said.next().unwrap().contains("to take the request"));
        send(Signal::TERM, dump.0.id());
        assert!(said.last().unwrap().contains("before the JVM got the request"));
        assert_eq!((dump.status(), terminal.list("tmp")), (Some(143), vec![]));

        first.write_all(b"1\0properties\0\0\0\0").unwrap();
        std::io::copy(&mut first, &mut std::io::sink()).unwrap();
        jvm.attach("properties", [""; 3]);
        assert_eq!((agents_in(jvm.pid()), jvm.finish()), (vec![], String::new()));
    }
}

#[test]
fn commands_at_once_and_killed_ones_leave_one_library_and_no_folder() {
    let (terminal, mut jvm) = (terminal(), large_jvm());
    let quick = |tmpdir| terminal.command(&format!("generation {} --reset --tmpdir {tmpdir}", jvm.pid()));
    for _ in 0..2 {
        let commands = [(); 4].map(|()| Running::start(&mut quick("tmp")));
        assert_eq!(commands.map(|mut command| command.status()), [Some(0); 4]);
        assert_eq!(terminal.list("tmp"), [""; 0]);

        drop(dump_at_work(&terminal, &jvm));
        assert_eq!(terminal.list("tmp").len(), 2);
    }
    Ran::of(&mut quick("tmp")).said(0, "");
    Ran::of(&mut quick(".")).said(0, "");
    assert_eq!((terminal.list("tmp"), agents_in(jvm.pid()).len()), (vec![], 1));
    assert_eq!(jvm.finish(), "");
}

#[test]
fn a_folder_that_is_not_the_commands_own_is_neither_used_nor_removed() {
    let (terminal, mut jvm) = (terminal(), plain(newest_jdk(), "Hoard 1").start());
    let dump = || assert_eq!(terminal.dump(jvm.pid(), "--sets items.xml --tmpdir tmp").counts(), [1]);
    dump();
    let library = agents_in(jvm.pid()).remove(0);
    let folder = Path::new(&library).parent().unwrap();
    std::fs::create_dir(folder).unwrap();
    std::fs::write(&library, "not a library").unwrap();
    // With a command's own mode, only the owner tells it apart. Giving it away takes root.
    if std::os::unix::fs::chown(folder, Some(54321), None).is_ok() {
        std::fs::set_permissions(folder, Permissions::from_mode(0o1700)).unwrap();
    }
    std::fs::create_dir(terminal.path("tmp/heapsets-findings")).unwrap();
    dump();
    dump();
    assert_eq!((terminal.list("tmp").len(), agents_in(jvm.pid()).len()), (2, 2));
    assert_eq!(std::fs::read_to_string(&library).unwrap(), "not a library");
    jvm.finish();
}

#[test]
fn the_folder_of_a_killed_run_stays_only_while_its_processes_need_it() {
    let terminal = terminal();
    let mut command = terminal.command("run --sets items.xml --tmpdir tmp -- sh -c");
    let mut run = Running::start(command.arg("echo started; read -r _"));
    let (mut said, input) = (run.stdout(), run.0.stdin.take());
    assert_eq!(said.next().unwrap(), "started");
    drop(run);
    let folders_after_another_run = || {
        terminal.run("run --sets items.xml --tmpdir tmp -- true").said(1, "no JVM reported");
        terminal.list("tmp").len()
    };
    assert_eq!(folders_after_another_run(), 1);
    drop(input);
    assert_eq!((said.next(), folders_after_another_run()), (None, 0));
}
