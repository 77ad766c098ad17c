//! Reads a gzipped file from any position.
//!
//! A gzip file is a row of *members*, each of which can be inflated alone. `gzip` writes one, and the JVM writes one
//! for each megabyte. A read starts at the last member before its position, unless the decoder is nearer already.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::sync::{PoisonError, RwLock};

use flate2::bufread::GzDecoder;

use super::stream::Stream;
use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 64 << 10;
const FIRST_BYTE: u8 = 0x1f;

/// Where a member starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Member {
    pub in_file: u64,
    pub in_dump: u64,
}

/// The members after the first, as far as they have been found. All streams of a file share them.
#[derive(Default)]
pub struct Members(RwLock<Vec<Member>>);

impl Members {
    pub fn count(&self) -> usize {
        1 + self.0.read().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// Notes a member, unless it is known or the one before it is empty.
    pub fn add(&self, member: Member) {
        let mut members = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if member.in_dump > members.last().map_or(0, |last| last.in_dump) {
            members.push(member);
        }
    }

    fn last_before(&self, position: u64) -> Member {
        let members = self.0.read().unwrap_or_else(PoisonError::into_inner);
        members[..members.partition_point(|it| it.in_dump <= position)].last().copied().unwrap_or_default()
    }
}

pub struct Gzip<'a> {
    pub members: &'a Members,
    /// It is `None` after the last member.
    decoder: Option<GzDecoder<BufReader<File>>>,
    /// The position in the dump of the decoder's next byte.
    position: u64,
}

impl<'a> Gzip<'a> {
    pub fn new(file: File, members: &'a Members) -> Self {
        Self {
            members,
            decoder: Some(GzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, file))),
            position: 0,
        }
    }

    /// Goes on with the member at this place of the file, or else with the one that follows the decoder's.
    fn start_member(&mut self, in_file: Option<u64>) -> Result<()> {
        let Some(mut file) = self.decoder.take().map(GzDecoder::into_inner) else { return Ok(()) };
        let in_file = file.seek(in_file.map_or(SeekFrom::Current(0), SeekFrom::Start))?;
        // Like gunzip, it ignores padding after the last member.
        if file.fill_buf()?.first() == Some(&FIRST_BYTE) {
            self.members.add(Member { in_file, in_dump: self.position });
            self.decoder = Some(GzDecoder::new(file));
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            match decoder.read(buffer) {
                Ok(0) => self.start_member(None)?,
                Ok(read) => {
                    self.position += read as u64;
                    return Ok(read);
                }
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.decoder = None,
                Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
                Err(error) => return Err(Error::DamagedGzip(error)),
            }
        }
        Ok(0)
    }
}

impl Stream for Gzip<'_> {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> Result<usize> {
        let member = self.members.last_before(position);
        if member.in_dump > self.position {
            self.position = member.in_dump;
            self.start_member(Some(member.in_file))?;
        }
        let mut unwanted = Vec::new();
        while self.position < position {
            unwanted.resize((position - self.position).min(BUFFER_BYTES as u64) as usize, 0);
            if self.read(&mut unwanted)? == 0 {
                return Ok(0);
            }
        }
        self.read(buffer)
    }

    fn file_position(&mut self) -> Result<u64> {
        Ok(self.decoder.as_mut().map_or(Ok(u64::MAX), |decoder| decoder.get_mut().stream_position())?)
    }
}
