//! Works out a JVM's layout of objects from its dump.
//!
//! HotSpot's ids are addresses. So the gap from an object to the next is its size, or more if something between them
//! is not in the dump. The right layout has the most sizes that equal their gap, and none that exceeds it.
//!
//! ```text
//!                       gap     12-byte header     8-byte header
//!   Integer              16          16                 16
//!   Order {long, ref}    24          24                 24
//!   byte[3]              24          24                 16        ← this decides
//! ```

use std::cmp::Reverse;

use heapsets_engine::heap::ClassId;

use super::hidden_bytes;
use super::layout::Layout;
use super::table::ClassTable;
use crate::records::{Object, Shape, Type};
use crate::request::LayoutChoice;
use crate::scan::{Index, Names};

/// A larger gap is not looked for.
const MAX_GAP: u64 = 1024;
const MAX_ALIGNMENT: u64 = 256;
/// How many sizes that equal their gap are outweighed by one that exceeds it.
const OVERLAP_WEIGHT: i64 = 10;

/// The sizes of a dump's objects.
pub struct Sizing {
    pub layout: Layout,
    /// Whether the addresses agree with the layout.
    pub is_confirmed: bool,
    /// By class, the size of an instance.
    pub instances: Vec<u64>,
}

/// An object whose gap is known.
struct Sample {
    object: Object,
    /// It is `None` for an array.
    class: Option<ClassId>,
    gap: u64,
}

pub fn infer(index: &Index, table: &ClassTable, names: &Names, choice: LayoutChoice) -> Sizing {
    let sample = |&object: &Object| {
        let class = match object.shape {
            Shape::Instance { class } => Some(table.id(class)?),
            _ => None,
        };
        Some(Sample { object, class, gap: index.addresses.gap_after(object.id, MAX_GAP)? })
    };
    let samples: Vec<_> = index.samples.iter().filter_map(sample).collect();
    let of_addresses = index.addresses.alignment().filter(|&bytes| bytes <= MAX_ALIGNMENT);
    let alignment = choice.alignment.map(u64::from).or(of_addresses).unwrap_or(8);
    let allows = |given: Option<u32>, bytes: u64| given.is_none_or(|given| u64::from(given) == bytes);
    let candidates = Layout::all()
        .filter(|layout| allows(choice.header, layout.header) && allows(choice.reference, layout.reference))
        .map(|layout| Layout { alignment, ..layout });
    // The old hprof agent has no addresses. Then the constants of `Unsafe` decide, and else the size of the ids.
    let constant = |field| {
        ["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"]
            .iter()
            .find_map(|class| table.static_value(names, class, field))
    };
    let of_unsafe = (constant("ARRAY_BYTE_BASE_OFFSET"), constant("ARRAY_OBJECT_INDEX_SCALE"));
    let has_constants = |layout: &Layout| of_unsafe == (Some(layout.array_header), Some(layout.reference));
    let is_32_bit = |layout: &Layout| (layout.header, layout.reference, layout.fills_gaps) == (8, 4, false);
    let scored = candidates.map(|layout| {
        let instances = instance_sizes(index, table, &layout);
        (score(&samples, &layout, &instances), layout, instances)
    });
    let (score, layout, mut instances) = scored
        .min_by_key(|(score, layout, _)| {
            Reverse((*score, has_constants(layout), is_32_bit(layout) == (index.id_size == 4)))
        })
        .expect("HotSpot has each header with each size of references");
    let is_confirmed =
        if samples.is_empty() { has_constants(&layout) } else { 2 * score > samples.len() as i64 };
    if is_confirmed {
        let gaps = samples.iter().filter_map(|sample| Some((sample.class?, sample.gap)));
        hidden_bytes::add(table, &layout, gaps, &mut instances);
    }
    Sizing { layout, is_confirmed, instances }
}

/// Only the classes that have instances get a size.
fn instance_sizes(index: &Index, table: &ClassTable, layout: &Layout) -> Vec<u64> {
    let is_needed =
        |id| id == table.class_class || id == table.unknown || index.has_instances(table[id].record.id);
    table
        .iter()
        .map(|(id, _)| if is_needed(id) { layout.instance(table.field_types(id)) } else { 0 })
        .collect()
}

fn score(samples: &[Sample], layout: &Layout, instances: &[u64]) -> i64 {
    let points = |&Sample { object, class, gap }: &Sample| {
        let size = match (class, object.shape) {
            (Some(class), _) => instances[class as usize],
            (None, Shape::PrimitiveArray(kind)) => layout.array(kind, object.length),
            (None, _) => layout.array(Type::REFERENCE, object.length),
        };
        if size > gap { -OVERLAP_WEIGHT } else { i64::from(size == gap) }
    };
    samples.iter().map(points).sum()
}
