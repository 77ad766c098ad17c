//! The few values that the walker reads besides references: the primitives that conditions compare, the names
//! of threads, and the [contents](crate::contents) that the capture is asked for.

use heapsets_engine::heap::field_paths::{self, FieldAccess, PathEnd};
use heapsets_engine::heap::{ClassId, Number, ObjectId};

use super::classes::{Classes, InstanceKind};
use super::probes::ProbedField;
use super::stop::{Stop, try_push};
use crate::contents::{Contents, primitive};
use crate::memory::Memory;

/// The most characters of a thread's name that are read.
const MAX_NAME: usize = 1000;

/// The value at the end of a path of fields.
#[derive(Debug, Clone, Copy)]
pub struct FieldValue {
    /// Where the path starts.
    pub object: ObjectId,
    /// The path's position among those asked for.
    pub path: u32,
    /// The class that declares its first field.
    pub owner: ClassId,
    pub value: Number,
}

/// Follows every path that starts at the object with this id, address and class.
#[inline(never)]
pub fn read_paths(
    memory: &impl Memory,
    classes: &mut Classes<'_>,
    (object, address, class): (ObjectId, usize, ClassId),
    values: &mut Vec<FieldValue>,
) -> Result<(), Stop> {
    for index in 0..classes.list[class as usize].probed.len() {
        let first = classes.list[class as usize].probed[index];
        for path in 0..classes.probes.paths.len() {
            let length = classes.probes.paths[path].len();
            if first.starts(&classes.probes.paths[path])
                && let PathEnd::Field(holder, last) =
                    field_paths::follow(&mut PathReader { memory, classes, path }, address, first, length)?
                && !last.is_reference()
            {
                let value =
                    Number::of_field(last.letter, primitive(memory, holder + last.offset, last.letter));
                try_push(values, FieldValue { object, path: path as u32, owner: first.owner, value })?;
            }
        }
    }
    Ok(())
}

/// Reads what the plan of its class names in the object with this id, address and class.
#[inline(never)]
pub fn read_contents(
    memory: &impl Memory,
    classes: &mut Classes<'_>,
    (object, address, class): (ObjectId, usize, ClassId),
    contents: &mut Contents,
) -> Result<(), Stop> {
    let Some(plan) = &classes.list[class as usize].plan else { return Ok(()) };
    plan.read_fields(memory, (object, address), contents)?;
    let Some(text) = plan.text else { return Ok(()) };
    let objects = &classes.layout.objects;
    // A string that is being constructed has no array yet.
    let array = objects.reference(memory, address + text.array);
    if array == 0 {
        return Ok(());
    }
    let class = classes.of_unchecked_address(memory, array)?;
    if class.kind != InstanceKind::PrimitiveArray {
        return Ok(());
    }
    let (first, bytes) =
        (array + class.size, memory.u32(array + objects.array_length) << class.element_shift);
    Ok(text.read(memory, (object, address), first..first + bytes, contents)?)
}

/// Reads the fields of one path from the JVM's memory.
struct PathReader<'r, 'a, M> {
    memory: &'r M,
    classes: &'r mut Classes<'a>,
    path: usize,
}

impl<M: Memory> FieldAccess for PathReader<'_, '_, M> {
    type Object = usize;
    type Field = ProbedField;
    type Error = Stop;

    fn field(&mut self, object: usize, position: usize) -> Result<Option<ProbedField>, Stop> {
        let name = self.classes.probes.paths[self.path][position];
        let class = self.classes.of_unchecked_address(self.memory, object)?;
        Ok(class.probed.iter().rfind(|field| field.name == name).copied())
    }

    fn is_reference(&self, field: &ProbedField) -> bool {
        field.is_reference()
    }

    fn reference(&self, object: usize, field: &ProbedField) -> Option<usize> {
        Some(self.classes.layout.objects.reference(self.memory, object + field.offset))
            .filter(|&held| held != 0)
    }
}

/// The name of a thread object, unless it has none yet.
pub fn thread_name(
    memory: &impl Memory,
    classes: &mut Classes<'_>,
    thread: usize,
) -> Result<Option<String>, Stop> {
    let objects = &classes.layout.objects;
    let string = objects.reference(memory, thread + classes.offsets.thread_name);
    if string == 0 || classes.of_unchecked_address(memory, string)?.name != "java/lang/String" {
        return Ok(None);
    }
    let array = objects.reference(memory, string + classes.offsets.string_value);
    if array == 0 {
        return Ok(None);
    }
    let is_latin1 = classes.offsets.string_coder.is_some_and(|coder| memory.u8(string + coder) == 0);
    let class = classes.of_unchecked_address(memory, array)?;
    let (first, bytes) =
        (array + class.size, memory.u32(array + objects.array_length) << class.element_shift);
    let (length, width) = if is_latin1 { (bytes, 1) } else { (bytes / 2, 2) };
    let unit = |at| if is_latin1 { memory.u8(at).into() } else { memory.u16(at) as u16 };
    let units = (0..length.min(MAX_NAME)).map(|index| unit(first + width * index));
    let characters = || char::decode_utf16(units.clone()).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
    // There can be millions of virtual threads.
    let mut name = String::new();
    name.try_reserve_exact(characters().map(char::len_utf8).sum())?;
    name.extend(characters());
    Ok(Some(name))
}
