//! The trace's file, which only ever ends with a whole line.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use heapsets_formats::text::printable;
use heapsets_formats::trace::Line;
use heapsets_os::files::{self, WRITE_UNIT};

pub struct TraceFile {
    file: File,
    name: String,
    /// False for a pipe, a device or one of the program's own streams, none of which is ever cut back.
    is_ours: bool,
    unwritten: Vec<u8>,
}

impl TraceFile {
    /// Empties the file, unless another JVM is tracing to it or the program's output goes there.
    /// Only a JVM that is starting waits for a pipe's reader.
    pub fn create(path: &Path, may_wait: bool) -> Result<Self, String> {
        let name = printable(&std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string());
        let open = || {
            if let Some(stream) = files::standard_stream(path) {
                return Ok((stream, false));
            }
            let file = files::open_for_appending(path, may_wait)?;
            let is_ours = file.metadata()?.is_file();
            if is_ours {
                if !files::try_lock(&file) {
                    return Err(io::Error::other("another process is writing it; put %p in the name"));
                }
                // ext4 sends a file to the disk when the descriptor that emptied it is closed. With one of
                // its own that happens now, when there is nothing to send, and not as the JVM ends.
                File::create(path)?;
            }
            Ok((file, is_ours))
        };
        let (file, is_ours) =
            open().map_err(|error| format!("cannot write the class trace {name}: {error}"))?;
        Ok(Self { file, name, is_ours, unwritten: Vec::new() })
    }

    /// Its path, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn add(&mut self, line: &Line) {
        writeln!(self.unwritten, "{line}").expect("a vector takes any write");
    }

    /// Writes the lines that were added. After an error the file ends with the last whole one.
    ///
    /// SIGKILL can stop a write between two pages, and nowhere else. So a line that straddles pages gets a
    /// write of its own, which leaves only the time of copying its first part for the signal to fall in.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        // Asked each time, since logrotate may have emptied the file.
        let mut length = self.file.metadata()?.len();
        let mut rest = &self.unwritten[..];
        while !rest.is_empty() {
            let room = WRITE_UNIT - length as usize % WRITE_UNIT;
            let is_break = |&byte: &u8| byte == b'\n';
            let last =
                rest[..room.min(rest.len())].iter().rposition(is_break).or(rest.iter().position(is_break));
            let lines;
            (lines, rest) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
            if let Err(error) = self.file.write_all(lines) {
                if self.is_ours && self.file.metadata().is_ok_and(|file| file.len() > length) {
                    let _ = files::cut_back(&self.file, length);
                }
                return Err(error);
            }
            length += lines.len() as u64;
        }
        self.unwritten.clear();
        Ok(())
    }
}
