//! Starts the programs that are measured, and runs the command and its peer on them.

use std::process::Output;

use heapsets_bench::{SAFEPOINT_LOG, jcmd};
use heapsets_java_tests::{Jdk, Jvm, Launch, classes, command, compile, jdks_since};
use tempfile::TempDir;

#[derive(Clone, Copy)]
pub enum Size {
    Full,
    /// Only enough to see that the benchmark works.
    Small,
}

impl Size {
    pub fn pick<T>(self, full: T, small: T) -> T {
        match self {
            Self::Full => full,
            Self::Small => small,
        }
    }
}

/// The targets are set for JDK 25.
pub fn newest_jdk() -> &'static Jdk {
    jdks_since(21).into_iter().max_by_key(|jdk| jdk.version).expect("this benchmark needs JDK 21 or later")
}

/// The flags of every JVM here. None has the agent at start-up.
pub fn common_flags() -> String {
    format!("-XX:-CheckJNICalls -XX:+UseG1GC {SAFEPOINT_LOG}")
}

/// A compiled program of `bench/production`.
pub struct Program {
    jdk: &'static Jdk,
    name: &'static str,
    classes: TempDir,
}

impl Program {
    pub fn compile(jdk: &'static Jdk, name: &'static str) -> Self {
        let shared = classes().join("app").display().to_string();
        Self { jdk, name, classes: compile(jdk, &format!("bench/production/{name}.java"), &shared) }
    }

    pub fn launch(&self, flags: &str, arguments: &str) -> Launch {
        let class_path = format!("{}:{}", self.classes.path().display(), classes().join("app").display());
        let launch = self.jdk.launch(&format!("{} {arguments}", self.name));
        launch.flags(&common_flags()).flags(flags).flag("-cp").flag(&class_path)
    }
}

/// Runs `heapsets dump`, whatever comes of it.
pub fn try_dump(jvm: &Jvm, flags: &[&str]) -> Output {
    let mut dump = command();
    dump.current_dir(jvm.path("")).args(["dump", &jvm.pid().to_string()]).args(flags);
    dump.output().expect("the command starts")
}

/// Runs `heapsets dump` for the overview, which must succeed. Returns how the report says that the heap was read.
pub fn dump(jvm: &Jvm, flags: &[&str]) -> &'static str {
    let output = try_dump(jvm, flags);
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("What retains the most memory"), "{output:?}");
    place(&output)
}

/// Where a report in text says that the heap was read.
pub fn place(output: &Output) -> &'static str {
    let text = String::from_utf8_lossy(&output.stdout);
    if text.contains("walker in a forked copy") { "in a forked copy" } else { "in place" }
}

/// Writes a heap dump. The request goes to the JVM directly, so the start of jcmd is not part of its time.
pub fn heap_dump(jvm: &Jvm) {
    let answer = jcmd(jvm, "GC.heap_dump heap.hprof");
    assert!(answer.contains("Heap dump file created"), "{answer}");
}

pub fn remove_heap_dump(jvm: &Jvm) {
    std::fs::remove_file(jvm.path("heap.hprof")).expect("the dump was written");
}
