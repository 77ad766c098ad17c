//! A file that the user has named. Its first bytes are looked at before the rest is read, since it may be a heap dump
//! of many gigabytes. It is opened only once, so it can be a pipe.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use heapsets_formats::file_kind::{FileKind, START_BYTES, read_start, text_of_start};

pub struct InputFile {
    pub kind: FileKind,
    start: Vec<u8>,
    rest: File,
}

impl InputFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let rest = File::open(path)?;
        let start = read_start(&rest)?;
        Ok(Self { kind: FileKind::of(&start), start, rest })
    }

    /// The first lines of a long text. It is `None` for a file that is short enough to be read at once.
    pub fn first_lines(&self) -> Option<String> {
        let mut text = (self.start.len() == START_BYTES).then(|| text_of_start(&self.start))?;
        text.truncate(text.rfind(['\n', '\r']).map_or(text.len(), |end| end + 1));
        Some(text)
    }

    pub fn read_all(mut self) -> io::Result<Vec<u8>> {
        self.rest.read_to_end(&mut self.start)?;
        Ok(self.start)
    }
}
