//! The inflaters, deflaters and file descriptors that are open.

use super::fields::with_targets;
use super::owners::Owners;
use super::rules::{Meaning, NativeReading};
use crate::heap::model::Heap;
use crate::heap::native::NativeResource;
use crate::heap::object_set::ObjectSet;
use crate::memory;

/// Several objects can have the number of one descriptor. It counts once, for the owner that is the most alive.
pub fn open(heap: &Heap, readings: &[NativeReading], owners: &Owners) -> Vec<NativeResource> {
    let with = |meaning| readings.iter().filter(move |reading| reading.rule.meaning() == meaning);
    let closed =
        readings.iter().filter(|reading| reading.rule.meaning() == Meaning::ClosedAt(reading.values[0]));
    let closed = closed.flat_map(|reading| with_targets(heap, reading.object));
    let closed = ObjectSet::of(heap.graph.object_count(), closed);
    let descriptors = with(Meaning::Descriptor).filter_map(|&NativeReading { object, values, .. }| {
        let [number, is_closed] = values;
        let is_open = number >= 0 && is_closed == 0 && !closed.contains(object);
        Some((number, owners.of(object).filter(|_| is_open)?))
    });
    let mut descriptors = memory::collect(descriptors);
    descriptors.sort_unstable();
    descriptors.dedup_by_key(|&mut (number, _)| number);
    let streams = with(Meaning::Stream).filter(|stream| stream.values[0] != 0);
    let all = streams.filter_map(|stream| owners.of(stream.object)).chain(descriptors.iter().map(|it| it.1));
    memory::collect(all.map(|owner| NativeResource { owner: owner.object(), bytes: 0, handles: 1 }))
}
