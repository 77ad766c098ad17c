//! Decodes an oop map: the collector's list of the places that hold references at one point in the code.

use super::blobs::Blob;
use super::offsets::{FrameLayout, OopMapSet};
use super::reading::{Numbers, ensure};
use crate::memory::{Guarded, Memory, pointer};

/// Far more maps than a method has, and far more entries than a map has.
const MAX_COUNT: usize = 1 << 17;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// So many bytes above the frame's stack pointer.
    Stack(usize),
    /// By HotSpot's number. A frame that was called later has saved its value.
    Register(usize),
}

/// A place that holds a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub place: Place,
    pub is_compressed: bool,
}

/// It leaves out pointers into objects, since the map also lists the object of each.
#[derive(Debug, Default)]
pub struct OopMap {
    pub slots: Vec<Slot>,
    /// The registers of its caller that a stub has saved, each with its distance from the stack pointer.
    pub saved_registers: Vec<(usize, usize)>,
}

impl OopMap {
    /// The map for exactly this offset in a blob's code.
    pub fn read(memory: &Guarded, layout: &FrameLayout, blob: Blob, pc_offset: usize) -> Option<Self> {
        let format = &layout.oop_maps;
        let (map, data) = find(memory, layout, blob, pc_offset)?;
        let count = memory.u32(map + format.map_count);
        ensure(count < MAX_COUNT)?;
        let (mut numbers, mut map) = (Numbers::new(memory, data, layout.skips_zero), Self::default());
        for _ in 0..count {
            let entry = numbers.number()?;
            let (kind, number) = (entry & format.type_mask, (entry & 0xffff) >> format.register_shift);
            let place = match number.checked_sub(format.first_stack_slot) {
                Some(slot) => Place::Stack(4 * slot),
                None => Place::Register(number),
            };
            if kind == format.wide || kind == format.narrow {
                map.slots.push(Slot { place, is_compressed: kind == format.narrow });
            } else if kind == format.saved_register {
                let register = numbers.number()?;
                let Place::Stack(offset) = place else { return None };
                map.saved_registers.push((register, offset));
            } else if kind == format.derived {
                numbers.number()?;
            } else {
                ensure(Some(kind) == format.plain_value)?;
            }
        }
        Some(map)
    }
}

/// The addresses of a map and of its entries.
fn find(memory: &Guarded, layout: &FrameLayout, blob: Blob, pc_offset: usize) -> Option<(usize, usize)> {
    let set = pointer(memory, blob.0 + layout.blob.oop_maps)?;
    let count = memory.u32(set + layout.oop_maps.set_count);
    ensure(count < MAX_COUNT)?;
    match layout.oop_maps.set {
        OopMapSet::Pointers { maps, pc, data } => {
            let first = pointer(memory, set + maps)?;
            let mut maps = (0..count).map_while(|index| pointer(memory, first + 8 * index));
            let map = maps.find(|map| memory.u32(map + pc) == pc_offset)?;
            Some((map, pointer(memory, map + data).unwrap_or(0)))
        }
        OopMapSet::Packed { header_size, pair_size, pc, map, map_header_size } => {
            let pair = |index| set + header_size + pair_size * index;
            let found = (0..count).map(pair).find(|pair| memory.u32(pair + pc) == pc_offset)?;
            let map = pair(count) + memory.u32(found + map);
            Some((map, map + map_header_size))
        }
    }
}
