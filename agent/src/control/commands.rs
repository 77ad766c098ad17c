//! Carries out commands, whether they come from a trigger, from jcmd, from the command line or from Java.

use std::collections::HashMap;

use heapsets_analysis::growth::Rounds;
use heapsets_bindings::{Env, Jni, Weak};
use heapsets_engine::Pattern;
use heapsets_formats::options::Command;
use heapsets_formats::report::{Report, Trigger};

use super::caller::{Caller, Role};
use super::class_path::ClassPath;
use super::growth::GrowthSeries;
use super::heap_trigger::HeapTrigger;
use super::outputs;
use super::periodic::Schedule;
use super::reporting::{self, Reported, Task};
use super::settings::Settings;
use crate::allocations::{Client, Demand, SAMPLER};
use crate::capture::{self, Cancellation, Failure, Generations, Tracked};

/// How an option string fared. jcmd prints it as the return code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// The options or sets are wrong, and nothing was changed.
    Refused = 1,
    /// A command could not be carried out in full.
    Failed = 2,
}

/// What the agent remembers between commands.
#[derive(Default)]
pub struct State {
    pub settings: Settings,
    pub schedule: Option<Schedule>,
    pub heap_trigger: Option<HeapTrigger>,
    /// Whether the JVM has ended.
    pub has_ended: bool,
    /// The captures of each growth check of the Java API.
    pub rounds: HashMap<Timeline, Rounds>,
    generations: HashMap<Timeline, Generations>,
    class_path: ClassPath,
    series: GrowthSeries,
    /// The `%n` of the last report that was delivered.
    reports: u64,
    last_periodic: outputs::LastPeriodic,
}

/// Whose generations a command means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Timeline {
    #[default]
    Jvm,
    /// Those of one check of the Java API, which do not disturb the JVM's.
    Private(u64),
}

/// What a call from Java or a request adds to its commands. The default serves everyone else.
#[derive(Default)]
pub struct Job {
    pub caller: Caller,
    pub timeline: Timeline,
    /// Whether the report is only for the caller.
    pub is_quiet: bool,
    /// Whether the caller wants the members of the first set.
    pub wants_members: bool,
    /// Whether to record where each tracked object of a private timeline is made, until that is reset.
    pub wants_allocations: bool,
    pub cancellation: Cancellation,
}

/// What came of some commands.
pub struct Outcome {
    pub status: Status,
    /// That of the last `dump`.
    pub report: Option<Report>,
    /// The members of its first set, if they were wanted.
    pub members: Vec<Weak>,
}

impl State {
    /// Stops at the first command that is not carried out in full, which has said why.
    pub fn execute(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        commands: &[Command],
        settings: &Settings,
        mut job: Job,
    ) -> Outcome {
        let mut last = None;
        let is_done = commands.iter().all(|command| match command {
            Command::Dump => {
                let (reported, is_whole) = self.report(env, jni, Trigger::Dump, settings, &mut job);
                let report = &last.insert(reported).report;
                !report.is_abandoned() && report.has_findings() && is_whole
            }
            Command::Generation(description) => {
                let say = |failure| settings.log.say(&format!("the generation was not advanced: {failure}"));
                self.advance(jni, description, settings, &job).map_err(say).is_ok()
            }
            Command::GenerationReset => {
                self.generations.remove(&job.timeline).unwrap_or_default().forget(jni.vm());
                if let Timeline::Private(check) = job.timeline {
                    self.rounds.remove(&job.timeline);
                    SAMPLER.set(jni.vm(), Client::Check(check), None);
                }
                true
            }
        });
        let members = job.caller.into_objects(last.as_ref().map_or(&[], |last| &last.members));
        Outcome {
            status: if is_done { Status::Done } else { Status::Failed },
            report: last.map(|last| last.report),
            members,
        }
    }

    fn advance(
        &mut self,
        jni: &mut Jni<'_>,
        description: &str,
        settings: &Settings,
        job: &Job,
    ) -> Result<(), Failure> {
        let tracked = Tracked::new(&settings.generations, &settings.sets);
        let tracked = if job.timeline == Timeline::Jvm { tracked } else { tracked.for_check() };
        let limits = settings.limits(&job.cancellation);
        let generations = self.generations.entry(job.timeline).or_default();
        generations.advance(jni, description, tracked.clone(), settings.walker, &limits)?;
        if let (Timeline::Private(check), true) = (job.timeline, job.wants_allocations) {
            // The first advance has settled the classes.
            if generations.names().len() == 2 {
                SAMPLER.set(jni.vm(), Client::Check(check), Some(Demand::AllOf(tracked)));
            }
            SAMPLER.catch_up(jni);
        }
        Ok(())
    }

    /// Reports as the standing settings say. Returns the report if it reached all its outputs.
    pub fn report_on(&mut self, env: &Env, jni: &mut Jni<'_>, trigger: Trigger) -> Option<Report> {
        let (reported, is_whole) =
            self.report(env, jni, trigger, &self.settings.clone(), &mut Job::default());
        is_whole.then_some(reported.report)
    }

    /// Reports as the standing settings say, unless the live objects take less room than `least_bytes`. Returns whether
    /// it has.
    pub fn report_if_full(&mut self, env: &Env, jni: &mut Jni<'_>, least_bytes: u64) -> bool {
        let settings = self.settings.clone();
        let (mut reported, _) = self.capture(env, jni, Trigger::Heap, &settings, &mut Job::default());
        let is_full = reported.report.live.is_none_or(|live| live.bytes + reported.waste >= least_bytes);
        if is_full {
            self.deliver(&mut reported.report, &settings, false);
        }
        is_full
    }

    /// Also returns whether all that was asked for has been delivered.
    fn report(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        trigger: Trigger,
        settings: &Settings,
        job: &mut Job,
    ) -> (Reported, bool) {
        let (mut reported, is_whole) = self.capture(env, jni, trigger, settings, job);
        let is_delivered =
            !job.cancellation.is_cancelled() && self.deliver(&mut reported.report, settings, job.is_quiet);
        (reported, is_whole && is_delivered)
    }

    /// Also returns whether the members could be found, if they are wanted.
    fn capture(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        trigger: Trigger,
        settings: &Settings,
        job: &mut Job,
    ) -> (Reported, bool) {
        let untouched = Generations::default();
        let generations = self.generations.get(&job.timeline).unwrap_or(&untouched);
        let mut report = |jni: &mut Jni<'_>, caller: &Caller| {
            SAMPLER.with_samples(jni, |jni, samples| {
                let task =
                    Task { trigger, settings, generations, caller, cancellation: &job.cancellation, samples };
                reporting::report(env, jni, task, &mut self.class_path)
            })
        };
        let (mut reported, mut is_whole) = (report(jni, &job.caller), true);
        // Objects can be handed over only if they were known before the walk, so a second one follows.
        if job.wants_members && reported.report.sets.first().is_some_and(|set| set.tally.objects > 0) {
            match add_candidates(jni, &reported.report, settings, &mut job.caller) {
                Ok(()) => reported = report(jni, &job.caller),
                Err(failure) => {
                    settings.log.say(&format!("the members cannot be handed over: {failure}"));
                    is_whole = false;
                }
            }
        }
        (reported, is_whole)
    }

    /// Adds the growth to a report, and returns whether it has reached all its outputs.
    fn deliver(&mut self, report: &mut Report, settings: &Settings, is_quiet: bool) -> bool {
        if settings.growth {
            self.series.extend(report, settings.limits(&Cancellation::default()).memory());
            report.holders.take_if(|_| !settings.holders && !settings.is_stored());
        }
        // Any other report, such as one for the `heapsets` command, leaves no gap in the numbers of a series.
        if !is_quiet && settings.outputs.iter().any(|output| output.file.is_series()) {
            self.reports = outputs::next_number(self.reports, &settings.outputs);
        }
        is_quiet || outputs::deliver(report, self.reports, settings, &mut self.last_periodic)
    }
}

/// Makes the caller know all instances of the classes in the first set.
fn add_candidates(
    jni: &mut Jni<'_>,
    report: &Report,
    settings: &Settings,
    caller: &mut Caller,
) -> Result<(), Failure> {
    let classes = report.sets.iter().take(1).flat_map(|set| &set.classes);
    let classes = classes.map(|class| Pattern::new(&class.name)).collect();
    let limits = settings.limits(&Cancellation::default());
    let needs_garbage = settings.sets.iter().any(|set| set.expression.mentions_unreachable());
    let mut candidates = capture::instances_of(jni, classes, needs_garbage, settings.walker, &limits)?;
    std::iter::from_fn(|| candidates.pop()).try_for_each(|object| caller.add_weak(Role::Candidate, object))
}
