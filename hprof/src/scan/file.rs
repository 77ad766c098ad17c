//! The outer structure of an HPROF file.
//!
//! After the header, each record has a tag, a time and a length. A heap dump is one record, or a row of segments and
//! then an end record. The length of a dump or a segment cannot be trusted in two cases:
//!
//! - Older JVMs write it last. If they are killed before that, it is zero.
//! - It has 32 bits, and older JVMs let it overflow.

use heapsets_analysis::memory;

use super::index::Index;
use super::names::Names;
use crate::error::{Error, Result};
use crate::input::{Cursor, Input};
use crate::records;
use crate::request::{Request, Stage};

const SIGNATURE: &[u8] = b"JAVA PROFILE 1.0.";
const DUMP: u8 = 0x0c;
const SEGMENT: u8 = 0x1c;
const END_OF_DUMP: u8 = 0x2c;
const LAST_OTHER_TAG: u8 = 0x0e;
const OVERFLOW: u64 = 1 << 32;
/// What each object takes at least, besides its references and the evaluation: its place in the graph, and its number.
const OBJECT_BYTES: u64 = 14;

/// The result of the first pass.
pub struct Scan {
    pub index: Index,
    pub names: Names,
    /// Which of the file's dumps the index is of, from one.
    pub number: u32,
    pub count: u32,
}

struct Scanner<'a> {
    input: &'a Input<'a>,
    request: &'a Request<'a>,
    cursor: Cursor<'a>,
    names: Names,
    /// The time in the last header.
    header_ms: u64,
    /// The newest dump, and the number of dumps so far.
    index: Index,
    count: u32,
    /// The dump that the request names, once another has followed it.
    wanted: Option<(Index, Names)>,
}

pub fn scan(input: &Input<'_>, request: &Request<'_>) -> Result<Scan> {
    let (cursor, names, index) = (input.first_cursor()?, Names::default(), Index::default());
    let mut scanner = Scanner { input, request, cursor, names, header_ms: 0, index, count: 0, wanted: None };
    let is_cut = match scanner.read_all() {
        Err(Error::CutShort) => true,
        Err(Error::Damaged { position, fault }) if scanner.index.objects > 0 => {
            let advice =
                format!("`head -c {position}` of the uncompressed file can be read as a partial dump");
            return Err(Error::damaged(position, format_args!("{fault}; {advice}")));
        }
        outcome => outcome.map(|()| false)?,
    };
    let Scanner { names, index, count, wanted, .. } = scanner;
    let number = request.number.unwrap_or(count);
    let (mut index, names) = wanted.unwrap_or((index, names));
    index.close_chunk()?;
    match (count, index.objects) {
        (0, _) if input.has_parts() => Err(Error::Unjoined),
        (0, _) if !is_cut => Err(Error::NoDump),
        (1.., _) if !(1..=count).contains(&number) => Err(Error::NoSuchDump { wanted: number, count }),
        (_, 0) if index.is_whole => Err(Error::NoDump),
        (2.., 0) => Err(Error::LastDumpCutShort { count }),
        (_, 0) => Err(Error::CutShort),
        _ => Ok(Scan { index, names, number, count }),
    }
}

impl Scanner<'_> {
    fn read_all(&mut self) -> Result<()> {
        while let Some(tag) = self.cursor.peek_byte()? {
            let position = self.cursor.position();
            if tag == SIGNATURE[0] && self.cursor.peek(SIGNATURE.len())? == SIGNATURE {
                self.read_header()?;
                continue;
            }
            if !matches!(tag, 1..=LAST_OTHER_TAG | SEGMENT | END_OF_DUMP) {
                return Err(Error::damaged(position, format_args!("no record has the tag {tag:#04x}")));
            }
            let starts_dump =
                matches!(tag, DUMP | SEGMENT) && (self.index.id_size == 0 || self.index.is_whole);
            if starts_dump {
                self.start_dump();
            }
            let (_tag, microseconds, length) =
                (self.cursor.number(1)?, self.cursor.u32()?, self.cursor.u32()?);
            if starts_dump {
                self.index.written_ms = self.header_ms.saturating_add(u64::from(microseconds) / 1000);
            }
            match tag {
                DUMP | SEGMENT => {
                    self.read_segment(length.into())?;
                    self.index.is_whole = tag == DUMP && length != 0;
                }
                END_OF_DUMP => self.index.is_whole = true,
                _ => {
                    let end = self.cursor.position() + u64::from(length);
                    self.names.read(&mut self.cursor, tag, length)?;
                    self.cursor.skip_to(end)?;
                    self.check_memory()?;
                }
            }
        }
        Ok(())
    }

    /// A second header comes from files that were joined.
    fn read_header(&mut self) -> Result<()> {
        let position = self.cursor.position();
        if self.count > 0 {
            self.put_dump_away();
            // The new file counts as a dump at once, so that it is not overlooked if it is cut short.
            (self.names, self.count) = (Names::default(), self.count + 1);
        }
        self.cursor.skip(SIGNATURE.len() as u64 + 2)?;
        self.cursor.id_size = match self.cursor.u32()? {
            size @ (4 | 8) => size as usize,
            size => {
                return Err(Error::damaged(
                    position,
                    format_args!("its ids have {size} bytes, and not 4 or 8"),
                ));
            }
        };
        self.header_ms = self.cursor.number(8)?;
        Ok(())
    }

    fn start_dump(&mut self) {
        if self.index.id_size != 0 || self.count == 0 {
            self.put_dump_away();
            self.count += 1;
        }
        self.index.id_size = self.cursor.id_size;
    }

    fn put_dump_away(&mut self) {
        let index = std::mem::take(&mut self.index);
        if self.request.number == Some(self.count) {
            self.wanted = Some((index, std::mem::take(&mut self.names)));
        }
    }

    fn read_segment(&mut self, length: u64) -> Result<()> {
        let start = self.cursor.position();
        // Where the first record starts that goes beyond the length.
        let mut overflow = None;
        match (self.read_records(start, length, &mut overflow), overflow) {
            // If the length has really overflowed, the records go on after that one.
            (Err(Error::CutShort), Some(position)) if self.index.end() > position => Err(Error::CutShort),
            (Err(Error::CutShort | Error::Damaged { .. }), Some(position)) if length != 0 => {
                Err(Error::damaged(position, "a record is longer than its segment"))
            }
            (Ok(()), _) if self.index.is_chunk_full(true) => self.close_chunk(),
            (outcome, _) => outcome,
        }
    }

    fn read_records(&mut self, start: u64, length: u64, overflow: &mut Option<u64>) -> Result<()> {
        loop {
            let position = self.cursor.position();
            let is_at_end = (position - start) % OVERFLOW == length;
            match self.cursor.peek_byte()? {
                None if is_at_end => return Ok(()),
                // An empty segment looks like one whose length is missing.
                Some(DUMP | SEGMENT | END_OF_DUMP) if length == 0 => return Ok(()),
                Some(tag) if is_at_end && length != 0 && !records::is_only_inside(tag) => return Ok(()),
                _ => {}
            }
            self.index.read_record(&mut self.cursor, |end| {
                if end > start + length {
                    overflow.get_or_insert(position);
                }
            })?;
            if self.index.is_chunk_full(false) {
                self.close_chunk()?;
            }
        }
    }

    fn close_chunk(&mut self) -> Result<()> {
        self.index.close_chunk()?;
        (self.request.progress)(Stage::Scan, self.part_done()?);
        self.check_memory()
    }

    fn part_done(&mut self) -> Result<f64> {
        Ok((self.cursor.file_position()? as f64 / self.input.length as f64).min(1.0))
    }

    /// Refuses the dump as soon as the part that has been read is too large.
    fn check_memory(&mut self) -> Result<()> {
        let objects = self.index.objects;
        let tables = (self.index.bytes() + self.names.bytes()) as u64;
        let least = tables + objects * (OBJECT_BYTES + memory::EVALUATION_BYTES);
        let Err(shortage) = self.request.query.memory_limit.check(least) else { return Ok(()) };
        let all = (objects as f64 / self.part_done()?) as u64;
        let estimate = tables.saturating_add(memory::estimate_for_objects(all));
        Err(if objects == 0 { shortage.so_far() } else { shortage.about(estimate) }.into())
    }
}
