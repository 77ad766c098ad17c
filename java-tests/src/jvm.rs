//! A forked JVM.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use heapsets_formats::report::{Report, SetReport};
use tempfile::TempDir;

use crate::attach::{self, PATIENCE};
use crate::build::{agent_library, classes};
use crate::jdk::{Jdk, QUICK_JVM};

/// Whether the JVMs and the command run under qemu, which `HEAPSETS_EMULATED` says.
pub fn is_emulated() -> bool {
    std::env::var_os("HEAPSETS_EMULATED").is_some()
}

/// The values of `snapshot` that work here. qemu refuses the agent's fork.
pub fn snapshot_modes() -> &'static [&'static str] {
    let can_fork = heapsets_os::fork::system_obstacle().is_none() && !is_emulated();
    if can_fork { &["off", "on"] } else { &["off"] }
}

impl Jdk {
    /// Prepares a run of `main`, a class name and its arguments.
    pub fn launch(&'static self, main: &str) -> Launch {
        Launch::new(self, main)
    }
}

/// A JVM about to start, in a folder of its own.
pub struct Launch {
    jdk: &'static Jdk,
    folder: TempDir,
    command: Command,
    main: String,
}

impl Launch {
    fn new(jdk: &'static Jdk, main: &str) -> Self {
        let folder = TempDir::new().expect("there is a temporary folder");
        let mut command = Command::new(jdk.tool("java"));
        command.current_dir(&folder).env_remove("JAVA_TOOL_OPTIONS").env("LC_ALL", "C.UTF-8");
        // With this policy every collection clears soft references. So a test can ask the collector whether an
        // object is strongly reachable.
        command.args(["-Xcheck:jni", "-XX:+StartAttachListener", "-XX:SoftRefLRUPolicyMSPerMB=0", "-cp"]);
        command.arg(classes().join("app")).arg(format!("-Dplugin={}", classes().join("plugin").display()));
        if jdk.version >= 21 {
            command.arg("-XX:+EnableDynamicAgentLoading");
        }
        // JDK 8's own launcher gets a warning on standard output for each argument of the program.
        if jdk.version == 8 && main.contains(' ') {
            command.arg("-XX:-CheckJNICalls");
        }
        Self { jdk, folder, command, main: main.to_owned() }
    }

    /// Adds JVM flags, separated by spaces.
    pub fn flags(mut self, flags: &str) -> Self {
        self.command.args(flags.split_whitespace());
        self
    }

    /// Adds one JVM flag, which may have spaces in it.
    pub fn flag(mut self, flag: &str) -> Self {
        self.command.arg(flag);
        self
    }

    /// Has the collector write its log to `gc.log`.
    pub fn gc_log(self) -> Self {
        let flag = if self.jdk.version == 8 { "-Xloggc:gc.log" } else { "-Xlog:gc:gc.log::filecount=0" };
        self.flag(flag)
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    /// Loads the agent at start-up.
    pub fn agent(self, options: &str) -> Self {
        self.flag(&format!("-agentpath:{}={options}", agent_library().display()))
    }

    /// Puts a file, and the folders on its way, in the JVM's folder.
    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().expect("it is in the folder")).expect("the folder is writable");
        std::fs::write(path, content).expect("the folder is writable");
        self
    }

    /// Starts the JVM through another program: the command line is `starter`, then `java` and its arguments.
    /// That program must become the JVM, as with `exec`, so that the process id stays the same.
    pub fn through(mut self, starter: &[impl AsRef<OsStr>]) -> Self {
        let mut command = Command::new(&starter[0]);
        command.args(&starter[1..]).arg(self.command.get_program()).args(self.command.get_args());
        for (name, value) in self.command.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.current_dir(&self.folder);
        self.command = command;
        self
    }

    /// Starts it, and adds the flags in `HEAPSETS_FLAGS`. A collector that the test has chosen wins over one there.
    pub fn spawn(mut self) -> Jvm {
        let is_collector = |flag: &str| flag.starts_with("-XX:+Use") && flag.ends_with("GC");
        let has_collector = self.command.get_args().any(|flag| is_collector(&flag.to_string_lossy()));
        let flags = std::env::var("HEAPSETS_FLAGS").unwrap_or_default();
        self.command.args(flags.split_whitespace().filter(|flag| !(has_collector && is_collector(flag))));
        self.command.args(self.main.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
        let stderr =
            std::fs::File::create(self.folder.path().join("stderr")).expect("the folder is writable");
        if std::thread::current().name() != Some("main") {
            // The test runner shows this only for a test that fails.
            eprintln!("running {:?}", self.command);
        }
        let mut child = self.command.stderr(stderr).spawn().expect("java starts");
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let has = |wanted: &str| self.command.get_args().any(|flag| flag == wanted);
        let moves_concurrently = has("-XX:+UseZGC") || has("-XX:+UseShenandoahGC");
        let auto_walker =
            if moves_concurrently || has("-XX:+UseConcMarkSweepGC") { "jvmti" } else { "direct" };
        Jvm { jdk: self.jdk, child, lines, folder: self.folder, moves_concurrently, auto_walker }
    }

    /// Starts it, and waits until the program prints "ready".
    pub fn start(self) -> Jvm {
        let has_agent = self.command.get_args().any(|flag| flag.to_string_lossy().starts_with("-agentpath"));
        let mut jvm = self.spawn();
        let mut line = jvm.line();
        // JDK 8's own code causes this warning in some programs. With no agent loaded yet, it cannot be ours.
        if jvm.jdk.version == 8 && !has_agent && line.starts_with("WARNING in native method") {
            line = jvm.line();
        }
        assert_eq!(line, "ready");
        jvm
    }
}

/// A running JVM, which is killed if the test fails.
pub struct Jvm {
    jdk: &'static Jdk,
    child: Child,
    lines: Receiver<String>,
    /// Whether its collector is ZGC or Shenandoah.
    pub moves_concurrently: bool,
    auto_walker: &'static str,
    folder: TempDir,
}

/// The exit status and the output of a JVM that has ended.
#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// The lines that were not read before.
    pub stdout: Vec<String>,
    /// All that it wrote to standard error.
    pub stderr: String,
}

impl Jvm {
    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// A file in its folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The content of a file in its folder.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A JSON report in its folder.
    pub fn report(&self, name: &str) -> Report {
        serde_json::from_str(&self.read(name)).expect("the report is whole")
    }

    /// The next line of its output.
    pub fn line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the program prints a line")
    }

    /// Sends the program a line.
    pub fn tell(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{line}").expect("the program listens");
    }

    /// Sends the program a line, and returns its answer.
    pub fn ask(&mut self, line: &str) -> String {
        self.tell(line);
        self.line()
    }

    /// Sends the program a line, and checks that it answers "done".
    pub fn order(&mut self, line: &str) {
        assert_eq!(self.ask(line), "done");
    }

    /// Runs the JDK's own jcmd on it.
    pub fn jcmd(&self, arguments: &[&str]) -> String {
        let output = Command::new(self.jdk.tool("jcmd"))
            .args(QUICK_JVM.split(' ').map(|flag| format!("-J{flag}")))
            .arg(self.pid().to_string())
            .args(arguments)
            .output()
            .expect("jcmd starts");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Sends a request over the attach socket. This is faster than jcmd, which starts a JVM of its own, and it
    /// can load an agent into JDK 8 too.
    pub fn attach(&self, operation: &str, arguments: [&str; 3]) -> String {
        attach::send(self.pid(), operation, arguments)
    }

    /// Has the JVM write a heap dump into its folder, in place of any file of that name. `flags` are those of
    /// `GC.heap_dump`.
    pub fn heap_dump(&self, name: &str, flags: &str) -> PathBuf {
        let file = self.path(name);
        let _ = std::fs::remove_file(&file);
        let answer = self.attach("jcmd", [&format!("GC.heap_dump {flags} {name}"), "", ""]);
        assert!(answer.contains("Heap dump file created"), "{answer}");
        file
    }

    /// Loads the agent with `options`, and returns its code.
    pub fn load(&self, options: &str) -> i32 {
        attach::load_into(self.pid(), options)
    }

    /// Evaluates a set file now with the `jvmti` walker and with `auto`, checks that they find the same
    /// members, and returns both reports.
    pub fn dump_twice(&self, xml: &str) -> [Report; 2] {
        let reports = ["walker=jvmti", "walker=auto"].map(|walker| self.dump_with(xml, walker));
        let members = |report: &Report| {
            let members = |set: &SetReport| {
                (set.verdict, set.scopes.clone(), set.classes.clone(), set.generations.clone())
            };
            report.sets.iter().map(members).collect::<Vec<_>>()
        };
        assert_eq!(members(&reports[0]), members(&reports[1]), "the walkers differ");
        assert_eq!(reports[1].walker, self.auto_walker, "{:?}", reports[1].notes);
        reports
    }

    /// Like [`Self::dump_twice`], with the report that users get by default.
    pub fn dump(&self, xml: &str) -> Report {
        let [_, report] = self.dump_twice(xml);
        report
    }

    /// Evaluates a set file now, with more options.
    pub fn dump_with(&self, xml: &str, options: &str) -> Report {
        std::fs::write(self.path("set.xml"), xml).expect("the folder is writable");
        assert_eq!(self.load(&format!("dump,sets=set.xml,out=dump.json,out=dump.txt,{options}")), 0);
        self.report("dump.json")
    }

    /// The memory of its process, in bytes.
    #[cfg(target_os = "linux")]
    pub fn memory(&self, measure: heapsets_os::testing::Memory) -> u64 {
        heapsets_os::testing::memory(self.pid(), measure).expect("the JVM runs")
    }

    /// Closes its input, on which the programs return from main, and waits for it to end.
    pub fn wait(&mut self) -> Ended {
        drop(self.child.stdin.take());
        let mut stdout = Vec::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => stdout.push(line),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => panic!("the JVM does not end"),
            }
        }
        Ended {
            status: self.child.wait().expect("it is our child").code(),
            stdout,
            stderr: self.read("stderr"),
        }
    }

    /// Ends it, checks that it did so in good order, and returns its standard error.
    pub fn finish(&mut self) -> String {
        let ended = self.wait();
        assert!(ended.status == Some(0) && ended.stdout.is_empty(), "{ended:#?}");
        assert!(!ended.stderr.contains("WARNING") && !ended.stderr.contains("internal error"), "{ended:#?}");
        ended.stderr
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("unread output: {:#?}", self.lines.try_iter().take(60).collect::<Vec<_>>());
            for name in ["stderr", "dump.txt"] {
                let text = std::fs::read_to_string(self.path(name)).unwrap_or_default();
                eprintln!("{name}:\n{}", text.lines().take(120).collect::<Vec<_>>().join("\n"));
            }
        }
    }
}
