//! The HTML form of a report: one file that loads nothing, and reads as well without its script.
//!
//! The template escapes every value. Names also pass through [`printable`], as in the text form.

mod picture;
mod trees;

use askama::Template;

use super::{Part, Report, Retainers, SetReport, Verdict, wording};
use crate::text::{count, number, printable, size};
use picture::Picture;
use trees::Row;

/// The JSON form has them all.
const MAX_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    outcome: (&'static str, String),
    origin: String,
    sets: Vec<Set<'a>>,
    overview: Option<Overview>,
}

struct Set<'a> {
    report: &'a SetReport,
    badge: (&'static str, &'static str),
    /// Whether there is more to say than the table of verdicts does.
    has_section: bool,
    holders: Vec<Row>,
    tables: Vec<Table>,
}

struct Overview {
    summary: String,
    picture: Picture,
    tree: Vec<Row>,
    classes: Table,
}

struct Table {
    title: &'static str,
    column: &'static str,
    lines: Vec<Line>,
    more: u64,
}

struct Line {
    name: Name,
    objects: u64,
    bytes: u64,
    /// Its size against the largest line's.
    percent: f64,
}

/// A text with a class name in it, whose package is shown fainter.
#[derive(Default)]
struct Name {
    before: String,
    package: String,
    rest: String,
}

pub fn render(report: &Report) -> String {
    let origin =
        [wording::occasion(report), &report.time, &format!("pid {}", report.pid), &report.jvm].join(" · ");
    let page = Page {
        report,
        outcome: outcome(report),
        origin: printable(&origin),
        sets: report.sets.iter().map(|set| Set::new(set, report)).collect(),
        overview: report.retainers.as_ref().map(Overview::new),
    };
    page.render().expect("writing to a string cannot fail") + "\n"
}

fn outcome(report: &Report) -> (&'static str, String) {
    let with = |verdict| report.sets.iter().filter(|set| set.verdict == verdict).count() as u64;
    let all = count(report.sets.len() as u64, "set");
    match [Verdict::Fail, Verdict::Inconclusive, Verdict::Pass].map(with) {
        [0, 0, 0] if report.sets.is_empty() => ("none", "Heap overview".to_owned()),
        [0, 0, 0] => ("none", format!("{all}, no budget")),
        [0, 0, _] => ("pass", "Within budget".to_owned()),
        [0, unknown, _] => ("inconclusive", format!("{unknown} of {all} inconclusive")),
        [over, ..] => ("fail", format!("{over} of {all} over budget")),
    }
}

impl<'a> Set<'a> {
    fn new(report: &'a SetReport, whole: &Report) -> Self {
        let with_generations = whole.generations.len() > 1;
        let has_section = report.tally.objects > 0 || report.reason.is_some() || whole.sets.len() == 1;
        let badge = match report.verdict {
            Verdict::Pass => ("pass", "within budget"),
            Verdict::Fail => ("fail", "over budget"),
            Verdict::None => ("none", "no budget"),
            Verdict::Inconclusive => ("inconclusive", "inconclusive"),
        };
        let ignored =
            report.ignored.iter().map(|rule| Part { name: wording::ignored(rule), tally: rule.tally });
        let only_strong = report.scopes.first().is_none_or(|strong| strong.tally == report.tally);
        let mut tables = vec![
            Table::new("Classes", "class", &report.classes),
            Table::new(
                "Growth by generation",
                "generation",
                if with_generations { &report.generations } else { &[] },
            ),
            Table::new("Ignored", "field", &ignored.collect::<Vec<_>>()),
            Table::new("Reachability", "scope", if only_strong { &[] } else { &report.scopes }),
        ];
        tables.retain(|table| !table.lines.is_empty());
        Self { report, badge, has_section, holders: trees::holders(report), tables }
    }
}

impl Overview {
    fn new(retainers: &Retainers) -> Self {
        let (bytes, objects) =
            (size(retainers.tally.bytes), count(retainers.tally.objects, "strongly held object"));
        Self {
            summary: format!("{bytes} in {objects}"),
            picture: Picture::new(retainers),
            tree: trees::retainers(retainers),
            classes: Table::new("The largest classes", "class", &retainers.classes),
        }
    }
}

impl Table {
    fn new(title: &'static str, column: &'static str, parts: &[Part]) -> Self {
        let parts: Vec<_> = parts.iter().filter(|part| part.tally.objects > 0).collect();
        let largest = parts.iter().map(|part| part.tally.bytes).max().unwrap_or(0);
        let line = |part: &&Part| Line {
            name: Name::new(&part.name, if column == "class" { &part.name } else { "" }),
            objects: part.tally.objects,
            bytes: part.tally.bytes,
            percent: wording::percent(part.tally.bytes, largest),
        };
        let more = parts.len().saturating_sub(MAX_ROWS) as u64;
        Self { title, column, lines: parts.iter().take(MAX_ROWS).map(line).collect(), more }
    }
}

impl Name {
    fn new(text: &str, class: &str) -> Self {
        let package = class.rfind('.').map_or("", |dot| &class[..=dot]);
        let (before, rest) = text.split_once(package).unwrap_or((text, ""));
        let package = &text[before.len()..text.len() - rest.len()];
        Self { before: printable(before), package: printable(package), rest: printable(rest) }
    }
}
