//! The data that the template `page.html` is filled with.

use askama::Template;

use super::chart::Chart;
use super::growth::GrowthView;
use super::name::Name;
use super::trees::{self, Row};
use crate::report::growth::Outline;
use crate::report::schema::{Part, Report, Retainers, SetReport, Verdict};
use crate::report::wording;
use crate::text::{count, number, printable, shortened, size};

/// The most rows in a table. The JSON form has all rows.
const MAX_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    /// The CSS class and the text of the page's heading.
    outcome: (&'static str, String),
    origin: String,
    /// With its headline.
    growth: Option<(String, GrowthView)>,
    sets: Vec<Set<'a>>,
    overview: Option<Overview>,
}

struct Set<'a> {
    report: &'a SetReport,
    /// The CSS class and the text of the verdict.
    badge: (&'static str, &'static str),
    /// Whether the set gets a section of its own, besides its row in the table of verdicts.
    has_section: bool,
    holders: Vec<Row>,
    tables: Vec<Table>,
}

struct Overview {
    summary: String,
    chart: Chart,
    tree: Vec<Row>,
    classes: Table,
}

struct Table {
    title: &'static str,
    column: &'static str,
    lines: Vec<Line>,
    /// The number of lines that are left out.
    more: u64,
}

struct Line {
    name: Name,
    objects: u64,
    bytes: u64,
    /// The line's size, as a percentage of the largest size in the table.
    percent: f64,
}

pub fn render(report: &Report) -> String {
    let origin = wording::origin(report).join(" · ");
    let growth = Outline::of(report).map(|outline| (outline.headline.clone(), GrowthView::new(&outline)));
    let page = Page {
        report,
        outcome: match &growth {
            Some((headline, _)) if report.failures().next().is_none() => {
                (growth_class(report), headline.clone())
            }
            _ => outcome(report),
        },
        growth,
        origin: printable(&origin),
        sets: report.sets.iter().map(|set| Set::new(set, report)).collect(),
        overview: report.retainers.as_ref().map(Overview::new),
    };
    page.render().expect("writing to a string cannot fail") + "\n"
}

fn growth_class(report: &Report) -> &'static str {
    match report.steady_growth().next() {
        Some(_) => "fail",
        None if report.can_tell_steady_growth() => "pass",
        None => "none",
    }
}

fn outcome(report: &Report) -> (&'static str, String) {
    let with = |verdict| report.sets.iter().filter(|set| set.verdict == verdict).count() as u64;
    let all = count(report.sets.len() as u64, "set");
    match [Verdict::Fail, Verdict::Inconclusive, Verdict::Pass].map(with) {
        [0, 0, 0] if report.is_partial() => ("inconclusive", "Partial heap dump".to_owned()),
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
            chart: Chart::new(retainers),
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
            name: Name::new(&shortened(&part.name), if column == "class" { &part.name } else { "" }),
            objects: part.tally.objects,
            bytes: part.tally.bytes,
            percent: wording::percent(part.tally.bytes, largest),
        };
        let more = parts.len().saturating_sub(MAX_ROWS) as u64;
        Self { title, column, lines: parts.iter().take(MAX_ROWS).map(line).collect(), more }
    }
}
