//! The native side of the Java API: one method, with a request and a response in JSON.
//!
//! A jar may meet a library of another release, so keys are only ever added, and a library refuses a request
//! with a key that it does not know.

mod request;
mod response;

use std::fmt::Display;

use heapsets_analysis::growth::{Next, Rounds};
use heapsets_analysis::{memory, settling};
use heapsets_bindings::{BootField, Env, Jni, Object, Weak};
use heapsets_engine::Pattern;
use heapsets_engine::heap::jdk;
use heapsets_formats::options::Options;
use heapsets_hotspot::HotSpot;

use super::agent::Agent;
use super::caller::{Caller, Role};
use super::commands::{Job, Outcome, State, Status, Timeline};
use super::settings::{Purpose, Settings};
use crate::capture::{Cancellation, Failure};
use crate::log::Log;
use request::{Request, Round};
use response::Advice;

pub const VERSION: i32 = 1;

/// The arguments of the native method.
pub struct Arguments<'a> {
    /// The array that has the request, and its content.
    pub request: Option<Object<'a>>,
    pub json: &'a [u8],
    pub subjects: ArrayArgument<'a>,
    pub released: ArrayArgument<'a>,
}

/// An array of `java.lang.ref.Reference`.
pub struct ArrayArgument<'a> {
    pub array: Option<Object<'a>>,
    /// Without the nulls.
    pub elements: Vec<Object<'a>>,
}

/// What the native method returns.
pub struct Answer {
    /// The response in JSON.
    pub response: Vec<u8>,
    /// The members of the first set, if they were asked for.
    pub members: Option<Vec<Weak>>,
}

impl Answer {
    /// For a call whose version is not [`VERSION`].
    pub fn other_protocol() -> Self {
        Self::refusal(mismatch(&"another protocol"))
    }

    fn refusal(problems: Vec<String>) -> Self {
        Self {
            response: response::encode(Status::Refused, problems, None, &Advice::default()),
            members: None,
        }
    }
}

pub fn call(agent: &Agent, jni: &mut Jni<'_>, arguments: &Arguments<'_>) -> Answer {
    let request = if arguments.json.is_empty() {
        Ok(Request::default())
    } else {
        serde_json::from_slice(arguments.json)
    };
    let answer = request.map_err(|error| mismatch(&error)).and_then(|request| {
        let log = Log::in_memory();
        let (Outcome { status, report, members }, advice) = run(agent, jni, arguments, &request, &log)?;
        Ok(Answer {
            response: response::encode(status, log.take_messages(), report.as_ref(), &advice),
            members: request.members.then_some(members),
        })
    });
    answer.unwrap_or_else(Answer::refusal)
}

fn mismatch(detail: &dyn Display) -> Vec<String> {
    vec![format!(
        "this JVM has version {} of the native library, which does not understand the jar ({detail}); \
         give -agentpath the library of the jar's release",
        env!("CARGO_PKG_VERSION")
    )]
}

/// The error has the reasons why the request is refused.
fn run(
    agent: &Agent,
    jni: &mut Jni<'_>,
    arguments: &Arguments<'_>,
    request: &Request,
    log: &Log,
) -> Result<(Outcome, Advice), Vec<String>> {
    let env = agent.env(jni.vm());
    let (options, mut problems) = Options::parse(&request.options);
    let sets = request.sets(!arguments.subjects.elements.is_empty(), &mut problems);
    let adjustments = request.adjustments(&mut problems);
    let caller =
        describe_caller(env, jni, arguments, request).map_err(|failure| vec![failure.to_string()])?;
    // Not under the lock: once ZGC has stopped for the JVM's exit this never returns, and the exit needs the lock.
    if request.collect {
        env.collect_garbage().map_err(|error| vec![Failure::from(error).to_string()])?;
    }
    let timeline = if request.timeline == 0 { Timeline::Jvm } else { Timeline::Private(request.timeline) };
    let purpose = Purpose::JavaCall {
        sets,
        adds_sets: request.adds_sets,
        has_own_generations: timeline != Timeline::Jvm,
        log: log.clone(),
    };
    let outcome = agent.with_state(|state| {
        let (mut settings, problems) = state.settings.merged(&options, purpose, problems);
        if !problems.is_empty() {
            return Err(problems);
        }
        settings.sets.iter_mut().for_each(|set| adjustments.apply(set));
        settings.holders_of_set = request.round.is_some();
        settings.holders |= settings.holders_of_set;
        let job = Job {
            caller,
            timeline,
            is_quiet: settings.outputs.is_empty(),
            wants_members: request.members,
            wants_allocations: request.allocations,
            ..Job::default()
        };
        let mut outcome = state.execute(env, jni, &options.commands, &settings, job);
        let add =
            |round: Round| Some((add_round(state, timeline, round, &settings, &mut outcome)?, round.runs));
        let round = request.round.and_then(add);
        let wait = outcome.report.as_ref().and_then(|report| settling::wait(report, &settings.sets));
        Ok((outcome, Advice { wait, round }))
    });
    outcome.unwrap_or_else(|| {
        Err(vec!["the JVM is shutting down, or this thread is already in the agent".to_owned()])
    })
}

/// Adds a capture to its growth check. If that is not possible, the outcome is a failure.
fn add_round(
    state: &mut State,
    timeline: Timeline,
    Round { runs, max_runs, max_heap }: Round,
    settings: &Settings,
    outcome: &mut Outcome,
) -> Option<Next> {
    let report = outcome.report.as_mut()?;
    let nodes = report.holders.as_ref().map_or(0, |holders| holders.nodes.len());
    // A failed allocation in the series would end the JVM.
    let room = settings.limits(&Cancellation::default()).memory().check(memory::for_growth(nodes));
    let room = room.map_err(|shortage| settings.log.say(&shortage.to_string()));
    let rounds = state.rounds.entry(timeline).or_insert_with(|| Rounds::new(max_runs, max_heap));
    let next = room.ok().and_then(|()| rounds.add(report, runs));
    // The tree is large, and the jar has no use for it.
    report.holders = None;
    if next.is_none() {
        outcome.status = Status::Failed;
    }
    next
}

fn describe_caller(
    env: &Env,
    jni: &mut Jni<'_>,
    arguments: &Arguments<'_>,
    request: &Request,
) -> Result<Caller, Failure> {
    static REFERENT: BootField = BootField::new(jdk::REFERENCE, jdk::REFERENT);
    let mut caller = Caller::new(request.own.clone(), request.releasers.iter().map(Pattern::new).collect());
    for array in [arguments.request, arguments.subjects.array, arguments.released.array].into_iter().flatten()
    {
        caller.add(jni, Role::Argument, array)?;
    }
    for (role, list) in [(Role::Subject, &arguments.subjects), (Role::Released, &arguments.released)] {
        for &reference in &list.elements {
            jni.frame(|jni| {
                REFERENT.read(env, jni, reference).map_or(Ok(()), |it| caller.add(jni, role, it))
            })?;
        }
    }
    if let Some(hotspot) = HotSpot::of(env).filter(|_| request.without_unnamed_locals) {
        jni.frame(|jni| {
            let objects = hotspot.in_unnamed_locals(env, jni)?;
            objects.into_iter().try_for_each(|object| caller.add(jni, Role::InUnnamedLocal, object))
        })?;
    }
    Ok(caller)
}
