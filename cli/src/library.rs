//! The agent's library, which is embedded in this program.

use std::borrow::Cow;

/// It is empty in a debug build; see build.rs.
static EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded-agent"));
/// It is empty except in the commands for Linux that `scripts/package` makes.
#[cfg(target_os = "linux")]
static EMBEDDED_OTHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded-other-agent"));

/// Which build of the agent a JVM needs.
#[derive(Clone, Copy)]
pub enum Build {
    /// The one for this program's own platform.
    Own,
    /// The one for musl if this program uses glibc, and the other way round.
    #[cfg(target_os = "linux")]
    OtherCLibrary,
}

/// Every copy of the library gets this name, so that it can be recognised among a JVM's libraries.
pub fn file_name() -> String {
    heapsets_os::libraries::file_name("heapsets")
}

/// The content of the library.
pub fn bytes(build: Build) -> Result<Cow<'static, [u8]>, String> {
    match build {
        Build::Own => own(),
        #[cfg(target_os = "linux")]
        Build::OtherCLibrary if EMBEDDED_OTHER.is_empty() => {
            let (own, other) = if cfg!(target_env = "musl") { ("musl", "glibc") } else { ("glibc", "musl") };
            Err(format!(
                "the JVM uses the C library {other}, and this heapsets has an agent only for {own}; the heapsets in a \
                 release's tarball has both"
            ))
        }
        #[cfg(target_os = "linux")]
        Build::OtherCLibrary => Ok(Cow::Borrowed(EMBEDDED_OTHER)),
    }
}

/// A debug build reads the file that `cargo build` has put next to the program.
fn own() -> Result<Cow<'static, [u8]>, String> {
    if !EMBEDDED.is_empty() {
        return Ok(Cow::Borrowed(EMBEDDED));
    }
    let name = file_name();
    let content = std::env::current_exe().and_then(|program| std::fs::read(program.with_file_name(&name)));
    content.map(Cow::Owned).map_err(|error| {
        format!(
            "this debug build has no agent inside, and cannot read a {name} beside it: {error}; \
             run `cargo build` for the whole workspace, or build with --release"
        )
    })
}
