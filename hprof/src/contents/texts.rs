//! The third pass, which reads the starts of strings. Only the graph tells which arrays they are in.

use heapsets_engine::heap::jdk::ValueClass;
use heapsets_engine::heap::{Encoding, ObjectId, Value, Values};
use rustc_hash::FxHashMap;

use crate::classes::ClassTable;
use crate::error::Result;
use crate::input::{Cursor, Input};
use crate::objects::Objects;
use crate::parallel;
use crate::records::{self, Record, Shape, Type};
use crate::scan::{Chunk, Index};

/// A string has the first from JDK 9 on. Before JDK 7u6 it has the others, and can be a part of its array.
pub const STRING_FIELDS: [&str; 3] = ["coder", "offset", "count"];
/// The most characters that are read of a name.
const MAX_NAME: u32 = 1000;

/// The names that were asked for, by their objects.
pub type Texts = FxHashMap<ObjectId, String>;

/// Where the text of an object is.
#[derive(Debug, Clone, Copy)]
struct Place {
    array: ObjectId,
    /// The first byte in the array, and the most bytes that the text has.
    start: u32,
    length: u32,
    object: ObjectId,
    encoding: Encoding,
    is_name: bool,
}

/// Reads the `names`, each of which is a string or a `char[]`. With `values`, it adds the start of every text to them.
pub fn read_texts(
    (input, index): (&Input<'_>, &Index),
    (table, objects): (&ClassTable, &Objects),
    names: impl Iterator<Item = ObjectId>,
    mut values: Option<&mut Values>,
) -> Result<Texts> {
    let kinds: Vec<_> = table.list.iter().map(|class| ValueClass::of(&class.name)).collect();
    let with_values =
        objects.select(if values.is_some() { &kinds } else { &[] }).map(|(object, _)| (object, false));
    let mut places = Vec::new();
    for (object, is_name) in names.map(|object| (object, true)).chain(with_values) {
        places.try_reserve(1)?;
        places.extend(Place::of(table, objects, object, kinds[objects.class(object) as usize], is_name));
    }
    places.sort_unstable_by_key(|place| (place.array, place.start, place.object, place.is_name));
    places.dedup_by_key(|place| (place.object, place.is_name));

    let before = |object: ObjectId| places.partition_point(|place| place.array < object);
    let chunks = index
        .chunks
        .iter()
        .map(|chunk| (chunk, &places[before(chunk.objects.start)..before(chunk.objects.end)]));
    let chunks: Vec<_> = chunks.filter(|(_, places)| !places.is_empty()).collect();
    let new_worker = || {
        let mut cursor = input.cursor(index.id_size)?;
        Ok(move |&(chunk, places): &(_, _)| read_chunk(&mut cursor, chunk, places))
    };
    let mut texts = Texts::default();
    parallel::in_order(&chunks, input.threads(index.chunks.len()), new_worker, |_, found| {
        for (Place { object, encoding, is_name, .. }, bytes, is_cut) in found {
            match values.as_mut().filter(|_| !is_name) {
                Some(values) => values.add(object, Value { encoding, bytes: &bytes, is_cut })?,
                None => drop(texts.insert(object, decode(encoding, &bytes))),
            }
        }
        Ok(())
    })?;
    Ok(texts)
}

impl Place {
    fn of(
        table: &ClassTable,
        objects: &Objects,
        object: ObjectId,
        kind: Option<ValueClass>,
        is_name: bool,
    ) -> Option<Self> {
        let whole =
            Self { array: object, start: 0, length: u32::MAX, object, encoding: Encoding::Utf16, is_name };
        let Some(kind) = kind else { return Some(whole) };
        let array = objects.follow(table, object, kind.array_field()?)?;
        let number =
            |name| table.field(objects.class(object), name).map(|field| objects.primitive(object, field));
        let [coder, offset, count] =
            if kind == ValueClass::String { STRING_FIELDS.map(number) } else { [None; 3] };
        let bytes = |characters: i64| (characters as u32).saturating_mul(2);
        let (start, length) =
            offset.zip(count).map_or((0, u32::MAX), |(offset, count)| (bytes(offset), bytes(count)));
        Some(Self { array, start, length, encoding: kind.encoding(coder), ..whole })
    }
}

/// Returns for each of the `places` the start of its text, in the processor's byte order, and whether it has more.
fn read_chunk(
    cursor: &mut Cursor<'_>,
    chunk: &Chunk,
    places: &[Place],
) -> Result<Vec<(Place, Vec<u8>, bool)>> {
    let (mut places, mut found, mut number) = (places.iter().peekable(), Vec::new(), chunk.objects.start);
    cursor.horizon = chunk.ranges.last().map_or(0, |range| range.end);
    for range in &chunk.ranges {
        cursor.skip_to(range.start)?;
        while cursor.position() < range.end && places.peek().is_some() {
            let (shape, size) = match records::next(cursor)? {
                Record::Object(object) => (Some(object.shape), object.content_bytes(cursor.id_size)),
                Record::Class(_) => (None, 0),
                Record::Root(_) => continue,
            };
            let content = cursor.position();
            while let Some(&place) = places.next_if(|place| place.array == number) {
                let Some(Shape::PrimitiveArray(kind)) = shape else { continue };
                let start = u64::from(place.start).min(size);
                let length = u64::from(place.length).min(size - start);
                let most =
                    if place.is_name { 2 * u64::from(MAX_NAME) } else { place.encoding.max_bytes() as u64 };
                cursor.skip_to(content + start)?;
                let mut bytes = cursor.peek(length.min(most) as usize)?.to_vec();
                // A `char[]` is big-endian in the dump. A `byte[]` has the JVM's order, which is taken to be ours.
                if kind == Type::CHAR && cfg!(target_endian = "little") {
                    bytes.chunks_exact_mut(2).for_each(<[u8]>::reverse);
                }
                found.push((place, bytes, length > most));
            }
            cursor.skip_to(content + size)?;
            number += 1;
        }
    }
    Ok(found)
}

fn decode(encoding: Encoding, bytes: &[u8]) -> String {
    let unit = |pair: &[u8]| u16::from_ne_bytes([pair[0], pair[1]]);
    match encoding {
        Encoding::Utf16 => String::from_utf16_lossy(&bytes.chunks_exact(2).map(unit).collect::<Vec<_>>()),
        _ => bytes.iter().take(MAX_NAME as usize).copied().map(char::from).collect(),
    }
}
