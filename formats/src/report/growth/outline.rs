//! Sorts the entries of a report's growth into sections, and sums them up in a headline.

use super::figures::{self, Figures};
use crate::report::schema::{CaptureInfo, Growth, Held, Report, Trend};
use crate::text::{count, duration, number, shortened};

/// The most entries that are shown of steady growth, of the growth between two captures, and of each other section.
const MAX_STEADY: usize = 20;
const MAX_UNJUDGED: usize = 10;
const MAX_OTHERS: usize = 5;

const UNKNOWN: &str = "The dumps have no path to these. They are leaks if a collection ran before each dump";
const SOFT: &str =
    "Held by soft references. This is no leak, since the collector frees it when memory runs short";
const GARBAGE: &str = "Records of cleaners or finalizers whose owners are dead. They wait for the next collection, which frees them";
const NOT_STEADY: &str = "Larger than at first, but not growing steadily";

pub struct Outline<'a> {
    pub captures: &'a [CaptureInfo],
    pub headline: String,
    /// What the reader can do if the captures tell nothing yet.
    pub advice: Option<&'static str>,
    /// None of them is empty.
    pub sections: Vec<Section<'a>>,
}

pub struct Section<'a> {
    /// The first section has none, as it follows the headline.
    pub title: Option<&'static str>,
    /// Whether each entry has its path and its details, or only one line.
    pub is_in_full: bool,
    pub entries: Vec<&'a Growth>,
    /// The number of entries that are left out.
    pub more: u64,
}

impl<'a> Outline<'a> {
    /// Returns `None` if the report was not asked for growth.
    pub fn of(report: &'a Report) -> Option<Self> {
        let can_tell = report.can_tell_steady_growth();
        let [mut main, mut unknown, mut soft, mut garbage, mut others] = [const { Vec::new() }; 5];
        for entry in report.growth.as_ref()? {
            let goes_on = entry.trend == Trend::Rising || !can_tell;
            match entry.held {
                _ if entry.steady => main.push(entry),
                Held::Strong if !can_tell => main.push(entry),
                Held::Unknown if goes_on => unknown.push(entry),
                Held::Soft if goes_on => soft.push(entry),
                Held::Garbage if goes_on => garbage.push(entry),
                _ => others.push(entry),
            }
        }
        let headline = headline(report, &main);
        let mut sections = vec![
            Section::new(None, true, main, if can_tell { MAX_STEADY } else { MAX_UNJUDGED }),
            Section::new(Some(UNKNOWN), true, unknown, MAX_OTHERS),
            Section::new(Some(SOFT), true, soft, MAX_OTHERS),
            Section::new(Some(GARBAGE), true, garbage, MAX_OTHERS),
            Section::new(Some(NOT_STEADY), false, others, MAX_OTHERS),
        ];
        sections.retain(|section| !section.entries.is_empty());
        let advice = (!can_tell).then_some("It takes three captures or more to tell steady growth.");
        Some(Self { captures: &report.captures, headline, advice, sections })
    }

    /// For a test that has run its scenario so many times, and has found these steady entries.
    pub fn of_test(entries: &'a [Growth], runs: u64) -> Self {
        let holder = entries.first().map(|entry| shortened(&entry.holder)).unwrap_or_default();
        let headline = format!(
            "{holder}: the heap grows on every round of the scenario, which has run {}.",
            count(runs, "time")
        );
        let section = Section::new(None, true, entries.iter().collect(), usize::MAX);
        Self { captures: &[], headline, advice: None, sections: vec![section] }
    }
}

impl<'a> Section<'a> {
    fn new(
        title: Option<&'static str>,
        is_in_full: bool,
        mut entries: Vec<&'a Growth>,
        limit: usize,
    ) -> Self {
        let more = entries.len().saturating_sub(limit) as u64;
        entries.truncate(limit);
        Self { title, is_in_full, entries, more }
    }

    /// The line that ends the section if entries are left out.
    pub fn rest(&self) -> Option<String> {
        (self.more > 0).then(|| format!("… and {} more, which the JSON form has", number(self.more)))
    }
}

fn headline(report: &Report, main: &[&Growth]) -> String {
    let span = |word| figures::period(&report.captures).map(|time| format!(" {word} {}", duration(time)));
    let [over, within] = ["over", "in"].map(|word| span(word).unwrap_or_default());
    let things = if main.is_empty() { "Nothing".to_owned() } else { count(main.len() as u64, "thing") };
    let grew_in_each = !main.is_empty() && main.iter().all(|entry| Figures::new(entry).rose_each_time());
    match report.captures.len() {
        0 => "There is no capture to compare.".to_owned(),
        1 => "There is only 1 capture, and nothing to compare it with.".to_owned(),
        2 => format!("{things} grew between 2 captures{over}, which are too few to tell a leak."),
        captures if grew_in_each => format!("{things} grew in each of {captures} captures{over}."),
        captures => format!("{things} grew steadily over {captures} captures{within}."),
    }
}
