//! The data of the template `growth.html`: each entry of growth with its path and a line chart.

use super::trees::{self, Row};
use crate::report::growth::{self, Curve, Figures, Outline, Section};
use crate::report::schema::{CaptureInfo, Growth};
use crate::text::{printable, shortened, size};

/// The size of the area that a line spans, in the units of the chart's `viewBox`.
const WIDTH: f64 = 220.0;
const HEIGHT: f64 = 56.0;
/// Times are in whole seconds, which would bend a straight line through captures that are closer than this.
const MIN_SECONDS_APART: f64 = 5.0;

pub struct GrowthView {
    pub advice: Option<&'static str>,
    pub sections: Vec<SectionView>,
    /// The size of the whole heap.
    pub live: Option<Plot>,
    pub captures: Vec<String>,
}

pub struct SectionView {
    pub title: Option<&'static str>,
    pub entries: Vec<Entry>,
    pub rest: Option<String>,
}

pub struct Entry {
    pub holder: String,
    pub figures: String,
    /// The CSS class and the text of its badge.
    pub badge: (&'static str, String),
    /// It is empty for an entry of one line.
    pub path: Vec<Row>,
    pub plot: Plot,
}

pub struct Plot {
    pub caption: String,
    pub points: Vec<Point>,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub tooltip: String,
}

impl GrowthView {
    pub fn new(outline: &Outline<'_>) -> Self {
        let captures = outline.captures;
        let values: Option<Vec<_>> = captures.iter().map(|capture| Some(capture.live?.bytes)).collect();
        let values = values.filter(|values| values.len() > 1);
        let section = |section: &Section<'_>| SectionView {
            title: section.title,
            entries: section.entries.iter().map(|entry| Entry::new(entry, section, captures)).collect(),
            rest: section.rest(),
        };
        Self {
            advice: outline.advice,
            sections: outline.sections.iter().map(section).collect(),
            live: values.map(|values| Plot::new(&Curve { name: "live heap", values, show: size }, captures)),
            captures: growth::capture_lines(captures).iter().map(|line| printable(line)).collect(),
        }
    }
}

impl Entry {
    fn new(entry: &Growth, section: &Section<'_>, captures: &[CaptureInfo]) -> Self {
        let figures = Figures::new(entry);
        Self {
            holder: printable(&shortened(&entry.holder)),
            figures: figures.gain_and_rate(growth::period(captures).filter(|_| section.is_in_full)),
            badge: if entry.steady { ("fail", "steady".to_owned()) } else { ("none", figures.shape()) },
            path: if section.is_in_full { trees::growth(entry) } else { Vec::new() },
            plot: Plot::new(&figures.curve(), captures),
        }
    }
}

impl Plot {
    /// The line spans the chart from its least figure to its greatest, so that a small leak in a large holder shows.
    fn new(Curve { name, values, show }: &Curve, captures: &[CaptureInfo]) -> Self {
        let least = values.iter().copied().min().unwrap_or(0);
        let range = values.iter().map(|value| value - least).max().unwrap_or(0).max(1);
        let places = places(captures, values.len());
        let point = |(index, &value): (usize, &u64)| Point {
            x: WIDTH * places[index],
            y: HEIGHT * (1.0 - (value - least) as f64 / range as f64),
            tooltip: printable(&format!("{} {}", show(value), captures.get(index).map_or("", |it| &it.time))),
        };
        let [first, last] = [values.first(), values.last()].map(|value| show(value.copied().unwrap_or(0)));
        Self {
            caption: format!("{name}: {first} → {last}"),
            points: values.iter().enumerate().map(point).collect(),
        }
    }
}

/// Where each capture lies between 0 and 1. They are spread evenly if their times are too close to say.
fn places(captures: &[CaptureInfo], count: usize) -> Vec<f64> {
    let since_first = |end| growth::period(captures.get(..=end).unwrap_or_default()).unwrap_or_default();
    let mut places: Vec<_> = (0..count).map(|end| since_first(end).as_secs_f64()).collect();
    if !places.is_sorted_by(|earlier, later| earlier + MIN_SECONDS_APART <= *later) {
        places = (0..count).map(|index| index as f64).collect();
    }
    let last = places.last().map_or(1.0, |last| last.max(f64::MIN_POSITIVE));
    places.iter().map(|place| place / last).collect()
}
