//! Carries out commands, whether they come from a trigger, from jcmd, from the command line or from Java.

use std::collections::HashMap;

use heapsets_bindings::{Env, Jni};
use heapsets_engine::Pattern;
use heapsets_formats::options::Command;
use heapsets_formats::report::{Report, Trigger};

use crate::agent::Status;
use crate::caller::{Caller, Role};
use crate::generations::Generations;
use crate::limits::Failure;
use crate::periodic::Schedule;
use crate::settings::Settings;
use crate::{outputs, reporting};

/// What the agent remembers between commands.
#[derive(Default)]
pub struct State {
    pub settings: Settings,
    pub schedule: Option<Schedule>,
    pub dead: bool,
    /// The JVM's own generations are under zero.
    timelines: HashMap<u64, Generations>,
    reports: u64,
}

/// What a call from Java adds to its commands, and gets back. The default serves everyone else.
#[derive(Default)]
pub struct Job {
    pub caller: Caller,
    pub timeline: u64,
    /// Whether the report is only for the caller.
    pub is_quiet: bool,
    /// If they are wanted, the members of the first set, as positions among the caller's objects.
    pub members: Option<Vec<usize>>,
    pub report: Option<Report>,
}

impl State {
    /// Stops at the first command that is not carried out in full, which has said why.
    pub fn execute(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        commands: &[Command],
        settings: &Settings,
        job: &mut Job,
    ) -> Status {
        let done = commands.iter().all(|command| match command {
            Command::Dump => {
                self.report(env, jni, Trigger::Dump, settings, job)
                    && job.report.as_ref().is_some_and(|report| !report.is_abandoned())
            }
            Command::Generation(description) => {
                let generations = self.timelines.entry(job.timeline).or_default();
                let advanced = generations.advance(env.vm(), jni, description, settings);
                advanced
                    .map_err(|failure| {
                        settings.log.say(&format!("the generation was not advanced: {failure}"))
                    })
                    .is_ok()
            }
            Command::GenerationReset => {
                self.timelines.remove(&job.timeline);
                true
            }
        });
        if done { Status::Done } else { Status::Failed }
    }

    /// Reports as the standing settings say. Returns the report if it reached all its outputs.
    pub fn report_as_set(&mut self, env: &Env, jni: &mut Jni<'_>, trigger: Trigger) -> Option<Report> {
        let mut job = Job::default();
        self.report(env, jni, trigger, &self.settings.clone(), &mut job).then_some(job.report).flatten()
    }

    /// Leaves the report in `job`, and returns whether all that was asked for has been delivered.
    fn report(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        trigger: Trigger,
        settings: &Settings,
        job: &mut Job,
    ) -> bool {
        let untouched = Generations::default();
        let generations = self.timelines.get(&job.timeline).unwrap_or(&untouched);
        let (mut report, _) = reporting::report(env, jni, trigger, settings, generations, &job.caller);
        let mut is_whole = true;
        // Objects can be handed over only if they were known before the walk, so a second one follows.
        if let Some(members) = &mut job.members
            && report.sets.first().is_some_and(|set| set.tally.objects > 0)
        {
            match add_candidates(env, jni, &report, settings, &mut job.caller) {
                Ok(()) => {
                    (report, *members) =
                        reporting::report(env, jni, trigger, settings, generations, &job.caller)
                }
                Err(failure) => {
                    settings.log.say(&format!("the members cannot be handed over: {failure}"));
                    is_whole = false;
                }
            }
        }
        if !job.is_quiet {
            self.reports += 1;
            is_whole &= outputs::deliver(&report, self.reports, &settings.outputs, &settings.log);
        }
        job.report = Some(report);
        is_whole
    }
}

/// All instances of the classes in the first set. Closing a generation of our own finds them.
fn add_candidates(
    env: &Env,
    jni: &mut Jni<'_>,
    report: &Report,
    settings: &Settings,
    caller: &mut Caller,
) -> Result<(), Failure> {
    let classes = report.sets.iter().take(1).flat_map(|set| &set.classes);
    let settings = Settings {
        generations: classes.map(|class| Pattern::new(&class.name)).collect(),
        ..settings.clone()
    };
    let mut generations = Generations::default();
    generations.advance(env.vm(), jni, "", &settings)?;
    jni.frame(|jni| {
        let candidates = generations.closed(jni)?;
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| {
            candidates.into_iter().try_for_each(|(object, _)| caller.add(jni, Role::Candidate, object))
        })
    })
}
