//! Copies the agent's library to the place from which `library.rs` embeds it.
//!
//! Stable Cargo cannot depend on another package's shared library, so a release build runs Cargo once more.
//! `HEAPSETS_LIBRARY` can name a library that is already built. Other builds embed nothing, so they stay quick.
//! On Linux, `HEAPSETS_OTHER_LIBRARY` can name a second one, for the other of the C libraries glibc and musl.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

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
    let out = PathBuf::from(variable("OUT_DIR"));
    let package = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let workspace = package.parent().expect("the package is in the workspace");
    let named_in = |name: &str| {
        println!("cargo::rerun-if-env-changed={name}");
        let ready = workspace.join(env::var_os(name).filter(|path| !path.is_empty())?);
        println!("cargo::rerun-if-changed={}", ready.display());
        Some(ready)
    };
    let built = || (variable("PROFILE") == "release").then(|| build(workspace, &out.join("agent")));
    for (name, library) in [
        ("embedded-agent", named_in("HEAPSETS_LIBRARY").or_else(built)),
        ("embedded-other-agent", named_in("HEAPSETS_OTHER_LIBRARY")),
    ] {
        std::fs::write(out.join(name), library.as_deref().map(read).unwrap_or_default())
            .expect("OUT_DIR is writable");
    }
}

/// Builds the agent. It inherits the linker, the flags and the job server of this build from the environment.
fn build(workspace: &Path, folder: &Path) -> PathBuf {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    let target = variable("TARGET");
    let mut flags = variable("CARGO_ENCODED_RUSTFLAGS");
    if target.ends_with("-musl") {
        // A shared library needs the C library linked dynamically, which is not the default for musl.
        flags += if flags.is_empty() { "" } else { "\x1f" };
        flags += "-Ctarget-feature=-crt-static";
    }
    let status = Command::new(variable("CARGO"))
        .args(["build", "--release", "--locked", "--package", "heapsets-agent", "--target", &target])
        .current_dir(workspace)
        // The outer build holds the lock on its own folders.
        .envs([("CARGO_TARGET_DIR", folder), ("CARGO_BUILD_BUILD_DIR", folder)])
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .expect("Cargo starts");
    assert!(status.success(), "the agent did not build; HEAPSETS_LIBRARY can name one that is ready");
    folder.join(target).join("release").join(library_form().0)
}

fn read(library: &Path) -> Vec<u8> {
    let bytes = std::fs::read(library).unwrap_or_else(|error| panic!("{}: {error}", library.display()));
    assert!(
        bytes.starts_with(library_form().1),
        "{} is not a shared library for this target",
        library.display()
    );
    bytes
}

/// The name of the library's file, and its first bytes. A build script runs on the host, which may be another system.
fn library_form() -> (&'static str, &'static [u8]) {
    match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => ("heapsets.dll", b"MZ"),
        "macos" => ("libheapsets.dylib", b"\xcf\xfa\xed\xfe"),
        _ => ("libheapsets.so", b"\x7fELF"),
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
