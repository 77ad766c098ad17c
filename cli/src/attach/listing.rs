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
    /// What the JVM itself says its main class is. It differs if that is in an argument file, or if the launcher is
    /// not `java`.
    #[serde(skip)]
    pub published_main: Option<String>,
}

impl ListedJvm {
    /// The names by which a user can choose this JVM.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.main.as_str()].into_iter().chain(self.published_main.as_deref())
    }
}
