//! The agent's own messages.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use heapsets_formats::file_pattern::FilePattern;
use heapsets_formats::protocol::{LOG_PREFIX, LogEntry, LogKind};
use heapsets_formats::text::printable;
use parking_lot::Mutex;

/// Standard error by default.
#[derive(Debug, Clone, Default)]
pub struct Log(Option<Arc<Sink>>);

#[derive(Debug)]
enum Sink {
    Text(File),
    Json(File),
    Memory(Mutex<Vec<String>>),
}

impl Log {
    /// Appends, so that commands and JVMs can share a log.
    pub fn open(file: &FilePattern) -> Result<Self, String> {
        let (path, is_json) = (file.path(0), file.is_json_log());
        let file = File::options().create(true).append(true).open(&path);
        let file =
            file.map_err(|error| printable(&format!("cannot write the log {}: {error}", path.display())))?;
        Ok(Self(Some(Arc::new(if is_json { Sink::Json(file) } else { Sink::Text(file) }))))
    }

    /// Keeps the messages for [`Self::take_messages`].
    pub fn in_memory() -> Self {
        Self(Some(Arc::new(Sink::Memory(Mutex::default()))))
    }

    pub fn take_messages(&self) -> Vec<String> {
        match self.0.as_deref() {
            Some(Sink::Memory(messages)) => std::mem::take(&mut messages.lock()),
            _ => Vec::new(),
        }
    }

    /// The caller makes users' text printable, since a message may have several lines.
    pub fn say(&self, message: &str) {
        self.write(LogKind::Message, message);
    }

    /// Like [`Self::say`], for a line that repeats a part of a report.
    pub fn summarize(&self, line: &str) {
        self.write(LogKind::Summary, line);
    }

    fn write(&self, kind: LogKind, message: &str) {
        let text = format!("{LOG_PREFIX}{message}\n");
        let append = |mut file: &File, line: &str| file.write_all(line.as_bytes()).is_ok();
        let json = || serde_json::to_string(&LogEntry { kind, text: message.to_owned() });
        match self.0.as_deref() {
            Some(Sink::Memory(messages)) => messages.lock().push(message.to_owned()),
            Some(Sink::Text(file)) if append(file, &text) => {}
            Some(Sink::Json(file)) if json().is_ok_and(|json| append(file, &(json + "\n"))) => {}
            _ => to_stderr(&text),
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
