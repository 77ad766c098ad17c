//! The trace's file, which only ever ends with a whole line.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use heapsets_formats::text::printable;
use heapsets_formats::trace::Line;
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

/// The smallest unit in which Linux carries out a write.
const PAGE: usize = 4096;

pub struct TraceFile {
    file: File,
    name: String,
    length: u64,
    unwritten: Vec<u8>,
}

impl TraceFile {
    /// Empties the file, unless another JVM is tracing to it.
    pub fn create(path: &Path) -> Result<Self, String> {
        let name = printable(&std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string());
        let open = || {
            let file = File::options().append(true).create(true).open(path)?;
            if file.metadata()?.is_file() {
                if flock(&file, FlockOperation::NonBlockingLockExclusive) == Err(Errno::WOULDBLOCK) {
                    return Err(io::Error::other("another process is writing it; put %p in the name"));
                }
                file.set_len(0)?;
            }
            Ok(file)
        };
        let file = open().map_err(|error| format!("cannot write the class trace {name}: {error}"))?;
        Ok(Self { file, name, length: 0, unwritten: Vec::new() })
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
        let mut rest = &self.unwritten[..];
        while !rest.is_empty() {
            let room = PAGE - self.length as usize % PAGE;
            let is_break = |&byte: &u8| byte == b'\n';
            let last =
                rest[..room.min(rest.len())].iter().rposition(is_break).or(rest.iter().position(is_break));
            let lines;
            (lines, rest) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
            if let Err(error) = self.file.write_all(lines) {
                // A file that someone has emptied meanwhile must not grow back.
                if self.file.metadata().is_ok_and(|file| file.len() > self.length) {
                    let _ = self.file.set_len(self.length);
                }
                return Err(error);
            }
            self.length += lines.len() as u64;
        }
        self.unwritten.clear();
        Ok(())
    }
}
