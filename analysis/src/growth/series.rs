//! Figures over time.

use std::ops::{Add, Sub};

use heapsets_formats::report::HolderNode;

/// This keeps the sums of a damaged file from overflowing.
const MAX_SIZE: u64 = 1 << 44;

/// What one capture says of a node. Counts of objects fit 32 bits, as their ids do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Figures {
    pub instances: u32,
    pub entries: u32,
    pub objects: u32,
    pub classes: u32,
    pub loaders: u32,
    pub native_handles: u32,
    pub bytes: u64,
    pub native_bytes: u64,
}

impl Figures {
    pub fn of(node: &HolderNode) -> Self {
        let (count, size) = (|it: u64| it.try_into().unwrap_or(u32::MAX), |it: u64| it.min(MAX_SIZE));
        Self {
            instances: count(node.instances),
            entries: count(node.entries),
            objects: count(node.objects),
            classes: count(node.classes),
            loaders: count(node.loaders),
            native_handles: count(node.native_handles),
            bytes: size(node.bytes),
            native_bytes: size(node.native_bytes),
        }
    }
}

impl Changes<Figures> {
    /// Counts the past of a subtree for this one as well, or no longer.
    pub fn shift(&mut self, subtree: &Self, direction: Direction) {
        let apply = |own: u64, other: u64| match direction {
            Direction::In => own.saturating_add(other).min(MAX_SIZE),
            Direction::Out => own.saturating_sub(other),
        };
        let count = |own: u32, other: u32| apply(own.into(), other.into()).try_into().unwrap_or(u32::MAX);
        let mut numbers: Vec<_> = self.0.iter().chain(&subtree.0).map(|&(number, _)| number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let before = std::mem::take(self);
        for number in numbers {
            let (own, other) = (before.at(number), subtree.at(number));
            let figures = Figures {
                objects: count(own.objects, other.objects),
                classes: count(own.classes, other.classes),
                loaders: count(own.loaders, other.loaders),
                native_handles: count(own.native_handles, other.native_handles),
                bytes: apply(own.bytes, other.bytes),
                native_bytes: apply(own.native_bytes, other.native_bytes),
                ..own
            };
            self.set(number, figures);
        }
    }
}

/// Whether a subtree has moved in below a node, or out.
#[derive(Debug, Clone, Copy)]
pub enum Direction {
    In,
    Out,
}

/// Picks one of the [`Figures`].
pub type Metric = fn(&Figures) -> u64;

pub const INSTANCES: Metric = |it| it.instances.into();
pub const ENTRIES: Metric = |it| it.entries.into();
pub const OBJECTS: Metric = |it| it.objects.into();
pub const CLASSES: Metric = |it| it.classes.into();
pub const LOADERS: Metric = |it| it.loaders.into();
pub const NATIVE_HANDLES: Metric = |it| it.native_handles.into();
pub const BYTES: Metric = |it| it.bytes;
pub const NATIVE_BYTES: Metric = |it| it.native_bytes;
/// All memory, on the heap and outside it.
pub const SIZE: Metric = |it| it.bytes + it.native_bytes;

/// A value over time, stored as its changes, since most never change. Before the first, it is the default.
#[derive(Debug, Clone, Default)]
pub struct Changes<T>(Vec<(u32, T)>);

impl<T: Copy + Default + PartialEq> Changes<T> {
    /// Records the value in the newest capture, which has this `number`.
    pub fn set(&mut self, number: u32, value: T) {
        if value != self.latest() {
            self.0.reserve_exact(1 + self.0.len() / 4);
            self.0.push((number, value));
        }
    }

    pub fn latest(&self) -> T {
        self.0.last().map(|&(_, value)| value).unwrap_or_default()
    }

    /// The number of the capture since which the value has not changed.
    pub fn last_change(&self) -> u32 {
        self.0.last().map_or(0, |&(number, _)| number)
    }

    /// Forgets the capture `number`. The one after it is `next`.
    pub fn forget(&mut self, number: u32, next: u32) {
        let Ok(index) = self.0.binary_search_by_key(&number, |&(number, _)| number) else { return };
        if self.0.get(index + 1).is_some_and(|&(later, _)| later == next) {
            self.0.remove(index);
        } else {
            self.0[index].0 = next;
        }
    }

    /// One figure for each of the captures with these `numbers`.
    pub fn series(&self, numbers: &[u32], figure: impl Fn(&T) -> u64) -> Series {
        Series(numbers.iter().map(|&number| figure(&self.at(number)) as i64).collect())
    }

    fn at(&self, number: u32) -> T {
        let so_far = &self.0[..self.0.partition_point(|&(since, _)| since <= number)];
        so_far.last().map(|&(_, value)| value).unwrap_or_default()
    }
}

/// One figure for each capture. It is signed, because series are subtracted from each other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Series(pub Vec<i64>);

impl Series {
    /// The last figure less the first.
    pub fn gain(&self) -> i64 {
        self.0.last().zip(self.0.first()).map_or(0, |(last, first)| last - first)
    }

    /// The changes from each capture to the next.
    pub fn steps(&self) -> impl Iterator<Item = i64> {
        self.0.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// How much it goes up and down in all.
    pub fn movement(&self) -> i64 {
        self.steps().map(i64::abs).sum()
    }

    /// The figures as a report has them.
    pub fn figures(&self) -> Vec<u64> {
        self.0.iter().map(|&figure| figure.max(0) as u64).collect()
    }
}

impl Add for Series {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.iter().zip(other.0).map(|(own, other)| own.saturating_add(other)).collect())
    }
}

impl Sub for Series {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.iter().zip(other.0).map(|(own, other)| own.saturating_sub(other)).collect())
    }
}
