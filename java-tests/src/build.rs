//! Builds what the JVMs need, once for each run of the tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::jdks;

/// The top of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is in the workspace")
}

/// The library as users get it.
pub fn agent_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        run(Command::new(env!("CARGO")).args([
            "build",
            "--quiet",
            "--release",
            "--package",
            "heapsets-agent",
        ]));
        target().join("release/libheapsets.so")
    });
    &LIBRARY
}

/// Holds `app`, which is on the class path, and `plugin`, which only child loaders see.
pub fn classes() -> &'static Path {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = target().join("java-tests");
        let javac = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
        let release = if javac.version > 8 { ["--release", "8"] } else { ["-source", "8"] };
        let _ = std::fs::remove_dir_all(&classes);
        for part in ["app", "plugin"] {
            std::fs::create_dir_all(classes.join(part)).expect("the target folder is writable");
            let sources = std::fs::read_dir(repository().join("java-tests/programs").join(part))
                .expect("there are programs");
            run(Command::new(javac.tool("javac"))
                .args(release)
                .args(["-Xlint:all,-options", "-Werror", "-encoding", "UTF-8", "-cp"])
                .args([classes.join("app"), "-d".into(), classes.join(part)])
                .args(sources.flatten().map(|source| source.path())));
        }
        classes
    });
    &CLASSES
}

fn target() -> PathBuf {
    repository().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn run(command: &mut Command) {
    let output = command.current_dir(repository()).output().expect("the tool starts");
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}
