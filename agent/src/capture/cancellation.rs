//! How the `heapsets` command takes a request back.

use std::path::PathBuf;

/// A request that came in a file is cancelled by removing that file. The default is never cancelled.
#[derive(Debug, Clone, Default)]
pub struct Cancellation(Option<PathBuf>);

impl Cancellation {
    pub fn of_request(file: Option<&str>) -> Self {
        Self(file.map(PathBuf::from))
    }

    /// It asks the file system, so a loop should not call it each time round.
    pub fn is_cancelled(&self) -> bool {
        self.0.as_ref().is_some_and(|file| matches!(file.try_exists(), Ok(false)))
    }
}
