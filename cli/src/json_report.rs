//! A report that was read from JSON.

use std::io;
use std::path::Path;

use heapsets_formats::options::Format;
use heapsets_formats::report::Report;

use crate::input_file::InputFile;

/// A report, together with its original JSON. A newer agent may have written keys that [`Report`] lacks, and
/// the JSON output keeps those.
pub struct JsonReport {
    report: Report,
    /// It is `None` once the report has been changed.
    original: Option<Vec<u8>>,
}

impl JsonReport {
    pub fn parse(json: Vec<u8>) -> Result<Self, String> {
        Ok(Self { report: Report::parse(&json)?, original: Some(json) })
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        Self::of_file(path, InputFile::open(path))
    }

    /// The same for a file that has been opened.
    pub fn of_file(path: &Path, file: io::Result<InputFile>) -> Result<Self, String> {
        let report = file.map_err(|error| error.to_string()).and_then(|file| {
            if !file.kind.is_text() {
                return Err(format!("it is {}", file.kind));
            }
            file.first_lines().map_or(Ok(()), |text| Report::check_start(&text))?;
            Self::parse(file.read_all().map_err(|error| error.to_string())?)
        });
        report.map_err(|reason| format!("cannot read the report {}: {reason}", path.display()))
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn into_report(self) -> Report {
        self.report
    }

    /// Changes the report. If anything differs afterwards, the original JSON is no longer used.
    pub fn edit(&mut self, change: impl FnOnce(&mut Report)) {
        let before = self.report.clone();
        change(&mut self.report);
        if self.report != before {
            self.original = None;
        }
    }

    pub fn render(&self, format: Format) -> String {
        // JSON that another tool has saved in another encoding or layout is written again.
        match self.original.as_deref().map(std::str::from_utf8) {
            Some(Ok(json)) if format == Format::Json && json.starts_with("{\n") => json.to_owned(),
            _ => self.report.render(format),
        }
    }
}
