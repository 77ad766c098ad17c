//! Decodes the *scopes* of a compiled frame: the methods that the JIT has merged into it, and where each has its
//! variables. They say which method a reference belongs to.
//!
//! ```text
//!  scope 0   Latch.await    local 0: object 7                 object 7, which was optimised away:
//!  scope 1   Shop.serve     local 0: stack slot 16              field 0: register 10
//!                           local 1: object 7
//! ```
//!
//! Here slot 16 is a variable of `serve`, and register 10 is a hidden reference of `await`.

use rustc_hash::FxHashMap;

use super::blobs::Blob;
use super::offsets::FrameLayout;
use super::oop_maps::{Place, Slot};
use super::reading::{Numbers, ensure};
use crate::memory::{Guarded, Memory, pointer};

/// Far more than the JIT inlines, and than it nests the objects that it optimises away.
const MAX_DEPTH: usize = 200;

// The kinds of value. The tables do not have them, but releases have only added to them.
const LOCATION: usize = 0;
const INT: usize = 1;
const CONSTANT_OBJECT: usize = 2;
const LONG: usize = 3;
const DOUBLE: usize = 4;
const OBJECT: usize = 5;
const OBJECT_ID: usize = 6;
const BOX: usize = 7;
const MARKER: usize = 8;
const ONE_OF_SEVERAL_OBJECTS: usize = 9;

/// Where a frame has a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Slot(Slot),
    /// The address of an object that the code has as a constant.
    Constant(usize),
}

pub struct Scope {
    /// The address of HotSpot's record.
    pub method: usize,
    /// Its locals and operands.
    pub variables: Vec<Origin>,
    /// Its locks, and the fields of its objects that were optimised away.
    pub hidden: Vec<Origin>,
}

#[derive(Clone, Copy)]
enum Value {
    Reference(Origin),
    /// An object that was optimised away, by its id.
    Object(usize),
    Other,
}

struct Decoder<'a> {
    memory: &'a Guarded,
    layout: &'a FrameLayout,
    start: usize,
    constants: std::ops::Range<usize>,
    /// By id, the fields of the objects that no scope has claimed yet.
    objects: FxHashMap<usize, Vec<Value>>,
}

/// The scopes at exactly this offset in a method's code, the innermost first.
pub fn read(memory: &Guarded, layout: &FrameLayout, blob: Blob, pc_offset: usize) -> Option<Vec<Scope>> {
    let offsets = &layout.compiled;
    let record = find_record(memory, layout, blob, pc_offset)?;
    let metadata = blob.part(memory, offsets.metadata)?;
    let mut decoder = Decoder {
        memory,
        layout,
        start: blob.part(memory, offsets.scopes)?,
        constants: blob.range(memory, offsets.constants)?,
        objects: FxHashMap::default(),
    };
    decoder.list(memory.u32(record + offsets.record_objects), |it, numbers| it.value(numbers, 0))?;
    let (mut scopes, mut next) = (Vec::new(), memory.u32(record + offsets.record_scope));
    while next != 0 {
        ensure(scopes.len() < MAX_DEPTH)?;
        let mut header = decoder.numbers(next);
        next = header.number()?;
        let method = pointer(memory, metadata + 8 * header.number()?.checked_sub(1)?)?;
        let _bytecode_index = header.number()?;
        let mut variables = decoder.list(header.number()?, |it, numbers| it.value(numbers, 0))?;
        variables.extend(decoder.list(header.number()?, |it, numbers| it.value(numbers, 0))?);
        let locks = decoder.list(header.number()?, Decoder::lock)?;
        scopes.push(decoder.scope(method, &variables, locks));
    }
    ensure(scopes.last()?.method == memory.word(blob.0 + offsets.method))?;
    Some(scopes)
}

fn find_record(memory: &Guarded, layout: &FrameLayout, blob: Blob, pc_offset: usize) -> Option<usize> {
    let offsets = &layout.compiled;
    let records = blob.range(memory, offsets.records)?;
    let (mut low, mut high) = (0, records.len() / offsets.record_size);
    while low < high {
        let middle = low.midpoint(high);
        let record = records.start + middle * offsets.record_size;
        // The first record has the offset -1.
        match (memory.u32(record + offsets.record_pc) as i32).cmp(&(pc_offset as i32)) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Equal => return Some(record),
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    None
}

impl<'a> Decoder<'a> {
    fn numbers(&self, offset: usize) -> Numbers<'a> {
        Numbers::new(self.memory, self.start + offset, self.layout.skips_zero)
    }

    /// The offset zero stands for an empty list.
    fn list(
        &mut self,
        offset: usize,
        read: impl Fn(&mut Self, &mut Numbers<'_>) -> Option<Value>,
    ) -> Option<Vec<Value>> {
        let mut numbers = self.numbers(offset);
        let count = if offset == 0 { 0 } else { numbers.count()? };
        (0..count).map(|_| read(self, &mut numbers)).collect()
    }

    fn lock(&mut self, numbers: &mut Numbers<'_>) -> Option<Value> {
        let _lock_record = numbers.number()?;
        let owner = self.value(numbers, 0)?;
        ensure(numbers.skip_boolean()).map(|()| owner)
    }

    fn value(&mut self, numbers: &mut Numbers<'_>, depth: usize) -> Option<Value> {
        ensure(depth < MAX_DEPTH)?;
        Some(match numbers.number()? {
            LOCATION => self.location(numbers.number()?),
            CONSTANT_OBJECT => self.constant(numbers.number()?)?,
            INT => numbers.number().map(|_| Value::Other)?,
            LONG | DOUBLE => numbers.number().and(numbers.number()).map(|_| Value::Other)?,
            MARKER => Value::Other,
            OBJECT_ID => Value::Object(numbers.number()?),
            kind @ (OBJECT | BOX | ONE_OF_SEVERAL_OBJECTS) => {
                let (id, mut fields) = (numbers.number()?, Vec::new());
                if kind == ONE_OF_SEVERAL_OBJECTS {
                    let _selector = self.value(numbers, depth + 1)?;
                } else {
                    // JDK 22 has added a boolean here. The class, which comes next, cannot be taken for one.
                    numbers.skip_boolean();
                }
                // The class of an object, or the real object among several. The frame keeps either.
                fields.push(self.value(numbers, depth + 1)?);
                for _ in 0..numbers.count()? {
                    fields.push(self.value(numbers, depth + 1)?);
                }
                self.objects.insert(id, fields);
                Value::Object(id)
            }
            _ => return None,
        })
    }

    fn location(&self, location: usize) -> Value {
        let format = &self.layout.locations;
        let (kind, number) = (location & format.type_mask, location >> format.offset_shift);
        if kind != format.wide && kind != format.narrow {
            return Value::Other;
        }
        let is_register = location & format.register_mask != 0;
        let place = if is_register { Place::Register(number) } else { Place::Stack(4 * number) };
        Value::Reference(Origin::Slot(Slot { place, is_compressed: kind == format.narrow }))
    }

    /// Constants count from one, and zero is null.
    fn constant(&self, index: usize) -> Option<Value> {
        let Some(index) = index.checked_sub(1) else { return Some(Value::Other) };
        let address = self.constants.start + 8 * index;
        ensure(self.constants.contains(&address))?;
        Some(Value::Reference(Origin::Constant(self.memory.word(address))))
    }

    /// An object that several scopes have goes to the first.
    fn scope(&mut self, method: usize, variables: &[Value], mut pending: Vec<Value>) -> Scope {
        let mut scope = Scope { method, variables: Vec::new(), hidden: Vec::new() };
        for &value in variables {
            match value {
                Value::Reference(origin) => scope.variables.push(origin),
                other => pending.push(other),
            }
        }
        while let Some(value) = pending.pop() {
            match value {
                Value::Reference(origin) => scope.hidden.push(origin),
                Value::Object(id) => pending.extend(self.objects.remove(&id).into_iter().flatten()),
                Value::Other => {}
            }
        }
        scope
    }
}
