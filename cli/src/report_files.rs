//! Reports as files: those that `--out` names, and those that are read back.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::ValueHint;
use heapsets_formats::options::{Format, Output};
use heapsets_formats::report::Report;
use tempfile::NamedTempFile;

use crate::capture::OptionList;
use crate::outcome::Problem;

/// A report with its JSON as written, which may have keys that only a newer agent knows.
pub struct Document {
    pub report: Report,
    json: Vec<u8>,
}

impl Document {
    pub fn parse(json: Vec<u8>) -> Result<Self, String> {
        Ok(Self { report: Report::parse(&json)?, json })
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let document = std::fs::read(path).map_err(|error| error.to_string()).and_then(Self::parse);
        document.map_err(|reason| format!("cannot read the report {}: {reason}", path.display()))
    }

    pub fn render(&self, format: Format) -> String {
        match std::str::from_utf8(&self.json) {
            Ok(json) if format == Format::Json && json.starts_with("{\n") => json.to_owned(),
            _ => self.report.render(format),
        }
    }
}

#[derive(clap::Args)]
pub struct OutFlag {
    /// Write the report to a .txt, .json or .html file; repeatable. %p is the JVM's pid and %t the time
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Vec<String>,
}

impl OutFlag {
    /// Tries each file, before there is a report to lose.
    pub fn check(&self) -> Result<ReportFiles, Problem> {
        let mut options = OptionList::default();
        options.add_each("out", &self.out);
        let files = ReportFiles(options.check()?.outputs);
        for path in files.0.iter().map(|output| path(output, 0)) {
            draft(&path).map_err(|error| unwritable(&path, &error))?;
        }
        Ok(files)
    }
}

pub struct ReportFiles(Vec<Output>);

impl ReportFiles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn have_html(&self) -> bool {
        self.0.iter().any(|output| output.format == Format::Html)
    }

    /// Writes each file whole, then renames it. The report of one JVM `among_others` gets a name with its
    /// pid, if the name has none. Returns each path, or why it could not be written.
    pub fn write(&self, document: &Document, pid: u32, among_others: bool) -> Vec<Result<PathBuf, String>> {
        let write = |output: &Output| {
            let mut path = path(output, pid);
            if among_others && !names_pid(output) {
                let (stem, extension) =
                    (path.file_stem().unwrap_or_default(), path.extension().unwrap_or_default());
                path.set_file_name(format!("{}-{pid}.{}", stem.display(), extension.display()));
            }
            replace(&path, &document.render(output.format)).map_err(|error| unwritable(&path, &error))?;
            Ok(path)
        };
        self.0.iter().map(write).collect()
    }

    /// Writes as many as it can.
    pub fn write_all(&self, document: &Document, pid: u32) -> Result<(), String> {
        self.write(document, pid, false).into_iter().try_for_each(|written| written.map(drop))
    }
}

fn path(output: &Output, pid: u32) -> PathBuf {
    output.file.expand(pid, SystemTime::now(), 1).into()
}

fn names_pid(output: &Output) -> bool {
    let [one, other] = [1, 2].map(|pid| output.file.expand(pid, SystemTime::UNIX_EPOCH, 1));
    one != other
}

fn replace(path: &Path, content: &str) -> io::Result<()> {
    let mut file = draft(path)?;
    file.as_file_mut().write_all(content.as_bytes())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

fn draft(path: &Path) -> io::Result<NamedTempFile> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(".heapsets-").permissions(Permissions::from_mode(0o666));
    builder.tempfile_in(std::path::absolute(path)?.with_file_name("")).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    })
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("cannot write the report {}: {error}", path.display())
}
