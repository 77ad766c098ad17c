//! Builds what the JVMs need, once for each run of the tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use heapsets_os::libraries::file_name;

use crate::jdk::jdks;
use crate::missing::missing_tool;

/// The top of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is in the workspace")
}

/// The library as users get it: a release build of this checkout, unless there is an [`other_library`].
pub fn agent_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        other_library().unwrap_or_else(|| release("heapsets-agent", &file_name("heapsets"), None))
    });
    &LIBRARY
}

/// A debug build of the library. Only that can be made to panic.
pub fn debug_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        run(Command::new(env!("CARGO")).args(["build", "--quiet", "--package", "heapsets-agent"]));
        target().join("debug").join(file_name("heapsets"))
    });
    &LIBRARY
}

/// The file that `HEAPSETS_LIBRARY` names, if that is set. A relative name starts at the top of the checkout.
pub fn other_library() -> Option<PathBuf> {
    let name = std::env::var_os("HEAPSETS_LIBRARY").filter(|name| !name.is_empty())?;
    Some(repository().join(name).canonicalize().expect("HEAPSETS_LIBRARY names a file"))
}

/// The `heapsets` command as users get it.
pub fn command() -> Command {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| release("heapsets", "heapsets", Some(agent_library())));
    Command::new(&*PROGRAM)
}

/// JaCoCo's Java agent, which Maven fetches once.
pub fn jacoco_agent() -> Option<PathBuf> {
    const VERSION: &str = "0.8.14";
    let jar = target().join(format!("tools/org.jacoco.agent-{VERSION}-runtime.jar"));
    if !jar.exists() {
        if Command::new("mvn").arg("--version").output().is_err() {
            missing_tool("Maven");
            return None;
        }
        run(Command::new("mvn")
            .args(["--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"])
            .arg(format!("-Dartifact=org.jacoco:org.jacoco.agent:{VERSION}:jar:runtime"))
            .arg(format!("-DoutputDirectory={}", target().join("tools").display())));
    }
    Some(jar)
}

/// The folder of the compiled test programs. Its subfolder `app` is on the class path, and only child loaders
/// see `plugin`.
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

/// Builds a package, and returns the path of its `file`. The command's build embeds `library` if it is given,
/// and so does not compile the agent a second time.
fn release(package: &str, file: &str, library: Option<&Path>) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.envs(library.map(|library| ("HEAPSETS_LIBRARY", library)));
    run(cargo.args(["build", "--quiet", "--release", "--package", package]));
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
