//! `heapsets diff`: what has grown over stored reports or heap dumps, and what changed from the first to the last.

mod text;

use std::path::{Path, PathBuf};

use clap::ValueHint;
use heapsets_analysis::Query;
use heapsets_analysis::changes::{Comparison, Difference, StoredReports};
use heapsets_formats::file_kind::FileKind;
use heapsets_formats::options::Format;
use heapsets_formats::report::{CaptureInfo, Code, Diagnostic, Growth, Held, Report, Trend};
use heapsets_hprof::LayoutChoice;
use serde::Serialize;

use super::flags::OutFlag;
use crate::input_file::InputFile;
use crate::json_report::JsonReport;
use crate::outcome::{DONE, Outcome};
use crate::{growth_check, heap_dump, output};

const EXAMPLES: &str = "\
Examples:
  heapsets dump 4242 --out heap-%n.json      three times or more, some minutes apart
  heapsets diff heap-1.json heap-2.json heap-3.json
  heapsets diff heap-?.json --out growth.html --fail
  heapsets diff monday.hprof tuesday.hprof wednesday.hprof";

/// Show what grows over stored JSON reports or heap dumps
///
/// It finds the same growth as `watch` does, from heap dumps or reports of `dump --out FILE.json`. It also shows how each
/// set changed from the first report to the last. Sets and classes are paired by name and root paths by signature, so
/// those may be of different runs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Two or more reports or heap dumps, the oldest first. It takes three to tell steady growth
    #[arg(value_name = "FILE", required = true, num_args = 2.., value_hint = ValueHint::FilePath)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    out: OutFlag,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Exit with status 4 if anything grows steadily, and with 1 if the reports cannot tell
    #[arg(long)]
    fail: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    captures: &'a [CaptureInfo],
    growth: &'a [Growth],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_values: bool,
    diagnostics: &'a [Diagnostic],
    #[serde(flatten)]
    difference: &'a Difference<'a>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let files = arguments.out.files()?;
    files.check_spares(&arguments.reports)?;
    let mut reports = StoredReports::new(arguments.reports.len());
    for (position, path) in arguments.reports.iter().enumerate() {
        let is_first_or_last = position == 0 || position + 1 == arguments.reports.len();
        reports.add(read(path, is_first_or_last)?, &path.to_string_lossy());
    }
    let comparison = reports.compare();
    let difference = Difference::new(&comparison.first, &comparison.last);
    let render = |format| match format {
        Format::Text => text::render(&comparison, &difference),
        Format::Json => json(&comparison, &difference),
        Format::Html => comparison.last.render(format),
    };
    if arguments.json {
        comparison.diagnostics.iter().for_each(|diagnostic| output::say(&text::diagnostic(diagnostic)));
    }
    files.write_and_print(render, comparison.last.pid, arguments.json)?;
    if arguments.fail { verdict(&comparison) } else { Ok(DONE) }
}

/// A heap dump gives the report that `analyze --out FILE.json` would write.
///
/// Only the first and the last file need `retainers`, since only theirs are compared.
fn read(path: &Path, retainers: bool) -> Result<Report, String> {
    match InputFile::open(path) {
        Ok(file) if matches!(file.kind, FileKind::HeapDump | FileKind::Gzip) => {
            let query = Query {
                retainers,
                holders: true,
                memory_limit: heap_dump::memory_limit(None),
                ..Query::new(&[])
            };
            heap_dump::report(path, &query, None, LayoutChoice::default())
        }
        file => Ok(JsonReport::of_file(path, file)?.into_report()),
    }
}

fn json(comparison: &Comparison, difference: &Difference<'_>) -> String {
    let Comparison { first, last, files, diagnostics } = comparison;
    output::json(&Json {
        captures: if last.growth.is_some() { &last.captures } else { files },
        growth: last.growth.as_deref().unwrap_or_default(),
        has_values: first.has_values || last.has_values,
        diagnostics,
        difference,
    })
}

fn verdict(comparison: &Comparison) -> Outcome {
    let has = |code| comparison.diagnostics.iter().any(|diagnostic| diagnostic.code == code);
    let cannot_tell = |reason| Err(format!("--fail cannot tell steady growth, because {reason}").into());
    if has(Code::WrongOrder) {
        return cannot_tell("the files are in the wrong order");
    }
    let mut growth = comparison.last.growth.iter().flatten();
    let grows_without_path = growth.any(|entry| entry.held == Held::Unknown && entry.trend == Trend::Rising);
    match growth_check::status(&comparison.last)? {
        DONE if has(Code::PartialDump) => cannot_tell("a heap dump is cut short"),
        DONE if grows_without_path => cannot_tell("something grows to which the heap dumps have no path"),
        DONE if has(Code::RepeatedCapture) => cannot_tell("a capture is given twice"),
        status => Ok(status),
    }
}
