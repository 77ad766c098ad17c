//! Compares stored reports, and finds the mistakes in the choice of files.

use heapsets_formats::report::{CaptureInfo, Code, Diagnostic, Report, Severity};

use super::series::{Series, capture_of};
use crate::wording;

const HOW_TO_GET_HOLDERS: &str = "`heapsets dump PID --out FILE.json` stores them if it has no sets or has \
                                  --retainers, and if the JVM's agent is not of an older release";

/// Takes reports one by one, so that only one tree of holders is in memory at a time.
#[derive(Debug)]
pub struct StoredReports {
    series: Series,
    files: Vec<File>,
    first: Option<Report>,
    last: Report,
}

/// The result of a comparison.
#[derive(Debug)]
pub struct Comparison {
    /// The first report, without its tree of holders.
    pub first: Report,
    /// The last report, with the captures and the growth of the series if two reports or more have holders.
    pub last: Report,
    /// One for each file, with or without holders.
    pub files: Vec<CaptureInfo>,
    /// What is wrong with the files. `last` has them too.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
struct File {
    capture: CaptureInfo,
    /// Tells two captures of the same second apart.
    stamp: f64,
    is_partial: bool,
    has_holders: bool,
}

impl StoredReports {
    /// Makes room for so many files.
    pub fn new(files: usize) -> Self {
        Self { series: Series::new(files), files: Vec::new(), first: None, last: Report::default() }
    }

    /// Adds the next report.
    pub fn add(&mut self, report: Report, file: &str) {
        let has_holders = self.series.add(&report, Some(file));
        self.files.push(File {
            capture: capture_of(&report, Some(file)),
            stamp: report.heap_dump.as_ref().map_or(report.total_ms, |dump| dump.written_ms as f64),
            is_partial: report.is_partial(),
            has_holders,
        });
        self.last = Report { holders: None, growth: None, captures: Vec::new(), ..report };
        self.first.get_or_insert_with(|| self.last.clone());
    }

    /// Finds the growth.
    pub fn compare(self) -> Comparison {
        let Self { series, files, first, mut last } = self;
        if files.iter().filter(|file| file.has_holders).count() > 1 {
            series.fill_in(&mut last);
        }
        let checks = [out_of_order, repeated, of_other_jvms, abandoned, partial, without_holders];
        let diagnostics: Vec<_> = checks.iter().filter_map(|check| check(&files)).collect();
        diagnostics.iter().for_each(|diagnostic| wording::add(&mut last, diagnostic.clone()));
        let files = files.into_iter().map(|file| file.capture).collect();
        Comparison { first: first.unwrap_or_default(), last, files, diagnostics }
    }
}

impl File {
    fn name(&self) -> &str {
        self.capture.file.as_deref().unwrap_or_default()
    }

    fn diagnostic(&self, code: Code, severity: Severity, message: String) -> Diagnostic {
        Diagnostic { code, severity, subject: self.capture.file.clone(), message, ..Diagnostic::default() }
    }
}

fn out_of_order(files: &[File]) -> Option<Diagnostic> {
    let time = |file: &File| humantime::parse_rfc3339(&file.capture.time).ok();
    let is_reversed =
        |pair: &&[File]| time(&pair[0]).zip(time(&pair[1])).is_some_and(|(one, next)| one > next);
    let [later, earlier] = files.windows(2).find(is_reversed)? else { return None };
    let message = format!(
        "the files are in the wrong order: {} ({}) is older than {} ({}); name the oldest first",
        earlier.name(),
        earlier.capture.time,
        later.name(),
        later.capture.time
    );
    Some(earlier.diagnostic(Code::WrongOrder, Severity::Warning, message))
}

fn repeated(files: &[File]) -> Option<Diagnostic> {
    let is_same = |one: &File, other: &File| {
        let identity = |File { capture, stamp, .. }: &File| (capture.pid, capture.live, *stamp);
        identity(one) == identity(other) && one.capture.time == other.capture.time
    };
    let (one, again) = files.iter().enumerate().find_map(|(index, file)| {
        Some((files[..index].iter().find(|earlier| is_same(earlier, file))?, file))
    })?;
    let message = match one.name() == again.name() {
        true => format!("{} is named twice, which can hide steady growth", one.name()),
        false => {
            format!("{} and {} are the same capture, which can hide steady growth", one.name(), again.name())
        }
    };
    Some(again.diagnostic(Code::RepeatedCapture, Severity::Warning, message))
}

fn of_other_jvms(files: &[File]) -> Option<Diagnostic> {
    let mut programs = files.iter().filter_map(|file| Some((file, file.capture.program.as_ref()?)));
    if let Some((first, program)) = programs.next()
        && let Some((other, other_program)) = programs.find(|&(_, other)| other != program)
    {
        let message = format!(
            "the files are of different programs: {} is of {program}, and {} of {other_program}",
            first.name(),
            other.name()
        );
        return Some(other.diagnostic(Code::DifferentPrograms, Severity::Warning, message));
    }
    // A heap dump has no pid.
    let mut known = files.iter().filter(|file| file.capture.pid != 0);
    let first = known.next()?;
    let other = known.find(|file| file.capture.pid != first.capture.pid)?;
    let message = format!(
        "the files are of different processes: {} is of pid {}, and {} of pid {}; a difference need not be growth",
        first.name(),
        first.capture.pid,
        other.name(),
        other.capture.pid
    );
    Some(other.diagnostic(Code::DifferentProcesses, Severity::Warning, message))
}

fn abandoned(files: &[File]) -> Option<Diagnostic> {
    let (file, names) = those(files, |file| file.capture.live.is_none())?;
    let message = format!("the capture of {names} was abandoned, and has no figures");
    Some(file.diagnostic(Code::CaptureLeftOut, Severity::Warning, message))
}

fn partial(files: &[File]) -> Option<Diagnostic> {
    let (file, names) = those(files, |file| file.is_partial)?;
    let message = format!(
        "the heap dump in {names} is cut short, so its figures are too low, and the growth leaves it out"
    );
    Some(file.diagnostic(Code::PartialDump, Severity::Warning, message))
}

fn without_holders(files: &[File]) -> Option<Diagnostic> {
    let (file, names) =
        those(files, |file| !file.has_holders && !file.is_partial && file.capture.live.is_some())?;
    let (severity, effect) = match files.iter().filter(|file| file.has_holders).count() {
        0 | 1 => (Severity::Note, "growth by holder cannot be shown"),
        _ => (Severity::Warning, "the growth is that of the other files"),
    };
    let message = format!("there are no holders in {names}, so {effect}; {HOW_TO_GET_HOLDERS}");
    Some(file.diagnostic(Code::NoHolders, severity, message))
}

/// The first file that passes the test, and a phrase that names them all.
fn those(files: &[File], test: fn(&&File) -> bool) -> Option<(&File, String)> {
    let found: Vec<_> = files.iter().filter(test).collect();
    let names = match found[..] {
        [] => return None,
        [one] => one.name().to_owned(),
        [one, other] => format!("{} and {}", one.name(), other.name()),
        [one, ..] => format!("{} and {} other files", one.name(), found.len() - 1),
    };
    Some((found[0], names))
}
