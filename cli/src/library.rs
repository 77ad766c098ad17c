//! The agent that this binary carries.

use std::borrow::Cow;

/// Its name wherever it is put, by which the copy in a JVM is found again.
pub const NAME: &str = "libheapsets.so";

/// Empty in a debug build; see build.rs.
static EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libheapsets.so"));

/// A debug build takes the library that `cargo build` has put beside it.
pub fn bytes() -> Result<Cow<'static, [u8]>, String> {
    if !EMBEDDED.is_empty() {
        return Ok(Cow::Borrowed(EMBEDDED));
    }
    let beside = std::env::current_exe().and_then(|program| std::fs::read(program.with_file_name(NAME)));
    beside.map(Cow::Owned).map_err(|error| {
        format!(
            "this debug build has no agent inside, and cannot read a {NAME} beside it: {error}; \
             run `cargo build` for the whole workspace, or build with --release"
        )
    })
}

/// Whether a file that a JVM has mapped is some copy of the agent.
pub fn is_named(file_name: &str) -> bool {
    file_name.starts_with("libheapsets") && file_name.ends_with(".so")
}
