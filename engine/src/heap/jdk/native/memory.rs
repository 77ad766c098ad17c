//! The bytes behind buffers and arenas.
//!
//! A *block* is memory that the JDK will free. It counts in full, until it is freed. A *wrapper* is a buffer that
//! JNI or a library has put around an address. It counts only the bytes that no block and no other wrapper has.
//! Slices, duplicates and views count nothing, since they keep their original alive.
//!
//! ```text
//!  addresses   0         100       200       300
//!  block       ██████████                           100 bytes
//!  wrapper       ░░░░░                              0
//!  wrapper               ████████████████           160
//!  wrapper                         ░░░░░░████       40
//! ```

use std::ops::Range;

use super::fields::{field, subclasses};
use super::owners::{Owner, Owners};
use super::rules::{Meaning, NativeReading};
use crate::heap::ids::ObjectId;
use crate::heap::model::Heap;
use crate::heap::native::NativeResource;
use crate::memory;

struct Claim {
    addresses: Range<u64>,
    owner: Owner,
}

pub fn in_use(heap: &Heap, readings: &[NativeReading], owners: &Owners) -> Vec<NativeResource> {
    let claims = |meaning, counts: &dyn Fn(ObjectId, Owner) -> bool| {
        let readings = readings.iter().filter(|reading| reading.rule.meaning() == meaning);
        let mut claims = memory::collect(readings.filter_map(|&NativeReading { object, values, .. }| {
            let (start, size) = (values[0] as u64, u64::try_from(values[1]).ok()?);
            let owner = owners.of(object).filter(|&owner| start != 0 && counts(object, owner))?;
            Some(Claim { addresses: start..start.saturating_add(size), owner })
        }));
        claims.sort_unstable_by_key(|claim| (claim.addresses.start, !claim.addresses.end, claim.owner));
        claims
    };
    // A mapped segment still refers to its block when its arena has been closed.
    let blocks = claims(Meaning::Block, &|_, owner| !matches!(owner, Owner::Itself(_)));
    let buffers = subclasses(heap, &["java.nio.Buffer"]);
    // The JVM maps the JDK's own classes in any case. The buffer around them appears when Java code first reads one.
    let readers = heap.instances_of(&subclasses(heap, &["jdk.internal.jimage.BasicImageReader"]));
    let views = readers.iter().filter_map(|reader| field(heap, reader, "memoryMap"));
    let images = memory::collect(views.filter_map(|view| field(heap, view, "att")));
    let wrappers = claims(Meaning::Buffer, &|buffer, _| {
        let is_buffer = |object| buffers.contains(heap.graph.class(object) as usize);
        let is_part =
            field(heap, buffer, "att").is_some_and(is_buffer) || field(heap, buffer, "segment").is_some();
        !is_part && field(heap, buffer, "cleaner").is_none() && !images.contains(&buffer)
    });
    let of_blocks = blocks.iter().map(|block| (block.owner, block.addresses.end - block.addresses.start));
    let mut counted_up_to = 0;
    let of_wrappers = wrappers.iter().map(|Claim { addresses, owner }| {
        let start = addresses.start.max(counted_up_to);
        counted_up_to = addresses.end.max(counted_up_to);
        (*owner, bytes_outside(&blocks, start..counted_up_to))
    });
    let counted = of_blocks.chain(of_wrappers).filter(|&(_, bytes)| bytes != 0);
    memory::collect(counted.map(|(owner, bytes)| NativeResource { owner: owner.object(), bytes, handles: 0 }))
}

/// The blocks are sorted, and do not overlap.
fn bytes_outside(blocks: &[Claim], range: Range<u64>) -> u64 {
    let first = blocks.partition_point(|block| block.addresses.end <= range.start);
    let near =
        blocks[first..].iter().map(|block| &block.addresses).take_while(|block| block.start < range.end);
    let overlaps = near.map(|block| block.end.min(range.end).saturating_sub(block.start.max(range.start)));
    overlaps.fold(range.end - range.start, u64::saturating_sub)
}
