//! Installs the product as a new user does, and uses it outside the checkout. Each test makes release builds of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;
use tempfile::TempDir;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const HOLDER: &str = "static PRICE_LISTENERS";
const PLATFORMS: [&str; 7] = [
    "linux-aarch64-glibc",
    "linux-aarch64-musl",
    "linux-x86_64-glibc",
    "linux-x86_64-musl",
    "macos-aarch64",
    "macos-x86_64",
    "windows-x86_64",
];

/// A folder with the demo's program and set file.
struct Elsewhere(TempDir);

impl Elsewhere {
    fn new() -> Self {
        let folder = compile(jdks().iter().min_by_key(|jdk| jdk.version).unwrap(), "demo/Shop.java", ".");
        std::fs::copy(repository().join("demo/sessions.xml"), folder.path().join("sessions.xml")).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, program: &Path, arguments: &[&str]) -> Output {
        Command::new(program).args(arguments).current_dir(&self.0).output().unwrap()
    }

    fn finds_the_leak_with(&self, heapsets: &Path) {
        for jdk in jdks() {
            let java = jdk.tool("java").display().to_string();
            assert_leak(&self.run(heapsets, &["run", "--sets", "sessions.xml", "--", &java, "Shop"]));
            let mut jvm = jdk.launch("Hoard 0").start();
            let dump = self.run(heapsets, &["dump", &jvm.pid().to_string(), "--sets", "leaks"]);
            assert!(dump.status.success() && text(&dump.stdout).contains("direct walker"), "{dump:?}");
            jvm.finish();
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

fn assert_leak(ran: &Output) {
    assert!(ran.status.code() == Some(4) && text(&ran.stderr).contains(HOLDER), "{ran:?}");
}

/// The minor version of the newest glibc symbol that a file needs.
fn newest_glibc(file: &Path) -> u32 {
    let versions = output(Command::new("readelf").arg("--version-info").arg(file));
    let minor = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    versions.split("GLIBC_2.").skip(1).filter_map(minor).max().unwrap()
}

#[test]
#[ignore = "scripts/test --install runs it"]
fn the_tarball_is_whole_portable_and_finds_the_leak() {
    let (dist, here) = (repository().join("dist"), Elsewhere::new());
    output(&mut Command::new(repository().join("scripts/package")));
    let tarball = dist.join(format!("heapsets-{VERSION}-linux-{}-glibc.tar.gz", std::env::consts::ARCH));
    output(Command::new("tar").arg("-xf").arg(tarball).current_dir(&here.0));
    let unpacked = here.path(&format!("heapsets-{VERSION}"));
    for folder in [&dist, &unpacked] {
        let checked = output(Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(folder));
        for file in ["heapsets", &file_name("heapsets"), "heapsets.jar"] {
            assert!(checked.lines().any(|line| line == format!("{file}: OK")), "{checked}");
        }
    }

    let (heapsets, library) = (unpacked.join("heapsets"), unpacked.join(file_name("heapsets")));
    assert!(newest_glibc(&heapsets) <= 17 && newest_glibc(&library) <= 17);
    let exports = output(Command::new("nm").args(["--dynamic", "--defined-only", "-j"]).arg(&library));
    assert_eq!(exports, "Agent_OnAttach\nAgent_OnLoad\nJava_dev_heapsets_Native_call\n");
    let in_jar = output(Command::new(jdks()[0].tool("jar")).arg("tf").arg(unpacked.join("heapsets.jar")));
    let libraries = in_jar.lines().filter_map(|it| it.strip_prefix("native/")?.split_once('/'));
    let mut platforms: Vec<_> =
        libraries.filter(|(_, file)| file.contains("heapsets.")).map(|it| it.0).collect();
    platforms.sort_unstable();
    assert_eq!(platforms, PLATFORMS);

    here.finds_the_leak_with(&heapsets);
    let agent = format!("-agentpath:{}=sets=sessions.xml,fail", library.display());
    let jar = unpacked.join("heapsets.jar").display().to_string();
    for jdk in jdks() {
        assert_leak(&here.run(&jdk.tool("java"), &[&agent, "Shop"]));
        let classes = compile(jdk, "java-tests/samples/api/Verdicts.java", &jar);
        let class_path = format!("{}:{jar}", classes.path().display());
        assert_eq!(
            output(Command::new(jdk.tool("java")).args(["-cp", &class_path, "Verdicts", "3"])),
            "3 0\n"
        );
    }
}

#[test]
#[ignore = "scripts/test --install runs it"]
fn cargo_installs_the_last_commit_with_the_agent_inside() {
    let here = Elsewhere::new();
    let url = format!("file://{}", repository().display());
    output(
        Command::new(env!("CARGO"))
            .args(["install", "--locked", "--root", "installed", "--git", &url, "heapsets"])
            .env_remove("CARGO_TARGET_DIR")
            .current_dir(&here.0),
    );
    here.finds_the_leak_with(&here.path("installed/bin/heapsets"));
}
