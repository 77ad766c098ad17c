//! The part of an instance that its record does not show: the fields that the JVM has added, and the padding against
//! false sharing.
//!
//! That differs between releases, so it is taken from the gaps between objects. A class and its subclasses are a
//! *family*, and get the least surplus that any of their instances has.

use heapsets_engine::heap::ClassId;
use rustc_hash::FxHashMap;

use super::layout::{Layout, PADDING};
use super::table::ClassTable;

const WITH_ADDED_FIELDS: [&str; 10] = [
    "java.lang.Class",
    "java.lang.ClassLoader",
    "java.lang.InternalError",
    "java.lang.Module",
    "java.lang.StackFrameInfo",
    "java.lang.VirtualThread",
    "java.lang.invoke.CallSite",
    "java.lang.invoke.MemberName",
    "java.lang.invoke.MethodHandleNatives$CallSiteContext",
    "java.lang.invoke.ResolvedMethodName",
];
const WITH_PADDING: [&str; 8] = [
    "java.lang.Thread",
    "java.util.concurrent.ConcurrentHashMap$CounterCell",
    "java.util.concurrent.Exchanger$Node",
    "java.util.concurrent.Exchanger$Slot",
    "java.util.concurrent.ForkJoinPool",
    "java.util.concurrent.ForkJoinPool$WorkQueue",
    "java.util.concurrent.SubmissionPublisher$BufferedSubscription",
    "java.util.concurrent.atomic.Striped64$Cell",
];
/// A larger surplus in a family without padding is a hole, where the collector has freed an object.
const MAX_ADDED_BYTES: u64 = 64;

/// Corrects the sizes of `instances`. Each of the `gaps` is that after an instance of a class.
pub fn add(
    table: &ClassTable,
    layout: &Layout,
    gaps: impl Iterator<Item = (ClassId, u64)>,
    instances: &mut [u64],
) {
    let is_in = |names: &[&str], class: ClassId| names.contains(&&*table[class].name);
    let family = |class| {
        table[class]
            .lineage
            .iter()
            .copied()
            .find(|&it| is_in(&WITH_ADDED_FIELDS, it) || is_in(&WITH_PADDING, it))
    };
    let families: Vec<_> = table.iter().map(|(class, _)| family(class)).collect();
    let (mut least_gaps, mut surpluses) = (FxHashMap::default(), FxHashMap::default());
    for (class, gap) in gaps {
        let Some(family) = families[class as usize] else { continue };
        let surplus = gap.saturating_sub(instances[class as usize]);
        if surplus > MAX_ADDED_BYTES && !is_in(&WITH_PADDING, family) {
            continue;
        }
        for (least, bytes) in [(least_gaps.entry(class), gap), (surpluses.entry(family), surplus)] {
            least.and_modify(|least: &mut u64| *least = bytes.min(*least)).or_insert(bytes);
        }
    }
    for ((class, size), family) in (0..).zip(instances).zip(families) {
        let Some((family, &surplus)) = family.and_then(|family| Some((family, surpluses.get(&family)?)))
        else {
            continue;
        };
        *size += surplus;
        if layout.fills_gaps && surplus >= PADDING {
            let padded = layout.instance(table.field_types(family)) + surplus;
            *size = layout.below_padded(padded, table.field_types(class).skip(table[family].lineage.len()));
        }
        // The hidden fields can take one class over a step of the alignment, and not another.
        *size =
            least_gaps.get(&class).copied().filter(|&gap| gap <= *size + layout.alignment).unwrap_or(*size);
    }
}
