//! The agent's own messages.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use heapsets_formats::file_pattern::FilePattern;
use heapsets_formats::text::printable;

/// Standard error by default, or a file.
#[derive(Debug, Clone, Default)]
pub struct Log(Option<Arc<File>>);

impl Log {
    /// Appends, so that commands and JVMs can share a log.
    pub fn open(file: &FilePattern) -> Result<Self, String> {
        let path = file.path(0);
        let file = File::options().create(true).append(true).open(&path);
        let file =
            file.map_err(|error| printable(&format!("cannot write the log {}: {error}", path.display())))?;
        Ok(Self(Some(Arc::new(file))))
    }

    /// The caller makes users' text printable, since a message may have several lines.
    pub fn say(&self, message: &str) {
        let text = format!("heapsets: {message}\n");
        if self.0.as_deref().is_none_or(|mut file| file.write_all(text.as_bytes()).is_err()) {
            to_stderr(&text);
        }
    }
}

/// One write, and no panic if the program has closed the stream.
pub fn to_stderr(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// The hook is this library's own: other Rust code in the process has its own copy of it.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        Log::default().say(&format!(
            "internal error, please report it; the program goes on: {}",
            printable(&panic.to_string())
        ));
    }));
}
