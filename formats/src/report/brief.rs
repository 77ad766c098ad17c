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

fn of_set(set: &SetReport, max_lines: usize) -> Vec<String> {
    let mut lines = [vec![wording::headline(set)], text::ignored_table(set, MAX_IGNORED_RULES)].concat();
    let counted: Vec<_> = set.counted_paths().collect();
    let mut shown = 0;
    for path in &counted {
        let group = |shown: usize| {
            let more = (path.other_holders.len() - shown) as u64;
            let more = (more > 0).then(|| format!("    … and {}", count(more, "more holder")));
            Vec::from_iter(text::path_group(set, &shortened(path, shown)).into_iter().chain(more))
        };
        let mut longest_first = (0..=path.other_holders.len()).rev().map(group);
        let fitting = longest_first.find(|group| lines.len() + group.len() + 2 <= max_lines);
        let Some(group) = fitting.or_else(|| (shown == 0).then(|| group(0))) else { break };
        lines.push(String::new());
        lines.extend(group);
        shown += 1;
    }
    let more =
        (counted.len() - shown) as u64 + if counted.len() == set.paths.len() { set.more_paths } else { 0 };
    lines.extend((more > 0).then(|| format!("  … and {}", count(more, "more path"))));
    lines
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
