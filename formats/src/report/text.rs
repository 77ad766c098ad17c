//! The text form of a report.

use super::growth::{self, Outline};
use super::path_text::{self, branch};
use super::schema::{Code, Part, Path, Report, Retainers, SetReport, Trigger};
use super::wording;
use crate::text::{count, number, printable, shortened, size};

/// The most rows in a table of classes or generations. The JSON form has all rows.
const MAX_CLASSES: usize = 10;
const MAX_GENERATIONS: usize = 30;

/// What a report with values says at its top.
pub const VALUES_NOTICE: &str = "This report has data of the program in it, because values were asked for.";

pub fn render(report: &Report) -> String {
    let origin =
        [format!("heapsets report {}", wording::origin(report).join(", ")), wording::heap_and_pause(report)];
    let outline = Outline::of(report);
    // The result of `watch` starts with its answer. A report that the agent prints first says what it is.
    let is_of_watch = outline.is_some()
        && report.trigger == Trigger::Dump
        && report.sets.is_empty()
        && report.retainers.is_none();
    let mut lines = if is_of_watch { Vec::new() } else { origin.to_vec() };
    let partial = report.diagnostics.iter().find(|it| it.code == Code::PartialDump && it.set.is_none());
    let partial = partial.map(|diagnostic| &diagnostic.message).filter(|_| report.is_partial());
    let warning = |message: &String| format!("Warning: {message}");
    lines.extend(partial.map(warning));
    lines.extend(report.has_values.then(|| VALUES_NOTICE.to_owned()));
    if let Some(outline) = outline {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(growth::lines(&outline));
        let captures = growth::capture_lines(&report.captures);
        lines.extend((is_of_watch || !captures.is_empty()).then(String::new));
        lines.extend(captures);
    }
    if is_of_watch {
        lines.extend(origin);
    }
    for set in &report.sets {
        // The reason why a capture was abandoned is printed only once, among the warnings.
        if report.is_abandoned() && wording::is_uncounted(set) {
            lines.extend([String::new(), format!("{}: Inconclusive.", set.name)]);
            continue;
        }
        lines.extend([String::new(), wording::headline(set)]);
        lines.extend(details(set, report.generations.len() > 1));
    }
    lines.extend(report.retainers.iter().flat_map(overview));
    lines.push(String::new());
    lines.extend(report.warnings.iter().filter(|&message| Some(message) != partial).map(warning));
    lines.extend(report.notes.iter().map(|note| format!("Note: {note}")));
    if !report.unseen.is_empty() {
        lines.push(format!("Not seen: {}.", report.unseen.join("; ")));
    }
    join_lines(&lines)
}

pub fn render_set(set: &SetReport) -> String {
    join_lines(&[vec![wording::headline(set)], details(set, set.generations.len() > 1)].concat())
}

pub fn join_lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line.trim_end_matches(' ')) + "\n").collect()
}

fn details(set: &SetReport, with_generations: bool) -> Vec<String> {
    let mut lines = Vec::from_iter(set.description.iter().map(|description| format!("  {description}")));
    if set.tally.objects == 0 {
        return lines;
    }
    lines.push(String::new());
    lines.extend(table("scope", &set.scopes, usize::MAX));
    lines.extend(ignored_table(set, usize::MAX));
    lines.extend(table("class", &set.classes, MAX_CLASSES));
    if with_generations {
        lines.extend(table("generation", &set.generations, MAX_GENERATIONS));
    }
    for path in &set.paths {
        lines.push(String::new());
        lines.extend(path_group(set, path));
    }
    if set.more_paths > 0 {
        lines.extend([
            String::new(),
            format!("  … and {}; raise `paths` to see more", count(set.more_paths, "more path")),
        ]);
    }
    lines
}

pub fn ignored_table(set: &SetReport, limit: usize) -> Vec<String> {
    let ignored = set.ignored.iter().map(|rule| Part { name: wording::ignored(rule), tally: rule.tally });
    table("ignored", &ignored.collect::<Vec<_>>(), limit)
}

fn table(title: &str, parts: &[Part], limit: usize) -> Vec<String> {
    let parts: Vec<_> = parts.iter().filter(|part| part.tally.objects > 0).collect();
    let row = |(index, part): (usize, &&Part)| {
        let title = if index == 0 { title } else { "" };
        format!(
            "  {title:<10} {:>11} {:>9}  {}",
            number(part.tally.objects),
            size(part.tally.bytes),
            shortened(&part.name)
        )
    };
    let more = parts.len().checked_sub(limit).filter(|&more| more > 0);
    let more = more.map(|more| format!("{:36}… and {} more", "", number(more as u64)));
    parts.iter().take(limit).enumerate().map(row).chain(more).collect()
}

pub fn path_group(set: &SetReport, path: &Path) -> Vec<String> {
    let mut lines = path_lines(
        format!("  {} × {}", number(path.tally.objects), shortened(&path.class)),
        path,
        path.steps.len(),
    );
    let rule = path.ignored_by.and_then(|index| set.ignored.get(index));
    lines.extend(rule.map(|rule| format!("    Ignored by {}", wording::ignored(rule))));
    for other in &path.other_holders {
        let title = if path.tally.objects > 1 {
            "    At least one of them is also held by"
        } else {
            "    It is also held by"
        };
        // If both paths end with the same steps, and there are more than two of those, they are not repeated.
        let from_the_end = other.steps.iter().rev().zip(path.steps.iter().rev());
        let shared = from_the_end.take_while(|(step, first_step)| step == first_step).count();
        let shown = other.steps.len() - if shared > 2 { shared } else { 0 };
        lines.extend(path_lines(title.to_owned(), other, shown));
    }
    if path.holders_cut {
        lines.push(format!("    … {}", wording::SEARCH_CUT_SHORT));
    }
    lines.extend(wording::remarks(path).iter().map(|remark| format!("    · {remark}")));
    lines
}

/// The lines of a path: a title, the root, and the first `shown` steps.
fn path_lines(title: String, path: &Path, shown: usize) -> Vec<String> {
    let title = [vec![title.as_str()], wording::marks(path)].concat().join(", ");
    let lines = path_text::lines(path, shown, None).into_iter().map(|line| format!("      {line}"));
    [format!("{title:<60} signature {}", path.signature)].into_iter().chain(lines).collect()
}

fn overview(retainers: &Retainers) -> Vec<String> {
    let whole = retainers.tally.bytes;
    let title = format!(
        "What retains the most memory, of {} in {}:",
        size(whole),
        count(retainers.tally.objects, "strongly held object")
    );
    let mut lines = vec![String::new(), title, String::new()];
    for (depth, retainer) in retainers.rows() {
        let percent = wording::percent(retainer.retained_bytes, whole);
        if depth > 0 && percent < wording::DETAIL_PERCENT {
            continue;
        }
        let (reference, description) = wording::retainer(retainer);
        let label =
            if depth == 0 { description } else { branch(depth - 1, &format!("{reference}  {description}")) };
        lines.push(format!("  {:>9} {percent:>5.1}%  {label}", size(retainer.retained_bytes)));
        let remarks = wording::retainer_remarks(retainer, percent);
        lines.extend(remarks.iter().map(|remark| format!("{:22}{remark}", "")));
    }
    lines.push(String::new());
    lines.extend(table("class", &retainers.classes[..retainers.classes.len().min(MAX_CLASSES)], MAX_CLASSES));
    lines
}
