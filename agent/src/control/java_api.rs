//! The native side of the Java API: one method, with a request and a response in JSON.
//!
//! A jar may meet a library of another release, so keys are only ever added, and a library refuses a request
//! with a key that it does not know.

use std::fmt::Display;
use std::sync::Arc;

use heapsets_bindings::{BootField, Env, Jni, Object, Weak};
use heapsets_engine::Pattern;
use heapsets_engine::heap::jdk;
use heapsets_engine::language::{Budget, Expression, SetDefinition};
use heapsets_formats::options::{Format, Options};
use heapsets_formats::report::{Report, SetReport};
use heapsets_formats::set_files;
use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::caller::{Caller, Role};
use super::commands::{Job, Outcome, Status, Timeline};
use super::settings::Purpose;
use crate::capture::Failure;
use crate::log::Log;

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
    /// A [`Response`] in JSON.
    pub response: Vec<u8>,
    /// The members of the first set, if they were asked for.
    pub members: Option<Vec<Weak>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Request {
    /// An option string, for this call alone.
    options: String,
    sets: Vec<InlineSets>,
    /// Zero for the JVM's generations; any other number for a private sequence of them.
    timeline: u64,
    /// Whether to return the members of the first set.
    members: bool,
    /// The top-level classes of the Java API.
    own: Vec<String>,
    /// Patterns for the classes of the test runner.
    releasers: Vec<String>,
    /// Replaces the budget of every set.
    budget: Option<RequestBudget>,
    /// A bare expression, with which every set is intersected.
    within: Option<String>,
    /// Whether to run a collection first.
    collect: bool,
    /// Whether to record where the tracked objects of `timeline` are made, from this generation on.
    allocations: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RequestBudget {
    max_objects: Option<u64>,
    max_bytes: Option<u64>,
    max_retained_bytes: Option<u64>,
}

#[derive(Deserialize)]
struct InlineSets {
    /// For a bare expression.
    name: String,
    xml: String,
}

#[derive(Serialize)]
struct Response<'a> {
    status: i32,
    messages: Vec<String>,
    report: Option<&'a Report>,
    text: String,
    /// By set.
    texts: Vec<String>,
}

impl Answer {
    /// For a call whose version is not [`VERSION`].
    pub fn other_protocol() -> Self {
        Self::refusal(mismatch(&"another protocol"))
    }

    fn refusal(problems: Vec<String>) -> Self {
        Self::new(Status::Refused, problems, None, None)
    }

    fn new(
        status: Status,
        messages: Vec<String>,
        report: Option<&Report>,
        members: Option<Vec<Weak>>,
    ) -> Self {
        let response = Response {
            status: status as i32,
            messages,
            report,
            text: report.map(|report| report.render(Format::Text)).unwrap_or_default(),
            texts: report.iter().flat_map(|report| &report.sets).map(SetReport::text).collect(),
        };
        Self { response: serde_json::to_vec(&response).expect("a response has only string keys"), members }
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
        let Outcome { status, report, members } = run(agent, jni, arguments, &request, &log)?;
        Ok(Answer::new(status, log.take_messages(), report.as_ref(), request.members.then_some(members)))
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
) -> Result<Outcome, Vec<String>> {
    let env = agent.env(jni.vm());
    let (options, mut problems) = Options::parse(&request.options);
    let mut parse = |name, xml| {
        set_files::inline(name, xml).map_err(|problem| problems.push(problem)).unwrap_or_default()
    };
    let mut sets = Vec::new();
    if !arguments.subjects.elements.is_empty() {
        let budget = Budget { max_objects: Some(0), ..Budget::default() };
        sets.push(SetDefinition { budget, ..SetDefinition::new("subjects", Arc::new(Expression::Subjects)) });
    }
    sets.extend(request.sets.iter().flat_map(|InlineSets { name, xml }| parse(name, xml)));
    let within = request.within.as_ref().and_then(|xml| parse("within", xml).pop());
    let caller =
        describe_caller(env, jni, arguments, request).map_err(|failure| vec![failure.to_string()])?;
    // Not under the lock: once ZGC has stopped for the JVM's exit this never returns, and the exit needs the lock.
    if request.collect {
        env.collect_garbage().map_err(|error| vec![Failure::from(error).to_string()])?;
    }
    let timeline = if request.timeline == 0 { Timeline::Jvm } else { Timeline::Private(request.timeline) };
    let purpose =
        Purpose::JavaCall { sets, has_own_generations: timeline != Timeline::Jvm, log: log.clone() };
    let outcome = agent.with_state(|state| {
        let (mut settings, problems) = state.settings.merged(&options, purpose, problems);
        if !problems.is_empty() {
            return Err(problems);
        }
        for set in settings.sets.iter_mut().filter(|set| *set.expression != Expression::Subjects) {
            if let Some(RequestBudget { max_objects, max_bytes, max_retained_bytes }) = request.budget {
                set.budget = Budget { max_objects, max_bytes, max_retained_bytes };
            }
            if let Some(within) = &within {
                let operands = [&set.expression, &within.expression].map(Arc::clone);
                set.expression = Arc::new(Expression::And(operands.into()));
            }
        }
        let job = Job {
            caller,
            timeline,
            is_quiet: settings.outputs.is_empty(),
            wants_members: request.members,
            wants_allocations: request.allocations,
            ..Job::default()
        };
        Ok(state.execute(env, jni, &options.commands, &settings, job))
    });
    outcome.unwrap_or_else(|| {
        Err(vec!["the JVM is shutting down, or this thread is already in the agent".to_owned()])
    })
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
    Ok(caller)
}
