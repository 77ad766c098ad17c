//! Chooses the walker and where it runs, and tries again in another way where that can help.

use heapsets_analysis::Origin;
use heapsets_bindings::{Env, Jni};
use heapsets_formats::options::{SnapshotMode, Walker};
use heapsets_formats::report::{Code, Report, Severity};
use heapsets_hotspot::Deoptimise;
use heapsets_hotspot::direct::DirectWalker;
use heapsets_hotspot::frames::FrameReader;

use super::blind_spots::{Gap, JvmFacts};
use super::failure::{CopyFault, Failure};
use super::fork::{self, Occasion};
use super::request::{Answer, Answered, Attempt, Capture, Request};
use super::{deoptimisation, direct, jvmti};

/// A capture stops forking when so many of its copies have crashed or been killed, or so many have hung.
const MOST_ENDED_COPIES: usize = 2;
const MOST_HUNG_COPIES: usize = 3;

/// What the user has asked for.
#[derive(Clone, Copy)]
pub struct Choices {
    pub walker: Walker,
    pub snapshot: SnapshotMode,
    pub occasion: Occasion,
}

/// Captures the heap, and has `analyse` answer. `origin` is left with the way in which the last attempt was made.
pub fn capture(
    env: &Env,
    jni: &mut Jni<'_>,
    choices: Choices,
    request: Request<'_>,
    origin: &mut Origin,
    analyse: &(dyn Fn(&Origin, Capture) -> Result<Answer, Failure> + Sync),
) -> Result<Answered, Failure> {
    let mut attempts = Attempts { choices, origin, is_direct: true, ended_copies: 0, hung_copies: 0 };
    match (choices.walker, DirectWalker::of(env)) {
        (Walker::Jvmti, _) => attempts.use_jvmti(None),
        (_, Err(reason)) => attempts.recover(reason.into())?,
        (_, Ok(_)) => {}
    }
    let must_be_short = choices.snapshot == SnapshotMode::On;
    deoptimisation::check_if_unavoidable(env, jni, request.limits, must_be_short)?;
    let mut first = attempts.run(env, jni, request, Deoptimise::IfUnavoidable, analyse)?;
    // On a JVM whose frames can be read, this is nearly always a rare state of one thread that has passed by now.
    if matches!(first.gap, Some(Gap::Unread)) && FrameReader::of(env).is_some() && !request.sets.is_empty() {
        request.limits.renew_memory();
        first = attempts.run(env, jni, request, Deoptimise::IfUnavoidable, analyse).unwrap_or(first);
    }
    let can_deoptimise = JvmFacts::of(env).can_deoptimise();
    let frames = match first.gap {
        Some(Gap::Unread) => None,
        Some(Gap::InFrames(frames)) => Some(frames),
        Some(Gap::Lasting) | None => return Ok(first),
    };
    let may_settle = |jni| {
        !can_deoptimise || deoptimisation::check_cost(env, jni, frames, request.limits, must_be_short).is_ok()
    };
    if !has_doubtful_pass(&first.answer.findings.report) || !may_settle(jni) {
        return Ok(first);
    }
    request.limits.renew_memory();
    // The first answer may have sets that fail, which is worth more than no answer.
    Ok(attempts.run(env, jni, request, Deoptimise::Yes, analyse).unwrap_or(first))
}

/// Whether a set would have passed but for references that were not seen.
fn has_doubtful_pass(report: &Report) -> bool {
    report.diagnostics.iter().any(|it| it.code == Code::ReferencesUnseen && it.severity == Severity::Error)
}

struct Attempts<'a> {
    choices: Choices,
    /// Once it has a reason for reading in place, no attempt forks.
    origin: &'a mut Origin,
    is_direct: bool,
    ended_copies: usize,
    hung_copies: usize,
}

impl Attempts<'_> {
    fn run(
        &mut self,
        env: &Env,
        jni: &mut Jni<'_>,
        request: Request<'_>,
        deoptimise: Deoptimise,
        analyse: &(dyn Fn(&Origin, Capture) -> Result<Answer, Failure> + Sync),
    ) -> Result<Answered, Failure> {
        let Choices { snapshot, occasion, .. } = self.choices;
        loop {
            request.limits.check_cancellation()?;
            let mut fork = None;
            if self.origin.in_place_reason.is_none() {
                match fork::choose(env, snapshot, occasion, self.is_direct) {
                    Ok(jvm) => fork = Some(jvm),
                    Err(reason) if snapshot == SnapshotMode::On => return Err(Failure::CannotFork(reason)),
                    Err(reason) => self.origin.in_place_reason = Some(reason),
                }
            }
            self.origin.is_forked = fork.is_some();
            let analyse = |capture| analyse(self.origin, capture);
            let attempt = Attempt { fork: fork.as_ref(), deoptimise, analyse: &analyse };
            let walker = if self.is_direct { direct::capture } else { jvmti::capture };
            match walker(env.vm(), jni, request, attempt) {
                Ok(answered) => return Ok(answered),
                Err(failure) => self.recover(failure)?,
            }
            request.limits.renew_memory();
        }
    }

    /// Changes the plan for the next attempt, or gives the failure back if no other attempt would do better.
    fn recover(&mut self, failure: Failure) -> Result<(), Failure> {
        self.origin.is_forked &= !matches!(failure, Failure::Copy(CopyFault::NotMade(_)));
        match failure {
            Failure::Unsupported(reason) if self.choices.walker == Walker::Auto => {
                self.use_jvmti(Some(reason))
            }
            Failure::Copy(CopyFault::Hung) if self.hung_copies + 1 < MOST_HUNG_COPIES => {
                self.hung_copies += 1
            }
            Failure::Copy(CopyFault::Ended(_)) if self.ended_copies + 1 < MOST_ENDED_COPIES => {
                self.ended_copies += 1
            }
            // What has crashed the copy twice could crash the JVM, and what has killed it could kill the JVM.
            Failure::Copy(CopyFault::Ended(_)) => return Err(failure),
            Failure::Copy(fault) if self.choices.snapshot == SnapshotMode::Auto => {
                self.origin.in_place_reason = Some(fault.to_string());
            }
            _ => return Err(failure),
        }
        Ok(())
    }

    fn use_jvmti(&mut self, fallback_reason: Option<String>) {
        (self.is_direct, self.origin.walker, self.origin.fallback_reason) = (false, "jvmti", fallback_reason);
    }
}
