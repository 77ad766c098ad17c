//! Gives each leak its figures, and puts the likeliest first.

use std::cmp::Reverse;

use heapsets_engine::heap::jdk::is_class_value_map;
use heapsets_formats::report::{
    Allocation, Growth, Held, HeldAllocations, HeldSite, Path, ThreadGrowth, Trend,
};

use super::demands::COSTLY_DEMANDS;
use super::merging::Leak;
use super::places::{Place, Places};
use super::series::{
    BYTES, CLASSES, INSTANCES, LOADERS, Metric, NATIVE_BYTES, NATIVE_HANDLES, OBJECTS, SIZE, Series,
};
use super::tree::Tree;
use crate::allocation_sites::{self, Samples};

/// The most entries that do not keep growing.
const MAX_OTHER_ENTRIES: usize = 20;
/// What an entry that has stopped or is irregular must have gained, by its [`cost`], to be listed. It must also
/// have gained a twentieth of its size.
const MIN_OTHER_COST: u64 = 8 << 10;
/// How many nodes below its collection the soft referent of an entry may be.
const MAX_SOFT_DEPTH: usize = 3;
/// The most groups of threads in an entry.
const MAX_THREAD_GROUPS: usize = 5;
/// Garbage counts as steady growth from this gain in handles or in memory. It may never cause the collection that
/// it waits for.
const MIN_GARBAGE_HANDLES: i64 = 200;
const MIN_GARBAGE_SIZE: i64 = 16 << 20;
/// For the order of the entries, this is what a platform thread, a native handle and a class cost outside the heap.
const THREAD_BYTES: u64 = 64 << 10;
const HANDLE_BYTES: u64 = 8 << 10;
const CLASS_BYTES: u64 = 2 << 10;

pub fn describe_all(
    tree: &Tree<'_>,
    places: &Places,
    leaks: &[Leak],
    sampled: Option<&HeldAllocations>,
) -> Vec<Growth> {
    let mut entries: Vec<_> = leaks.iter().map(|leak| describe(tree, places, leak, sampled)).collect();
    entries.retain(|it| matches!(it.trend, Trend::Rising | Trend::Unknown) || is_worth_listing(it));
    entries.sort_by_cached_key(|it| {
        (!it.steady, it.trend != Trend::Rising, Reverse(cost(it)), it.holder.clone())
    });
    let rising = entries.iter().filter(|entry| entry.trend == Trend::Rising).count();
    entries.truncate(rising + MAX_OTHER_ENTRIES);
    entries
}

fn describe(tree: &Tree<'_>, places: &Places, leak: &Leak, sampled: Option<&HeldAllocations>) -> Growth {
    let main = &places.list[leak.main.place];
    let holders = || std::iter::once(&leak.main).chain(&leak.others).map(|found| found.place);
    let all: Vec<_> = holders().chain(leak.followers.iter().copied()).collect();
    let total =
        |metric: Metric| tree.sum(all.iter().map(|&it| places.held(tree, &places.list[it].members, metric)));
    let if_grown = |series: Series| if series.gain() > 0 { series.figures() } else { Vec::new() };
    let held = held(tree, places, main);
    let is_failure = match held {
        Held::Strong => true,
        Held::Soft | Held::Unknown => false,
        Held::Garbage => {
            total(NATIVE_HANDLES).gain() >= MIN_GARBAGE_HANDLES || total(SIZE).gain() >= MIN_GARBAGE_SIZE
        }
    };
    let other_holders = leak.others.iter().map(|other| other.path.path.clone()).collect();
    Growth {
        holder: leak.main.path.holder.clone(),
        steady: main.trend == Trend::Rising && is_failure,
        trend: main.trend,
        held,
        objects: total(OBJECTS).figures(),
        bytes: total(BYTES).figures(),
        native_bytes: total(NATIVE_BYTES).figures(),
        entries: main.count(tree).map(|count| count.figures()).unwrap_or_default(),
        native_handles: if_grown(total(NATIVE_HANDLES)),
        loaders: if_grown(total(LOADERS)),
        classes: if_grown(
            main.count(tree).filter(|_| tree.nodes[main.node].lists_classes()).unwrap_or(total(CLASSES)),
        ),
        threads: threads(tree, places, &all),
        path: Path { other_holders, ..leak.main.path.path.clone() },
        entries_step: leak.main.path.entries_step,
        allocations: sampled.map(|sampled| allocations(tree, places, &all, sampled)),
    }
}

/// Where the objects were made that these places hold now.
fn allocations(
    tree: &Tree<'_>,
    places: &Places,
    own: &[usize],
    sampled: &HeldAllocations,
) -> Vec<Allocation> {
    let sites = Vec::from_iter(sampled.sites.iter().filter(|site| places.is_within(tree, site.node, own)));
    let frames =
        |site: &HeldSite| Vec::from_iter(site.frames.iter().map(|&it| sampled.frames[it as usize].as_str()));
    let stacks = Vec::from_iter(sites.iter().copied().map(frames));
    let samples = sites.iter().zip(&stacks);
    allocation_sites::allocations(samples.map(|(site, frames)| Samples {
        frames,
        count: site.samples,
        objects: site.objects as f64,
    }))
}

fn held(tree: &Tree<'_>, places: &Places, place: &Place) -> Held {
    let label = |node: usize| &tree.nodes[node].label;
    let garbage = tree.children[place.node]
        .iter()
        .filter(|&&child| label(child).is_garbage && tree.nodes[child].is_entry());
    let new_garbage: i64 = garbage.map(|&child| tree.gain(child, INSTANCES)).sum();
    if tree.upwards(place.node).any(|node| label(node).is_garbage)
        || place.count(tree).is_some_and(|count| 2 * new_garbage >= count.gain())
    {
        return Held::Garbage;
    }
    let is_softly_held = |node: usize| tree.upwards(node).any(|node| label(node).is_soft);
    let count = place.count(tree).map_or(i64::MAX, |count| count.gain());
    // An entry is soft if it is there for an object that is softly held, as its key or its value.
    let mut level = vec![place.node];
    let mut soft_entries = 0;
    for _ in 0..MAX_SOFT_DEPTH {
        level = level
            .iter()
            .flat_map(|&node| &tree.children[node])
            .copied()
            .filter(|&it| tree.has_changed(it))
            .collect();
        let is_soft = |&&node: &&usize| {
            label(node).is_soft
                || tree.nodes[node].is_followed() && is_softly_held(tree.nodes[node].shared_with)
        };
        soft_entries += level.iter().filter(is_soft).map(|&node| tree.gain(node, INSTANCES)).sum::<i64>();
    }
    let (soft_size, soft_loaders) = (soft_gain(tree, place, SIZE), soft_gain(tree, place, LOADERS));
    let gain = |metric| places.held(tree, &place.members, metric).gain();
    let is_mostly_soft =
        soft_entries >= count / 2 && 2 * soft_size >= gain(SIZE) && soft_loaders >= gain(LOADERS);
    let has_only_soft_gain = place.count(tree).is_none() && 10 * soft_size >= 9 * gain(SIZE) && soft_size > 0;
    if is_softly_held(place.node) || is_mostly_soft || has_only_soft_gain {
        return Held::Soft;
    }
    // Dead classes leave more and more `ClassValue` maps. If their number does not rise, the classes are alive.
    let is_of_live_class = |root| is_class_value_map(&label(root).class) && tree.gain(root, INSTANCES) <= 0;
    let may_be_garbage = |node| &*label(node).kind == "unknown" && !is_of_live_class(node);
    if tree.upwards(place.node).any(may_be_garbage) { Held::Unknown } else { Held::Strong }
}

/// What a place has gained behind soft references.
fn soft_gain(tree: &Tree<'_>, place: &Place, metric: Metric) -> i64 {
    let (mut gain, mut stack) = (0, place.members.clone());
    while let Some(node) = stack.pop() {
        if tree.nodes[node].label.is_soft {
            gain += tree.gain(node, metric);
        } else {
            stack.extend(tree.children[node].iter().filter(|&&child| tree.has_changed(child)));
        }
    }
    gain
}

/// The groups of threads that have grown at these places.
fn threads(tree: &Tree<'_>, places: &Places, own: &[usize]) -> Vec<ThreadGrowth> {
    let groups = tree.threads.iter().filter(|(_, group)| places.is_within(tree, group.node, own));
    let mut groups: Vec<_> =
        groups.map(|(key, group)| (key, group.counts.series(tree.numbers, |&count| count))).collect();
    groups.sort_by_key(|(_, counts)| Reverse(counts.gain()));
    let min_gain = groups.first().map_or(1, |(_, counts)| counts.gain().clamp(1, COSTLY_DEMANDS.min_gain));
    let grown = groups.into_iter().filter(|(_, counts)| counts.gain() >= min_gain).take(MAX_THREAD_GROUPS);
    grown
        .map(|(key, counts)| ThreadGrowth {
            name: key.name.clone(),
            frame: key.frame.clone(),
            is_virtual: key.is_virtual,
            count: counts.figures(),
        })
        .collect()
}

fn is_worth_listing(entry: &Growth) -> bool {
    cost(entry) >= MIN_OTHER_COST.max(entry.bytes.last().map_or(0, |bytes| bytes / 20))
}

/// About how much more memory an entry takes at the end than at the start.
pub fn cost(entry: &Growth) -> u64 {
    let gain = |series: &[u64]| {
        series.last().zip(series.first()).map_or(0, |(last, first)| last.saturating_sub(*first))
    };
    let threads: u64 =
        entry.threads.iter().filter(|group| !group.is_virtual).map(|group| gain(&group.count)).sum();
    let costs = [
        (gain(&entry.bytes).max(4 * gain(&entry.entries)), 1),
        (gain(&entry.native_bytes), 1),
        (gain(&entry.native_handles), HANDLE_BYTES),
        (gain(&entry.classes), CLASS_BYTES),
        (threads, THREAD_BYTES),
    ];
    costs.into_iter().fold(0, |sum: u64, (count, bytes)| sum.saturating_add(count.saturating_mul(bytes)))
}
