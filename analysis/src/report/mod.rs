//! One report, from its header to its paths.

mod findings;
mod naming;
mod sets;

use heapsets_engine::Evaluator;
use heapsets_engine::heap::{BlindSpot, ObjectId, Snapshot};
use heapsets_engine::language::SetDefinition;
use heapsets_engine::memory::{OutOfMemory, catch_out_of_memory};
use heapsets_formats::report::{FORMAT, Report, SetReport, Trigger};

use crate::memory;
use crate::query::{Origin, Query};
use crate::wording::{self, CaptureDiagnostic};

pub use findings::{Findings, LoaderDetails};

/// Answers a query. The report's two durations are left at zero, for the caller to fill in.
pub fn report(origin: &Origin, snapshot: &Snapshot, query: &Query<'_>) -> Result<Findings, OutOfMemory> {
    let mut report = header(origin, &snapshot.heap().generations.names);
    report.unseen = snapshot.blind_spots().iter().filter_map(wording::unseen).map(str::to_owned).collect();
    let mut warn = |diagnostic| wording::add(&mut report, wording::of_capture(diagnostic));
    if snapshot.blind_spots().contains(&BlindSpot::CallSites) {
        warn(CaptureDiagnostic::CallSitesUnseen);
    }
    // The verdicts matter most, so what only explains them gives way when memory is short.
    let (mut query, graph) = (*query, &snapshot.heap().graph);
    if query.retainers
        && let Err(limit) = query.memory_limit.check(memory::with_retainers(graph))
    {
        warn(CaptureDiagnostic::RetainersLeftOut(Some(limit)));
        query.retainers = false;
    }
    if query.paths > 0
        && let Err(limit) = query.memory_limit.check(memory::with_paths(graph))
    {
        warn(CaptureDiagnostic::PathsLeftOut(limit));
        query.paths = 0;
    }
    catch_out_of_memory(|| sets::describe(report, snapshot, &query))
}

/// The report of a capture that was given up. It has no figures, and every set in it is inconclusive.
pub fn abandoned(origin: &Origin, generations: &[String], sets: &[SetDefinition], cause: &str) -> Report {
    let mut report = header(origin, generations);
    let diagnostic = wording::of_capture(CaptureDiagnostic::Abandoned(cause));
    let reason = Some(diagnostic.message.clone());
    let unknown = |set: &SetDefinition| SetReport {
        name: set.name.clone(),
        reason: reason.clone(),
        ..SetReport::default()
    };
    report.sets = sets.iter().map(unknown).collect();
    wording::add(&mut report, diagnostic);
    report
}

/// The positions of those `candidates` that are members of `set`.
pub fn members_among(
    snapshot: &Snapshot,
    set: &SetDefinition,
    candidates: &[Option<ObjectId>],
) -> Result<Vec<usize>, OutOfMemory> {
    let members = catch_out_of_memory(|| Evaluator::new(snapshot, false).members(&set.expression).objects)?;
    let is_member = |&position: &usize| candidates[position].is_some_and(|id| members.contains(id as usize));
    Ok((0..candidates.len()).filter(is_member).collect())
}

fn header(origin: &Origin, generations: &[String]) -> Report {
    let mut report = Report {
        format: FORMAT,
        trigger: origin.trigger,
        walker: origin.walker.to_owned(),
        pid: origin.pid,
        time: humantime::format_rfc3339_seconds(origin.time).to_string(),
        jvm: origin.jvm.clone(),
        generations: generations.to_vec(),
        ..Report::default()
    };
    let at_exit = (origin.trigger == Trigger::Exit).then_some(CaptureDiagnostic::AfterShutdown);
    for note in
        at_exit.into_iter().chain(origin.fallback_reason.as_deref().map(CaptureDiagnostic::WalkerFallback))
    {
        wording::add(&mut report, wording::of_capture(note));
    }
    report
}
