//! Reads a *stack chunk*: the object in which a continuation, such as a parked virtual thread, keeps its frames.
//!
//! ```text
//!  │ header and fields │ unused │ newest frame … oldest frame │ its arguments │ bitmap │
//!                      0        sp                            bottom          size
//! ```
//!
//! Compiled frames are as on a thread's stack. Interpreted ones have distances in place of pointers into the
//! stack. The first collection that moves a chunk compresses all its references, if the heap's are compressed,
//! and marks them in the bitmap. Only that bitmap tells which slots of an interpreted frame are references.

use std::ops::Range;

use super::contents::{Area, Contents, Frame, Item, Registers, Role};
use super::processor::{CALLER_SP, FIRST_LOCAL, LAST_OPERAND, METHOD, MIRROR};
use super::reading::{Numbers, ensure};
use super::sites::{Code, Sites};
use crate::layout::{FieldTable, fields};
use crate::memory::{Memory, pointer};

/// Two of a chunk's flags. The collectors that stop the program set both at once.
const SEEN_BY_COLLECTOR: u8 = 1 << 3;
const HAS_BITMAP: u8 = 1 << 4;

/// The offsets of a chunk's fields. Those that count words count from the end of the fields.
#[derive(Debug, Clone, Copy)]
pub struct ChunkLayout {
    pub parent: usize,
    size: usize,
    sp: usize,
    bottom: Bottom,
    flags: usize,
    fields_end: usize,
}

#[derive(Debug, Clone, Copy)]
enum Bottom {
    Field(usize),
    /// Older releases have the size of the arguments instead.
    BeforeArguments(usize),
}

/// How much of a chunk could be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// It has interpreted frames and no bitmap.
    CompiledFrames,
}

struct ChunkWalk<'a, 's, M> {
    area: Area<'a, M>,
    sites: &'a mut Sites<'s>,
    contents: &'a mut Contents,
    has_bitmap: bool,
}

impl ChunkLayout {
    /// Takes HotSpot's record of the class `StackChunk`.
    pub fn of(sites: &Sites<'_>, klass: usize) -> Option<Self> {
        let (memory, layout) = (&sites.memory, sites.layout);
        let declared = fields::declared(memory, layout, klass);
        let field = |name: &str| {
            let mut fields = declared.iter().filter(|field| !field.is_static);
            fields.find(|field| layout.classes.symbol_is(memory, field.name, name)).map(|field| field.offset)
        };
        let found = Self {
            parent: field("parent")?,
            size: field("size")?,
            sp: field("sp")?,
            bottom: field("bottom").map(Bottom::Field).or(field("argsize").map(Bottom::BeforeArguments))?,
            flags: injected_field(sites, klass, "flags")?,
            fields_end: layout.helper(memory, klass).size(),
        };
        ensure(found.flags < found.fields_end && !memory.has_failed()).map(|()| found)
    }

    /// Adds what a chunk's frames hold. Every read through `memory` is within the chunk.
    pub fn read(
        &self,
        memory: &impl Memory,
        sites: &mut Sites<'_>,
        chunk: usize,
        contents: &mut Contents,
    ) -> Option<Coverage> {
        let (start, bytes) = (chunk + self.fields_end, |field| 8 * memory.u32(chunk + field));
        let end = start + bytes(self.size);
        let bottom = match self.bottom {
            Bottom::Field(field) => start + bytes(field),
            Bottom::BeforeArguments(field) => end.checked_sub(bytes(field))?,
        };
        let flags = memory.u8(chunk + self.flags);
        let has_bitmap = flags & HAS_BITMAP != 0;
        ensure(bottom <= end && has_bitmap == (flags & SEEN_BY_COLLECTOR != 0))?;
        let mut walk = ChunkWalk { area: Area { memory, bounds: start..end }, sites, contents, has_bitmap };
        walk.run(start + bytes(self.sp)..bottom)
    }
}

/// The offset of a field that the JVM has added to a class. Such fields follow the declared ones in the class's
/// list, and have their names in the JVM's own table.
fn injected_field(sites: &Sites<'_>, klass: usize, name: &str) -> Option<usize> {
    let (memory, layout, symbols) = (&sites.memory, sites.layout, sites.frames.vm_symbols?);
    let is_wanted = |index: usize| {
        pointer(memory, symbols + 8 * index).is_some_and(|it| layout.classes.symbol_is(memory, it, name))
    };
    match layout.classes.field_table {
        FieldTable::Shorts { table, count } => {
            let table = pointer(memory, klass + table)?;
            let rows = memory.u16(klass + count)..memory.u16(table) / 6;
            let row = rows.map(|index| table + 4 + 12 * index).find(|row| is_wanted(memory.u16(row + 2)))?;
            Some(memory.u32(row + 8) >> 2)
        }
        FieldTable::Stream { table } => {
            let mut numbers = Numbers::new(memory, pointer(memory, klass + table)? + 4, true);
            let (declared, injected) = (numbers.count()?, numbers.count()?);
            for index in 0..declared + injected {
                let [name, _signature, offset, _access, flags] = [(); 5].map(|()| numbers.number());
                if index >= declared && is_wanted(name?) {
                    return offset;
                }
                // These flags are each followed by one more number.
                for _ in 0..(flags? & 0b1_0101).count_ones() {
                    numbers.number()?;
                }
            }
            None
        }
    }
}

impl<M: Memory> ChunkWalk<'_, '_, M> {
    fn run(&mut self, frames: Range<usize>) -> Option<Coverage> {
        let (mut coverage, mut registers) = (Coverage::Whole, Registers::default());
        // As in a thread's stack, `sp` lies above `top` if the callee is interpreted. The slots below `taken`
        // belong to callees.
        let (mut top, mut sp, mut taken) = (frames.start, frames.start, frames.start);
        while top < frames.end {
            registers.frame_pointer = Some(top.checked_sub(16)?);
            let (site, is_deoptimised) = match self.sites.code_at(self.area.word(top - 8)?)? {
                Code::Site(site) => (site, false),
                Code::Deoptimised { blob, original_pc } => {
                    (self.sites.original_site(blob, self.area.word(sp + original_pc)?)?, true)
                }
                Code::Interpreter => {
                    let fp = self.relative(top - 16, top - 16)?;
                    ensure(fp >= top + FIRST_LOCAL)?;
                    let start = taken.max(self.relative(fp, fp - LAST_OPERAND)?);
                    taken = self.relative(fp, fp - FIRST_LOCAL)? + 8;
                    self.add_interpreted(fp, start..taken)?;
                    if !self.has_bitmap {
                        coverage = Coverage::CompiledFrames;
                    }
                    if taken >= frames.end {
                        break;
                    }
                    registers.reset(None);
                    (top, sp) = (fp + 16, self.relative(fp, fp - CALLER_SP)?);
                    continue;
                }
                _ => return None,
            };
            let caller_sp = self.add_compiled(Frame { site, sp, is_deoptimised }, &mut registers)?;
            ensure(caller_sp > top && caller_sp <= self.area.bounds.end)?;
            // The oldest frame may be followed by padding, which has no room for another.
            if caller_sp + 16 >= frames.end {
                break;
            }
            (top, sp) = (caller_sp, caller_sp);
        }
        Some(coverage)
    }

    /// The slot at `address` has a distance from `base`, in words.
    fn relative(&self, base: usize, address: usize) -> Option<usize> {
        let target = base.checked_add_signed((self.area.word(address)? as isize).checked_mul(8)?)?;
        ensure(self.area.has(target, 0)).map(|()| target)
    }

    fn add_compiled(&mut self, frame: Frame, registers: &mut Registers) -> Option<usize> {
        let (area, sites, has_bitmap) = (&self.area, &*self.sites, self.has_bitmap);
        let width = sites.layout.objects.width();
        let read = |address, is_compressed| {
            ensure(!has_bitmap || is_marked(area, width, address))?;
            area.reference(sites, address, is_compressed || has_bitmap && width == 4)
        };
        self.contents.add_frame(sites, frame, registers, read)
    }

    /// `slots` has the frame's operands, its locks, its fixed part and its locals, in that order.
    fn add_interpreted(&mut self, fp: usize, slots: Range<usize>) -> Option<()> {
        let method = self.sites.method_id(self.area.word(fp - METHOD)?)?;
        let (area, sites) = (&self.area, &*self.sites);
        self.contents.add_interpreted(sites, method)?;
        if !self.has_bitmap {
            return Some(());
        }
        let width = sites.layout.objects.width();
        // Every interpreted frame refers to its class, so this checks the frame and the bitmap against each other.
        ensure(is_marked(area, width, fp - MIRROR))?;
        ensure(area.reference(sites, fp - MIRROR, width == 4)? == sites.method(method).mirror)?;
        let (locals, operands) = (fp + 16..slots.end, slots.start..fp - FIRST_LOCAL);
        for address in locals.step_by(8).rev().chain(operands.step_by(8).rev()) {
            if is_marked(area, width, address) {
                let object = area.reference(sites, address, width == 4)?;
                let item = Item { object, method, role: Role::Variable, is_in_optimised_frame: false };
                self.contents.add(sites, item)?;
            }
        }
        Some(())
    }
}

/// The bitmap follows the stack, and has a bit for each place that could hold a reference of this width.
fn is_marked<M: Memory>(area: &Area<'_, M>, width: usize, address: usize) -> bool {
    area.has(address, width) && {
        let bit = (address - area.bounds.start) / width;
        area.memory.u8(area.bounds.end + bit / 8) >> (bit % 8) & 1 == 1
    }
}
