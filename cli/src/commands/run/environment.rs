//! Gets the agent into every JVM of a command, through an environment variable that all JVMs read.

use std::ffi::OsString;

use crate::attach::split_flags;

/// The first is the standard one. HotSpot reads the second as well, and it is used if the first is full.
const VARIABLES: [&str; 2] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"];
/// JDK 8 ignores a longer variable, with all its flags, and says nothing. The command may start any JDK.
const MAX_BYTES: usize = 1023;
/// JDK 8 also ignores the flags after this many.
const MAX_FLAGS: usize = 64;

/// Returns a variable and its new value, which is the user's own with the agent added.
pub fn with_agent(library: &str, options: &str) -> Result<(&'static str, OsString), String> {
    if library.contains('=') {
        return Err(format!("a JVM cannot load {library}, which has `=` in its path; name another --tmpdir"));
    }
    let flag = quoted(&format!("-agentpath:{library}={options}"));
    let extended = |name| {
        let mut value = std::env::var_os(name).unwrap_or_default();
        value.push(if value.is_empty() { "" } else { " " });
        value.push(&flag);
        let fits = value.len() <= MAX_BYTES && split_flags(&value.to_string_lossy()).len() <= MAX_FLAGS;
        fits.then_some((name, value))
    };
    VARIABLES.into_iter().find_map(extended).ok_or_else(|| {
        format!(
            "neither {} has room for the agent's flag of {} bytes, because JDK 8 reads at most {MAX_BYTES} bytes and \
             {MAX_FLAGS} flags from each; move some flags to the command line, or name a shorter --tmpdir",
            VARIABLES.join(" nor "),
            flag.len()
        )
    })
}

/// A JVM splits the variable at white space outside quotes. A backslash does not escape anything.
fn quoted(flag: &str) -> String {
    if flag.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'') {
        format!("'{}'", flag.replace('\'', r#"'"'"'"#))
    } else {
        flag.to_owned()
    }
}
