//! The native side of the Java API: one method, with a request and a response in JSON.
//!
//! A jar may meet a library of another release, so keys are only ever added, and a library refuses a request
//! with a key that it does not know.

use std::sync::Arc;

use heapsets_bindings::{BootField, Env, Global, Jni, Object};
use heapsets_engine::Pattern;
use heapsets_engine::language::{Budget, Expression, SetDefinition};
use heapsets_formats::options::{Command, Format, Options};
use heapsets_formats::report::{Report, SetReport};
use heapsets_formats::set_files;
use serde::{Deserialize, Serialize};

use crate::agent::{Agent, Status};
use crate::caller::{Caller, Role};
use crate::commands::Job;
use crate::limits::Failure;
use crate::log::Log;
use crate::settings::Settings;

pub const VERSION: i32 = 1;

/// The arguments of the native method. Each array comes with its content.
pub struct Arguments<'f> {
    pub request: Option<(Object<'f>, Vec<u8>)>,
    pub subjects: Option<(Object<'f>, Vec<Object<'f>>)>,
    pub released: Option<(Object<'f>, Vec<Object<'f>>)>,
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
    own: Vec<String>,
    releasers: Vec<String>,
    /// Replaces the budget of every set.
    budget: Option<RequestBudget>,
    /// A bare expression, with which every set is intersected.
    within: Option<String>,
    /// Whether to run a collection first.
    collect: bool,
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

/// Returns an array of the response and the members. `None` stands for arguments of another version.
pub fn call(agent: &Agent, jni: &mut Jni<'_>, arguments: Option<Arguments<'_>>) -> Result<Global, Failure> {
    let log = Log::in_memory();
    let mut job = Job::default();
    let status = run(agent, jni, arguments, &log, &mut job).unwrap_or_else(|problems| {
        problems.iter().for_each(|problem| log.say(problem));
        Status::Refused
    });
    let report = job.report.as_ref();
    let response = Response {
        status: status as i32,
        messages: log.take_messages(),
        report,
        text: report.map(|report| report.render(Format::Text)).unwrap_or_default(),
        texts: report.iter().flat_map(|report| &report.sets).map(SetReport::text).collect(),
    };
    let result = jni.frame(|jni| {
        let response = jni.new_bytes(&serde_json::to_vec(&response).map_err(|_| Failure::Internal)?)?;
        let members = job.members.iter().flatten().filter_map(|&at| jni.upgrade(&job.caller.objects[at]));
        let members: Vec<_> = members.map(Some).collect();
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| {
            let members = job.members.is_some().then(|| jni.new_array(&members)).transpose()?;
            Ok(jni.global(jni.new_array(&[Some(response), members])?)?)
        })
    });
    job.caller.dismiss(jni);
    result
}

fn run(
    agent: &Agent,
    jni: &mut Jni<'_>,
    arguments: Option<Arguments<'_>>,
    log: &Log,
    job: &mut Job,
) -> Result<Status, Vec<String>> {
    let mismatch = |detail: &dyn std::fmt::Display| {
        vec![format!(
            "this JVM has version {} of the native library, which does not understand the jar ({detail}); \
             give -agentpath the library of the jar's release",
            env!("CARGO_PKG_VERSION")
        )]
    };
    let arguments = arguments.ok_or_else(|| mismatch(&"another protocol"))?;
    let request: Request = match &arguments.request {
        Some((_, json)) if !json.is_empty() => {
            serde_json::from_slice(json).map_err(|error| mismatch(&error))?
        }
        _ => Request::default(),
    };
    let (options, mut problems) = Options::parse(&request.options);
    let mut sets = Vec::new();
    if arguments.subjects.as_ref().is_some_and(|(_, subjects)| !subjects.is_empty()) {
        let budget = Budget { max_objects: Some(0), ..Budget::default() };
        sets.push(SetDefinition { budget, ..SetDefinition::new("subjects", Arc::new(Expression::Subjects)) });
    }
    for InlineSets { name, xml } in &request.sets {
        sets.extend(
            set_files::inline(name, xml).map_err(|problem| problems.push(problem)).unwrap_or_default(),
        );
    }
    let within = request.within.as_ref().map(|xml| set_files::inline("within", xml));
    let within = within.and_then(|sets| sets.map_err(|problem| problems.push(problem)).ok()?.pop());
    job.timeline = request.timeline;
    job.members = request.members.then(Vec::new);
    job.caller.own_classes = request.own;
    job.caller.releasers = request.releasers.into_iter().map(Pattern::new).collect();
    note_objects(agent.env(), jni, &arguments, &mut job.caller)
        .map_err(|failure| vec![failure.to_string()])?;
    // Not under the lock: once ZGC has stopped for the JVM's exit this never returns, and the exit needs the lock.
    if request.collect {
        agent.env().collect_garbage().map_err(|error| vec![Failure::from(error).to_string()])?;
    }
    let outcome = agent.with_state(|state| {
        let mut settings = settings(&state.settings, &options, sets, job, log, problems)?;
        for set in settings.sets.iter_mut().filter(|set| *set.expression != Expression::Subjects) {
            if let Some(RequestBudget { max_objects, max_bytes, max_retained_bytes }) = request.budget {
                set.budget = Budget { max_objects, max_bytes, max_retained_bytes };
            }
            if let Some(within) = &within {
                let operands = [&set.expression, &within.expression].map(Arc::clone);
                set.expression = Arc::new(Expression::And(operands.into()));
            }
        }
        Ok(state.execute(agent.env(), jni, &options.commands, &settings, job))
    });
    outcome.unwrap_or_else(|| {
        Err(vec!["the JVM is shutting down, or this thread is already in the agent".to_owned()])
    })
}

/// A call that brings its own sets, or uses a private timeline, takes only the limits and the walker from the
/// standing settings.
fn settings(
    standing: &Settings,
    options: &Options,
    mut sets: Vec<SetDefinition>,
    job: &mut Job,
    log: &Log,
    mut problems: Vec<String>,
) -> Result<Settings, Vec<String>> {
    let mut settings = Settings { log: log.clone(), ..standing.clone() };
    if !sets.is_empty() || !options.sets.is_empty() || job.timeline != 0 {
        settings.sets.clear();
        settings.outputs.clear();
        settings.retainers = false;
    }
    if job.timeline != 0 {
        settings.generations.clear();
    }
    problems.extend(settings.apply(options));
    sets.append(&mut settings.sets);
    settings.sets = sets;
    job.is_quiet = settings.outputs.is_empty();
    if problems.is_empty() && options.commands.contains(&Command::Dump) {
        problems.extend(settings.nothing_to_dump());
    }
    if problems.is_empty() { Ok(settings) } else { Err(problems) }
}

fn note_objects(
    env: &Env,
    jni: &mut Jni<'_>,
    arguments: &Arguments<'_>,
    caller: &mut Caller,
) -> Result<(), Failure> {
    static REFERENT: BootField = BootField::new("java.lang.ref.Reference", "referent");
    arguments.request.iter().try_for_each(|&(array, _)| caller.add(jni, Role::Argument, array))?;
    for (role, list) in [(Role::Subject, &arguments.subjects), (Role::Released, &arguments.released)] {
        let Some((array, references)) = list else { continue };
        caller.add(jni, Role::Argument, *array)?;
        for &reference in references {
            jni.frame(|jni| {
                REFERENT.read(env, jni, reference).map_or(Ok(()), |it| caller.add(jni, role, it))
            })?;
        }
    }
    Ok(())
}
