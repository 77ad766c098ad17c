//! The starts of strings, and the numbers in boxes. A source reads them only if the user has asked for values.
//!
//! They take 10 bytes each besides their content. When they outgrow their share of the memory, the most common
//! *shapes* are thinned out. A shape is how a value starts, without its digits. So a cache with 50 million keys like
//! `customer-17` keeps a part of them, while a young leak with keys like `order-17` keeps all.
//!
//! Thinning drops every second run of ids, from what has been kept and from what follows. Neighbours stay together.

use std::collections::TryReserveError;

use super::ids::ObjectId;

/// The most characters that are kept of a text.
pub const MAX_CHARACTERS: usize = 60;
/// The values take at most this, and at most this share of the memory that a report may take.
const MAX_BYTES: u64 = 256 << 20;
const SHARE_OF_LIMIT: u64 = 8;
/// The number of ids that are kept or dropped together.
const RUN: u32 = 256;
/// A shape is a hash of this many characters, and there are this many shapes.
const SHAPE_CHARACTERS: usize = 6;
const SHAPES: usize = 4096;
const GOLDEN_RATIO: u32 = 0x9e37_79b9;
/// A byte for the encoding and the cut, and one for the length.
const HEADER: usize = 2;

/// What the bytes of a value are. Numbers are in the processor's byte order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// Text with one byte for each character.
    Latin1,
    /// Text as Java's `char`s.
    Utf16,
    /// The name of a file.
    Utf8,
    /// Primitive fields, each as 64 bits with its sign extended.
    Primitives,
}

impl Encoding {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Latin1, Self::Utf16, Self::Utf8, Self::Primitives];

    /// The most bytes that are kept of one value.
    pub fn max_bytes(self) -> usize {
        if self == Self::Utf16 { 2 * MAX_CHARACTERS } else { MAX_CHARACTERS }
    }
}

/// The data in one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value<'a> {
    /// What the bytes are.
    pub encoding: Encoding,
    /// The data, or its start.
    pub bytes: &'a [u8],
    /// Whether the object has more.
    pub is_cut: bool,
}

/// The values of a heap's objects.
#[derive(Debug)]
pub struct Values {
    /// Each object, with the position of its header in `data`.
    index: Vec<(ObjectId, u32)>,
    data: Vec<u8>,
    budget: usize,
    /// By shape, how often half of its runs have been dropped. It is empty until the first time.
    halvings: Vec<u8>,
}

impl Default for Values {
    fn default() -> Self {
        Self::new(u64::MAX)
    }
}

impl Values {
    /// Takes the most memory that the whole report may use.
    pub fn new(memory_limit: u64) -> Self {
        let budget = MAX_BYTES.min(memory_limit / SHARE_OF_LIMIT) as usize;
        Self { index: Vec::new(), data: Vec::new(), budget, halvings: Vec::new() }
    }

    /// The native memory in use.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.index[..]) + self.data.len()
    }

    /// Adds an object's value, or the start of it.
    pub fn add(&mut self, object: ObjectId, value: Value<'_>) -> Result<(), TryReserveError> {
        if !self.keeps(object, value) {
            return Ok(());
        }
        let length = value.bytes.len().min(value.encoding.max_bytes());
        let is_cut = value.is_cut || length < value.bytes.len();
        self.index.try_reserve(1).and(self.data.try_reserve(HEADER + length))?;
        self.index.push((object, self.data.len() as u32));
        self.data.extend([(value.encoding as u8) << 1 | u8::from(is_cut), length as u8]);
        self.data.extend_from_slice(&value.bytes[..length]);
        while self.bytes() > self.budget {
            self.thin_out();
        }
        Ok(())
    }

    /// All that have been kept.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, Value<'_>)> {
        self.index.iter().map(|&(object, start)| (object, self.at(start as usize)))
    }

    /// After this, [`Self::get`] works, and no value may be added.
    pub(super) fn sort(&mut self) {
        self.index.sort_unstable();
    }

    pub(super) fn get(&self, object: ObjectId) -> Option<Value<'_>> {
        let position = self.index.binary_search_by_key(&object, |&(object, _)| object).ok()?;
        Some(self.at(self.index[position].1 as usize))
    }

    fn at(&self, start: usize) -> Value<'_> {
        let (flags, length) = (usize::from(self.data[start]), usize::from(self.data[start + 1]));
        let bytes = &self.data[start + HEADER..][..length];
        Value { encoding: Encoding::ALL[flags >> 1], bytes, is_cut: flags & 1 != 0 }
    }

    #[inline]
    fn keeps(&self, object: ObjectId, value: Value<'_>) -> bool {
        // Multiples of the golden ratio spread the kept runs evenly, and follow no period that a heap could have.
        let rank = || (object / RUN).wrapping_mul(GOLDEN_RATIO).leading_zeros();
        self.halvings.is_empty() || rank() >= self.halvings[shape(value)].into()
    }

    /// Halves the largest shapes, as many as have half of all bytes.
    #[cold]
    fn thin_out(&mut self) {
        let mut sizes: Vec<_> = (0..SHAPES).map(|shape| (0, shape)).collect();
        self.iter().for_each(|(_, value)| sizes[shape(value)].0 += HEADER + value.bytes.len());
        sizes.sort_unstable();
        self.halvings.resize(SHAPES, 0);
        let mut halved = 0;
        while let Some((size, shape)) = sizes.pop().filter(|_| 2 * halved < self.data.len()) {
            self.halvings[shape] += 1;
            halved += size;
        }
        let (mut index, mut end) = (std::mem::take(&mut self.index), 0);
        index.retain_mut(|(object, start)| {
            let value = self.at(*start as usize);
            if !self.keeps(*object, value) {
                return false;
            }
            let length = HEADER + value.bytes.len();
            let from = std::mem::replace(start, end as u32) as usize;
            self.data.copy_within(from..from + length, end);
            end += length;
            true
        });
        self.index = index;
        self.data.truncate(end);
    }
}

/// Hexadecimal digits count as digits, so that random ids do not spread over all shapes. All numbers have one shape.
#[inline]
fn shape(value: Value<'_>) -> usize {
    let length = match value.encoding {
        Encoding::Latin1 | Encoding::Utf8 => SHAPE_CHARACTERS,
        Encoding::Utf16 => 2 * SHAPE_CHARACTERS,
        Encoding::Primitives => 0,
    };
    let start = value.bytes.iter().take(length).filter(|byte| **byte != 0 && !byte.is_ascii_hexdigit());
    let hash = start.fold(0, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(GOLDEN_RATIO));
    (hash >> (u32::BITS - SHAPES.ilog2())) as usize
}
