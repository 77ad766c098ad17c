//! The failing sets of a report in a few lines, for the console of a build.

use super::schema::{Path, Report, SetReport};
use super::{text, wording};
use crate::text::count;

/// A longer path keeps only its first and its last steps.
const FIRST_STEPS: usize = 4;
const LAST_STEPS: usize = 8;
const MAX_IGNORED_RULES: usize = 3;

/// Each set gets an equal share of the lines, but always its headline and its first path.
pub fn failures(report: &Report, max_lines: usize) -> Vec<String> {
    let share = max_lines / report.failures().count().max(1);
    Vec::from_iter(report.failures().map(|set| of_set(set, share))).join(&String::new())
}

/// Each path may be a leak of its own, so the other holders get only the lines that the paths leave.
fn of_set(set: &SetReport, max_lines: usize) -> Vec<String> {
    let head = [vec![wording::headline(set)], text::ignored_table(set, MAX_IGNORED_RULES)].concat();
    let counted: Vec<_> = set.counted_paths().collect();
    let fits = |groups: &[Vec<String>]| head.len() + groups.iter().map(Vec::len).sum::<usize>() < max_lines;
    let mut groups: Vec<_> = counted.iter().map(|path| group(set, path, 0)).collect();
    while groups.len() > 1 && !fits(&groups) {
        groups.pop();
    }
    for (index, path) in counted.iter().enumerate().take(groups.len()) {
        for other_holders in 1..=path.other_holders.len() {
            let shorter = std::mem::replace(&mut groups[index], group(set, path, other_holders));
            if !fits(&groups) {
                groups[index] = shorter;
                break;
            }
        }
    }
    let unlisted = if counted.len() == set.paths.len() { set.more_paths } else { 0 };
    let more = (counted.len() - groups.len()) as u64 + unlisted;
    let more = (more > 0).then(|| format!("  … and {}", count(more, "more path")));
    head.iter().cloned().chain(groups.concat()).chain(more).collect()
}

/// An empty line, and a path with so many of its other holders.
fn group(set: &SetReport, path: &Path, other_holders: usize) -> Vec<String> {
    let more = (path.other_holders.len() - other_holders) as u64;
    let more = (more > 0).then(|| format!("    … and {}", count(more, "more holder")));
    let lines = text::path_group(set, &shortened(path, other_holders));
    std::iter::once(String::new()).chain(lines).chain(more).collect()
}

/// The path without its middle, and with only so many of its other holders.
fn shortened(path: &Path, other_holders: usize) -> Path {
    let mut short = Path {
        other_holders: path.other_holders[..other_holders].iter().map(|it| shortened(it, 0)).collect(),
        ..path.clone()
    };
    if let Some(end) = short.steps.len().checked_sub(LAST_STEPS).filter(|&end| end > FIRST_STEPS + 1) {
        let omitted: u64 =
            short.steps.drain(FIRST_STEPS..end).map(|step| step.omitted_before + step.repeats.max(1)).sum();
        short.steps[FIRST_STEPS].omitted_before += omitted;
    }
    short
}
