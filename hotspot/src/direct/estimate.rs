//! Estimates how many objects the heap has, alive or not, without a pause.
//!
//! It steps from one object to the next in each of G1's regions. The program and the collector change them
//! meanwhile, so any value may be wrong. That is why every read goes through the kernel.

use std::ops::Range;

use heapsets_os::guarded_reads::GuardedReader;
use rustc_hash::FxHashMap;

use super::walker::DirectWalker;
use crate::layout::Layout;
use crate::memory::{Memory, possible};

/// Reading more would take seconds. A sample would not do, as one region can have far more objects than the next.
const MOST_BYTES: usize = 4 << 30;
/// The bytes that one system call copies.
const WINDOW: usize = 32 << 10;

impl DirectWalker {
    /// Gives `None` if there are more than `most` objects, if the heap is too large to read, or if G1's regions
    /// cannot be found.
    pub fn estimate_objects(&self, most: usize) -> Option<usize> {
        let regions = self.regions?;
        let memory = Window { reader: GuardedReader::open().ok()?, start: 0, bytes: Vec::new() };
        let mut parts = regions.ordinary(&memory)?;
        let heap = &self.layout.objects.heap;
        parts.retain(|part| heap.start <= part.start && part.end <= heap.end);
        let used = Some(parts.iter().map(Range::len).sum::<usize>()).filter(|&used| used <= MOST_BYTES)?;
        let mut count =
            Count { layout: &self.layout, memory, classes: FxHashMap::default(), objects: 0, bytes: 0 };
        for part in &parts {
            count.add(part);
            if count.objects > most {
                return None;
            }
        }
        // What could not be read is taken to be like the rest.
        (count.objects * used).checked_div(count.bytes).filter(|&objects| objects <= most)
    }
}

/// The objects that have been seen, and the bytes that they take.
struct Count<'a> {
    layout: &'a Layout,
    memory: Window,
    /// By the address of HotSpot's record.
    classes: FxHashMap<usize, Size>,
    objects: usize,
    bytes: usize,
}

impl Count<'_> {
    /// It stops at what cannot be an object, such as the unused end of a thread's allocation buffer.
    fn add(&mut self, part: &Range<usize>) {
        let mut object = part.start;
        while object < part.end {
            self.memory.show(object..part.end);
            let Some(size) = self.size_of(object).filter(|size| (8..=part.end - object).contains(size))
            else {
                return;
            };
            (self.objects, self.bytes, object) = (self.objects + 1, self.bytes + size, object + size);
        }
    }

    fn size_of(&mut self, object: usize) -> Option<usize> {
        let (layout, memory) = (self.layout, &self.memory);
        // A compressed class pointer of zero still gives an address. So memory that starts with zeros is taken as unused.
        let klass = possible(layout.objects.klass(memory, object)).filter(|_| memory.word(object) != 0)?;
        Some(match *self.classes.entry(klass).or_insert_with(|| Size::of(memory, layout, klass)) {
            Size::Instance(size) => size,
            Size::Array { header, element_shift } => {
                layout.objects.array_size(memory, object, header, element_shift)
            }
            Size::Mirror => layout.mirror_size(memory, object),
        })
    }
}

/// How large the objects of a class are. A virtual thread's stack chunk is larger than this says.
#[derive(Clone, Copy)]
enum Size {
    Instance(usize),
    Array { header: usize, element_shift: u32 },
    Mirror,
}

impl Size {
    fn of(memory: &impl Memory, layout: &Layout, klass: usize) -> Self {
        let (helper, mirror) = (layout.helper(memory, klass), layout.mirror(memory, klass));
        if helper.is_array() {
            // No element has more than 8 bytes.
            Self::Array { header: helper.size(), element_shift: helper.element_shift().min(3) }
        } else if layout.objects.is_in_heap(mirror) && layout.objects.klass(memory, mirror) == klass {
            Self::Mirror
        } else {
            Self::Instance(helper.size())
        }
    }
}

/// The process's memory, with a copy of the part that is read most. What cannot be read gives zeros.
struct Window {
    reader: GuardedReader,
    start: usize,
    bytes: Vec<u8>,
}

impl Window {
    /// Copies the beginning of `range`, unless the copy has its first address.
    fn show(&mut self, range: Range<usize>) {
        if !(self.start..self.start + self.bytes.len()).contains(&range.start) {
            self.start = range.start;
            self.bytes.resize(range.len().min(WINDOW), 0);
            if self.reader.read(range.start, &mut self.bytes).is_err() {
                self.bytes.fill(0);
            }
        }
    }
}

impl Memory for Window {
    #[inline(always)]
    fn bytes<const N: usize>(&self, address: usize) -> [u8; N] {
        let copied = self.bytes.get(address.wrapping_sub(self.start)..).and_then(<[u8]>::first_chunk);
        copied.copied().unwrap_or_else(|| {
            let mut bytes = [0; N];
            self.reader.read(address, &mut bytes).map_or([0; N], |()| bytes)
        })
    }
}
