//! Inflates the members of a JVM's gzipped dump on all cores, before it is known where they start.
//!
//! Nothing in a member gives its length. So each place that looks like a member's header is inflated on trial. Those
//! that follow one another without a gap are the members. A wrong guess comes from gzip data that were in the heap.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use flate2::bufread::GzDecoder;
use memchr::memmem;

use super::gzip::{Gzip, Member};
use super::stream::Stream;
use crate::error::Result;
use crate::parallel;

/// How each member but the first starts: the signature, the method, no flags and no time.
const HEADER: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0";
/// The JVM's members have 1 MB.
const MAX_MEMBER_BYTES: u64 = 2 << 20;
const MEMBERS_PER_THREAD: usize = 4;

/// A stream for the first pass. From the first member that it cannot take, it leaves the rest to `sequential`.
pub struct ReadAhead<'a> {
    sequential: Gzip<'a>,
    file: File,
    /// The first member that has not been inflated. It is `None` once the sequential stream has taken over.
    next: Option<Member>,
    /// The file's bytes from that member on.
    window: Vec<u8>,
    /// The members that have been inflated, each with its position in the dump.
    ready: VecDeque<(u64, Vec<u8>)>,
}

impl<'a> ReadAhead<'a> {
    pub fn new(sequential: Gzip<'a>, file: File) -> Self {
        Self { sequential, file, next: Some(Member::default()), window: Vec::new(), ready: VecDeque::new() }
    }

    /// Returns the member after those that it has inflated, or `None` if there is nothing to share out.
    fn inflate_from(&mut self, first: Member) -> Result<Option<Member>> {
        let threads = parallel::cores();
        let count = threads * MEMBERS_PER_THREAD;
        let missing = (count as u64 * MAX_MEMBER_BYTES / 2).saturating_sub(self.window.len() as u64);
        self.file.seek(SeekFrom::Start(first.in_file + self.window.len() as u64))?;
        (&self.file).take(missing).read_to_end(&mut self.window)?;
        let window = &self.window[..];
        let guesses = memmem::find_iter(window, HEADER).filter(|&start| start > 0);
        let starts: Vec<_> = [0].into_iter().chain(guesses).take(count).collect();
        if starts.len() == 1 {
            return Ok(None);
        }
        let mut next = first;
        let new_worker = || Ok(|&start: &usize| Ok(inflate(&window[start..])));
        parallel::in_order(&starts, threads, new_worker, |&start, member| {
            if let Some((length, content)) = member.filter(|_| first.in_file + start as u64 == next.in_file) {
                let in_dump = next.in_dump;
                next =
                    Member { in_file: next.in_file + length as u64, in_dump: in_dump + content.len() as u64 };
                self.sequential.members.add(next);
                self.ready.push_back((in_dump, content));
            }
            Ok(())
        })?;
        self.window.drain(..(next.in_file - first.in_file) as usize);
        Ok((next != first).then_some(next))
    }
}

/// If the bytes start with a whole, small member: its length in the file, and its content.
fn inflate(bytes: &[u8]) -> Option<(usize, Vec<u8>)> {
    let (mut decoder, mut content) = (GzDecoder::new(bytes), Vec::new());
    let length = decoder.by_ref().take(MAX_MEMBER_BYTES).read_to_end(&mut content).ok()?;
    (length < MAX_MEMBER_BYTES as usize).then(|| (bytes.len() - decoder.into_inner().len(), content))
}

impl Stream for ReadAhead<'_> {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> Result<usize> {
        loop {
            match (self.ready.front(), self.next) {
                (Some((start, content)), _) if position < start + content.len() as u64 => {
                    return Ok((&content[(position - start) as usize..]).read(buffer)?);
                }
                (Some(_), _) => drop(self.ready.pop_front()),
                (None, Some(member)) => self.next = self.inflate_from(member)?,
                (None, None) => return self.sequential.read_at(position, buffer),
            }
        }
    }

    fn file_position(&mut self) -> Result<u64> {
        self.next.map_or_else(|| self.sequential.file_position(), |member| Ok(member.in_file))
    }
}
