//! Compares two lists of classes, retainers or paths.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heapsets_formats::report::Tally;
use serde::Serialize;

use super::pair::Pair;

/// A class or retainer whose figures differ between the two reports.
#[derive(Debug, Serialize)]
pub struct Change<'a> {
    /// The name of the class.
    pub name: &'a str,
    /// The number of objects and bytes in each report.
    #[serde(flatten)]
    pub tally: Pair<Tally>,
}

/// What it means when a list has no entry with some name.
#[derive(Clone, Copy, PartialEq)]
pub enum Unlisted {
    /// The list is complete, so there are no such objects.
    Zero,
    /// The list has only the largest entries.
    Unknown,
}

/// One report's list, by name.
pub struct Tallies<'a> {
    by_name: BTreeMap<&'a str, Tally>,
    unlisted: Unlisted,
}

impl<'a> Tallies<'a> {
    /// Adds up entries that have the same name, as the classes of two loaders can.
    pub fn new(entries: impl Iterator<Item = (&'a str, Tally)>, unlisted: Unlisted) -> Self {
        let mut by_name = BTreeMap::<_, Tally>::new();
        for (name, tally) in entries {
            let sum = by_name.entry(name).or_default();
            sum.objects = sum.objects.saturating_add(tally.objects);
            sum.bytes = sum.bytes.saturating_add(tally.bytes);
        }
        Self { by_name, unlisted }
    }

    fn get(&self, name: &str) -> Option<Tally> {
        self.by_name.get(name).copied().or((self.unlisted == Unlisted::Zero).then(Tally::default))
    }
}

/// Returns the entries that differ, with the largest growth in bytes first.
pub fn compare<'a>(before: &Tallies<'a>, after: &Tallies<'a>) -> Vec<Change<'a>> {
    let only_before = before.by_name.keys().filter(|name| !after.by_name.contains_key(*name));
    let change =
        |&name: &&'a str| Change { name, tally: Pair { before: before.get(name), after: after.get(name) } };
    let mut changes: Vec<_> = after.by_name.keys().chain(only_before).map(change).collect();
    changes.retain(|change| change.tally.before != change.tally.after);
    changes.sort_by_key(|change| {
        let before = change.tally.before.unwrap_or_default();
        let after = change.tally.after.unwrap_or_default();
        let growth = |from: u64, to: u64| i128::from(to) - i128::from(from);
        Reverse((growth(before.bytes, after.bytes), growth(before.objects, after.objects)))
    });
    changes
}
