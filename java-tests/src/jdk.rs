//! The JDKs of this machine.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use crate::missing::missing_tool;

/// Flags for a JVM that ends before the optimising compiler would pay off, such as that of a build tool.
pub const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/// An installed JDK.
#[derive(Debug)]
pub struct Jdk {
    /// Its feature release.
    pub version: u32,
    home: PathBuf,
    collectors: OnceLock<Vec<&'static str>>,
}

/// The JDKs whose homes are in `HEAPSETS_JDKS`, or else all that are found in the usual places. Never empty.
pub fn jdks() -> &'static [Jdk] {
    static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
        let jdks = named_in("HEAPSETS_JDKS").unwrap_or_else(installed);
        assert!(!jdks.is_empty(), "no JDK found; install one, or name some in HEAPSETS_JDKS");
        jdks
    });
    &JDKS
}

/// Those of [`jdks`] that suit a test. `what` describes such a JDK, as in "a JDK with ZGC".
///
/// A loop over no JDK would pass without checking anything, so an empty result is a [`missing_tool`]. There is
/// one exception. `scripts/matrix` runs the tests once for each JDK, and lists all its JDKs in
/// `HEAPSETS_MATRIX_JDKS`. If one of those suits, the test has its turn in another run.
pub fn jdks_where(what: &str, suits: impl Fn(&'static Jdk) -> bool) -> Vec<&'static Jdk> {
    static MATRIX: LazyLock<Vec<Jdk>> =
        LazyLock::new(|| named_in("HEAPSETS_MATRIX_JDKS").unwrap_or_default());
    let suitable: Vec<_> = jdks().iter().filter(|&jdk| suits(jdk)).collect();
    if suitable.is_empty() && !MATRIX.iter().any(suits) {
        missing_tool(what);
    }
    suitable
}

/// [`jdks_where`] for the JDKs of a feature release or a later one.
pub fn jdks_since(version: u32) -> Vec<&'static Jdk> {
    jdks_where(&format!("JDK {version} or later"), |jdk| jdk.version >= version)
}

/// The JDKs whose homes an environment variable lists, if it is set. A misspelt home is an error.
fn named_in(variable: &str) -> Option<Vec<Jdk>> {
    let jdk = |home: PathBuf| {
        let jdk = home_of(&home.join("bin")).and_then(Jdk::at);
        jdk.unwrap_or_else(|| panic!("{variable} names {}, which is not a JDK", home.display()))
    };
    Some(paths_in(variable)?.into_iter().map(jdk).collect())
}

fn installed() -> Vec<Jdk> {
    let packaged = std::fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten().map(|it| it.path());
    let homes = packaged.chain(paths_in("JAVA_HOME").unwrap_or_default());
    let folders = homes.map(|home| home.join("bin")).chain(paths_in("PATH").unwrap_or_default());
    let distinct: BTreeSet<_> = folders.filter_map(|folder| home_of(&folder)).collect();
    distinct.into_iter().filter_map(Jdk::at).collect()
}

/// The real home of the JDK whose `javac`, or a link to it, is in `folder`.
fn home_of(folder: &Path) -> Option<PathBuf> {
    Some(dunce::canonicalize(folder.join(format!("javac{EXE_SUFFIX}"))).ok()?.parent()?.parent()?.to_owned())
}

fn paths_in(variable: &str) -> Option<Vec<PathBuf>> {
    std::env::var_os(variable).map(|list| std::env::split_paths(&list).collect())
}

impl Jdk {
    fn at(home: PathBuf) -> Option<Self> {
        let output = Command::new(home.join("bin/java")).arg("-version").output().ok()?;
        let banner = String::from_utf8_lossy(&output.stderr);
        let version =
            banner.split('"').nth(1)?.trim_start_matches("1.").split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self { version: version.parse().ok()?, home, collectors: OnceLock::new() })
    }

    /// The folder that it is installed in.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A program in its `bin`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(format!("{name}{EXE_SUFFIX}"))
    }

    /// Its compiler, set for a short run.
    pub fn javac(&self) -> Command {
        let mut javac = Command::new(self.tool("javac"));
        javac.args(QUICK_JVM.split(' ').map(|flag| format!("-J{flag}")));
        javac
    }

    /// The C compiler, set to find its `jni.h`.
    pub fn cc(&self) -> Command {
        let headers = self.home.join("include");
        let entries = std::fs::read_dir(&headers).expect("the JDK has headers").flatten();
        let of_system = entries.map(|entry| entry.path()).find(|folder| folder.join("jni_md.h").exists());
        let mut compiler = Command::new("cc");
        compiler.args(["-Wall", "-Werror", "-I"]).arg(&headers).arg("-I").arg(of_system.unwrap_or(headers));
        compiler
    }

    /// The flags that select each collector that it has. Serial, Parallel and G1 are always among them.
    pub fn collectors(&self) -> Vec<&'static str> {
        let starts = |flag: &&str| {
            Command::new(self.tool("java"))
                .args([flag, "-version"])
                .output()
                .is_ok_and(|run| run.status.success())
        };
        let all =
            ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseShenandoahGC"];
        let found = self.collectors.get_or_init(|| all.into_iter().filter(starts).collect());
        assert!(found.starts_with(&all[..3]), "JDK {} starts only with {found:?}", self.version);
        found.clone()
    }
}
