//! Reads from a class file the few things that JVMTI does not tell when the class is loaded.

use std::borrow::Cow;
use std::ffi::{CStr, CString};

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];
const UTF8: u8 = 1;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;

/// Names as the file has them: with slashes, in modified UTF-8.
#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    pub name: CString,
    pub interfaces: Vec<CString>,
}

/// The size and CRC-32 of a class file.
#[derive(Debug, Clone, Copy)]
pub struct Digest {
    pub bytes: u32,
    pub checksum: u32,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.len() as u32, checksum: crc32fast::hash(bytes) }
    }
}

impl Header {
    /// Takes any bytes, and skips through the constant pool only (JVMS 4.1 and 4.4).
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let number = |at: usize| Some(usize::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
        let count = number(8).filter(|_| bytes.starts_with(&MAGIC))?;
        // Where each constant starts. An index that is not in use points at the magic, which is no tag.
        let (mut starts, mut at) = (Vec::with_capacity(count), 10);
        starts.push(0);
        while starts.len() < count {
            starts.push(at);
            at += match *bytes.get(at)? {
                UTF8 => 3 + number(at + 1)?,
                CLASS | 8 | 16 | 19 | 20 => 3,
                15 => 4,
                3 | 4 | 9..=12 | 17 | 18 => 5,
                LONG | DOUBLE => {
                    starts.push(0);
                    9
                }
                _ => return None,
            };
        }
        let constant =
            |at, tag| starts.get(number(at)?).filter(|&&start| bytes[start] == tag).map(|start| start + 1);
        let class_name = |at| {
            let text = constant(constant(at, CLASS)?, UTF8)?;
            CString::new(bytes.get(text + 2..text + 2 + number(text)?)?).ok()
        };
        let interfaces = (0..number(at + 6)?).map(|index| class_name(at + 8 + 2 * index));
        Some(Self { name: class_name(at + 2)?, interfaces: interfaces.collect::<Option<_>>()? })
    }
}

/// A name of a class file, as JVMTI gives it for the class.
pub fn binary_name(name: &CStr) -> String {
    let name = name.to_str().map_or_else(|_| simd_cesu8::mutf8::decode_lossy(name.to_bytes()), Cow::from);
    heapsets_engine::heap::jdk::binary_name(&["L", &name, ";"].concat())
}

#[cfg(test)]
mod tests;
