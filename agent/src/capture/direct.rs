//! A capture with the walker that reads HotSpot's memory. The `hotspot` crate does the reading. This file
//! prepares for it, and adds what only the agent knows.

use std::collections::hash_map::Entry;

use heapsets_analysis::memory::{EVALUATION_BYTES, PIN_BYTES};
use heapsets_bindings::{Capability, Env, Global, Jni, Object, Tag, Vm};
use heapsets_engine::heap::ObjectId;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::memory::try_collect;
use heapsets_hotspot::direct::{self, DirectWalker, Recording, RunningMethod, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use super::failure::Failure;
use super::limits::Limits;
use super::loader_index::LoaderIndex;
use super::request::{Capture, Request};
use super::{blind_spots, garbage, readings};

pub fn capture(vm: Vm, jni: &mut Jni<'_>, request: Request<'_>) -> Result<Capture, Failure> {
    let env = Env::new(vm, &[Capability::TagObjects])?;
    let walker = DirectWalker::of(&env)?;
    let mut pins = Pins { env: &env, limits: request.limits, held: Vec::new(), ages: Vec::new() };
    jni.frame(|jni| pins.add_aged(jni, request.generations.closed(jni)?))?;
    garbage::candidates(&env, jni, request, |jni, object| pins.add(jni, object).map(drop))?;
    let known = request.pin_known(jni, |jni, object| pins.add(jni, object))?;
    let running = jni.frame(|jni| pins.add_running_methods(jni))?;

    let Pins { mut held, ages, .. } = pins;
    let wanted =
        direct::Request { paths: &readings::paths(request.sets), pins: held.len(), running: &running };
    let mut outcome = Err(Stop::Limit);
    request.limits.enforce(|guard| {
        let pin_bytes = wanted.pins as u64 * PIN_BYTES;
        let mut may_go_on =
            |bytes, objects| guard.allows(pin_bytes + bytes as u64 + objects as u64 * EVALUATION_BYTES);
        outcome = walker.walk(&env, wanted, &mut may_go_on, &mut || held = Vec::new())?;
        Ok(())
    })?;
    let Recording { mut snapshot, pinned, class_addresses } = outcome.map_err(|stop| match stop {
        Stop::Unsupported(reason) => reason.into(),
        Stop::Corrupt => Failure::CorruptHeap,
        Stop::Full(full) => full.into(),
        Stop::Limit => unreachable!("`enforce` has returned the limit that stopped the walk"),
    })?;

    let boot_class = |name: &str| {
        let mut classes = snapshot.classes.iter();
        classes.find(|(_, class)| class.loader_class.is_none() && class.name == name).map(|(id, _)| id)
    };
    snapshot.blind_spots = blind_spots::of(&env, Fillers::of(env.java_version(), boot_class));
    snapshot.generations = request.generations.of(&snapshot.classes, ages_by_object(&ages, &pinned)?);
    let known = try_collect(known.into_iter().map(|pin| pinned[pin?]))?;
    Ok(Capture { snapshot, known, loaders: LoaderIndex::ClassAddresses(class_addresses) })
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
            for method in methods.into_iter().collect::<FxHashSet<_>>() {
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
                    described.threads.push(self.add(jni, thread)?);
                }
            }
        }
        Ok(running.into_values().flatten().collect())
    }
}
