//! The figures of one entry of growth, in words.

use std::time::{Duration, SystemTime};

use super::short_paths;
use crate::report::schema::{CaptureInfo, Growth, Held, ThreadGrowth, Trend};
use crate::report::{allocation_text, wording};
use crate::text::{count, number, shortened, size};

/// The most groups of threads that are shown for one entry.
const MAX_THREAD_GROUPS: usize = 5;
/// The most other holders that are shown for one entry.
const MAX_OTHER_HOLDERS: usize = 3;

#[derive(Clone, Copy)]
pub struct Figures<'a>(&'a Growth);

/// The one series of an entry that is drawn.
pub struct Curve {
    pub name: &'static str,
    pub values: Vec<u64>,
    pub show: fn(u64) -> String,
}

impl<'a> Figures<'a> {
    pub fn new(entry: &'a Growth) -> Self {
        Self(entry)
    }

    /// The entries come first, because the bytes of a collection rise in jumps.
    pub fn curve(self) -> Curve {
        let Growth { entries, objects, native_bytes, .. } = self.0;
        let bytes = self.all_bytes();
        let (name, values, show): (_, _, fn(u64) -> String) = if gain(entries) > 0 {
            ("entries", entries.clone(), number)
        } else if gain(&bytes) > 0 {
            (if gain(native_bytes) > 0 { "heap and native size" } else { "size" }, bytes, size)
        } else {
            ("objects", objects.clone(), number)
        };
        Curve { name, values, show }
    }

    pub fn rose_each_time(self) -> bool {
        self.curve().values.is_sorted_by(|earlier, later| earlier < later)
    }

    /// `+2.1 MB, +18,400 objects (0.5 MB a minute)`
    pub fn gain_and_rate(self, period: Option<Duration>) -> String {
        let Growth { objects, bytes, native_bytes, entries, .. } = self.0;
        let mut parts = vec![change(bytes, size), change(objects, |objects| count(objects, "object"))];
        parts.extend((gain(native_bytes) > 0).then(|| format!("{} native", change(native_bytes, size))));
        // A list that gets the same object again and again grows only in length.
        let only_longer = gain(entries) > 0 && gain(objects) == 0;
        parts.extend(only_longer.then(|| change(entries, count_of_entries)));
        let rate = period.and_then(|period| match only_longer && gain(native_bytes) == 0 {
            true => rate(gain(entries), period, count_of_entries),
            false => rate(gain(&self.all_bytes()), period, size),
        });
        parts.join(", ") + &rate.map(|rate| format!(" ({rate})")).unwrap_or_default()
    }

    /// `4,600 entries, was 0`. GC roots are counted as what they are.
    pub fn entries(self) -> Option<String> {
        let show = |entries| match (self.0.entries_step, self.0.path.root.kind.as_str()) {
            (None, "thread") => count(entries, "thread"),
            (None, "class") => count(entries, "class"),
            (None, "jni-global") => count(entries, "reference"),
            _ => count_of_entries(entries),
        };
        now_and_before(&self.0.entries, show, number)
    }

    /// The lines below the path.
    pub fn remarks(self) -> Vec<String> {
        let others = &self.0.path.other_holders;
        let mut lines = [self.beyond_the_heap(), wording::remarks(&self.0.path)].concat();
        let also = |other| format!("also held by {}", short_paths::other_holder(&self.0.path, other));
        lines.extend(others.iter().take(MAX_OTHER_HOLDERS).map(also));
        let more = others.len().saturating_sub(MAX_OTHER_HOLDERS) as u64;
        lines.extend((more > 0).then(|| format!("and by {}", count(more, "more holder"))));
        lines.extend(allocation_text::remarks(self.0.allocations.as_deref()));
        lines
    }

    fn beyond_the_heap(self) -> Vec<String> {
        let Growth { native_bytes, native_handles, loaders, classes, threads, .. } = self.0;
        let native = |bytes| format!("{} of native memory in direct or mapped buffers", size(bytes));
        let handles = |handles| count(handles, "native handle") + " (open files, inflaters or deflaters)";
        let mut lines = Vec::from_iter(threads.iter().take(MAX_THREAD_GROUPS).filter_map(thread_group));
        let more = threads.len().saturating_sub(MAX_THREAD_GROUPS) as u64;
        lines.extend((more > 0).then(|| format!("and {} of threads", count(more, "more group"))));
        lines.extend(now_and_before(native_bytes, native, size));
        lines.extend(now_and_before(native_handles, handles, number));
        lines.extend(now_and_before(loaders, |loaders| count(loaders, "class loader"), number));
        lines.extend(now_and_before(classes, |classes| count(classes, "class"), number));
        lines
    }

    /// Why the entry is not steady growth.
    pub fn shape(self) -> String {
        let trend = match self.0.trend {
            Trend::Rising => "rising",
            Trend::Levelling => "levels off",
            Trend::Irregular => "irregular",
            Trend::Unknown => "too few captures",
        };
        let held = match self.0.held {
            Held::Strong => "",
            Held::Soft => ", softly held",
            Held::Garbage => ", garbage",
            Held::Unknown => ", path unknown",
        };
        format!("{trend}{held}")
    }

    fn all_bytes(self) -> Vec<u64> {
        let native = self.0.native_bytes.iter().chain(std::iter::repeat(&0));
        self.0.bytes.iter().zip(native).map(|(bytes, &native)| bytes.saturating_add(native)).collect()
    }
}

/// The time from the first capture to the last, if the last is later.
pub fn period(captures: &[CaptureInfo]) -> Option<Duration> {
    let period = time_of(captures.last()?)?.duration_since(time_of(captures.first()?)?).ok();
    period.filter(|period| !period.is_zero())
}

fn time_of(capture: &CaptureInfo) -> Option<SystemTime> {
    humantime::parse_rfc3339(&capture.time).ok()
}

/// The difference between the ends of a series, with its sign.
pub(super) fn change(series: &[u64], show: impl Fn(u64) -> String) -> String {
    let (first, last) = ends(series);
    format!("{}{}", if last < first { '-' } else { '+' }, show(last.abs_diff(first)))
}

fn ends(series: &[u64]) -> (u64, u64) {
    (series.first().copied().unwrap_or(0), series.last().copied().unwrap_or(0))
}

fn gain(series: &[u64]) -> u64 {
    let (first, last) = ends(series);
    last.saturating_sub(first)
}

/// Takes the shortest unit of time in which the gain does not round to nothing.
fn rate(gain: u64, period: Duration, show: fn(u64) -> String) -> Option<String> {
    [("a minute", 60.0), ("an hour", 3600.0), ("a day", 86400.0)].into_iter().find_map(|(unit, seconds)| {
        let rate = gain as f64 * seconds / period.as_secs_f64();
        (rate >= 1.0).then(|| format!("{} {unit}", show(rate.round() as u64)))
    })
}

fn count_of_entries(entries: u64) -> String {
    format!("{} {}", number(entries), if entries == 1 { "entry" } else { "entries" })
}

/// Returns `None` for a series that is empty, or is zero at both ends.
fn now_and_before(series: &[u64], now: impl Fn(u64) -> String, before: fn(u64) -> String) -> Option<String> {
    let (first, last) = ends(series);
    (first > 0 || last > 0).then(|| format!("{}, was {}", now(last), before(first)))
}

fn thread_group(group: &ThreadGrowth) -> Option<String> {
    let noun = if group.is_virtual { "virtual thread" } else { "thread" };
    let name = if group.name.is_empty() { String::new() } else { format!(" \"{}\"", shortened(&group.name)) };
    let frame = group.frame.as_ref().map(|frame| format!(" in {}", shortened(frame))).unwrap_or_default();
    now_and_before(&group.count, |threads| format!("{}{name}{frame}", count(threads, noun)), number)
}
