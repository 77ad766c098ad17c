//! What `scripts/package --quick` writes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::build::{named_in, repository, run};
use crate::jdk::Jdk;
use crate::missing::missing_tool;

/// A folder's name that needs quotes in a shell, and that is not the same in UTF-8 and in the code page of Windows.
pub const ODD_NAME: &str = "José's «café» (1)";

/// The folder dist/, made anew once for each run, unless this machine lacks the tools. `HEAPSETS_DIST` can name one
/// that is ready.
pub fn dist() -> Option<&'static Path> {
    static DIST: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let has = |tool| std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
        let package = || {
            run(Command::new(repository().join("scripts/package")).arg("--quick"));
            repository().join("dist")
        };
        named_in("HEAPSETS_DIST").or_else(|| (has("mvn") && has("gradle")).then(package))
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

/// A folder of classes and a jar, joined as this system does.
pub fn class_path(classes: &TempDir, jar: &str) -> String {
    let joined =
        std::env::join_paths([classes.path(), Path::new(jar)]).expect("neither has a separator in it");
    joined.display().to_string()
}
