//! The name, the superclass and the declared fields of a class.
//!
//! Every walk of a JVM with virtual threads needs these, so they depend on as few entries of the tables as possible.

use crate::memory::Memory;

const STATIC: usize = 0x8;
const FINAL: usize = 0x10;
/// The flags of a streamed field that are each followed by one more number.
const WITH_EXTRA_NUMBER: usize = 0b1_0101;
/// The class file format allows no more.
pub(super) const MAX_FIELDS: usize = 1 << 16;

/// A field that a class declares.
pub struct Declared {
    /// The symbol of its name.
    pub name: usize,
    pub offset: usize,
    pub is_static: bool,
    pub is_final: bool,
    /// The first letter of its signature.
    pub letter: u8,
}

/// Offsets within HotSpot's record of a class, its constant pool and its symbols.
#[derive(Debug, Clone, Copy)]
pub struct ClassLayout {
    pub name: usize,
    pub superclass: usize,
    pub constants: usize,
    pub(super) pool_size: usize,
    pub(super) symbol_length: usize,
    pub(super) symbol_body: usize,
    pub field_table: FieldTable,
}

/// How a class lists its fields.
#[derive(Debug, Clone, Copy)]
pub enum FieldTable {
    /// Up to JDK 20: six 16-bit numbers each.
    Shorts { table: usize, count: usize },
    /// Later: a stream of numbers of varying length.
    Stream { table: usize },
}

impl ClassLayout {
    /// Whether a class has this name, such as `java/lang/Thread`.
    pub fn has_name(&self, memory: &impl Memory, klass: usize, name: &str) -> bool {
        self.symbol_is(memory, memory.follow(klass, self.name), name)
    }

    /// The name of a class with dots, as far as it is ASCII, as all of the JDK's are.
    pub fn ascii_name(&self, memory: &impl Memory, klass: usize) -> String {
        let symbol = memory.follow(klass, self.name);
        let bytes =
            (self.text_of(symbol)..).take(memory.u16(symbol + self.symbol_length)).map(|at| memory.u8(at));
        bytes.map(|byte| if byte == b'/' { '.' } else { byte.into() }).collect()
    }

    /// Whether one of HotSpot's symbols has this ASCII text.
    pub fn symbol_is(&self, memory: &impl Memory, symbol: usize, text: &str) -> bool {
        memory.u16(symbol + self.symbol_length) == text.len()
            && (symbol + self.symbol_body..).zip(text.bytes()).all(|(at, byte)| memory.u8(at) == byte)
    }

    /// The address of a symbol's first byte.
    pub fn text_of(&self, symbol: usize) -> usize {
        symbol + self.symbol_body
    }

    /// The symbol at an index of a constant pool.
    pub fn pool_symbol(&self, memory: &impl Memory, pool: usize, index: usize) -> usize {
        // JDK 8 uses the low bit of an entry as a flag.
        memory.word(pool + self.pool_size + 8 * index) & !1
    }

    /// The fields that a class declares, without those that the JVM injects.
    pub fn fields(&self, memory: &impl Memory, klass: usize) -> Vec<Declared> {
        let pool = memory.word(klass + self.constants);
        let symbol = |index: usize| self.pool_symbol(memory, pool, index);
        let field = |[name, signature, offset, access]: [usize; 4]| Declared {
            name: symbol(name),
            offset,
            is_static: access & STATIC != 0,
            is_final: access & FINAL != 0,
            letter: memory.u8(symbol(signature) + self.symbol_body),
        };
        match self.field_table {
            FieldTable::Shorts { table, count } => {
                let rows =
                    (0..memory.u16(klass + count)).map(|index| memory.word(klass + table) + 4 + 12 * index);
                // The offset shares its 32 bits with a tag of two.
                rows.map(|row| {
                    field([
                        memory.u16(row + 2),
                        memory.u16(row + 4),
                        memory.u32(row + 8) >> 2,
                        memory.u16(row),
                    ])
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
