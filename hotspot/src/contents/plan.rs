//! Where the instances of one class have the fields that are wanted.

use std::collections::TryReserveError;
use std::iter::successors;
use std::ops::Range;

use heapsets_engine::heap::jdk::{NativeReading, NativeRule, ValueClass};
use heapsets_engine::heap::{Encoding, MAX_CHARACTERS, ObjectId, Value};

use super::wanted::{Contents, Wanted};
use crate::layout::ClassLayout;
use crate::memory::Memory;

/// A wrong layout could lead round in circles.
const MAX_SUPERCLASSES: usize = 1000;

#[derive(Debug, Default)]
pub struct Plan {
    native: Vec<(NativeRule, Vec<Field>)>,
    /// The fields of a box.
    primitives: Vec<Field>,
    pub text: Option<Text>,
    /// No instance is smaller than this, if the layout is right.
    pub min_size: usize,
}

/// How to read an object whose text is in an array.
#[derive(Debug, Clone, Copy)]
pub struct Text {
    class: ValueClass,
    /// The offset of the reference to the array.
    pub array: usize,
    coder: Option<Field>,
}

#[derive(Debug, Clone, Copy)]
struct Field {
    offset: usize,
    /// The first letter of its signature.
    letter: u8,
}

impl Plan {
    /// Gives `None` if nothing is to be read in the instances of this class.
    pub fn of(memory: &impl Memory, classes: &ClassLayout, klass: usize, wanted: Wanted) -> Option<Self> {
        let superclass = |&klass: &usize| Some(memory.word(klass + classes.superclass)).filter(|&it| it != 0);
        let lineage: Vec<_> = successors(Some(klass), superclass).take(MAX_SUPERCLASSES).collect();
        let (mut plan, mut min_size) = (Self::default(), 0);
        for (depth, &klass) in lineage.iter().enumerate() {
            let name = classes.ascii_name(memory, klass);
            // A field of a subclass may have the same name, and another meaning.
            let mut field = |name: &str, is_reference: bool| {
                let mut all = lineage[depth..].iter().flat_map(|&klass| classes.fields(memory, klass));
                let found = all.find(|it| !it.is_static && classes.symbol_is(memory, it.name, name))?;
                min_size = min_size.max(found.offset + least_width(found.letter));
                let field = Field { offset: found.offset, letter: found.letter };
                (b"L[".contains(&found.letter) == is_reference).then_some(field)
            };
            for rule in NativeRule::of_class(&name).filter(|_| wanted.holders) {
                let fields: Option<_> = rule.fields().iter().map(|name| field(name, false)).collect();
                plan.native.extend(fields.map(|fields| (rule, fields)));
            }
            let Some(class) = ValueClass::of(&name).filter(|_| wanted.values) else { continue };
            let primitives: Option<Vec<_>> =
                class.primitive_fields().iter().map(|it| field(it, false)).collect();
            let primitives = primitives.unwrap_or_default();
            match class.array_field() {
                Some(array) => {
                    let coder = primitives.first().copied();
                    plan.text = field(array, true).map(|array| Text { class, array: array.offset, coder });
                }
                None => plan.primitives = primitives,
            }
        }
        let is_empty = plan.native.is_empty() && plan.primitives.is_empty() && plan.text.is_none();
        (!is_empty && !memory.has_failed()).then_some(Self { min_size, ..plan })
    }

    /// Reads the primitive fields of the object with this id and address.
    pub fn read_fields(
        &self,
        memory: &impl Memory,
        (object, address): (ObjectId, usize),
        contents: &mut Contents,
    ) -> Result<(), TryReserveError> {
        let read =
            |fields: &[Field]| [0, 1].map(|it| fields.get(it).map_or(0, |it| it.read(memory, address)));
        for (rule, fields) in &self.native {
            contents.native_readings.try_reserve(1)?;
            contents.native_readings.push(NativeReading { object, rule: *rule, values: read(fields) });
        }
        if self.primitives.is_empty() {
            return Ok(());
        }
        let numbers = read(&self.primitives).map(i64::to_ne_bytes);
        let bytes = numbers[..self.primitives.len()].as_flattened();
        contents.values.add(object, Value { encoding: Encoding::Primitives, bytes, is_cut: false })
    }
}

impl Text {
    /// Reads the start of the text of the object with this id and address. `elements` is the content of its array.
    pub fn read(
        self,
        memory: &impl Memory,
        (object, address): (ObjectId, usize),
        elements: Range<usize>,
        contents: &mut Contents,
    ) -> Result<(), TryReserveError> {
        let encoding = self.class.encoding(self.coder.map(|coder| coder.read(memory, address)));
        let mut buffer = [0; 2 * MAX_CHARACTERS];
        let bytes = &mut buffer[..elements.len().min(encoding.max_bytes())];
        bytes.iter_mut().zip(elements.start..).for_each(|(byte, at)| *byte = memory.u8(at));
        contents.values.add(object, Value { encoding, is_cut: bytes.len() < elements.len(), bytes })
    }
}

impl Field {
    fn read(self, memory: &impl Memory, object: usize) -> i64 {
        primitive(memory, object + self.offset, self.letter)
    }
}

/// The bits of a primitive field, with any sign extended. `letter` is the first of its signature.
pub fn primitive(memory: &impl Memory, address: usize, letter: u8) -> i64 {
    match letter {
        b'Z' | b'B' => i8::from_ne_bytes(memory.bytes(address)).into(),
        b'C' => u16::from_ne_bytes(memory.bytes(address)).into(),
        b'S' => i16::from_ne_bytes(memory.bytes(address)).into(),
        b'I' | b'F' => i32::from_ne_bytes(memory.bytes(address)).into(),
        _ => i64::from_ne_bytes(memory.bytes(address)),
    }
}

/// The size of a field. A reference can have twice as much.
fn least_width(letter: u8) -> usize {
    match letter {
        b'Z' | b'B' => 1,
        b'C' | b'S' => 2,
        b'I' | b'F' | b'L' | b'[' => 4,
        _ => 8,
    }
}
