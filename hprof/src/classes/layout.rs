//! The size that HotSpot gives an object. A dump has only the types of its fields.

use crate::records::Type;

/// All figures are bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub header: u64,
    /// The header of an array, with its length.
    pub array_header: u64,
    pub reference: u64,
    pub alignment: u64,
    /// From JDK 15 on, a field goes into any gap, even one between the fields of a superclass.
    pub fills_gaps: bool,
}

impl Layout {
    /// Every layout that HotSpot has, the most common first. Each has the alignment 8.
    pub fn all() -> impl Iterator<Item = Self> {
        // The length of an array shares a word with its first elements from JDK 23 on.
        let sizes = [(12, 16, 4), (12, 16, 8), (16, 24, 8), (8, 12, 4), (8, 12, 8), (16, 24, 4), (16, 20, 8), (16, 20, 4)];
        sizes.into_iter().flat_map(|(header, array_header, reference)| {
            [true, false].map(|fills_gaps| Self { header, array_header, reference, alignment: 8, fills_gaps })
        })
    }

    #[inline(always)]
    pub fn align(&self, bytes: u64) -> u64 {
        (bytes + self.alignment - 1) & !(self.alignment - 1)
    }

    #[inline(always)]
    pub fn size_of(&self, kind: Type) -> u64 {
        kind.size(self.reference as usize) as u64
    }

    #[inline(always)]
    pub fn array(&self, kind: Type, length: u32) -> u64 {
        self.align(self.array_header + self.size_of(kind) * u64::from(length))
    }

    /// Takes the types of the fields of each class, from `Object` down.
    pub fn instance(&self, classes: impl Iterator<Item = impl Iterator<Item = Type>>) -> u64 {
        self.align(classes.fold(self.header, |end, fields| self.end_of_fields(end, fields)))
    }

    /// A stack of so many words is followed by a bit for each reference that would fit into it.
    pub fn stack_chunk(&self, instance: u64, words: u32) -> u64 {
        let stack = 8 * u64::from(words);
        self.align(instance + stack + 8 * (stack / self.reference).div_ceil(64))
    }

    /// Before JDK 15, a class's fields start after those of its superclass: the widest primitives first, and the
    /// references last. Only a gap before the first `long` is filled.
    fn end_of_fields(&self, start: u64, fields: impl Iterator<Item = Type>) -> u64 {
        let (mut longs, mut ints, mut small, mut references) = (0, 0, 0, 0);
        for kind in fields {
            *match self.size_of(kind) {
                _ if kind == Type::REFERENCE => &mut references,
                8 => &mut longs,
                4 => &mut ints,
                _ => &mut small,
            } += self.size_of(kind);
        }
        if self.fills_gaps {
            return start + longs + ints + small + references;
        }
        let mut end = start;
        if longs > 0 && !start.is_multiple_of(8) {
            end += 4;
            let filler = [&mut ints, &mut small, &mut references].into_iter().find(|bytes| **bytes > 0);
            filler.into_iter().for_each(|bytes| *bytes = bytes.saturating_sub(4));
        }
        (end + longs + ints + small).next_multiple_of(self.reference) + references
    }
}
