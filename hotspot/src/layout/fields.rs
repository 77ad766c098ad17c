//! A class describes its fields twice: in its list of declared fields, and in the collector's map of references.
//! The direct walker reads both, and checks one against the other.

use super::offsets::{FieldTable, Layout};
use crate::memory::Memory;

const STATIC: usize = 0x8;
/// The flags of a streamed field that are each followed by one more number.
const WITH_EXTRA_NUMBER: usize = 0b1_0101;
/// The class file format allows no more.
const MAX_FIELDS: usize = 1 << 16;

/// A field that a class declares.
pub struct Declared {
    /// The symbol of its name.
    pub name: usize,
    pub offset: usize,
    pub is_static: bool,
    /// The first letter of its signature.
    pub letter: u8,
}

/// Leaves out the fields that the JVM injects.
pub fn declared(memory: &impl Memory, layout: &Layout, klass: usize) -> Vec<Declared> {
    let pool = memory.word(klass + layout.klass.constants);
    let symbol = |index: usize| layout.pool_symbol(memory, pool, index);
    let field = |[name, signature, offset, access]: [usize; 4]| Declared {
        name: symbol(name),
        offset,
        is_static: access & STATIC != 0,
        letter: memory.u8(symbol(signature) + layout.klass.symbol_body),
    };
    match layout.field_table {
        FieldTable::Shorts { table, count } => {
            let rows =
                (0..memory.u16(klass + count)).map(|index| memory.word(klass + table) + 4 + 12 * index);
            // The offset shares its 32 bits with a tag of two.
            rows.map(|row| {
                field([memory.u16(row + 2), memory.u16(row + 4), memory.u32(row + 8) >> 2, memory.u16(row)])
            })
            .collect()
        }
        FieldTable::Stream { table } => {
            let mut at = memory.word(klass + table) + 4;
            let mut next = || number(memory, &mut at);
            let (count, _injected) = (next().min(MAX_FIELDS), next());
            let read = |_| {
                let (row, flags) = ([next(), next(), next(), next()], next());
                for _ in 0..(flags & WITH_EXTRA_NUMBER).count_ones() {
                    next();
                }
                field(row)
            };
            (0..count).map(read).collect()
        }
    }
}

/// Reads a number of up to five bytes. Each byte is stored as its value plus one, and counts 64 times as much
/// as the byte before. A value below 191 is the last.
fn number(memory: &impl Memory, at: &mut usize) -> usize {
    let mut sum = 0;
    for position in 0..5 {
        let value = usize::from(memory.u8(*at).wrapping_sub(1));
        *at += 1;
        sum += value << (6 * position);
        if value < 191 {
            break;
        }
    }
    sum
}

/// The offsets at which the collector expects references in an instance, in ascending order. They include
/// inherited and injected fields, but not those of `Reference` that it treats specially.
pub fn mapped(memory: &impl Memory, layout: &Layout, klass: usize) -> Vec<usize> {
    let tables: usize = layout.klass.table_lengths.iter().map(|length| memory.u32(klass + length)).sum();
    let map = klass + layout.klass.instance_size + 8 * tables;
    let blocks =
        (0..memory.u32(klass + layout.klass.map_length).min(MAX_FIELDS)).map(|index| map + 8 * index);
    let offsets = |block| {
        (0..memory.u32(block + 4).min(MAX_FIELDS))
            .map(move |index| memory.u32(block) + index * layout.objects.width())
    };
    let mut offsets: Vec<_> = blocks.flat_map(offsets).take(16 * MAX_FIELDS).collect();
    offsets.sort_unstable();
    offsets
}
