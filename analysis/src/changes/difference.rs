//! Pairs the parts of two reports.

use heapsets_formats::report::{Path, Report, Retainer, Retainers, SetReport, Tally, Verdict};
use serde::Serialize;

use super::pair::Pair;
use super::tallies::{Change, Tallies, Unlisted, compare};

/// What changed from one report to a later one. Each list of changes has the largest growth first.
#[derive(Debug, Serialize)]
pub struct Difference<'a> {
    /// The live objects of the whole heap.
    pub live: Pair<Tally>,
    /// The changes among the heap's largest classes. It is empty unless both reports show retainers.
    pub classes: Vec<Change<'a>>,
    /// The changes at the top of the tree of retainers. Their bytes are retained sizes.
    pub retainers: Vec<Change<'a>>,
    /// The sets of the later report in its order, and then those that only the earlier report has.
    pub sets: Vec<SetChange<'a>>,
}

/// What changed in one set.
#[derive(Debug, Serialize)]
pub struct SetChange<'a> {
    /// The set's name.
    pub name: &'a str,
    /// The verdict in each report that has the set.
    pub verdict: Pair<Verdict>,
    /// The number and shallow size of the members.
    pub members: Pair<Tally>,
    /// The retained size of the members.
    pub retained_bytes: Pair<u64>,
    /// The classes whose figures differ.
    pub classes: Vec<Change<'a>>,
    /// The paths whose figures differ.
    pub paths: Vec<PathChange<'a>>,
}

/// A path whose figures differ between the two reports.
#[derive(Debug, Serialize)]
pub struct PathChange<'a> {
    /// The path's signature.
    pub signature: &'a str,
    /// The number and size of the members that the path holds.
    #[serde(flatten)]
    pub tally: Pair<Tally>,
    /// The path from the later report, or from the earlier one if only that has it.
    pub path: &'a Path,
}

impl<'a> Difference<'a> {
    /// Compares an earlier report with a later one.
    pub fn new(before: &'a Report, after: &'a Report) -> Self {
        let only_before = before.sets.iter().filter(|set| find_set(after, &set.name).is_none());
        let sets = after.sets.iter().chain(only_before).map(|set| SetChange::new(&set.name, before, after));
        let overviews = before.retainers.as_ref().zip(after.retainers.as_ref());
        let changes = |list: fn(&'a Retainers) -> Tallies<'a>| {
            overviews.map(|(before, after)| compare(&list(before), &list(after))).unwrap_or_default()
        };
        Self {
            live: Pair { before: before.live, after: after.live },
            classes: changes(largest_classes),
            retainers: changes(top_retainers),
            sets: sets.collect(),
        }
    }
}

impl<'a> SetChange<'a> {
    fn new(name: &'a str, before: &'a Report, after: &'a Report) -> Self {
        let sets = Pair { before: find_set(before, name), after: find_set(after, name) };
        let counted = Pair { before: find_counted_set(before, name), after: find_counted_set(after, name) };
        Self {
            name,
            verdict: sets.map(|set| set.verdict),
            members: counted.map(|set| set.tally),
            retained_bytes: counted.map(|set| set.retained_bytes),
            classes: counted
                .zip()
                .map(|(before, after)| compare(&classes(before), &classes(after)))
                .unwrap_or_default(),
            paths: counted.zip().map(|(before, after)| path_changes(before, after)).unwrap_or_default(),
        }
    }
}

fn find_set<'a>(report: &'a Report, name: &str) -> Option<&'a SetReport> {
    report.sets.iter().find(|set| set.name == name)
}

/// An abandoned capture leaves a set inconclusive, with zeros that nobody measured.
fn find_counted_set<'a>(report: &'a Report, name: &str) -> Option<&'a SetReport> {
    find_set(report, name).filter(|set| !(report.is_abandoned() && set.verdict == Verdict::Inconclusive))
}

fn largest_classes(overview: &Retainers) -> Tallies<'_> {
    Tallies::new(overview.classes.iter().map(|class| (&*class.name, class.tally)), Unlisted::Unknown)
}

fn top_retainers(overview: &Retainers) -> Tallies<'_> {
    let tally = |retainer: &Retainer| Tally { objects: retainer.objects, bytes: retainer.retained_bytes };
    Tallies::new(overview.tree.iter().map(|retainer| (&*retainer.class, tally(retainer))), Unlisted::Unknown)
}

fn classes(set: &SetReport) -> Tallies<'_> {
    Tallies::new(set.classes.iter().map(|class| (&*class.name, class.tally)), Unlisted::Zero)
}

fn paths(set: &SetReport) -> Tallies<'_> {
    // With `paths=0`, a set has members but lists no path.
    let lists_all = set.more_paths == 0 && (!set.paths.is_empty() || set.tally.objects == 0);
    let unlisted = if lists_all { Unlisted::Zero } else { Unlisted::Unknown };
    Tallies::new(set.paths.iter().map(|path| (&*path.signature, path.tally)), unlisted)
}

fn path_changes<'a>(before: &'a SetReport, after: &'a SetReport) -> Vec<PathChange<'a>> {
    let with_path = |Change { name, tally }| {
        let path = after.paths.iter().chain(&before.paths).find(|path| path.signature == name)?;
        Some(PathChange { signature: name, tally, path })
    };
    compare(&paths(before), &paths(after)).into_iter().filter_map(with_path).collect()
}
