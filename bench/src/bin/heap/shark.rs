//! Shark, LeakCanary's heap analyser, from Maven Central.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use heapsets_java_tests::{Jdk, repository};

/// Milliseconds for one root path and retained size, in a JVM of its own with plenty of memory.
pub fn analyse(jdk: &Jdk, dump: &Path) -> f64 {
    let (folder, sources) =
        (tempfile::tempdir().expect("there is a temporary folder"), repository().join("bench/shark"));
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().expect("the tool starts");
        assert!(output.status.success(), "{output:?}");
    };
    let into = format!("-DoutputDirectory={}", folder.path().display());
    run(Command::new("mvn")
        .args(["--batch-mode", "dependency:copy-dependencies", &into, "--file"])
        .arg(sources.join("pom.xml")));
    run(Command::new(jdk.tool("javac"))
        .args(["-Xlint:all,-classfile", "-Werror", "-cp", "*", "-d", "."])
        .arg(sources.join("SharkPeer.java")));
    let start = Instant::now();
    run(Command::new(jdk.tool("java"))
        .args(["-Xmx12g", "-XX:+UseParallelGC", "-cp", ".:*", "SharkPeer"])
        .arg(dump));
    start.elapsed().as_secs_f64() * 1000.0
}
