//! Reads a sketch's primitive fields and strings as a source would.

use heapsets_engine::heap::jdk::{NativeReading, NativeRule, ValueClass};
use heapsets_engine::heap::*;

/// A primitive field of one object.
pub struct Primitive {
    pub object: ObjectId,
    /// The class that declares the field.
    pub owner: ClassId,
    pub field: String,
    pub value: Number,
}

/// Adds the readings for all paths of one or two fields.
pub fn add_readings(builder: &mut SnapshotBuilder, primitives: &[Primitive]) {
    let SnapshotBuilder { graph, classes, links, readings, .. } = builder;
    for &Primitive { object, owner, ref field, value } in primitives {
        readings.add(std::slice::from_ref(field), &classes[owner].name, object, value).unwrap();
        for holder in 0..graph.object_count() as ObjectId {
            for edge in graph.edges(holder).iter().filter(|edge| edge.to == object) {
                if let Link { name: Some(first), declared_by: Some(owner), .. } = &links[edge.link as usize] {
                    readings
                        .add(&[first.clone(), field.clone()], &classes[*owner].name, holder, value)
                        .unwrap();
                }
            }
        }
    }
}

/// Adds what the JDK's rules name: the fields that show native resources, and the numbers in boxes.
pub fn add_jdk_fields(builder: &mut SnapshotBuilder, primitives: &[Primitive]) {
    let SnapshotBuilder { graph, classes, native_readings, values, .. } = builder;
    let mut objects: Vec<_> = primitives.iter().map(|primitive| primitive.object).collect();
    objects.sort_unstable();
    objects.dedup();
    for object in objects {
        let read = |names: &[&str]| -> Option<Vec<i64>> {
            let find = |name| primitives.iter().find(|it| it.object == object && it.field == name);
            names.iter().map(|&name| find(name).map(|primitive| bits(primitive.value))).collect()
        };
        for &class in classes.lineage(graph.class(object)) {
            for rule in NativeRule::of_class(&classes[class].name) {
                let values = read(rule.fields()).map(|read| [read[0], read.get(1).copied().unwrap_or(0)]);
                native_readings.extend(values.map(|values| NativeReading { object, rule, values }));
            }
            let boxed = ValueClass::of(&classes[class].name).filter(|class| class.array_field().is_none());
            if let Some(numbers) = boxed.and_then(|class| read(class.primitive_fields())) {
                let bytes: Vec<_> = numbers.into_iter().flat_map(i64::to_ne_bytes).collect();
                values
                    .add(object, Value { encoding: Encoding::Primitives, bytes: &bytes, is_cut: false })
                    .unwrap();
            }
        }
    }
}

pub fn add_string(values: &mut Values, object: ObjectId, text: &str) {
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_ne_bytes).collect();
    values.add(object, Value { encoding: Encoding::Utf16, bytes: &bytes, is_cut: false }).unwrap();
}

fn bits(number: Number) -> i64 {
    match number {
        Number::Integer(number) => number,
        Number::Float(number) => number.to_bits().into(),
        Number::Double(number) => number.to_bits() as i64,
    }
}
