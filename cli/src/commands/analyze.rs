//! `heapsets analyze`: a report from a heap dump.

use std::path::PathBuf;

use clap::ValueHint;
use heapsets_analysis::{Query, strict};
use heapsets_formats::options::Format;
use heapsets_hprof::LayoutChoice;

use super::flags::{DetailFlags, OutFlag, SetFlags};
use crate::heap_dump;
use crate::option_list::OptionList;
use crate::outcome::{Outcome, status_for_report};

const EXAMPLES: &str = "\
Examples:
  heapsets analyze java_pid4242.hprof
  heapsets analyze heap.hprof.gz --class '*.Session' --values
  heapsets analyze heap.hprof --sets leaks --out leaks.html";

/// Report on a heap dump
///
/// It is `dump` for an HPROF file, which may be gzipped or cut short. It needs no JVM, and writes no index files. With
/// no sets, the report shows what retains the most memory. The exit status is 4 if a budget is broken, or if the dump
/// cannot show that it is kept.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, alias = "analyse")]
pub struct Arguments {
    /// A heap dump of -XX:+HeapDumpOnOutOfMemoryError, jcmd or jmap
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    sets: SetFlags,
    /// Do not let a set pass if a name in it matches nothing
    ///
    /// A set with a budget is then inconclusive, and the exit status is 4, if one of its classes, fields or enum
    /// constants is not in the dump.
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    out: OutFlag,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    details: DetailFlags,
    /// Which dump to read, if the file has several; the first is 1 [default: the last]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    dump: Option<u32>,
    /// The JVM's layout of objects in bytes, such as header=8,reference=4,alignment=8 [default: found from the dump]
    #[arg(long, value_name = "SIZES")]
    layout: Option<LayoutChoice>,
    /// Give up rather than take more memory, such as 4G [default: all that is free]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let sets = arguments.sets.read()?.definitions;
    let files = arguments.out.files()?;
    files.check_spares(std::slice::from_ref(&arguments.file))?;
    let mut options = OptionList::default();
    arguments.details.add_to(&mut options, sets.is_empty() || files.has(Format::Html));
    options.add_each("max-memory", &arguments.max_memory);
    let options = options.check()?;
    let query = Query {
        sets: &sets,
        paths: options.paths.unwrap_or(Query::DEFAULT_PATHS),
        retainers: options.retainers,
        // An overview in JSON can be compared later.
        holders: options.retainers && (arguments.json || files.has(Format::Json)),
        holders_within: None,
        values: options.values,
        memory_limit: heap_dump::memory_limit(options.max_memory),
    };
    let mut report =
        heap_dump::report(&arguments.file, &query, arguments.dump, arguments.layout.unwrap_or_default())?;
    if arguments.strict {
        strict::apply(&mut report, |_| false);
    }
    files.write_and_print(|format| report.render(format), report.pid, arguments.json)?;
    Ok(status_for_report(&report))
}
