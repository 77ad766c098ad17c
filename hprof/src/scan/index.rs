//! What the first pass notes of one heap dump.

use std::ops::Range;

use heapsets_engine::heap::{GraphFull, ObjectId};
use rustc_hash::FxHashMap;

use super::addresses::Addresses;
use crate::error::Result;
use crate::input::Cursor;
use crate::records::{self, ClassRecord, Object, Record, RootRecord, Shape};

/// A chunk ends with the segment that takes it beyond this size, because a gzip member of the JVM ends there too.
/// In a long segment it ends at twice the size.
const CHUNK_BYTES: u64 = 2 << 20;
/// The objects of each class whose addresses are compared with their neighbours'.
const SAMPLES: u32 = 32;
const MAX_OBJECTS: u64 = u32::MAX as u64 - 16;

/// A part of a dump that one thread parses. Objects are numbered in the order of the file.
#[derive(Debug, Default)]
pub struct Chunk {
    /// Each range has only whole records.
    pub ranges: Vec<Range<u64>>,
    pub objects: Range<ObjectId>,
}

#[derive(Debug, Default)]
pub struct Index {
    pub id_size: usize,
    /// When the dump was written, in milliseconds since 1970.
    pub written_ms: u64,
    /// Whether its end has been read.
    pub is_whole: bool,
    pub addresses: Addresses,
    /// Each with its position in the file.
    pub classes: Vec<(u64, ClassRecord)>,
    pub roots: Vec<RootRecord>,
    pub chunks: Vec<Chunk>,
    /// The first few objects of each class.
    pub samples: Vec<Object>,
    /// The number of objects, with the class objects.
    pub objects: u64,
    /// How many samples each class has.
    sampled: FxHashMap<u64, u32>,
    class_bytes: usize,
    /// The chunk that is being filled.
    open: Vec<Range<u64>>,
    open_bytes: u64,
}

impl Index {
    /// Reads one record. One that the file has only a part of is left out.
    ///
    /// `will_end_at` is told the end of an object before its content is skipped.
    #[inline(always)]
    pub fn read_record(&mut self, cursor: &mut Cursor<'_>, will_end_at: impl FnOnce(u64)) -> Result<()> {
        let start = cursor.position();
        match records::next(cursor)? {
            Record::Object(object) => {
                let length = object.content_bytes(cursor.id_size);
                will_end_at(cursor.position() + length);
                cursor.skip(length)?;
                self.add_object(object.id)?;
                self.sample(object);
            }
            Record::Class(class) => {
                self.add_object(class.id)?;
                self.class_bytes += 8 * (cursor.position() - start) as usize;
                self.classes.push((start, *class));
            }
            Record::Root(root) => {
                self.roots.try_reserve(1)?;
                self.roots.push(root);
            }
        }
        match self.open.last_mut().filter(|range| range.end == start) {
            Some(range) => range.end = cursor.position(),
            None => self.open.push(start..cursor.position()),
        }
        self.open_bytes += cursor.position() - start;
        Ok(())
    }

    /// Whether the open chunk should be closed.
    #[inline(always)]
    pub fn is_chunk_full(&self, at_end_of_segment: bool) -> bool {
        self.open_bytes >= if at_end_of_segment { CHUNK_BYTES } else { 2 * CHUNK_BYTES }
    }

    pub fn close_chunk(&mut self) -> Result<()> {
        if self.objects > MAX_OBJECTS {
            return Err(GraphFull::Ids.into());
        }
        let first = self.chunks.last().map_or(0, |chunk| chunk.objects.end);
        let chunk =
            Chunk { ranges: std::mem::take(&mut self.open), objects: first..self.objects as ObjectId };
        self.chunks.extend((!chunk.objects.is_empty()).then_some(chunk));
        self.open_bytes = 0;
        Ok(())
    }

    /// The position after the last whole record.
    pub fn end(&self) -> u64 {
        self.open.last().or_else(|| self.chunks.last()?.ranges.last()).map_or(0, |range| range.end)
    }

    pub fn has_instances(&self, class: u64) -> bool {
        self.sampled.contains_key(&class)
    }

    /// The memory that it takes, with what will be made of its classes.
    pub fn bytes(&self) -> usize {
        self.addresses.bytes()
            + self.class_bytes
            + size_of_val(&self.roots[..])
            + size_of_val(&self.samples[..])
    }

    #[inline(always)]
    fn add_object(&mut self, id: u64) -> Result<()> {
        self.objects += 1;
        Ok(self.addresses.insert(id)?)
    }

    #[inline(always)]
    fn sample(&mut self, object: Object) {
        let class = match object.shape {
            Shape::Instance { class } | Shape::ObjectArray { class } => class,
            // No class has such an id.
            Shape::PrimitiveArray(kind) => !u64::from(kind.0),
        };
        if self.sampled.get(&class).is_none_or(|&count| count < SAMPLES) {
            *self.sampled.entry(class).or_default() += 1;
            self.samples.push(object);
        }
    }
}
