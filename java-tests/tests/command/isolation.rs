//! JVMs in namespaces of their own, as in a container, and JVMs of another user.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use heapsets_java_tests::*;
use heapsets_os::testing::{container, enter_container};

use crate::terminal::*;

/// A user id that owns no files. It need not have a name.
const OTHER_USER: u32 = 54321;

/// Runs `Hoard 2` as pid 1, with a /tmp and a /var/tmp of its own. Returns its pid as seen from here.
fn contain(jdk: &Jdk, tmp_options: &str, flags: &str) -> (Running, u32) {
    let script = format!(
        "mount -t tmpfs none /var/tmp &&
         cp -r . /var/tmp/app && mount -t tmpfs -o {tmp_options} none /tmp && cd /var/tmp/app && exec \"$0\" {flags} Hoard 2"
    );
    let mut command = container(&script);
    command.arg(jdk.tool("java")).current_dir(classes().join("app"));
    let mut container = Running::start(&mut command);
    let mut said = container.stdout();
    let pid = said.next().unwrap().parse().unwrap();
    assert_eq!(said.next().unwrap(), "ready");
    (container, pid)
}

#[test]
fn a_jvm_in_a_container_is_reached_from_outside() {
    if !has_containers() {
        return;
    }
    let terminal = Terminal::new();
    for jdk in jdks() {
        let (_container, pid) = contain(jdk, "rw", "");
        for _ in 0..2 {
            assert_eq!(terminal.dump(pid, "--sets items.xml --out %p.txt").counts(), [2]);
        }
        assert!(terminal.path(&format!("{pid}.txt")).exists() && agents_in(pid).len() == 1);

        let (_container, pid) = contain(jdk, "noexec", "");
        terminal.run(&format!("dump {pid}")).said(1, "/tmp is mounted noexec");
        assert_eq!(terminal.dump(pid, "--sets items.xml --tmpdir /var/tmp").counts(), [2]);
    }
}

#[test]
fn a_read_only_tmp_needs_tmpdir_and_a_jvm_that_listens() {
    if !has_containers() {
        return;
    }
    let terminal = Terminal::new();
    let (_container, pid) = contain(newest_jdk(), "ro", "");
    terminal.run(&format!("dump {pid} --tmpdir /var/tmp")).said(1, "cannot make its attach socket");

    // A file that is open for writing would make the remount fail.
    let (_container, pid) = contain(newest_jdk(), "rw", "-XX:-UsePerfData");
    assert_eq!(terminal.dump(pid, "--sets items.xml").counts(), [2]);
    Ran::of(enter_container(pid).args(["mount", "-o", "remount,bind,ro", "/tmp"])).said(0, "");
    terminal.run(&format!("dump {pid}")).said(1, "with --tmpdir");
    assert_eq!(terminal.dump(pid, "--sets items.xml --tmpdir /var/tmp").counts(), [2]);
}

/// It runs in a container, where the only JVMs are the test's.
#[test]
fn ps_lists_every_jvm_and_nothing_else() {
    if !has_containers() {
        return;
    }
    let terminal = Terminal::new();
    let script = r#"mkfifo input output; exec 3<>input 4<>output
        for count in 1 2; do "$0" -XX:-UsePerfData -cp "$1" Hoard $count <&3 >&4 & read -r _ <&4; done; "$2" ps"#;
    let mut shell = container(script);
    shell.args([newest_jdk().tool("java"), classes().join("app")]).arg(command().get_program());
    let ran = Ran::of(shell.current_dir(terminal.path("")));
    // The first line is the container's, and the first column is the process id.
    let rows: Vec<Vec<_>> =
        ran.stdout.lines().skip(1).map(|line| line.split_whitespace().skip(1).collect()).collect();
    let jvm = ["root", "?", "no", "Hoard"];
    assert_eq!(rows, [["USER", "JAVA", "AGENT", "MAIN"], jvm, jvm], "{ran:#?}");
}

#[test]
fn root_reaches_another_users_jvm_and_others_are_told_who_can() {
    let as_other = |command: &mut Command, user| Running::start(command.uid(user).gid(user).current_dir("/"));
    let can_run = |jdk: &Jdk| Command::new(jdk.tool("java")).arg("-version").uid(OTHER_USER).output().is_ok();
    let jdks = jdks_where("root, and a JDK that every user can run", can_run);
    let public =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir_in("/tmp").unwrap();
    let mut copy = Command::new("cp");
    copy.arg("-r").arg(classes().join("app")).arg(command().get_program()).arg(public.path());
    Ran::of(&mut copy).said(0, "");
    let terminal = Terminal::new();
    for jdk in jdks {
        let mut java = Command::new(jdk.tool("java"));
        java.args(["-XX:-UsePerfData", "-cp"]).arg(public.path().join("app")).args(["Hoard", "2"]);
        let mut jvm = as_other(&mut java, OTHER_USER);
        let (mut said, pid) = (jvm.stdout(), jvm.0.id());
        assert_eq!(said.next().unwrap(), "ready");

        let heapsets = |verb: &str| {
            as_other(
                Command::new(public.path().join("heapsets")).args([verb, &pid.to_string()]),
                OTHER_USER + 1,
            )
        };
        let denial = heapsets("dump").stderr().next().unwrap();
        assert!(denial.contains("permission denied") && denial.contains("sudo -u"), "{denial}");
        assert!(heapsets("ps").stdout().last().unwrap().ends_with("?      Hoard"));

        assert_eq!(terminal.dump(pid, "--sets items.xml --out r.txt").counts(), [2]);
        assert_eq!(terminal.path("r.txt").metadata().unwrap().uid(), 0);
        drop(jvm.0.stdin.take());
        assert_eq!((said.next(), jvm.status()), (None, Some(0)));
    }
}
