//! The way of a recording from the forked copy to the JVM, for all that grows with the number of objects.
//!
//! It goes through the pipe in parts, and each part is a list of whole records of 32-bit words:
//!
//! | First word | Further words |
//! |---|---|
//! | `OBJECT` | Its class, and its size in two words |
//! | An object's id | A link. This is an edge to that object from the latest `OBJECT` |
//! | `REPEATS` | An array, and the number of its repeated elements |
//! | `NATIVE` | An object, a rule, and two values in two words each |
//! | `VALUE` | An object, the encoding, whether it is cut, the number of bytes, and those bytes |

use heapsets_engine::heap::jdk::{NativeReading, NativeRule};
use heapsets_engine::heap::{Edge, Encoding, MAX_CHARACTERS, ObjectId, Value};
use heapsets_hotspot::contents::Contents;

use super::recorder::Recorder;
use crate::capture::failure::Failure;
use crate::capture::fork::Sender;

/// A part has about this many words.
const PART_WORDS: usize = 1 << 14;
/// The words before the bytes of a value.
const VALUE_HEADER: usize = 5;

// No object has one of the largest ids.
const OBJECT: u32 = u32::MAX;
const REPEATS: u32 = u32::MAX - 1;
const NATIVE: u32 = u32::MAX - 2;
const VALUE: u32 = u32::MAX - 3;

/// Runs in the copy, and takes the graph out of the recorder.
pub fn send(recorder: &mut Recorder, sender: &Sender<'_>) -> Result<(), Failure> {
    let (graph, mut part) =
        (std::mem::take(&mut recorder.graph).finish()?, Vec::with_capacity(2 * PART_WORDS));
    let mut add = |record: &[u32]| {
        part.extend_from_slice(record);
        if part.len() >= PART_WORDS {
            sender.send_part(&part);
            part.clear();
        }
    };
    for object in 0..graph.object_count() as ObjectId {
        let size = graph.size(object);
        add(&[OBJECT, graph.class(object), size as u32, (size >> 32) as u32]);
        graph.edges(object).iter().for_each(|edge| add(&[edge.to, edge.link]));
    }
    let Contents { repeated_elements, native_readings, values } = &recorder.contents;
    repeated_elements.iter().for_each(|(&array, &count)| add(&[REPEATS, array, count]));
    for &NativeReading { object, rule, values } in native_readings {
        let [a, b, c, d] = bytemuck::cast(values);
        add(&[NATIVE, object, rule.number(), a, b, c, d]);
    }
    for (object, Value { encoding, bytes, is_cut }) in values.iter() {
        let mut record = [0; VALUE_HEADER + MAX_CHARACTERS];
        record[..VALUE_HEADER].copy_from_slice(&[
            VALUE,
            object,
            encoding as u32,
            is_cut.into(),
            bytes.len() as u32,
        ]);
        bytemuck::cast_slice_mut(&mut record[VALUE_HEADER..])[..bytes.len()].copy_from_slice(bytes);
        add(&record[..VALUE_HEADER + bytes.len().div_ceil(4)]);
    }
    sender.send_part(&part);
    Ok(())
}

/// Adds one part to a recorder whose graph was empty before the first.
pub fn receive(recorder: &mut Recorder, mut part: &[u32]) -> Result<(), Failure> {
    let Recorder { graph, contents: Contents { repeated_elements, native_readings, values }, .. } = recorder;
    loop {
        part = match *part {
            [OBJECT, class, low, high, ref rest @ ..] => {
                graph.add_object(class, u64::from(high) << 32 | u64::from(low))?;
                rest
            }
            [REPEATS, array, count, ref rest @ ..] => {
                repeated_elements.try_reserve(1)?;
                repeated_elements.insert(array, count);
                rest
            }
            [NATIVE, object, rule, a, b, c, d, ref rest @ ..] => {
                let rule = NativeRule::from_number(rule).expect("the copy runs the same code");
                native_readings.try_reserve(1)?;
                native_readings.push(NativeReading { object, rule, values: bytemuck::cast([a, b, c, d]) });
                rest
            }
            [VALUE, object, encoding, is_cut, length, ref rest @ ..] => {
                let (words, rest) = rest.split_at(length.div_ceil(4) as usize);
                let bytes = &bytemuck::cast_slice(words)[..length as usize];
                values.add(
                    object,
                    Value { encoding: Encoding::ALL[encoding as usize], bytes, is_cut: is_cut != 0 },
                )?;
                rest
            }
            [to, link, ref rest @ ..] => {
                graph.add_edge(graph.classes().len() as ObjectId - 1, Edge { to, link })?;
                rest
            }
            _ => return Ok(()),
        }
    }
}
