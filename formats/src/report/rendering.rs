//! The methods that turn a report, or a part of one, into text.

use super::schema::{Report, SetReport};
use super::{html, text, wording};
use crate::options::Format;

impl Report {
    /// The whole content of a report file.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n",
            Format::Html => html::render(self),
        }
    }

    /// The lines to log when the report itself goes to a file: its warnings, and the sets that fail.
    pub fn summary(&self) -> Vec<String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings.chain(self.failures().map(SetReport::headline)).collect()
    }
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
