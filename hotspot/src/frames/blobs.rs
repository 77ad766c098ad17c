//! Finds the piece of generated code, or *blob*, that an address lies in.

use std::ops::Range;

use super::offsets::{CodeHeaps, FrameLayout, Part};
use super::reading::ensure;
use crate::memory::{Guarded, Memory, pointer};

/// HotSpot has up to three.
const MAX_HEAPS: usize = 8;
const FREE_SEGMENT: u8 = 0xff;

/// The code cache, as it is during one pause.
pub struct CodeCache {
    heaps: Vec<CodeHeap>,
    pub interpreter: Range<usize>,
    /// Where a Java method returns to when the JVM has called it.
    pub call_stub_return: usize,
}

/// It is divided into segments. Its map has a byte for each, which says how many segments to go back towards the
/// start of the block.
struct CodeHeap {
    committed: Range<usize>,
    segment_map: usize,
    segment_shift: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Blob(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlobKind {
    JavaMethod,
    /// The code that calls a native method.
    NativeMethod,
    Stub,
}

impl CodeCache {
    pub fn read(memory: &Guarded, layout: &FrameLayout) -> Option<Self> {
        let offsets = &layout.code_cache;
        let (first, count) = match offsets.heaps {
            CodeHeaps::One(heap) => (heap, 1),
            CodeHeaps::Several { list, length, data } => {
                let list = pointer(memory, list)?;
                (pointer(memory, list + data)?, memory.u32(list + length))
            }
        };
        ensure(count <= MAX_HEAPS)?;
        let heap = |index| {
            let heap = pointer(memory, first + 8 * index)?;
            Some(CodeHeap {
                committed: pointer(memory, heap + offsets.low)?..pointer(memory, heap + offsets.high)?,
                segment_map: pointer(memory, heap + offsets.segment_map)?,
                segment_shift: Some(memory.u32(heap + offsets.segment_shift)).filter(|&shift| shift < 32)?,
            })
        };
        let interpreter = pointer(memory, offsets.interpreter)?;
        let start = pointer(memory, interpreter + offsets.interpreter_start)?;
        Some(Self {
            heaps: (0..count).map(heap).collect::<Option<_>>()?,
            interpreter: start..start + memory.u32(interpreter + offsets.interpreter_length),
            call_stub_return: pointer(memory, offsets.call_stub_return)?,
        })
    }

    pub fn blob_at(&self, memory: &Guarded, layout: &FrameLayout, pc: usize) -> Option<Blob> {
        let heap = self.heaps.iter().find(|heap| heap.committed.contains(&pc))?;
        let mut segment = (pc - heap.committed.start) >> heap.segment_shift;
        loop {
            match memory.u8(heap.segment_map + segment) {
                0 => break,
                FREE_SEGMENT => return None,
                back => segment = segment.checked_sub(back.into())?,
            }
        }
        let block = heap.committed.start + (segment << heap.segment_shift);
        let blob = block + layout.code_cache.block_header_size;
        ensure(memory.u8(block + layout.code_cache.block_is_used) == 1)?;
        ensure((blob..blob + memory.u32(blob + layout.blob.size)).contains(&pc))?;
        Some(Blob(blob))
    }
}

impl Blob {
    /// The address at which one of its parts starts.
    pub fn part(self, memory: &Guarded, part: Part) -> Option<usize> {
        let base = part.base.map_or(Some(self.0), |base| pointer(memory, self.0 + base))?;
        let int = part.int.map_or(0, |int| memory.u32(self.0 + int));
        Some(base + int + part.short.map_or(0, |short| memory.u16(self.0 + short)))
    }

    pub fn range(self, memory: &Guarded, [start, end]: [Part; 2]) -> Option<Range<usize>> {
        Some(self.part(memory, start)?..self.part(memory, end)?)
    }

    /// Only its name tells that in every release.
    pub fn kind(self, memory: &Guarded, layout: &FrameLayout) -> Option<BlobKind> {
        let name = pointer(memory, self.0 + layout.blob.name)?;
        let is_named = |text: &[u8]| (name..).zip(text).all(|(at, &byte)| memory.u8(at) == byte);
        Some(if is_named(b"nmethod\0") {
            BlobKind::JavaMethod
        } else if is_named(b"native nmethod\0") {
            BlobKind::NativeMethod
        } else {
            BlobKind::Stub
        })
    }
}
