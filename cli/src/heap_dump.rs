//! A report from a heap dump.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use heapsets_analysis::memory::MemoryLimit;
use heapsets_analysis::{Origin, Query};
use heapsets_formats::report::Report;
use heapsets_formats::text::{milliseconds, shortened};
use heapsets_hprof::{Dump, LayoutChoice, Request, Stage};

use crate::progress_line::ProgressLine;

/// How often the progress is shown while there is no news of it.
const TICK: Duration = Duration::from_millis(200);

/// Unlike the agent, the command has no program beside it that needs the memory. So it may take all that is left.
pub fn memory_limit(max_memory: Option<u64>) -> MemoryLimit {
    MemoryLimit::new(max_memory.or(Some(u64::MAX)), Some(heapsets_os::memory_left::bytes()))
}

/// Reads the last dump of a file, or the one with this `number`, and shows the progress.
pub fn report(
    path: &Path,
    query: &Query<'_>,
    number: Option<u32>,
    layout: LayoutChoice,
) -> Result<Report, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (name, (sender, activities)) = (shortened(&name), channel());
    let report = std::thread::scope(|scope| {
        let show = move || {
            let (mut line, mut activity) = (ProgressLine::start(), "reading the dump".to_owned());
            loop {
                match activities.recv_timeout(TICK) {
                    Ok(next) => activity = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                line.show(&activity);
            }
        };
        // If this thread cannot start, the report is still made, with no progress shown.
        let _ = std::thread::Builder::new().spawn_scoped(scope, show);
        let say = move |activity: String| drop(sender.send(activity));
        let progress = |stage, part: f64| {
            let what = if stage == Stage::Scan { "objects" } else { "references" };
            say(format!("reading the {what} of {name}: {:.0}%", 100.0 * part));
        };
        let start = Instant::now();
        let dump = heapsets_hprof::read(path, &Request { query, number, layout, progress: &progress });
        let dump = dump.map_err(|error| error.to_string())?;
        say(format!("analysing {name}"));
        analyse(dump, query).map(|report| Report { total_ms: milliseconds(start.elapsed()), ..report })
    });
    report.map_err(|reason| format!("cannot read the heap dump {}: {reason}", path.display()))
}

fn analyse(
    Dump { snapshot, file, jvm, program, loaders }: Dump,
    query: &Query<'_>,
) -> Result<Report, String> {
    let origin = Origin::of_heap_dump(file, jvm);
    let findings = heapsets_analysis::report(&origin, &snapshot, query).map_err(|error| error.to_string())?;
    Ok(Report { program, ..findings.with_loader_details(&loaders) })
}
