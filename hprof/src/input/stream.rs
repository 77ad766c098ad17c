//! What a plain and a gzipped file have in common.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use crate::error::Result;

/// The uncompressed bytes of a file.
pub trait Stream: Send {
    /// Reads some bytes from a position, or none at the end. The position must not be before the end of the last read.
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> Result<usize>;

    /// How far it has come in the file itself.
    fn file_position(&mut self) -> Result<u64>;
}

impl Stream for File {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> Result<usize> {
        self.seek(SeekFrom::Start(position))?;
        Ok(self.read(buffer)?)
    }

    fn file_position(&mut self) -> Result<u64> {
        Ok(self.stream_position()?)
    }
}
