//! A user at a terminal, in a folder of their own.

use std::io::{BufRead, BufReader, Lines, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use heapsets_formats::report::Report;
use heapsets_java_tests::*;
use heapsets_os::testing::loaded_code;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// A set that fails if the program `Hoard` keeps any item.
const ITEMS: &str = "<set name='items' max-objects='0'><objects class='Hoard$Item'/></set>";

pub struct Terminal(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A process that is killed if the test fails.
pub struct Running(pub Child);

impl Terminal {
    /// Makes a terminal whose folder has `items.xml`.
    pub fn new() -> Self {
        let terminal = Self(TempDir::new().unwrap());
        std::fs::write(terminal.path("items.xml"), ITEMS).unwrap();
        terminal
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn report(&self, name: &str) -> Report {
        Report::parse(self.read(name).as_bytes()).unwrap()
    }

    /// The files of a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `heapsets` with arguments that are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = command();
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("JAVA_TOOL_OPTIONS");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Checks that the status follows the verdicts.
    pub fn dump(&self, pid: u32, arguments: &str) -> Report {
        let ran = self.run(&format!("dump {pid} --out dump.json {arguments}"));
        eprintln!("{}{}", ran.stdout, ran.stderr);
        let report = self.report("dump.json");
        std::fs::remove_file(self.path("dump.json")).unwrap();
        assert_eq!(ran.status, if report.failures().next().is_some() { 4 } else { 0 });
        report
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Checks the status, and that standard error has the message.
    #[track_caller]
    pub fn said(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains(message), "{self:#?}");
    }
}

impl Running {
    /// Starts a process with pipes for its input, its output and its errors.
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn stdout(&mut self) -> impl Iterator<Item = String> + use<> {
        lines(self.0.stdout.take().unwrap()).map_while(Result::ok)
    }

    pub fn stderr(&mut self) -> impl Iterator<Item = String> + use<> {
        lines(self.0.stderr.take().unwrap()).map_while(Result::ok)
    }

    /// Leaves its input open.
    pub fn status(&mut self) -> Option<i32> {
        let _input = self.0.stdin.take();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn lines<R: Read>(stream: R) -> Lines<BufReader<R>> {
    BufReader::new(stream).lines()
}

pub fn send(signal: Signal, pid: u32) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// A JVM as users start one: with no agent, and not yet listening.
pub fn plain(jdk: &'static Jdk, main: &str) -> Launch {
    // JDK 8's own launcher and management code do not pass -Xcheck:jni.
    let unchecked = if jdk.version == 8 { "-XX:-CheckJNICalls" } else { "" };
    jdk.launch(main).flags("-XX:-StartAttachListener").flags(unchecked)
}

/// The one JDK for tests whose result does not depend on the JDK.
pub fn newest_jdk() -> &'static Jdk {
    jdks().iter().max_by_key(|jdk| jdk.version).unwrap()
}

/// The paths of the copies of the agent that a process has mapped, once for each time that it is mapped.
pub fn agents_in(pid: u32) -> Vec<String> {
    loaded_code(pid).unwrap().into_iter().filter(|file| file.contains("/libheapsets")).collect()
}
