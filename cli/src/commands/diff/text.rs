//! The text form of a difference.

use heapsets_analysis::changes::{Change, Comparison, Difference, Pair, PathChange, SetChange};
use heapsets_formats::report::{Diagnostic, Path, Severity, Tally, VALUES_NOTICE, Verdict, capture_table};
use heapsets_formats::text::{number, printable, shortened, size};

/// The most rows in a table. The JSON form has all rows.
const MAX_ROWS: usize = 20;
/// The number of steps that are shown from the end of a path.
const MAX_STEPS: usize = 4;

pub fn render(comparison: &Comparison, difference: &Difference<'_>) -> String {
    let Comparison { last, files, diagnostics, .. } = comparison;
    let with = |severity| {
        let diagnostics = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity);
        diagnostics.map(|it| printable(&diagnostic(it)) + "\n").collect::<String>()
    };
    let growth = last.growth_text();
    let has_growth = growth.is_some();
    let parts = [
        if last.has_values && has_growth { format!("{VALUES_NOTICE}\n") } else { String::new() },
        with(Severity::Warning),
        growth.unwrap_or_default(),
        capture_table(files),
        changes(difference, has_growth),
        with(Severity::Note),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn diagnostic(Diagnostic { severity, message, .. }: &Diagnostic) -> String {
    format!("{}: {message}", if *severity == Severity::Note { "Note" } else { "Warning" })
}

/// The overviews give way to the growth. They list only the largest entries, and a retainer can move in the tree
/// without growing.
fn changes(difference: &Difference<'_>, has_growth: bool) -> String {
    let mut lines = vec![format!("live heap: {}", tally(difference.live))];
    let class = |class: &Change<'_>| row(class.tally, &shortened(class.name));
    if !has_growth {
        lines.extend(table("retainer", difference.retainers.iter().map(class).collect()));
        lines.extend(table("class", difference.classes.iter().map(class).collect()));
    }
    for set in &difference.sets {
        lines.extend([String::new(), headline(set)]);
        let path =
            |path: &PathChange<'_>| row(path.tally, &format!("{} {}", path.signature, holder(path.path)));
        lines.extend(table("class", set.classes.iter().map(class).collect()));
        lines.extend(table("path", set.paths.iter().map(path).collect()));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn headline(set: &SetChange<'_>) -> String {
    let word = |verdict| match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::None => "no budget",
        Verdict::Inconclusive => "inconclusive",
    };
    let verdict = match (set.verdict.before, set.verdict.after) {
        (None, _) => "; only in the later report".to_owned(),
        (_, None) => "; only in the earlier report".to_owned(),
        (Some(Verdict::None), Some(Verdict::None)) => String::new(),
        (Some(before), Some(after)) if before == after => format!("; still {}", word(after)),
        (Some(before), Some(after)) => format!("; {} → {}", word(before), word(after)),
    };
    format!("{}: {}, retaining {}{verdict}", set.name, tally(set.members), change(set.retained_bytes, size))
}

fn tally(tally: Pair<Tally>) -> String {
    let (objects, bytes) = (tally.map(|tally| tally.objects), tally.map(|tally| tally.bytes));
    format!("objects {}, size {}", change(objects, number), change(bytes, size))
}

/// `3 → 5 (+2)`, or just `3` if it has not changed.
fn change(figures: Pair<u64>, show: fn(u64) -> String) -> String {
    match figures.zip() {
        Some((before, after)) if before == after => show(after),
        Some(_) => format!("{} ({})", before_and_after(figures, show), growth(figures, show)),
        None => before_and_after(figures, show),
    }
}

fn before_and_after(figures: Pair<u64>, show: fn(u64) -> String) -> String {
    let [before, after] = [figures.before, figures.after].map(|figure| figure.map_or("?".to_owned(), show));
    format!("{before} → {after}")
}

fn growth(figures: Pair<u64>, show: fn(u64) -> String) -> String {
    let signed = |(before, after): (u64, u64)| {
        format!("{}{}", if after < before { '-' } else { '+' }, show(after.abs_diff(before)))
    };
    figures.zip().map_or("?".to_owned(), signed)
}

/// If only one report lists the entry, its growth is unknown, so the row shows its size as well.
fn row(tally: Pair<Tally>, label: &str) -> String {
    let (objects, bytes) = (tally.map(|tally| tally.objects), tally.map(|tally| tally.bytes));
    let sizes =
        if bytes.zip().is_none() { format!(", {}", before_and_after(bytes, size)) } else { String::new() };
    format!(
        "{:>10} {:>10}  {label} ({}{sizes})",
        growth(objects, number),
        growth(bytes, size),
        before_and_after(objects, number)
    )
}

fn table(title: &str, rows: Vec<String>) -> Vec<String> {
    let line = |(index, row): (usize, &String)| format!("  {:<8} {row}", if index == 0 { title } else { "" });
    let more = rows.len().checked_sub(MAX_ROWS).filter(|&more| more > 0);
    let more = more.map(|more| format!("{:34}… and {} more; --json has them all", "", number(more as u64)));
    rows.iter().take(MAX_ROWS).enumerate().map(line).chain(more).collect()
}

/// Describes a path by its last few fields, as in `Cart by Registry.open`.
fn holder(path: &Path) -> String {
    let named = path
        .steps
        .iter()
        .filter_map(|step| Some((&step.class, step.field.as_ref().or(step.method.as_ref())?)));
    let named: Vec<_> = named.collect();
    let shown = &named[named.len().saturating_sub(MAX_STEPS)..];
    let names: Vec<_> = shown.iter().map(|(_, field)| shortened(field)).collect();
    match shown.first() {
        Some((class, _)) => format!("{} by {}.{}", shortened(&path.class), shortened(class), names.join(".")),
        None => format!("{} as a {} root", shortened(&path.class), path.root.kind),
    }
}
