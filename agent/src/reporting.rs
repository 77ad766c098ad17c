//! One report: capture, then evaluate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Instant, SystemTime};

use heapsets_bindings::{Env, Jni};
use heapsets_engine::dominators;
use heapsets_engine::heap::Graph;
use heapsets_formats::options::{Format, Walker};
use heapsets_formats::report::{self, Detail, Report, SetReport, Trigger};
use heapsets_formats::text::milliseconds;

use crate::caller::Caller;
use crate::capture::{self, Request};
use crate::generations::Generations;
use crate::limits::{Failure, Limits};
use crate::lookup::JvmLookup;
use crate::settings::Settings;

/// What the searches keep for each object, besides the graph.
const SEARCH_BYTES: usize = 7;
/// What grouping the paths takes at most for each object, as it does along a list.
const PATH_BYTES: usize = 12;

/// Always gives a report. One that was cut short has every set inconclusive, and no `live` figures.
/// With it come the caller's candidates that are members of the first set.
pub fn report(
    env: &Env,
    jni: &mut Jni<'_>,
    trigger: Trigger,
    settings: &Settings,
    generations: &Generations,
    caller: &Caller,
) -> (Report, Vec<usize>) {
    let start = Instant::now();
    let limits = Limits::new(settings);
    let mut report = Report {
        format: report::FORMAT,
        trigger,
        walker: if settings.walker == Walker::Jvmti { "jvmti" } else { "direct" }.to_owned(),
        pause_ms: 0.0,
        total_ms: 0.0,
        pid: std::process::id(),
        time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        jvm: [c"java.vm.name", c"java.vm.version"]
            .map(|name| env.property(name).unwrap_or_default())
            .join(" "),
        generations: generations.names().to_vec(),
        ..Report::default()
    };
    if trigger == Trigger::Exit {
        report.notes.push(
            "taken after the shutdown hooks and the end of main; what they released is not here.".to_owned(),
        );
    }
    let mut members = Vec::new();
    let evaluate = || {
        let request = Request { sets: &settings.sets, generations, limits: &limits, known: &caller.objects };
        let mut capture = capture::capture(env, jni, settings.walker, request, |reason| {
            report.walker = "jvmti".to_owned();
            report
                .notes
                .push(format!("the direct walker, whose pause is shorter, could not be used: {reason}."));
        })?;
        report.warnings.clone_from(&capture.warnings);
        report.unseen.clone_from(&capture.unseen);
        caller.apply(&mut capture.heap, &capture.known);
        let detail = detail(settings, &capture.heap.graph, &limits, &mut report.warnings);
        let mut lookup = JvmLookup { env, jni, capture: &capture };
        let first = report::describe_sets(&mut report, &capture.heap, &settings.sets, detail, &mut lookup);
        members = first.map(|first| caller.candidates_in(&first, &capture.known)).unwrap_or_default();
        Ok(())
    };
    if let Err(failure) = catch_unwind(AssertUnwindSafe(evaluate)).unwrap_or(Err(Failure::Internal)) {
        let reason = format!("the capture was abandoned: {failure}");
        let unknown = |name: &String| SetReport {
            name: name.clone(),
            reason: Some(reason.clone()),
            ..SetReport::default()
        };
        report.sets = settings.sets.iter().map(|set| unknown(&set.name)).collect();
        report.live = None;
        report.warnings.push(reason);
    }
    heapsets_os::allocator::release_free_memory();
    report.pause_ms = milliseconds(limits.paused());
    report.total_ms = milliseconds(start.elapsed());
    (report, members)
}

/// The paths, or the overview of retainers, are left out where they alone would break the limit on memory.
fn detail(settings: &Settings, graph: &Graph, limits: &Limits, warnings: &mut Vec<String>) -> Detail {
    let (objects, edges) = (graph.object_count(), graph.edge_count());
    let needed = graph.bytes()
        + objects * (SEARCH_BYTES + dominators::BYTES_PER_OBJECT)
        + 8 * edges.saturating_sub(objects);
    let is_wanted = settings.retainers || settings.outputs.iter().any(|output| output.format == Format::Html);
    let lack = limits.check_memory(needed as u64).err().filter(|_| is_wanted);
    warnings.extend(lack.as_ref().map(|lack| format!("what retains the most memory is left out: {lack}")));
    let retainers = is_wanted && lack.is_none();
    let needed = graph.bytes() + objects * (SEARCH_BYTES + PATH_BYTES);
    let lack = limits.check_memory(needed as u64).err().filter(|_| settings.paths > 0);
    warnings.extend(lack.as_ref().map(|lack| format!("the paths are left out: {lack}")));
    Detail { paths: if lack.is_none() { settings.paths } else { 0 }, retainers }
}
