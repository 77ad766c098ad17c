//! The records inside a heap dump: objects, classes and GC roots. All numbers are big-endian and unsigned.

use crate::error::{Error, Result};
use crate::input::{Cursor, unsigned};

const UNKNOWN_ROOT: u8 = 0xff;
const CLASS: u8 = 0x20;
const INSTANCE: u8 = 0x21;
const OBJECT_ARRAY: u8 = 0x22;
const PRIMITIVE_ARRAY: u8 = 0x23;
/// A class has at most 65,535 fields of its own.
const MAX_INSTANCE_BYTES: u32 = 4 << 20;

/// The type of a field or of an array's elements, as the first letter of its signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Type(pub u8);

/// The start of an object's record. Its fields or elements follow in the file.
#[derive(Debug, Clone, Copy)]
pub struct Object {
    pub id: u64,
    pub shape: Shape,
    /// The number of an array's elements, or the bytes of an instance's fields.
    pub length: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Instance { class: u64 },
    ObjectArray { class: u64 },
    PrimitiveArray(Type),
}

/// A class and its class object, which have the same id. Zero stands for null.
#[derive(Debug, Default)]
pub struct ClassRecord {
    pub id: u64,
    pub superclass: u64,
    pub loader: u64,
    pub signers: u64,
    pub protection_domain: u64,
    /// The references in its constant pool. Only the old hprof agent writes them.
    pub constants: Vec<u64>,
    /// Each with its value.
    pub statics: Vec<(FieldRecord, u64)>,
    pub fields: Vec<FieldRecord>,
}

#[derive(Debug, Clone, Copy)]
pub struct FieldRecord {
    /// The id of a string.
    pub name: u64,
    pub kind: Type,
}

#[derive(Debug, Clone, Copy)]
pub struct RootRecord {
    pub id: u64,
    pub source: RootSource,
}

/// Threads and stack traces are named by their serial numbers.
#[derive(Debug, Clone, Copy)]
pub enum RootSource {
    Jvm,
    JniGlobal,
    Class,
    Monitor,
    Thread { thread: u32, trace: u32 },
    Frame { thread: u32, depth: u32, is_jni: bool },
}

pub enum Record {
    Object(Object),
    Class(Box<ClassRecord>),
    Root(RootRecord),
}

impl Type {
    pub const REFERENCE: Self = Self(b'L');
    pub const CHAR: Self = Self(b'C');
    /// In the order of their codes in the file, from 4.
    pub const PRIMITIVES: [u8; 8] = *b"ZCFDBSIJ";

    #[inline(always)]
    fn read(cursor: &mut Cursor<'_>) -> Result<Self> {
        match cursor.number(1)? {
            // JDK 5 has a code of its own for arrays.
            1 | 2 => Ok(Self::REFERENCE),
            code @ 4..=11 => Ok(Self(Self::PRIMITIVES[code as usize - 4])),
            code => Err(Error::damaged(cursor.position() - 1, format_args!("no field has the type {code}"))),
        }
    }

    /// Its size, where a reference has this many bytes.
    #[inline(always)]
    pub fn size(self, reference: usize) -> usize {
        match self.0 {
            b'Z' | b'B' => 1,
            b'C' | b'S' => 2,
            b'I' | b'F' => 4,
            b'J' | b'D' => 8,
            _ => reference,
        }
    }

    /// The bits of a primitive value, with any sign extended.
    pub fn bits(self, bytes: &[u8]) -> i64 {
        let unused = if self == Self::CHAR { 0 } else { 64 - 8 * bytes.len() };
        (unsigned(bytes) << unused) as i64 >> unused
    }
}

impl Object {
    /// The length of what follows it in the file.
    #[inline(always)]
    pub fn content_bytes(self, id_size: usize) -> u64 {
        let each = match self.shape {
            Shape::Instance { .. } => 1,
            Shape::ObjectArray { .. } => id_size,
            Shape::PrimitiveArray(kind) => kind.size(id_size),
        };
        u64::from(self.length) * each as u64
    }
}

/// Whether only a record inside a heap dump can have this tag. Those of most roots are also used outside.
pub fn is_only_inside(tag: u8) -> bool {
    matches!(tag, CLASS..=PRIMITIVE_ARRAY | UNKNOWN_ROOT)
}

/// Reads a record. The caller must then read or skip the content of an object.
#[inline(always)]
pub fn next(cursor: &mut Cursor<'_>) -> Result<Record> {
    // The compiler makes faster code for each size of ids.
    if cursor.id_size == 8 { next_with::<8>(cursor) } else { next_with::<4>(cursor) }
}

#[inline(always)]
fn next_with<const ID: usize>(cursor: &mut Cursor<'_>) -> Result<Record> {
    let position = cursor.position();
    // After the tag and the id, each object has the serial number of a stack trace.
    let (id, rest) = (1..1 + ID, 5 + ID);
    let (id, shape, length, max_length) = match cursor.peek(1)?[0] {
        INSTANCE => {
            let bytes = cursor.take(rest + ID + 4)?;
            let shape = Shape::Instance { class: unsigned(&bytes[rest..rest + ID]) };
            (unsigned(&bytes[id]), shape, unsigned(&bytes[rest + ID..]), MAX_INSTANCE_BYTES)
        }
        OBJECT_ARRAY => {
            let bytes = cursor.take(rest + 4 + ID)?;
            let shape = Shape::ObjectArray { class: unsigned(&bytes[rest + 4..]) };
            (unsigned(&bytes[id]), shape, unsigned(&bytes[rest..rest + 4]), i32::MAX as u32)
        }
        PRIMITIVE_ARRAY => {
            let bytes = cursor.take(rest + 4)?;
            let (id, length) = (unsigned(&bytes[id]), unsigned(&bytes[rest..]));
            match Type::read(cursor)? {
                Type::REFERENCE => return Err(Error::damaged(position, "a primitive array has references")),
                kind => (id, Shape::PrimitiveArray(kind), length, i32::MAX as u32),
            }
        }
        _ => return class_or_root(cursor),
    };
    if length > max_length.into() {
        return Err(Error::damaged(position, format_args!("no object has the length {length}")));
    }
    Ok(Record::Object(Object { id, shape, length: length as u32 }))
}

#[inline(never)]
fn class_or_root(cursor: &mut Cursor<'_>) -> Result<Record> {
    let (position, tag) = (cursor.position(), cursor.number(1)? as u8);
    if !matches!(tag, 1..=8 | CLASS | UNKNOWN_ROOT) {
        return Err(Error::damaged(position, format_args!("no record has the tag {tag:#04x}")));
    }
    let id = cursor.id()?;
    let source = match tag {
        CLASS => return Ok(Record::Class(Box::new(class(cursor, id)?))),
        1 => cursor.id().map(|_handle| RootSource::JniGlobal)?,
        2 | 3 => RootSource::Frame { thread: cursor.u32()?, depth: cursor.u32()?, is_jni: tag == 2 },
        // A native stack or a thread's block, with no frame.
        4 | 6 => RootSource::Frame { thread: cursor.u32()?, depth: u32::MAX, is_jni: true },
        5 => RootSource::Class,
        7 => RootSource::Monitor,
        8 => RootSource::Thread { thread: cursor.u32()?, trace: cursor.u32()? },
        _ => RootSource::Jvm,
    };
    Ok(Record::Root(RootRecord { id, source }))
}

fn class(cursor: &mut Cursor<'_>, id: u64) -> Result<ClassRecord> {
    let id_size = cursor.id_size;
    let _stack_trace = cursor.u32()?;
    let (superclass, loader, signers, protection_domain) =
        (cursor.id()?, cursor.id()?, cursor.id()?, cursor.id()?);
    let mut class =
        ClassRecord { id, superclass, loader, signers, protection_domain, ..ClassRecord::default() };
    // Two reserved ids, and the length of an instance's record, which is not its size in the JVM.
    cursor.skip(2 * id_size as u64 + 4)?;
    for _ in 0..cursor.number(2)? {
        let (_index, kind) = (cursor.number(2)?, Type::read(cursor)?);
        let value = cursor.number(kind.size(id_size))?;
        class.constants.extend((kind == Type::REFERENCE).then_some(value));
    }
    let field = |cursor: &mut Cursor<'_>| {
        Ok::<_, Error>(FieldRecord { name: cursor.id()?, kind: Type::read(cursor)? })
    };
    for _ in 0..cursor.number(2)? {
        let field = field(cursor)?;
        class.statics.push((field, cursor.number(field.kind.size(id_size))?));
    }
    for _ in 0..cursor.number(2)? {
        class.fields.push(field(cursor)?);
    }
    Ok(class)
}
