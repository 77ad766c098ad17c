//! Reads big-endian numbers from a stream, through a buffer that fits into the processor's cache.

use super::stream::Stream;
use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 256 << 10;

/// It only moves forwards. A read beyond the end of the file gives [`Error::CutShort`].
pub struct Cursor<'a> {
    /// The bytes of an id, which the file's header gives.
    pub id_size: usize,
    /// It reads no further ahead than to this position.
    pub horizon: u64,
    stream: Box<dyn Stream + 'a>,
    buffer: Vec<u8>,
    /// The position in the stream of the buffer's first byte.
    base: u64,
    /// The bytes of the buffer that are still to be read.
    next: usize,
    end: usize,
}

/// The value of a big-endian number of up to eight bytes.
#[inline(always)]
pub fn unsigned(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_be_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
        _ => bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

impl<'a> Cursor<'a> {
    pub fn new(stream: Box<dyn Stream + 'a>) -> Self {
        Self {
            id_size: 0,
            horizon: u64::MAX,
            stream,
            buffer: vec![0; BUFFER_BYTES],
            base: 0,
            next: 0,
            end: 0,
        }
    }

    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.base + self.next as u64
    }

    /// How far it has come in the file itself, which may be compressed.
    pub fn file_position(&mut self) -> Result<u64> {
        self.stream.file_position()
    }

    /// The next bytes, without moving on. The buffer grows to `length`, so the caller must limit that.
    #[inline(always)]
    pub fn peek(&mut self, length: usize) -> Result<&[u8]> {
        if self.end - self.next < length {
            self.fill(length)?;
        }
        Ok(&self.buffer[self.next..self.next + length])
    }

    /// The next byte without moving on, or `None` at the end of the file.
    #[inline(always)]
    pub fn peek_byte(&mut self) -> Result<Option<u8>> {
        match self.peek(1) {
            Ok(bytes) => Ok(Some(bytes[0])),
            Err(Error::CutShort) => Ok(None),
            Err(error) => Err(error),
        }
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Result<&[u8]> {
        self.peek(length)?;
        self.next += length;
        Ok(&self.buffer[self.next - length..self.next])
    }

    #[inline(always)]
    pub fn number(&mut self, length: usize) -> Result<u64> {
        self.take(length).map(unsigned)
    }

    #[inline(always)]
    pub fn id(&mut self) -> Result<u64> {
        self.number(self.id_size)
    }

    pub fn u32(&mut self) -> Result<u32> {
        Ok(self.number(4)? as u32)
    }

    /// Moves on, and checks that the file is long enough for that.
    #[inline(always)]
    pub fn skip(&mut self, length: u64) -> Result<()> {
        if length <= (self.end - self.next) as u64 {
            self.next += length as usize;
            return Ok(());
        }
        (self.base, self.next, self.end) = (self.position() + length - 1, 0, 0);
        self.take(1).map(drop)
    }

    /// Moves on to a position that the first pass has found.
    pub fn skip_to(&mut self, position: u64) -> Result<()> {
        self.skip(position.checked_sub(self.position()).ok_or(Error::Changed)?)
    }

    #[inline(never)]
    fn fill(&mut self, length: usize) -> Result<()> {
        self.buffer.copy_within(self.next..self.end, 0);
        (self.base, self.next, self.end) = (self.position(), 0, self.end - self.next);
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        let wanted =
            self.horizon.saturating_sub(self.base).clamp(length as u64, self.buffer.len() as u64) as usize;
        while self.end < length {
            match self.stream.read_at(self.base + self.end as u64, &mut self.buffer[self.end..wanted])? {
                0 => return Err(Error::CutShort),
                read => self.end += read,
            }
        }
        Ok(())
    }
}
