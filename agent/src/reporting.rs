//! One report: capture, then evaluate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Instant, SystemTime};

use heapsets_analysis::{self as analysis, Origin, Query};
use heapsets_bindings::{Env, Jni};
use heapsets_engine::heap::SnapshotBuilder;
use heapsets_formats::options::{Format, Walker};
use heapsets_formats::report::{Report, Trigger};
use heapsets_formats::text::milliseconds;

use crate::caller::{Caller, Role};
use crate::capture::{self, Capture, Request};
use crate::generations::Generations;
use crate::limits::{Failure, Limits};
use crate::lookup;
use crate::settings::Settings;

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
    let mut origin = Origin {
        trigger,
        walker: if settings.walker == Walker::Jvmti { "jvmti" } else { "direct" },
        fallback_reason: None,
        pid: std::process::id(),
        time: SystemTime::now(),
        jvm: [c"java.vm.name", c"java.vm.version"]
            .map(|name| env.property(name).unwrap_or_default())
            .join(" "),
    };
    let query = Query {
        sets: &settings.sets,
        paths: settings.paths,
        retainers: settings.retainers || settings.outputs.iter().any(|output| output.format == Format::Html),
        memory_limit: limits.memory,
    };
    let evaluate = || {
        let request = Request { sets: &settings.sets, generations, limits: &limits, known: &caller.objects };
        let Capture { snapshot, known, traces } =
            capture::capture(env, jni, settings.walker, request, |reason| {
                (origin.walker, origin.fallback_reason) = ("jvmti", Some(reason));
            })?;
        let snapshot = SnapshotBuilder { caller: caller.describe(&known), ..snapshot }.build()?;
        let findings = analysis::report(&origin, &snapshot, &query)?;
        let candidates = caller.ids_with(Role::Candidate, &known);
        let first = query.sets.first().filter(|_| candidates.iter().any(Option::is_some));
        let members = first.map(|set| analysis::members_among(&snapshot, set, &candidates)).transpose()?;
        let details = lookup::loaders(env, jni, &traces, snapshot.heap(), findings.loaders());
        Ok((findings.with_loader_details(&details), members.unwrap_or_default()))
    };
    let outcome = catch_unwind(AssertUnwindSafe(evaluate)).unwrap_or(Err(Failure::Internal));
    let (mut report, members) = outcome.unwrap_or_else(|failure| {
        (analysis::abandoned(&origin, generations.names(), query.sets, &failure.to_string()), Vec::new())
    });
    heapsets_os::allocator::release_free_memory();
    report.pause_ms = milliseconds(limits.paused());
    report.total_ms = milliseconds(start.elapsed());
    (report, members)
}
