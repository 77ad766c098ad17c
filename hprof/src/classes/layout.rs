//! The size that HotSpot gives an object. A dump has only the types of its fields.

use heapsets_engine::heap::jdk;

use crate::records::Type;

/// What the JVM puts around the fields that are marked `@Contended`.
pub const PADDING: u64 = 128;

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
        let sizes = [
            (12, 16, 4),
            (12, 16, 8),
            (16, 24, 8),
            (8, 12, 4),
            (8, 12, 8),
            (16, 24, 4),
            (16, 20, 8),
            (16, 20, 4),
        ];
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

    /// Takes the fields of the class, to which the JVM adds five, and the words of stack that follow them.
    pub fn stack_chunk(&self, fields: impl Iterator<Item = Type>, words: u32) -> u64 {
        let instance = self.instance([fields.chain(b"LJIBB".map(Type))].into_iter());
        self.align(instance + jdk::stack_chunk_bytes(words as usize, self.reference as usize) as u64)
    }

    /// From JDK 15 on, the fields of each class below one with padding follow new padding, and fill no gap. It takes
    /// the size of the `padded` class.
    pub fn below_padded(
        &self,
        padded: u64,
        classes: impl Iterator<Item = impl Iterator<Item = Type>>,
    ) -> u64 {
        let (mut last_field, mut size) = (padded - PADDING, padded);
        for fields in classes {
            let bytes = self.by_width(fields);
            size = self.append(last_field + PADDING, bytes);
            if bytes != [0; 4] {
                last_field = size;
            }
        }
        self.align(size)
    }

    /// Before JDK 15, a class's fields start after those of its superclass, and only a gap before the first `long`
    /// is filled.
    fn end_of_fields(&self, start: u64, fields: impl Iterator<Item = Type>) -> u64 {
        let mut bytes = self.by_width(fields);
        if self.fills_gaps {
            return start + bytes.iter().sum::<u64>();
        }
        if bytes[0] > 0
            && !start.is_multiple_of(8)
            && let Some(filler) = bytes[1..].iter_mut().find(|bytes| **bytes > 0)
        {
            *filler = filler.saturating_sub(4);
        }
        self.append(start, bytes).next_multiple_of(self.reference)
    }

    /// The bytes of the fields in the JVM's order: the primitives of 8 bytes, of 4, the smaller ones, and the references.
    fn by_width(&self, fields: impl Iterator<Item = Type>) -> [u64; 4] {
        let mut bytes = [0; 4];
        for kind in fields {
            bytes[match self.size_of(kind) {
                _ if kind == Type::REFERENCE => 3,
                8 => 0,
                4 => 1,
                _ => 2,
            }] += self.size_of(kind);
        }
        bytes
    }

    fn append(&self, start: u64, bytes: [u64; 4]) -> u64 {
        let groups = bytes.into_iter().zip([8, 4, 1, self.reference]).filter(|&(bytes, _)| bytes > 0);
        groups.fold(start, |end, (bytes, width)| end.next_multiple_of(width) + bytes)
    }
}
