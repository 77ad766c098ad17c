//! The pause: a walker turns the JVM's heap into the engine's.

mod direct;
mod garbage;
mod jvmti;
mod links;

use std::collections::HashMap;

use heapsets_bindings::hotspot::HotSpot;
use heapsets_bindings::{Env, Jni};
use heapsets_engine::heap::{Heap, ObjectId};
use heapsets_engine::language::SetDefinition;
use heapsets_formats::options::Walker;

use crate::generations::Generations;
use crate::limits::{Failure, Limits};

/// What a walker is asked for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub sets: &'a [SetDefinition],
    pub generations: &'a Generations,
    pub limits: &'a Limits,
}

pub struct Capture {
    pub heap: Heap,
    pub warnings: Vec<String>,
    /// The sorts of reference that it cannot have seen.
    pub unseen: Vec<String>,
    threads: HashMap<ObjectId, String>,
    /// For the threads that a walker could not name at once.
    tags: Option<jvmti::Tags>,
}

/// Why the direct walker gave no capture.
enum Setback {
    /// The other walker would do no better.
    Failure(Failure),
    /// It cannot be trusted here, for this reason.
    Doubt(String),
}

impl<F: Into<Failure>> From<F> for Setback {
    fn from(failure: F) -> Self {
        Self::Failure(failure.into())
    }
}

/// Calls `falling_back` with the reason if `auto` has to take the `jvmti` walker.
pub fn capture(
    env: &Env,
    jni: &mut Jni<'_>,
    walker: Walker,
    request: Request<'_>,
    falling_back: impl FnOnce(String),
) -> Result<Capture, Failure> {
    if walker != Walker::Jvmti {
        let direct = HotSpot::of(env).map_or(Err("this JVM is not HotSpot"), HotSpot::direct);
        let direct = direct.map_err(|reason| Setback::Doubt(reason.to_owned()));
        match direct.and_then(|direct| direct::capture(env.vm(), jni, direct, request)) {
            Ok(capture) => return Ok(capture),
            Err(Setback::Failure(failure)) => return Err(failure),
            Err(Setback::Doubt(reason)) if walker == Walker::Direct => {
                return Err(Failure::Refused(format!(
                    "the direct walker cannot run: {reason}; use walker=auto"
                )));
            }
            Err(Setback::Doubt(reason)) => falling_back(reason),
        }
    }
    jvmti::capture(env.vm(), jni, request)
}

impl Capture {
    /// The names of those of `threads` that can still be had.
    pub fn thread_names(&self, jni: &mut Jni<'_>, threads: &[ObjectId]) -> HashMap<ObjectId, String> {
        let mut names: HashMap<_, _> =
            threads.iter().filter_map(|thread| Some((*thread, self.threads.get(thread)?.clone()))).collect();
        if let Some(tags) = &self.tags {
            let others: Vec<_> =
                threads.iter().copied().filter(|thread| !names.contains_key(thread)).collect();
            // A thread without its name is no reason to lose the report.
            names.extend(tags.thread_names(jni, &self.heap, &others).unwrap_or_default());
        }
        names
    }
}
