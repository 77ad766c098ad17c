//! The records outside a heap dump that name its classes, fields and methods.

use std::borrow::Cow;
use std::ops::Range;

use heapsets_engine::heap::jdk;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::input::Cursor;

const STRING: u8 = 0x01;
const LOAD_CLASS: u8 = 0x02;
const FRAME: u8 = 0x04;
const TRACE: u8 = 0x05;
/// The limit of a class file.
const MAX_NAME_BYTES: u32 = u16::MAX as u32;
/// Before JDK 15, the names of these anonymous classes have no suffix in a dump.
const ANONYMOUS: [&str; 4] = ["$$Lambda$", "/LambdaForm$MH", "/LambdaForm$DMH", "/LambdaForm$BMH"];

/// A position in the list of methods.
pub type MethodId = u32;

#[derive(Debug, Default)]
pub struct Names {
    strings: FxHashMap<u64, Range<usize>>,
    text: Vec<u8>,
    /// The id of each class's name.
    class_names: FxHashMap<u64, u64>,
    /// The id of the class with each serial number.
    class_ids: FxHashMap<u32, u64>,
    /// Each method's class id and the id of its name.
    methods: Vec<(u64, u64)>,
    method_ids: FxHashMap<(u64, u64), MethodId>,
    frames: FxHashMap<u64, MethodId>,
    /// Where each stack trace is in `stacks`.
    traces: FxHashMap<u32, Range<usize>>,
    stacks: Vec<MethodId>,
}

impl Names {
    /// Reads the body of a record, if that has one of its tags.
    pub fn read(&mut self, cursor: &mut Cursor<'_>, tag: u8, length: u32) -> Result<()> {
        let (position, id_size) = (cursor.position(), cursor.id_size as u32);
        let fixed = match tag {
            STRING => id_size,
            LOAD_CLASS => 2 * id_size + 8,
            FRAME => 4 * id_size + 8,
            TRACE => 12,
            _ => return Ok(()),
        };
        let wrong_length =
            || Error::damaged(position, format_args!("a record of its kind cannot have {length} bytes"));
        let rest = length.checked_sub(fixed).ok_or_else(wrong_length)?;
        match tag {
            STRING if rest <= MAX_NAME_BYTES => {
                let (id, start) = (cursor.id()?, self.text.len());
                self.text.extend_from_slice(cursor.take(rest as usize)?);
                self.strings.insert(id, start..self.text.len());
            }
            LOAD_CLASS if rest == 0 => {
                let (serial, class, _trace, name) =
                    (cursor.u32()?, cursor.id()?, cursor.u32()?, cursor.id()?);
                self.class_ids.insert(serial, class);
                self.class_names.insert(class, name);
            }
            FRAME if rest == 0 => {
                let (frame, name, _signature, _file) =
                    (cursor.id()?, cursor.id()?, cursor.id()?, cursor.id()?);
                let method = self.method_id(self.class_ids.get(&cursor.u32()?).copied().unwrap_or(0), name);
                self.frames.insert(frame, method);
            }
            TRACE => {
                let (serial, _thread, depth, start) =
                    (cursor.u32()?, cursor.u32()?, cursor.u32()?, self.stacks.len());
                if depth.checked_mul(id_size) != Some(rest) {
                    return Err(wrong_length());
                }
                for _ in 0..depth {
                    let method =
                        self.frames.get(&cursor.id()?).copied().unwrap_or_else(|| self.method_id(0, 0));
                    self.stacks.push(method);
                }
                self.traces.insert(serial, start..self.stacks.len());
            }
            _ => return Err(wrong_length()),
        }
        Ok(())
    }

    fn method_id(&mut self, class: u64, name: u64) -> MethodId {
        *self.method_ids.entry((class, name)).or_insert_with(|| {
            self.methods.push((class, name));
            self.methods.len() as MethodId - 1
        })
    }

    pub fn string(&self, id: u64) -> Cow<'_, str> {
        let decode = |range: &Range<usize>| simd_cesu8::mutf8::decode_lossy(&self.text[range.clone()]);
        self.strings.get(&id).map_or("(unknown)".into(), decode)
    }

    /// The binary name of a class.
    pub fn class(&self, id: u64) -> String {
        let Some(&name) = self.class_names.get(&id) else { return format!("(class {id:#x})") };
        let name = self.string(name);
        // The old hprof agent writes binary names already.
        if name.contains('.') || name.ends_with("[]") {
            return name.into_owned();
        }
        jdk::from_internal_name(&name, ANONYMOUS.iter().any(|part| name.contains(part)).then_some(id))
    }

    /// The methods of a stack trace, the innermost first.
    pub fn trace(&self, serial: u32) -> &[MethodId] {
        self.traces.get(&serial).map_or(&[], |range| &self.stacks[range.clone()])
    }

    /// The id of a method's class.
    pub fn class_of(&self, method: MethodId) -> u64 {
        self.methods[method as usize].0
    }

    /// The name of a method, after that of its class.
    pub fn method(&self, method: MethodId) -> String {
        let (class, name) = self.methods[method as usize];
        format!("{}.{}", self.class(class), self.string(name))
    }

    pub fn bytes(&self) -> usize {
        const ENTRY: usize = 32;
        let entries = self.strings.len() + 2 * self.class_names.len() + self.frames.len() + self.traces.len();
        self.text.len() + size_of_val(&self.stacks[..]) + entries * ENTRY
    }
}
