//! The way of a recording from the forked copy to the JVM, for all that grows with the number of objects.
//!
//! It goes through the pipe in parts, and each part is a list of whole records of 32-bit words:
//!
//! | First word | Further words |
//! |---|---|
//! | `OBJECT` | Its class, and its size in two words |
//! | An object's id | A link. This is an edge to that object from the latest `OBJECT` |
//! | `REPEATS` | An array, and the number of its repeated elements |

use heapsets_engine::heap::{Edge, ObjectId};

use super::recorder::Recorder;
use crate::capture::failure::Failure;
use crate::capture::fork::Sender;

/// A part has about this many words.
const PART_WORDS: usize = 1 << 14;

// No object has one of the largest ids.
const OBJECT: u32 = u32::MAX;
const REPEATS: u32 = u32::MAX - 1;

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
    recorder.repeated_elements.iter().for_each(|(&array, &count)| add(&[REPEATS, array, count]));
    sender.send_part(&part);
    Ok(())
}

/// Adds one part to a recorder whose graph was empty before the first.
pub fn receive(recorder: &mut Recorder, mut part: &[u32]) -> Result<(), Failure> {
    let Recorder { graph, repeated_elements, .. } = recorder;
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
            [to, link, ref rest @ ..] => {
                graph.add_edge(graph.classes().len() as ObjectId - 1, Edge { to, link })?;
                rest
            }
            _ => return Ok(()),
        }
    }
}
