//! Report files. Each is written under another name and then renamed, so that nobody reads half of one.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use heapsets_formats::options::{Format, Output};
use heapsets_formats::report::Report;
use heapsets_formats::text::printable;
use tempfile::NamedTempFile;

use crate::log;
use crate::settings::Settings;

/// Tries an output long before there is a report to lose.
pub fn check(output: &Output) -> Result<(), String> {
    let path = output.file.path(1);
    draft(&path).map(drop).map_err(|error| unwritable(&path, &error))
}

/// Returns whether every output was written. If one was not, the report goes to standard error as well.
pub fn deliver(report: &Report, number: u64, settings: &Settings) -> bool {
    let mut all_written = true;
    for output in &settings.outputs {
        let path = output.file.path(number);
        if let Err(error) = write(&path, &report.render(output.format)) {
            settings.log.say(&format!("{}; the report goes to standard error", unwritable(&path, &error)));
            all_written = false;
        }
    }
    if settings.outputs.is_empty() || !all_written {
        log::to_stderr(&report.render(Format::Text));
    } else {
        report
            .warnings
            .iter()
            .for_each(|warning| settings.log.say(&printable(&format!("warning: {warning}"))));
        report.failures().for_each(|set| settings.log.say(&printable(&set.headline())));
    }
    all_written
}

fn write(path: &Path, content: &str) -> io::Result<()> {
    let mut file = draft(path)?;
    file.as_file_mut().write_all(content.as_bytes())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    match path.metadata() {
        Ok(existing) if !existing.is_file() => return Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let folder = path
        .parent()
        .filter(|folder| folder.is_dir())
        .ok_or_else(|| io::Error::other("its folder does not exist"))?;
    // The umask decides, as for any other file.
    let draft = tempfile::Builder::new()
        .prefix(".heapsets-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder);
    draft.map_err(|error| error.kind().into())
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    printable(&format!("cannot write the report {}: {error}", path.display()))
}
