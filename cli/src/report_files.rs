//! The report files that `--out` names.

use std::path::PathBuf;
use std::time::SystemTime;

use heapsets_formats::file_pattern::FilePattern;
use heapsets_formats::options::{Format, Output};
use heapsets_formats::{report_file, series};

use crate::output;

pub struct ReportFiles(Vec<Output>);

impl ReportFiles {
    /// Checks that each file could be written, so that a wrong name is found before the capture.
    pub fn checked(outputs: Vec<Output>) -> Result<Self, String> {
        for path in outputs.iter().map(|output| path(output, 0, 1)) {
            report_file::check(&path).map_err(|error| error.with_path(&path).to_string())?;
        }
        Ok(Self(outputs))
    }

    /// Checks that no file would replace one of the `inputs`.
    pub fn check_spares(&self, inputs: &[PathBuf]) -> Result<(), String> {
        let outputs = self.0.iter().filter(|output| !output.file.is_series());
        let outputs: Vec<_> = outputs.filter_map(|output| path(output, 0, 1).canonicalize().ok()).collect();
        match inputs.iter().find(|input| input.canonicalize().is_ok_and(|input| outputs.contains(&input))) {
            Some(input) => {
                Err(format!("--out would replace the report {}; name another file", input.display()))
            }
            None => Ok(()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, format: Format) -> bool {
        self.0.iter().any(|output| output.format == format)
    }

    /// Fills in the placeholders now, so that each later write replaces the same files.
    pub fn with_fixed_names(self, pid: u32) -> Self {
        let number = self.next_number(pid);
        let fixed = |Output { file, format }| Output {
            file: FilePattern::literal(&file.expand(pid, SystemTime::now(), number)),
            format,
        };
        Self(self.0.into_iter().map(fixed).collect())
    }

    /// Writes every file, and returns for each its path or the error. With `always_name_pid`, a name without
    /// `%p` gets the pid before its extension, so that the reports of several JVMs do not overwrite each other.
    pub fn write_each(
        &self,
        render: impl Fn(Format) -> String,
        pid: u32,
        always_name_pid: bool,
    ) -> Vec<Result<PathBuf, String>> {
        let number = self.next_number(pid);
        let write = |output: &Output| {
            let mut path = path(output, pid, number);
            if always_name_pid && !has_pid_placeholder(output) {
                let stem = path.file_stem().unwrap_or_default().display();
                let extension = path.extension().unwrap_or_default().display();
                path.set_file_name(format!("{stem}-{pid}.{extension}"));
            }
            let written = report_file::write(&path, &render(output.format));
            written.map_err(|error| error.with_path(&path).to_string())?;
            Ok(path)
        };
        self.0.iter().map(write).collect()
    }

    /// Writes every file that can be written, and returns the first error.
    pub fn write_all(&self, render: impl Fn(Format) -> String, pid: u32) -> Result<(), String> {
        self.write_each(render, pid, false).into_iter().try_for_each(|written| written.map(drop))
    }

    /// Writes the files, and prints the text or the JSON. That is printed even if a file cannot be written.
    pub fn write_and_print(
        &self,
        render: impl Fn(Format) -> String,
        pid: u32,
        as_json: bool,
    ) -> Result<(), String> {
        let written = self.write_all(&render, pid);
        output::print(&render(if as_json { Format::Json } else { Format::Text }))?;
        written
    }

    fn next_number(&self, pid: u32) -> u64 {
        series::highest_number(self.0.iter().map(|output| &output.file), pid) + 1
    }
}

fn path(output: &Output, pid: u32, number: u64) -> PathBuf {
    output.file.expand(pid, SystemTime::now(), number).into()
}

fn has_pid_placeholder(output: &Output) -> bool {
    let name_for = |pid| output.file.expand(pid, SystemTime::UNIX_EPOCH, 1);
    name_for(1) != name_for(2)
}
