//! One report, from its header to its paths.

mod findings;
mod holders;
mod naming;
mod overview;
mod sets;

use heapsets_engine::evaluate::{Evaluator, Tally};
use heapsets_engine::explain::paths::PathFinder;
use heapsets_engine::heap::{BlindSpot, ObjectId, Snapshot};
use heapsets_engine::language::SetDefinition;
use heapsets_engine::memory::{self as fallible, OutOfMemory, catch_out_of_memory};
use heapsets_formats::report::{FORMAT, Report, SetReport, Trigger};

use crate::memory;
use crate::query::{Origin, Query};
use crate::wording::{self, CaptureDiagnostic};

pub use findings::{Findings, LoaderDetails};

/// Answers a query. The report's two durations are left at zero, for the caller to fill in.
///
/// The verdicts matter most. So when memory is short, the retainers, the paths and the holders are left out with a
/// warning. It is an error only if there is too little memory even for the verdicts.
pub fn report(origin: &Origin, snapshot: &Snapshot, query: &Query<'_>) -> Result<Findings, OutOfMemory> {
    let mut report = header(origin, &snapshot.heap().generations.names);
    report.has_values = query.values;
    report.unseen = snapshot.blind_spots().iter().filter_map(wording::unseen).map(str::to_owned).collect();
    let mut warn = |diagnostic| wording::add(&mut report, wording::of_capture(diagnostic));
    if snapshot.blind_spots().contains(&BlindSpot::CallSites) {
        warn(CaptureDiagnostic::CallSitesUnseen);
    }
    if let Some(untraced) = snapshot.heap().untraced.as_ref().filter(|untraced| untraced.bytes > 0) {
        warn(CaptureDiagnostic::PathUnknown { bytes: untraced.bytes, has_garbage: untraced.has_garbage });
    }
    let (mut query, graph) = (*query, &snapshot.heap().graph);
    // What is missing from a partial dump would look like a change of the heap.
    query.holders &= !snapshot.blind_spots().contains(&BlindSpot::RestOfDump);
    if query.retainers
        && let Err(limit) = query.memory_limit.check(memory::with_retainers(graph))
    {
        warn(CaptureDiagnostic::RetainersLeftOut(Some(limit)));
        query.retainers = false;
    }
    if query.paths > 0
        && let Err(limit) = query
            .memory_limit
            .check(memory::with_paths(graph) + memory::for_ignored_fields(graph, query.sets))
    {
        warn(CaptureDiagnostic::PathsLeftOut(Some(limit)));
        query.paths = 0;
    }
    if query.holders
        && let Err(limit) = query.memory_limit.check(memory::with_holders(snapshot.heap()))
    {
        warn(CaptureDiagnostic::HoldersLeftOut(Some(limit)));
        query.holders = false;
    }
    let findings = catch_out_of_memory(|| fill_in(report.clone(), snapshot, &query));
    if findings.is_ok() || query.paths == 0 {
        return findings;
    }
    catch_out_of_memory(|| {
        wording::add(&mut report, wording::of_capture(CaptureDiagnostic::PathsLeftOut(None)));
        fill_in(report, snapshot, &Query { paths: 0, ..query })
    })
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
    catch_out_of_memory(|| {
        let members = Evaluator::new(snapshot, false).members(&set.expression).objects;
        let is_member =
            |&position: &usize| candidates[position].is_some_and(|object| members.contains(object));
        fallible::collect((0..candidates.len()).filter(is_member))
    })
}

/// Adds all that a query asks for to a report that has only its header.
fn fill_in(mut report: Report, snapshot: &Snapshot, query: &Query<'_>) -> Findings {
    let live =
        |evaluator: &Evaluator<'_>| naming::tally(Tally::of(snapshot.heap(), &evaluator.live_objects()));
    // The holders have a search of their own. It is over before the other one needs its memory.
    if query.holders {
        let search = || {
            let (holders, evaluator) = holders::search(snapshot, query);
            (Some(holders), Some(live(&evaluator)))
        };
        match catch_out_of_memory(search) {
            Ok(found) => (report.holders, report.live) = found,
            Err(OutOfMemory) => {
                wording::add(&mut report, wording::of_capture(CaptureDiagnostic::HoldersLeftOut(None)))
            }
        }
    }
    if report.live.is_some() && query.sets.is_empty() && !query.retainers {
        return Findings { report, loaders: Vec::new() };
    }
    let (evaluator, dominators) = overview::search(snapshot, query);
    report.live.get_or_insert_with(|| live(&evaluator));
    let mut findings = Findings { report, loaders: Vec::new() };
    let mut finder = (query.paths > 0).then(|| PathFinder::new(&evaluator)).flatten();
    // The overview comes first, because the sets need the memory that its dominators take.
    let overview = query
        .retainers
        .then(|| catch_out_of_memory(|| overview::of(&evaluator, dominators, finder.as_ref())));
    for set in query.sets {
        sets::add(&mut findings, &evaluator, finder.as_mut(), set, query);
    }
    match overview.transpose() {
        Ok(overview) => findings.report.retainers = overview,
        Err(OutOfMemory) => {
            wording::add(&mut findings.report, wording::of_capture(CaptureDiagnostic::RetainersLeftOut(None)))
        }
    }
    findings
}

fn header(origin: &Origin, generations: &[String]) -> Report {
    let mut report = Report {
        format: FORMAT,
        trigger: origin.trigger,
        walker: origin.walker.to_owned(),
        snapshot: origin.is_forked,
        pid: origin.pid,
        time: humantime::format_rfc3339_seconds(origin.time).to_string(),
        jvm: origin.jvm.clone(),
        heap_dump: origin.heap_dump.clone(),
        generations: generations.to_vec(),
        allocation_interval: origin.sampling.clone().and_then(Result::ok),
        ..Report::default()
    };
    let at_exit = (origin.trigger == Trigger::Exit).then_some(CaptureDiagnostic::AfterShutdown);
    let fallback = origin.fallback_reason.as_deref().map(CaptureDiagnostic::WalkerFallback);
    let in_place = origin.in_place_reason.as_deref().map(CaptureDiagnostic::ReadInPlace);
    let no_sampling = origin.sampling.as_ref().and_then(|sampling| sampling.as_ref().err());
    let no_sampling = no_sampling.map(|reason| CaptureDiagnostic::AllocationsUnavailable(reason));
    let of_file = origin.heap_dump.iter().flat_map(|dump| {
        [
            dump.partial.then_some(CaptureDiagnostic::PartialDump),
            (dump.count > 1).then_some(CaptureDiagnostic::SeveralDumps(dump)),
            (!dump.layout.confirmed).then_some(CaptureDiagnostic::LayoutUnconfirmed),
        ]
    });
    for diagnostic in of_file.chain([at_exit, fallback, in_place, no_sampling]).flatten() {
        wording::add(&mut report, wording::of_capture(diagnostic));
    }
    report
}
