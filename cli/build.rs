//! Copies the agent's library to the place from which `library.rs` embeds it.
//!
//! Stable Cargo cannot depend on another package's shared library, so a release build runs Cargo once more.
//! `HEAPSETS_LIBRARY` can name a library that is already built. Other builds embed nothing, so they stay quick.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use heapsets_os::libraries;

/// The files and folders that the agent is built from, relative to the workspace.
const SOURCES: [&str; 10] = [
    "agent",
    "analysis",
    "bindings",
    "engine",
    "formats",
    "hotspot",
    "os",
    "sets",
    "Cargo.toml",
    "Cargo.lock",
];

fn main() {
    println!("cargo::rerun-if-env-changed=HEAPSETS_LIBRARY");
    let out = PathBuf::from(variable("OUT_DIR"));
    let package = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let workspace = package.parent().expect("the package is in the workspace");
    let library = match env::var_os("HEAPSETS_LIBRARY").filter(|path| !path.is_empty()) {
        Some(ready) => {
            let ready = workspace.join(ready);
            println!("cargo::rerun-if-changed={}", ready.display());
            read(&ready)
        }
        None if variable("PROFILE") == "release" => read(&build(workspace, &out.join("agent"))),
        None => Vec::new(),
    };
    std::fs::write(out.join("embedded-agent"), library).expect("OUT_DIR is writable");
}

/// Builds the agent. It inherits the linker, the flags and the job server of this build from the environment.
fn build(workspace: &Path, folder: &Path) -> PathBuf {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    let target = variable("TARGET");
    assert!(is_for_this_system(), "build the agent for {target} first, and name it in HEAPSETS_LIBRARY");
    let status = Command::new(variable("CARGO"))
        .args(["build", "--release", "--locked", "--package", "heapsets-agent", "--target", &target])
        .current_dir(workspace)
        // The outer build holds the lock on its own folders.
        .envs([("CARGO_TARGET_DIR", folder), ("CARGO_BUILD_BUILD_DIR", folder)])
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .expect("Cargo starts");
    assert!(status.success(), "the agent did not build; HEAPSETS_LIBRARY can name one that is ready");
    folder.join(target).join("release").join(libraries::file_name("heapsets"))
}

fn read(library: &Path) -> Vec<u8> {
    let bytes = std::fs::read(library).unwrap_or_else(|error| panic!("{}: {error}", library.display()));
    if is_for_this_system() {
        assert!(libraries::is_library(&bytes), "{} is not a shared library", library.display());
    }
    bytes
}

/// A build script runs on the host, so `libraries` describes the host's operating system. That is also right for
/// a target that has only another processor or C library.
fn is_for_this_system() -> bool {
    variable("CARGO_CFG_TARGET_OS") == env::consts::OS
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
