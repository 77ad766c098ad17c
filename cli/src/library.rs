//! The agent's library, which is embedded in this program.

use std::borrow::Cow;

/// It is empty in a debug build; see build.rs.
static EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded-agent"));

/// Every copy of the library gets this name, so that it can be recognised among a JVM's libraries.
pub fn file_name() -> String {
    heapsets_os::libraries::file_name("heapsets")
}

/// The content of the library. A debug build reads the file that `cargo build` has put next to the program.
pub fn bytes() -> Result<Cow<'static, [u8]>, String> {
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
