//! What `heapsets ps` shows of a JVM.

use serde::Serialize;

/// The fields are the keys of `heapsets ps --json`. `None` means that the caller cannot find out.
#[derive(Serialize)]
pub struct ListedJvm {
    pub pid: u32,
    /// The name of the JVM's user, or the user's id if it has no name.
    pub user: String,
    /// The Java version.
    pub java: Option<String>,
    /// Whether the agent is loaded.
    pub agent: Option<bool>,
    /// The main class, jar or module.
    pub main: String,
}
