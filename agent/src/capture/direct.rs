//! A capture with the walker that reads HotSpot's memory. The `hotspot` crate does the reading. This file
//! prepares for it, and adds what only the agent knows.

use std::collections::hash_map::Entry;

use heapsets_analysis::memory::{EVALUATION_BYTES, PIN_BYTES};
use heapsets_bindings::{Capability, Env, Global, Jni, Object, Tag, Vm};
use heapsets_engine::heap::ObjectId;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::memory::try_collect;
use heapsets_hotspot::Deoptimise;
use heapsets_hotspot::direct::{self, DirectWalker, Outcome, Recording, RunningMethod, Stop, UserInCopy};
use heapsets_os::fork::Parent;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::blind_spots::{Frames, Gap, JvmFacts};
use super::failure::{CopyFault, Failure};
use super::fork::{Sender, Watcher};
use super::limits::Limits;
use super::loader_index::{DefinedClass, LoaderIndex};
use super::request::{Answer, Answered, Attempt, Capture, Request};
use super::{garbage, readings};

pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    attempt: Attempt<'_>,
) -> Result<Answered, Failure> {
    let (env, limits) = (Env::new(vm, &[Capability::TagObjects])?, request.limits);
    let walker = DirectWalker::of(&env)?;
    let mut pins = Pins { env: &env, limits, held: Vec::new(), ages: Vec::new() };
    jni.frame(|jni| pins.add_aged(jni, request.generations.closed(jni)?))?;
    garbage::candidates(&env, jni, request, |jni, object| pins.add(jni, object).map(drop))?;
    let known = request.pin_known(jni, |jni, object| pins.add(jni, object))?;
    let asks_jvm = attempt.deoptimise == Deoptimise::Yes;
    let running = asks_jvm.then(|| jni.frame(|jni| pins.add_running_methods(jni))).transpose()?;

    let Pins { mut held, ages, .. } = pins;
    let wanted = direct::Request {
        paths: &readings::paths(request.sets),
        wanted: request.wanted(),
        pins: held.len(),
        running: running.as_deref(),
        deoptimise: attempt.deoptimise,
    };
    let completion = Completion { request, attempt, facts: JvmFacts::of(&env), ages, known };
    let Completed { answer, classes, gap } = if let Some(jvm) = attempt.fork {
        let mut user = InCopy { completion, sender: None, failure: None };
        let child = walker.walk_in_copy(&env, jvm, wanted, &mut user)?.map_err(CopyFault::from)?;
        let watcher = Watcher::new(child, limits);
        drop((held, env));
        watcher.result(|_| Ok(()))?
    } else {
        let mut outcome = Err(Stop::Limit);
        limits.enforce(|guard| {
            let mut may_go_on = |bytes, objects| guard.allows(completion.bytes_needed(bytes, objects));
            outcome = walker.walk(&env, wanted, &mut may_go_on, &mut || held = Vec::new())?;
            Ok(())
        })?;
        drop(env);
        completion.complete(outcome)?
    };
    Ok(Answered { answer, loaders: LoaderIndex::Classes(classes), gap })
}

/// All that follows the walk. It makes no call to the JVM, so it can run in a forked copy.
struct Completion<'a> {
    request: Request<'a>,
    attempt: Attempt<'a>,
    facts: JvmFacts,
    /// By pin, the number of its closed generation, or zero.
    ages: Vec<u32>,
    /// The pins of the request's known objects.
    known: Vec<Option<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Completed {
    answer: Answer,
    /// Those of the loaders that the report prints.
    classes: Vec<DefinedClass>,
    gap: Option<Gap>,
}

impl Completion<'_> {
    /// What the capture will need, if the walk takes these bytes for these objects.
    fn bytes_needed(&self, bytes: usize, objects: usize) -> u64 {
        self.ages.len() as u64 * PIN_BYTES + bytes as u64 + objects as u64 * EVALUATION_BYTES
    }

    fn complete(&self, outcome: Outcome) -> Result<Completed, Failure> {
        let Recording { mut snapshot, pinned, class_addresses, frames_read, continuations_read } = outcome
            .map_err(|stop| match stop {
                Stop::Unsupported(reason) => reason.into(),
                Stop::Corrupt => Failure::CorruptHeap,
                Stop::Full(full) => full.into(),
                Stop::Limit => unreachable!("the limit that stopped the walk has been returned"),
            })?;
        let asked_jvm = self.attempt.deoptimise == Deoptimise::Yes;
        let frames = Frames {
            has_optimised_away: frames_read || (asked_jvm && self.facts.can_deoptimise()),
            has_that_of_chunks: continuations_read,
            has_continuations: continuations_read,
            gap: (!frames_read && !asked_jvm).then_some(Gap::Unread),
        };
        let boot_class = |name: &str| {
            let mut classes = snapshot.classes.iter();
            classes.find(|(_, class)| class.loader_class.is_none() && class.name == name).map(|(id, _)| id)
        };
        snapshot.blind_spots = self.facts.blind_spots(Fillers::of(self.facts.version, boot_class), frames);
        snapshot.generations =
            self.request.generations.of(&snapshot.classes, ages_by_object(&self.ages, &pinned)?);
        let known = try_collect(self.known.iter().map(|&pin| pinned[pin?]))?;
        drop(pinned);
        let defined = snapshot.classes.iter().zip(class_addresses).filter_map(|((_, class), address)| {
            Some(DefinedClass { address, loader: class.loader?, name: class.name.clone() })
        });
        let mut classes: Vec<_> = defined.collect();
        let answer = (self.attempt.analyse)(Capture { snapshot, known })?;
        classes.retain(|class| answer.findings.loaders().contains(&class.loader));
        Ok(Completed { answer, classes, gap: frames.gap })
    }
}

struct InCopy<'a> {
    completion: Completion<'a>,
    /// It is there once the copy exists.
    sender: Option<Sender<'a>>,
    /// The limit that has stopped the walk.
    failure: Option<Failure>,
}

impl UserInCopy for InCopy<'_> {
    fn begin(&mut self, parent: &'static Parent) {
        self.sender = Some(Sender::new(parent, self.completion.request.limits));
    }

    fn may_go_on(&mut self, bytes: usize, objects: usize) -> bool {
        let bytes = self.completion.bytes_needed(bytes, objects);
        self.failure = self.sender.as_mut().and_then(|sender| sender.report_progress(bytes).err());
        self.failure.is_none()
    }

    fn heap_released(&mut self) {
        self.sender.iter().for_each(Sender::heap_released);
    }

    fn finish(&mut self, outcome: heapsets_bindings::Result<Outcome>) {
        let result = self.failure.take().map_or_else(|| self.completion.complete(outcome?), Err);
        if let Some(sender) = &self.sender {
            sender.finish(result);
        }
    }
}

/// The result ends with the last object that has an age.
fn ages_by_object(ages: &[u32], pinned: &[Option<ObjectId>]) -> Result<Vec<u32>, Failure> {
    let aged = || {
        pinned
            .iter()
            .zip(ages)
            .filter_map(|(&object, &age)| Some((object? as usize, age)).filter(|_| age != 0))
    };
    let length = aged().map(|(object, _)| object + 1).max().unwrap_or(0);
    let mut by_object = Vec::new();
    by_object.try_reserve_exact(length)?;
    by_object.resize(length, 0);
    aged().for_each(|(object, age)| by_object[object] = age);
    Ok(by_object)
}

/// Objects that are brought into the walk as roots of our own, to learn their ids. Each one's tag is its position
/// here, counted from one.
struct Pins<'a> {
    env: &'a Env,
    limits: &'a Limits,
    held: Vec<Global>,
    /// By pin, the number of its closed generation, or zero.
    ages: Vec<u32>,
}

impl Pins<'_> {
    fn add(&mut self, jni: &Jni<'_>, object: Object<'_>) -> Result<usize, Failure> {
        if let Some(pin) = (self.env.tag(object)? as usize).checked_sub(1) {
            return Ok(pin);
        }
        self.limits.check_memory(self.held.len() as u64 * PIN_BYTES)?;
        self.held.try_reserve(1).and(self.ages.try_reserve(1))?;
        self.held.push(jni.global(object)?);
        self.ages.push(0);
        self.env.set_tag(object, self.held.len() as Tag)?;
        Ok(self.held.len() - 1)
    }

    fn add_aged(&mut self, jni: &mut Jni<'_>, aged: Vec<(Object<'_>, Tag)>) -> Result<(), Failure> {
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| {
            aged.into_iter()
                .try_for_each(|(object, age)| self.add(jni, object).map(|pin| self.ages[pin] = age as u32))
        })
    }

    /// Pins the platform threads, and the classes of the methods on their stacks.
    fn add_running_methods(&mut self, jni: &mut Jni<'_>) -> Result<Vec<RunningMethod>, Failure> {
        let mut running = FxHashMap::default();
        for (thread, methods) in self.env.stacks(jni)? {
            let mut seen = FxHashSet::default();
            for (depth, method) in methods.into_iter().enumerate().filter(|&(_, method)| seen.insert(method))
            {
                let described = match running.entry(method) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => unknown.insert(jni.frame(|jni| {
                        let Some((class, name)) = self.env.describe_method(jni, method) else {
                            return Ok(None);
                        };
                        Ok::<_, Failure>(Some(RunningMethod {
                            class: self.add(jni, *class)?,
                            name,
                            threads: Vec::new(),
                        }))
                    })?),
                };
                if let Some(described) = described {
                    described.threads.push((self.add(jni, thread)?, depth));
                }
            }
        }
        Ok(running.into_values().flatten().collect())
    }
}
