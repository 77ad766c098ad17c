//! The JDKs of this machine.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::Launch;

/// An installed JDK.
#[derive(Debug)]
pub struct Jdk {
    /// Its feature release.
    pub version: u32,
    home: PathBuf,
}

/// Those in `HEAPSETS_JDKS`, or else all that are found in the usual places.
pub fn jdks() -> &'static [Jdk] {
    static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
        let paths =
            |name| std::env::var_os(name).map(|list| std::env::split_paths(&list).collect::<Vec<_>>());
        let compilers: Vec<_> = match paths("HEAPSETS_JDKS") {
            Some(homes) => homes.iter().map(|home| home.join("bin")).collect(),
            None => {
                let installed = std::fs::read_dir("/usr/lib/jvm")
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path());
                let homes = installed.chain(paths("JAVA_HOME").unwrap_or_default());
                homes.map(|home| home.join("bin")).chain(paths("PATH").unwrap_or_default()).collect()
            }
        };
        let compilers: BTreeSet<_> =
            compilers.iter().filter_map(|bin| bin.join("javac").canonicalize().ok()).collect();
        let jdks: Vec<_> = compilers.iter().filter_map(|javac| Jdk::at(javac.parent()?.parent()?)).collect();
        assert!(!jdks.is_empty(), "no JDK found; install one, or name some in HEAPSETS_JDKS");
        jdks
    });
    &JDKS
}

/// Says that a test cannot run here. In CI that is a failure.
pub fn missing_tool(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "this test needs {what}");
    // Written directly, since the test runner hides what a passing test prints.
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: it needs {what}",
        std::thread::current().name().unwrap_or("a test")
    );
}

impl Jdk {
    fn at(home: &Path) -> Option<Self> {
        let output = Command::new(home.join("bin/java")).arg("-version").output().ok()?;
        let banner = String::from_utf8_lossy(&output.stderr);
        let version =
            banner.split('"').nth(1)?.trim_start_matches("1.").split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self { version: version.parse().ok()?, home: home.to_owned() })
    }

    /// A program in its `bin`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// Prepares a run of `main`, a class name and its arguments.
    pub fn launch(&'static self, main: &str) -> Launch {
        Launch::new(self, main)
    }

    /// The flags that select each collector that it has.
    pub fn collectors(&self) -> Vec<&'static str> {
        let starts = |flag: &&str| {
            Command::new(self.tool("java"))
                .args([flag, "-version"])
                .output()
                .is_ok_and(|run| run.status.success())
        };
        let all =
            ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseShenandoahGC"];
        all.into_iter().filter(starts).collect()
    }
}
