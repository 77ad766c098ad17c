//! One report: a capture, then the analysis of its snapshot.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Instant, SystemTime};

use heapsets_analysis::{self as analysis, Origin, Query};
use heapsets_bindings::{Env, Jni};
use heapsets_engine::heap::SnapshotBuilder;
use heapsets_engine::memory::try_collect;
use heapsets_formats::options::Format;
use heapsets_formats::report::{Report, Trigger};
use heapsets_formats::text::milliseconds;
use heapsets_hotspot::HotSpot;

use super::caller::{Caller, Role};
use super::class_path::ClassPath;
use super::large_arrays::LargeArrays;
use super::settings::Settings;
use super::{loader_details, program};
use crate::allocations::Samples;
use crate::capture::{
    self, Answer, Answered, Cancellation, Capture, Choices, Failure, Generations, Occasion, Request,
};

pub struct Reported {
    pub report: Report,
    /// The positions of those of the caller's candidates that are members of the first set.
    pub members: Vec<usize>,
    /// See [`Answer::waste`].
    pub waste: u64,
}

/// What one report is made from.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub trigger: Trigger,
    pub settings: &'a Settings,
    pub generations: &'a Generations,
    pub caller: &'a Caller,
    pub cancellation: &'a Cancellation,
    pub samples: Samples<'a>,
}

impl Task<'_> {
    fn occasion(&self) -> Occasion {
        match self.trigger {
            Trigger::Exit => Occasion::Exit,
            _ if self.caller.objects.is_empty() => Occasion::Running,
            _ => Occasion::JavaCall,
        }
    }
}

/// Always gives a report. After a failure or a panic it is an abandoned one, in which every set is inconclusive.
pub fn report(env: &Env, jni: &mut Jni<'_>, task: Task<'_>, class_path: &mut ClassPath) -> Reported {
    let start = Instant::now();
    let Task { trigger, settings, generations, caller, cancellation, samples } = task;
    let (sampling, samples) = match samples {
        Samples::NotWanted => (None, None),
        Samples::Refused(reason) => (Some(Err(reason.to_string())), None),
        Samples::Busy => (Some(Err("a thread of the program was still using the samples".to_owned())), None),
        Samples::Taken { interval, list } => (Some(Ok(interval)), Some(list)),
    };
    let limits = settings.limits(cancellation);
    let mut origin = Origin {
        trigger,
        walker: "direct",
        fallback_reason: None,
        is_forked: false,
        in_place_reason: None,
        sampling,
        heap_dump: None,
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
        holders: settings.wants_holders(),
        holders_within: settings.sets.first().filter(|_| settings.holders_of_set),
        values: settings.values,
        memory_limit: limits.memory(),
    };
    let large_arrays = (trigger == Trigger::Heap).then(|| LargeArrays::of(HotSpot::of(env)));
    let analyse = |origin: &Origin, Capture { snapshot, known }| {
        let snapshot = SnapshotBuilder { caller: caller.describe(&known)?, ..snapshot }.build()?;
        capture::inject_panic("analysis");
        limits.check_cancellation()?;
        let findings =
            analysis::report(origin, &snapshot, &Query { memory_limit: limits.memory(), ..query })?;
        let candidates = try_collect(caller.ids_with(Role::Candidate, &known))?;
        let first = query.sets.first().filter(|_| candidates.iter().any(Option::is_some));
        let members = first.map(|set| analysis::members_among(&snapshot, set, &candidates)).transpose()?;
        let waste = large_arrays.map(|arrays| arrays.waste(&snapshot.heap().graph));
        Ok(Answer { findings, members: members.unwrap_or_default(), waste: waste.unwrap_or(0) })
    };
    let evaluate = || {
        let request = Request {
            sets: &settings.sets,
            generations,
            limits: &limits,
            known: &caller.objects,
            samples,
            wants_thread_names: query.paths > 0 || query.retainers || query.holders,
            wants_holders: query.holders,
            wants_values: query.values,
        };
        let choices =
            Choices { walker: settings.walker, snapshot: settings.snapshot, occasion: task.occasion() };
        let Answered { answer: Answer { findings, members, waste }, loaders, .. } =
            capture::capture(env, jni, choices, request, &mut origin, &analyse)?;
        let details = loader_details::find(env, jni, &loaders, findings.loaders());
        let mut report = findings.with_loader_details(&details);
        if settings.strict {
            analysis::strict::apply(&mut report, |pattern| class_path.has(env, pattern));
        }
        Ok((report, members, waste))
    };
    let outcome = catch_unwind(AssertUnwindSafe(evaluate)).unwrap_or(Err(Failure::Panic));
    let (mut report, members, waste) = outcome.unwrap_or_else(|failure| {
        let cause = failure.with_estimate(env.vm()).to_string();
        (analysis::abandoned(&origin, generations.names(), query.sets, &cause), Vec::new(), 0)
    });
    heapsets_os::allocator::release_free_memory();
    report.program = program::name(env);
    report.pause_ms = milliseconds(limits.paused());
    report.total_ms = milliseconds(start.elapsed());
    Reported { report, members, waste }
}
