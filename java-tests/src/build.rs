//! Builds what the JVMs need, at most once for each run of the tests.

use std::env::consts::EXE_SUFFIX;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use heapsets_os::libraries::file_name;

use crate::jdk::jdks;
use crate::missing::missing_tool;

/// The top of the checkout.
pub fn repository() -> &'static Path {
    // Under Wine, this adds the drive.
    static PACKAGE: LazyLock<PathBuf> =
        LazyLock::new(|| std::path::absolute(env!("CARGO_MANIFEST_DIR")).expect("the path is not empty"));
    PACKAGE.parent().expect("the package is in the workspace")
}

/// The library as users get it: a release build of this checkout, unless there is an [`other_library`].
pub fn agent_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> =
        LazyLock::new(|| other_library().unwrap_or_else(|| release("--lib", &file_name("heapsets"), None)));
    &LIBRARY
}

/// A debug build of the library. Only that can be made to panic.
pub fn debug_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        // With the profile and the features of the tests, every crate below the agent is compiled already.
        let like_tests = ["--profile", "test", "--workspace", "--test", "jvm"];
        run(Command::new(env!("CARGO")).args(["build", "--quiet", "--lib"]).args(like_tests));
        target().join("debug").join(file_name("heapsets"))
    });
    &LIBRARY
}

/// The file that `HEAPSETS_LIBRARY` names, if that is set. A relative name starts at the top of the checkout.
pub fn other_library() -> Option<PathBuf> {
    named_in("HEAPSETS_LIBRARY")
}

pub(crate) fn named_in(variable: &str) -> Option<PathBuf> {
    let name = std::env::var_os(variable).filter(|name| !name.is_empty())?;
    Some(dunce::canonicalize(repository().join(name)).unwrap_or_else(|error| panic!("{variable}: {error}")))
}

/// The `heapsets` command as users get it, or the one that `HEAPSETS_COMMAND` names.
pub fn command() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let built = || release("--bins", &format!("heapsets{EXE_SUFFIX}"), Some(agent_library()));
        named_in("HEAPSETS_COMMAND").unwrap_or_else(built)
    });
    Command::new(&*PROGRAM)
}

/// Takes `mvn` or `gradle`. On Windows they are scripts, which are found only with their endings.
pub fn build_tool(name: &str) -> Command {
    Command::new(match name {
        "mvn" if cfg!(windows) => "mvn.cmd",
        "gradle" if cfg!(windows) => "gradle.bat",
        _ => name,
    })
}

/// JaCoCo's Java agent, which Maven fetches once.
pub fn jacoco_agent() -> Option<PathBuf> {
    fetched("org.jacoco:org.jacoco.agent:0.8.14:jar:runtime", "org.jacoco.agent-0.8.14-runtime.jar")
}

/// The library of async-profiler for this machine, from the jar that Maven fetches once.
pub fn async_profiler() -> Option<PathBuf> {
    let jar = fetched("tools.profiler:async-profiler:4.1", "async-profiler-4.1.jar")?;
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let entry = format!("{}-{processor}/{}", std::env::consts::OS, file_name("asyncProfiler"));
    let library = jar.with_file_name(&entry);
    if !library.exists() {
        let mut extract = Command::new(jdks()[0].tool("jar"));
        let status = extract.current_dir(jar.parent()?).arg("xf").arg(&jar).arg(entry).status();
        assert!(status.is_ok() && library.exists(), "{extract:?}");
    }
    Some(library)
}

/// The `file` of a Maven artifact.
fn fetched(artifact: &str, file: &str) -> Option<PathBuf> {
    let folder = target().join("tools");
    if !folder.join(file).exists() {
        if !has_maven() {
            return None;
        }
        run(build_tool("mvn")
            .args(["--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"])
            .args([format!("-Dartifact={artifact}"), format!("-DoutputDirectory={}", folder.display())]));
    }
    Some(folder.join(file))
}

/// Whether Maven is installed. If not, that counts as a [`missing_tool`].
pub(crate) fn has_maven() -> bool {
    let is_installed = build_tool("mvn").arg("--version").output().is_ok();
    if !is_installed {
        missing_tool("Maven");
    }
    is_installed
}

/// The folder of the compiled test programs. Its subfolder `app` is on the class path, and only child loaders
/// see `plugin`.
pub fn classes() -> &'static Path {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = target().join("java-tests");
        let javac = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
        let release = if javac.version > 8 { ["--release", "8"] } else { ["-source", "8"] };
        let parts = ["app", "plugin"].map(|part| (part, sources(part)));
        let (stamp, inputs) = (classes.join("inputs"), fingerprint(&parts));
        if std::fs::read_to_string(&stamp).is_ok_and(|compiled| compiled == inputs) {
            return classes;
        }
        let _ = std::fs::remove_dir_all(&classes);
        for (part, sources) in parts {
            std::fs::create_dir_all(classes.join(part)).expect("the target folder is writable");
            run(javac
                .javac()
                .args(release)
                .args(["-Xlint:all,-options", "-Werror", "-encoding", "UTF-8", "-cp"])
                .args([classes.join("app"), "-d".into(), classes.join(part)])
                .args(sources));
        }
        std::fs::write(stamp, inputs).expect("the target folder is writable");
        classes
    });
    &CLASSES
}

fn sources(part: &str) -> Vec<PathBuf> {
    let folder = std::fs::read_dir(repository().join("java-tests/programs").join(part));
    let mut sources: Vec<_> = folder.expect("there are programs").flatten().map(|it| it.path()).collect();
    sources.sort();
    sources
}

/// Changes when the programs must be compiled again. Classes from any JDK will do, as they are all for Java 8.
fn fingerprint(parts: &[(&str, Vec<PathBuf>)]) -> String {
    let mut hasher = DefaultHasher::new();
    for source in parts.iter().flat_map(|(_, sources)| sources) {
        (
            source.file_name().and_then(|name| name.to_str()),
            std::fs::read(source).expect("the program is readable"),
        )
            .hash(&mut hasher);
    }
    hasher.finish().to_string()
}

/// Builds the library or the command, and returns the path of its `file`. The command's build embeds `library` if it
/// is given, and so does not compile the agent a second time.
///
/// It selects a kind of target, and not a package. So the crates that both use get the same features, and are
/// compiled once.
fn release(targets: &str, file: &str, library: Option<&Path>) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.envs(library.map(|library| ("HEAPSETS_LIBRARY", library)));
    run(cargo.args(["build", "--quiet", "--release", targets]));
    target().join("release").join(file)
}

fn target() -> PathBuf {
    repository().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub(crate) fn run(command: &mut Command) {
    let output = command.current_dir(repository()).output().expect("the tool starts");
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&said));
}
