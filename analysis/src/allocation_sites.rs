//! Adds up samples by the line of the program that has made them.

use std::cmp::Reverse;

use heapsets_engine::explain::allocation_sites::KeyFrames;
use heapsets_engine::memory;
use heapsets_formats::report::Allocation;

/// The most sites of a group of paths or an entry of growth.
const MAX_SITES: usize = 10;

/// Some samples with one stack, or all those of a site with their most frequent stack.
pub struct Samples<'a, Frame> {
    pub frames: &'a [Frame],
    pub count: u64,
    pub objects: f64,
}

impl<Frame> Samples<'_, Frame> {
    /// The estimate as a whole number. Each sample is an object that exists.
    pub fn rounded_objects(&self) -> u64 {
        (self.objects.round() as u64).max(self.count)
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.objects += other.objects;
    }
}

/// The sites for a report.
pub fn allocations<'a, Frame: AsRef<str> + Ord + 'a>(
    all: impl Iterator<Item = Samples<'a, Frame>>,
) -> Vec<Allocation> {
    let describe = |site: &Samples<'_, Frame>| Allocation {
        objects: site.rounded_objects(),
        samples: site.count,
        frames: site.frames.iter().map(|frame| frame.as_ref().to_owned()).collect(),
    };
    by_site(all).iter().take(MAX_SITES).map(describe).collect()
}

/// The site with the most samples comes first. Those stand for the most bytes, and are the best evidence.
pub fn by_site<'a, Frame: AsRef<str> + Ord + 'a>(
    all: impl Iterator<Item = Samples<'a, Frame>>,
) -> Vec<Samples<'a, Frame>> {
    // Most samples share their stack with many others, and comparing its address is much cheaper than reading it.
    let stacks = merged(memory::collect(all), |it| it.frames.as_ptr_range().start);
    let mut stacks = merged(stacks, |it| it.frames);
    stacks.sort_unstable_by_key(|it| (Reverse(it.count), it.frames));
    let mut keyed = memory::collect(stacks.into_iter().enumerate().filter_map(|(rank, stack)| {
        let (key, frames) = (KeyFrames::of(stack.frames)?, stack.frames);
        Some(((&frames[key.site], key.outer_caller.map(|caller| &frames[caller])), rank, stack))
    }));
    keyed.sort_unstable_by_key(|&(site, rank, _)| (site, rank));
    keyed.dedup_by(|later, first| (later.0 == first.0).then(|| first.2.add(&later.2)).is_some());
    let mut sites = memory::collect(keyed.into_iter().map(|(.., site)| site));
    sites.sort_unstable_by_key(|it| (Reverse((it.count, it.rounded_objects())), it.frames));
    sites
}

fn merged<'a, Frame, Key: Ord>(
    mut all: Vec<Samples<'a, Frame>>,
    key: impl Fn(&Samples<'a, Frame>) -> Key,
) -> Vec<Samples<'a, Frame>> {
    all.sort_unstable_by_key(&key);
    all.dedup_by(|later, first| (key(later) == key(first)).then(|| first.add(later)).is_some());
    all
}
