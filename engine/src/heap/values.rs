//! The starts of strings, and the numbers in boxes. A source reads them only if the user has asked for values.
//!
//! They take 10 bytes each besides their content. When they outgrow their share of the memory, every second run of
//! ids is dropped, from what has been kept and from what follows. So each large collection keeps some of its values,
//! and an object mostly keeps all the values in its fields or none.

use std::collections::TryReserveError;

use super::ids::ObjectId;

/// The most characters that are kept of a text.
pub const MAX_CHARACTERS: usize = 60;
/// The values take at most this, and at most this share of the memory that a report may take.
const MAX_BYTES: u64 = 256 << 20;
const SHARE_OF_LIMIT: u64 = 8;
/// The number of ids that are kept or dropped together.
const RUN: u32 = 256;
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
    /// How often half of the runs have been dropped.
    halvings: u32,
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
        Self { index: Vec::new(), data: Vec::new(), budget, halvings: 0 }
    }

    /// The native memory in use.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.index[..]) + self.data.len()
    }

    /// Whether the value of this object would be kept. If not, a source need not read it.
    #[inline]
    pub fn wants(&self, object: ObjectId) -> bool {
        is_kept(object, self.halvings)
    }

    /// Adds an object's value, or the start of it.
    pub fn add(&mut self, object: ObjectId, value: Value<'_>) -> Result<(), TryReserveError> {
        if !self.wants(object) {
            return Ok(());
        }
        let length = value.bytes.len().min(value.encoding.max_bytes());
        let is_cut = value.is_cut || length < value.bytes.len();
        self.index.try_reserve(1).and(self.data.try_reserve(HEADER + length))?;
        self.index.push((object, self.data.len() as u32));
        self.data.extend([(value.encoding as u8) << 1 | u8::from(is_cut), length as u8]);
        self.data.extend_from_slice(&value.bytes[..length]);
        while self.bytes() > self.budget {
            self.halve();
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

    #[cold]
    fn halve(&mut self) {
        self.halvings += 1;
        let mut end = 0;
        self.index.retain_mut(|(object, start)| {
            if !is_kept(*object, self.halvings) {
                return false;
            }
            let from = std::mem::replace(start, end as u32) as usize;
            let length = HEADER + usize::from(self.data[from + 1]);
            self.data.copy_within(from..from + length, end);
            end += length;
            true
        });
        self.data.truncate(end);
    }
}

/// Multiples of the golden ratio spread the kept runs evenly, and follow no period that a heap could have.
#[inline]
fn is_kept(object: ObjectId, halvings: u32) -> bool {
    (object / RUN).wrapping_mul(0x9e37_79b9).leading_zeros() >= halvings
}
