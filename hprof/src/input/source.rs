//! Opens a dump, once for each thread and pass.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use heapsets_formats::file_kind::{FileKind, START_BYTES, read_start};

use super::cursor::Cursor;
use super::gzip::{Gzip, Members};
use super::read_ahead::ReadAhead;
use crate::error::{Error, Result};
use crate::parallel;

/// A file that starts like a heap dump.
pub struct Input<'a> {
    path: &'a Path,
    /// The size of the file itself.
    pub length: u64,
    /// It is `None` for a plain file.
    members: Option<Members>,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        // Opening a pipe could wait for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(if metadata.is_dir() { Error::Folder } else { Error::NotAFile });
        }
        let members = match FileKind::of(&read_start(File::open(path)?)?) {
            FileKind::HeapDump => None,
            FileKind::Gzip => {
                let mut start = Vec::new();
                let read =
                    MultiGzDecoder::new(File::open(path)?).take(START_BYTES as u64).read_to_end(&mut start);
                match (FileKind::of(&start), read) {
                    (FileKind::HeapDump, _) => Some(Members::default()),
                    (FileKind::Empty, Err(error)) => return Err(Error::DamagedGzip(error)),
                    (FileKind::Gzip, _) => return Err(Error::CompressedTwice),
                    (kind, _) => return Err(Error::OtherContent(kind)),
                }
            }
            kind => return Err(Error::OtherKind(kind)),
        };
        Ok(Self { path, length: metadata.len(), members })
    }

    /// A cursor for the first pass. It notes where the later ones can start in a gzipped file.
    pub fn first_cursor(&self) -> Result<Cursor<'_>> {
        let file = File::open(self.path)?;
        Ok(Cursor::new(match &self.members {
            Some(members) => Box::new(ReadAhead::new(Gzip::new(file, members), File::open(self.path)?)),
            None => Box::new(file),
        }))
    }

    /// A cursor for a later pass, over a dump whose ids have this size.
    pub fn cursor(&self, id_size: usize) -> Result<Cursor<'_>> {
        let file = File::open(self.path)?;
        let mut cursor = Cursor::new(match &self.members {
            Some(members) => Box::new(Gzip::new(file, members)),
            None => Box::new(file),
        });
        cursor.id_size = id_size;
        Ok(cursor)
    }

    /// From JDK 22 on, each thread of a JVM writes its objects to a file of its own, and they are joined at the end.
    pub fn has_parts(&self) -> bool {
        let mut first_part = self.path.as_os_str().to_owned();
        first_part.push(".p0");
        Path::new(&first_part).exists()
    }

    /// How many threads should share the reading of so many chunks. In a file with few gzip members, each thread
    /// would have to inflate the chunks of the others too.
    pub fn threads(&self, chunks: usize) -> usize {
        if self.members.as_ref().is_some_and(|members| members.count() < chunks) {
            1
        } else {
            parallel::cores()
        }
    }
}
