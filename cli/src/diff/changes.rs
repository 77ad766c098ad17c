//! Pairs the parts of two reports. A figure that a report does not give is unknown, never zero.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heapsets_formats::report::{Path, Report, Retainer, Retainers, SetReport, Tally, Verdict};
use serde::Serialize;

#[derive(Serialize)]
pub struct Difference<'a> {
    /// The whole heap.
    pub live: Pair<Tally>,
    /// Its largest classes, if both reports show retainers.
    pub classes: Vec<Change<'a>>,
    /// The top of the tree of retainers, with retained sizes for bytes.
    pub retainers: Vec<Change<'a>>,
    /// In the order of the later report, then those that only the earlier has.
    pub sets: Vec<SetChange<'a>>,
}

#[derive(Serialize, Clone, Copy)]
pub struct Pair<T> {
    pub before: Option<T>,
    pub after: Option<T>,
}

#[derive(Serialize)]
pub struct SetChange<'a> {
    pub name: &'a str,
    pub verdict: Pair<Verdict>,
    pub members: Pair<Tally>,
    pub retained_bytes: Pair<u64>,
    /// Only those that differ, the largest growth first. The same goes for `paths`.
    pub classes: Vec<Change<'a>>,
    pub paths: Vec<PathChange<'a>>,
}

#[derive(Serialize)]
pub struct Change<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub tally: Pair<Tally>,
}

#[derive(Serialize)]
pub struct PathChange<'a> {
    pub signature: &'a str,
    #[serde(flatten)]
    pub tally: Pair<Tally>,
    /// As the later report has it, if it does.
    pub path: &'a Path,
}

impl<'a> Difference<'a> {
    pub fn new(before: &'a Report, after: &'a Report) -> Self {
        let find = |report: &'a Report, name: &str| report.sets.iter().find(|set| set.name == name);
        let dropped = before.sets.iter().filter(|set| find(after, &set.name).is_none());
        let change = |set: &'a SetReport| {
            SetChange::new(&set.name, Pair { before: find(before, &set.name), after: find(after, &set.name) })
        };
        let sets = after.sets.iter().chain(dropped).map(change).collect();
        let overviews = before.retainers.as_ref().zip(after.retainers.as_ref());
        let compare = |side: fn(&'a Retainers) -> Side<'a>| {
            overviews.map(|(before, after)| changes(&side(before), &side(after))).unwrap_or_default()
        };
        Self {
            live: Pair { before: before.live, after: after.live },
            classes: compare(largest_classes),
            retainers: compare(top_retainers),
            sets,
        }
    }
}

impl<T> Pair<T> {
    pub fn both(self) -> Option<(T, T)> {
        self.before.zip(self.after)
    }

    pub fn map<U>(self, part: impl Fn(T) -> U) -> Pair<U> {
        self.and_then(|whole| Some(part(whole)))
    }

    fn and_then<U>(self, part: impl Fn(T) -> Option<U>) -> Pair<U> {
        Pair { before: self.before.and_then(&part), after: self.after.and_then(&part) }
    }
}

impl<'a> SetChange<'a> {
    fn new(name: &'a str, sets: Pair<&'a SetReport>) -> Self {
        // The zeros of an abandoned capture are no figures.
        let was_abandoned = |set: &SetReport| set.verdict == Verdict::Inconclusive && set.scopes.is_empty();
        let counted = sets.and_then(|set| (!was_abandoned(set)).then_some(set));
        Self {
            name,
            verdict: sets.map(|set| set.verdict),
            members: counted.map(|set| set.tally),
            retained_bytes: counted.map(|set| set.retained_bytes),
            classes: counted.both().map(classes).unwrap_or_default(),
            paths: counted.both().map(paths).unwrap_or_default(),
        }
    }
}

fn largest_classes(overview: &Retainers) -> Side<'_> {
    Side::new(overview.classes.iter().map(|class| (&*class.name, class.tally)), false)
}

fn top_retainers(overview: &Retainers) -> Side<'_> {
    let tally = |retainer: &Retainer| Tally { objects: retainer.objects, bytes: retainer.retained_bytes };
    Side::new(overview.tree.iter().map(|retainer| (&*retainer.class, tally(retainer))), false)
}

fn classes<'a>((before, after): (&'a SetReport, &'a SetReport)) -> Vec<Change<'a>> {
    let side =
        |set: &'a SetReport| Side::new(set.classes.iter().map(|class| (&*class.name, class.tally)), true);
    changes(&side(before), &side(after))
}

fn paths<'a>((before, after): (&'a SetReport, &'a SetReport)) -> Vec<PathChange<'a>> {
    let side = |set: &'a SetReport| {
        let is_whole = set.more_paths == 0 && (!set.paths.is_empty() || set.tally.objects == 0);
        Side::new(set.paths.iter().map(|path| (&*path.signature, path.tally)), is_whole)
    };
    let with_path = |Change { name, tally }| {
        let path = after.paths.iter().chain(&before.paths).find(|path| path.signature == name)?;
        Some(PathChange { signature: name, tally, path })
    };
    changes(&side(before), &side(after)).into_iter().filter_map(with_path).collect()
}

/// One report's list of classes or paths.
struct Side<'a> {
    tallies: BTreeMap<&'a str, Tally>,
    /// Whether what it leaves out has no objects, rather than too few to be listed.
    is_whole: bool,
}

impl<'a> Side<'a> {
    fn new(parts: impl Iterator<Item = (&'a str, Tally)>, is_whole: bool) -> Self {
        let mut tallies = BTreeMap::<_, Tally>::new();
        for (name, Tally { objects, bytes }) in parts {
            let sum = tallies.entry(name).or_default();
            *sum = Tally {
                objects: sum.objects.saturating_add(objects),
                bytes: sum.bytes.saturating_add(bytes),
            };
        }
        Self { tallies, is_whole }
    }

    fn get(&self, name: &str) -> Option<Tally> {
        self.tallies.get(name).copied().or(self.is_whole.then(Tally::default))
    }
}

fn changes<'a>(before: &Side<'a>, after: &Side<'a>) -> Vec<Change<'a>> {
    let dropped = before.tallies.keys().filter(|name| !after.tallies.contains_key(*name));
    let change =
        |&name: &&'a str| Change { name, tally: Pair { before: before.get(name), after: after.get(name) } };
    let mut changes: Vec<_> = after.tallies.keys().chain(dropped).map(change).collect();
    changes.retain(|change| change.tally.before != change.tally.after);
    changes.sort_by_key(|change| {
        let (before, after) =
            (change.tally.before.unwrap_or_default(), change.tally.after.unwrap_or_default());
        let growth = |from: u64, to: u64| i128::from(to) - i128::from(from);
        Reverse((growth(before.bytes, after.bytes), growth(before.objects, after.objects)))
    });
    changes
}
