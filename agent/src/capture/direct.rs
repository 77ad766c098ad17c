//! A capture with the walker that reads HotSpot's memory. The `hotspot` crate does the reading. This file
//! prepares for it, and adds what only the agent knows.

use std::collections::hash_map::Entry;

use heapsets_analysis::memory::{EVALUATION_BYTES, SLOT_BYTES};
use heapsets_bindings::{Capability, Env, Jni, Object, Vm, Weak, WeakList};
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::memory::try_collect;
use heapsets_hotspot::Deoptimise;
use heapsets_hotspot::direct::{
    self, DirectWalker, Named, Outcome, Recording, RunningMethod, Stop, UserInCopy,
};
use heapsets_os::fork::Parent;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::blind_spots::{Frames, Gap, JvmFacts};
use super::failure::{CopyFault, Failure};
use super::fork::{Reserve, Sender, Watcher};
use super::loader_index::{DefinedClass, LoaderIndex};
use super::request::{Answer, Answered, Attempt, Capture, Request};
use super::{garbage, readings, slot_scan};

pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    attempt: Attempt<'_>,
) -> Result<Answered, Failure> {
    let env = Env::new(vm, &[Capability::TagObjects])?;
    let walker = DirectWalker::of(&env)?;
    let garbage = garbage::weak_candidates(&env, jni, request)?;
    let outcome = request.generations.with_closed(jni, request.limits, |jni, closed| {
        let asks_jvm = attempt.deoptimise == Deoptimise::Yes;
        let running = asks_jvm.then(|| jni.frame(|jni| Running::read(&env, jni))).transpose()?;
        let samples = request.samples.unwrap_or_default().iter().map(|sample| sample.object.as_slice());
        let named = Named {
            running: &Vec::from_iter(running.iter().map(|running| &running.objects[..])),
            included: &try_collect(request.known.iter().map(Weak::as_slice).chain([&garbage[..]]))?,
            sought: &try_collect(samples)?,
            generations: closed,
        };
        if !named.is_empty() {
            walker.check_slots(&env, jni)??;
        }
        let wanted = direct::Request {
            paths: &readings::paths(request.sets),
            wanted: request.wanted(),
            named,
            running: running.as_ref().map(|running| &running.methods[..]),
            deoptimise: attempt.deoptimise,
        };
        let completion = Completion {
            request,
            attempt,
            facts: JvmFacts::of(&env),
            slot_bytes: garbage.len() as u64 * SLOT_BYTES,
        };
        walk(&env, walker, wanted, completion)
    });
    slot_scan::release(vm, garbage);
    outcome
}

fn walk(
    env: &Env,
    walker: &DirectWalker,
    wanted: direct::Request<'_>,
    completion: Completion<'_>,
) -> Result<Answered, Failure> {
    let (limits, attempt) = (completion.request.limits, completion.attempt);
    let Completed { answer, classes, gap } = if let Some(jvm) = attempt.fork {
        let mut user = InCopy { completion, sender: None, failure: None };
        let reserve = Reserve::measure();
        let child = walker.walk_in_copy(env, jvm, wanted, &mut user)?.map_err(CopyFault::from)?;
        Watcher::new(child, reserve, limits).result(|_| Ok(()))?
    } else {
        let mut outcome = Err(Stop::Limit);
        limits.enforce(|guard| {
            let mut may_go_on = |bytes, objects| guard.allows(completion.bytes_needed(bytes, objects));
            outcome = walker.walk(env, wanted, &mut may_go_on)?;
            Ok(())
        })?;
        completion.complete(outcome)?
    };
    Ok(Answered { answer, loaders: LoaderIndex::Classes(classes), gap })
}

/// All that follows the walk. It makes no call to the JVM, so it can run in a forked copy.
struct Completion<'a> {
    request: Request<'a>,
    attempt: Attempt<'a>,
    facts: JvmFacts,
    /// What the slots take that were made for this walk.
    slot_bytes: u64,
}

#[derive(Serialize, Deserialize)]
struct Completed {
    answer: Answer,
    /// One for each loader that the report prints.
    classes: Vec<DefinedClass>,
    gap: Option<Gap>,
}

impl Completion<'_> {
    /// What the capture will need, if the walk takes these bytes for these objects.
    fn bytes_needed(&self, bytes: usize, objects: usize) -> u64 {
        self.slot_bytes + bytes as u64 + objects as u64 * EVALUATION_BYTES
    }

    fn complete(&self, outcome: Outcome) -> Result<Completed, Failure> {
        let Recording {
            mut snapshot,
            included,
            sought,
            ages,
            class_addresses,
            frames_read,
            continuations_read,
        } = outcome?;
        let asked_jvm = self.attempt.deoptimise == Deoptimise::Yes;
        let frames = Frames {
            has_optimised_away: frames_read || (asked_jvm && self.facts.can_deoptimise()),
            has_that_of_chunks: continuations_read,
            has_continuations: continuations_read,
            gap: (!frames_read && !asked_jvm).then_some(Gap::Unread),
        };
        let fillers = Fillers::of(self.facts.version, |name| snapshot.classes.boot_class(name));
        snapshot.blind_spots = self.facts.blind_spots(fillers, frames);
        snapshot.generations = self.request.generations.of(&snapshot.classes, ages);
        let samples = sought.iter().enumerate();
        snapshot.allocations =
            self.request.allocations(samples.filter_map(|(index, id)| Some((index, id?))))?;
        let known = try_collect(included.iter().take(self.request.known.len()))?;
        drop((included, sought));
        let mut classes = DefinedClass::one_for_each_loader(&snapshot.classes, &class_addresses);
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

/// The methods on the stacks of platform threads, as the JVM lists them.
struct Running {
    methods: Vec<RunningMethod>,
    /// The threads, and the classes of the methods.
    objects: WeakList,
}

impl Running {
    fn read(env: &Env, jni: &mut Jni<'_>) -> Result<Self, Failure> {
        let (mut running, mut objects) = (FxHashMap::default(), WeakList::new(env.vm()));
        let mut add =
            |jni: &Jni<'_>, object: Object<'_>| objects.add(jni, object, 1).map(|()| objects.len() - 1);
        for (thread, methods) in env.stacks(jni)? {
            let (thread, mut seen) = (jni.frame(|jni| add(jni, thread))?, FxHashSet::default());
            for (depth, method) in methods.into_iter().enumerate().filter(|&(_, method)| seen.insert(method))
            {
                let described = match running.entry(method) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => unknown.insert(jni.frame(|jni| {
                        let Some((class, name)) = env.describe_method(jni, method) else { return Ok(None) };
                        add(jni, *class).map(|class| Some(RunningMethod { class, name, threads: Vec::new() }))
                    })?),
                };
                if let Some(described) = described {
                    described.threads.push((thread, depth));
                }
            }
        }
        Ok(Self { methods: running.into_values().flatten().collect(), objects })
    }
}
