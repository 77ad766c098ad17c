//! The text form of growth.

use super::figures::{self, Figures};
use super::outline::Outline;
use super::short_paths;
use crate::report::path_text;
use crate::report::schema::{CaptureInfo, Growth};
use crate::text::{shortened, size};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// A longer series is drawn from evenly spread captures.
const MAX_BARS: usize = 20;
/// The least width of the figures before a sparkline.
const MIN_WIDTH: usize = 51;

/// The headline and all sections. The lines are not yet printable.
pub fn lines(outline: &Outline<'_>) -> Vec<String> {
    let period = figures::period(outline.captures);
    let in_full =
        outline.sections.iter().filter(|section| section.is_in_full).flat_map(|section| &section.entries);
    let width =
        in_full.map(|entry| Figures::new(entry).gain_and_rate(period).len()).fold(MIN_WIDTH, usize::max);
    let mut lines = vec![outline.headline.clone()];
    lines.extend(outline.advice.map(str::to_owned));
    for section in &outline.sections {
        lines.extend(section.title.into_iter().flat_map(|title| [String::new(), format!("{title}:")]));
        for (index, entry) in section.entries.iter().enumerate() {
            let figures = Figures::new(entry);
            let (bars, holder) = (sparkline(&figures.curve().values), shortened(&entry.holder));
            if section.is_in_full {
                let label =
                    if section.title.is_some() { "-  ".to_owned() } else { format!("{}. ", index + 1) };
                let title = format!("{label}{:<width$}", figures.gain_and_rate(period));
                lines.extend([String::new(), format!("{title} {bars}  {holder}")]);
                lines.extend(body(entry).iter().map(|line| " ".repeat(label.len()) + line));
            } else {
                let title = format!("   {:<width$}", figures.gain_and_rate(None));
                lines.push(format!("{title} {bars}  {holder} ({})", figures.shape()));
            }
        }
        lines.extend(section.rest().map(|rest| format!("   {rest}")));
    }
    lines
}

fn body(entry: &Growth) -> Vec<String> {
    let (figures, (path, entries_step)) = (Figures::new(entry), short_paths::without_middle(entry));
    let entries = figures.entries().map(|entries| (entries_step, entries));
    let mut lines = path_text::lines(&path, path.steps.len(), entries);
    lines.extend(figures.remarks().iter().map(|remark| format!("· {remark}")));
    lines
}

/// One row for each capture that is from a file. Other captures are of one JVM, and share a line.
pub fn capture_lines(captures: &[CaptureInfo]) -> Vec<String> {
    let process = |capture: &CaptureInfo| {
        if capture.pid == 0 {
            return shortened(capture.program.as_deref().unwrap_or_default()).into_owned();
        }
        let program = capture.program.as_ref().map(|program| format!(" ({})", shortened(program)));
        format!("pid {}{}", capture.pid, program.unwrap_or_default())
    };
    let file = |capture: &CaptureInfo| shortened(capture.file.as_deref().unwrap_or_default()).into_owned();
    match captures {
        [first, .., last] if first.file.is_none() => {
            let live: Vec<_> = captures.iter().filter_map(|capture| Some(capture.live?.bytes)).collect();
            vec![format!(
                "From {} to {}, the live heap of {} changed by {}.",
                first.time,
                last.time,
                process(last),
                figures::change(&live, size)
            )]
        }
        [first, ..] if first.file.is_some() => {
            let width = captures.iter().map(|capture| file(capture).chars().count()).max().unwrap_or(0);
            let row = |(index, capture): (usize, &CaptureInfo)| {
                let title = if index == 0 { "captures" } else { "" };
                let live = capture.live.map_or("abandoned".to_owned(), |live| size(live.bytes));
                format!(
                    "{title:<10}{:<width$}  {}  {live:>9}  {}",
                    file(capture),
                    capture.time,
                    process(capture)
                )
            };
            captures.iter().enumerate().map(row).collect()
        }
        _ => Vec::new(),
    }
}

/// The lowest bar is the least figure of the series, and the highest bar the greatest.
fn sparkline(series: &[u64]) -> String {
    let (Some(&least), Some(&most)) = (series.iter().min(), series.iter().max()) else {
        return String::new();
    };
    let bars = series.len().min(MAX_BARS);
    let bar = |index: usize| {
        let value = series[index * (series.len() - 1) / (bars - 1).max(1)];
        let height = (value - least) as f64 / (most - least).max(1) as f64;
        BARS[(height * (BARS.len() - 1) as f64).round() as usize]
    };
    (0..bars).map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_spans_its_series() {
        assert_eq!(sparkline(&[1000, 1001, 1003, 1005, 1007]), "▁▂▄▆█");
        assert_eq!([sparkline(&[]), sparkline(&[5]), sparkline(&[5, 5])], ["", "▁", "▁▁"]);
        assert_eq!(sparkline(&[u64::MAX, 0]), "█▁");
        let long = sparkline(&Vec::from_iter(0..128));
        assert!(long.chars().count() == MAX_BARS && long.starts_with('▁') && long.ends_with('█'), "{long}");
    }
}
