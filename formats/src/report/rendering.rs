//! The methods that turn a report, or a part of one, into text.

use super::growth::{self, Figures, Outline};
use super::schema::{CaptureInfo, Growth, Report, SetReport};
use super::{brief, html, text, wording};
use crate::options::Format;
use crate::text::shortened;

/// The most entries of steady growth that a summary names.
const MAX_SUMMARY_ENTRIES: usize = 3;

impl Report {
    /// The whole content of a report file.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n",
            Format::Html => html::render(self),
        }
    }

    /// The lines to log when the report itself goes to a file: its warnings, the sets that fail, and steady growth.
    pub fn summary(&self) -> Vec<String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings.chain(self.failures().map(SetReport::headline)).chain(self.growth_summary()).collect()
    }

    /// The part of a text report that says what has grown. It is `None` if that was not asked for.
    pub fn growth_text(&self) -> Option<String> {
        Outline::of(self).map(|outline| text::join_lines(&growth::lines(&outline)))
    }

    /// The sets that fail, in at most about so many lines: each headline, and as many paths that count as there is room for.
    pub fn failures_in_brief(&self, max_lines: usize) -> String {
        text::join_lines(&brief::failures(self, max_lines))
    }

    fn growth_summary(&self) -> Vec<String> {
        let period = growth::period(&self.captures);
        let entries = self.steady_growth().take(MAX_SUMMARY_ENTRIES).map(|entry| {
            format!(
                "steady growth in {}: {}",
                shortened(&entry.holder),
                Figures::new(entry).gain_and_rate(period)
            )
        });
        let outline = self.steady_growth().next().and_then(|_| Outline::of(self));
        outline.map(|outline| outline.headline).into_iter().chain(entries).collect()
    }
}

/// The part of a text report that names the file, the process and the time of each capture.
pub fn capture_table(captures: &[CaptureInfo]) -> String {
    text::join_lines(&growth::capture_lines(captures))
}

/// What a test says if these entries have grown steadily in so many runs of its scenario. It starts with the first holder.
pub fn growth_in_test(entries: &[Growth], runs: u64) -> String {
    text::join_lines(&growth::lines(&Outline::of_test(entries, runs)))
}

impl SetReport {
    /// The set's first line in a text report, with its figures and its verdict.
    pub fn headline(&self) -> String {
        wording::headline(self)
    }

    /// The set's whole section of a text report, with its paths.
    pub fn text(&self) -> String {
        text::render_set(self)
    }
}
