//! What `scripts/package --quick` writes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::build::{repository, run};
use crate::jdk::Jdk;
use crate::missing::missing_tool;

/// The folder dist/, made anew once for each run, unless this machine lacks the tools.
pub fn dist() -> Option<&'static Path> {
    static DIST: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let has = |tool| std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
        (has("mvn") && has("gradle")).then(|| {
            run(Command::new(repository().join("scripts/package")).arg("--quick"));
            repository().join("dist")
        })
    });
    if DIST.is_none() {
        missing_tool("Maven and Gradle");
    }
    DIST.as_deref()
}

/// Compiles a program of one file against `jars`, into a new folder.
pub fn compile(jdk: &Jdk, source: &str, jars: &str) -> TempDir {
    let classes = TempDir::new().expect("there is a temporary folder");
    run(jdk.javac().args(["-g", "-Xlint:all", "-Werror", "-cp", jars, source, "-d"]).arg(classes.path()));
    classes
}
