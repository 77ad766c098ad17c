//! One capture, from the pins before the walk to the references that are added after it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use fixedbitset::FixedBitSet;
use heapsets_analysis::memory::TAG_BYTES;
use heapsets_bindings::{Capability, Env, Flow, Global, Jni, Object, Reference, Vm};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{ClassId, Edge, LinkKind, ObjectId, SnapshotBuilder};
use heapsets_hotspot::forked_walk::Forkable;
use heapsets_hotspot::heap_walk::{self, Visit};

use super::marks::Mark;
use super::optimised_away::OptimisedAway;
use super::recorder::{NO_CLASS, Recorder};
use super::{assembly, in_copy, links, threads};
use crate::capture::catalog::Catalog;
use crate::capture::failure::{CopyFault, Failure};
use crate::capture::loader_index::LoaderIndex;
use crate::capture::request::{Answered, Attempt, Capture, Request};
use crate::capture::unreported::{self, Via};
use crate::capture::{garbage, readings};

/// How often a capture by address is tried before one by tags.
const TRIES_BY_ADDRESS: usize = 2;
/// The JVM passes over the nulls in an array without a callback, in which the walk could be stopped. That takes up
/// to a nanosecond for each byte. From this size on, it is held against `max-pause` beforehand.
const LARGE_ARRAY: u64 = 1 << 20;
/// Instances of these are looked up after the walk, so they get a tag in any case.
const ALWAYS_TAGGED: [&str; 3] = ["java.lang.Class", "java.lang.ClassLoader", "java.lang.Thread"];

pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    attempt: Attempt<'_>,
) -> Result<Answered, Failure> {
    for number in 0..=TRIES_BY_ADDRESS {
        let env = Env::new(vm, &[Capability::TagObjects])?;
        // On JDK 8 every new exception is a new unreported reference.
        let by_address = attempt.fork.is_some() || (number < TRIES_BY_ADDRESS && env.java_version() > 8);
        let optimised_away = OptimisedAway::new(&env, attempt.deoptimise, attempt.fork.is_some());
        let asks_for_stacks = !optimised_away.finds_running_methods;
        let mut walker = Walker {
            env: &env,
            request,
            attempt,
            recorder: Recorder::new(&env, by_address, optimised_away, request.wanted()),
            pins: Vec::new(),
            walked_pins: Vec::new(),
            kept_by_loaders: None,
        };
        walker.mark_ages_and_samples(jni)?;
        garbage::candidates(&env, jni, request, |jni, object| walker.pin(jni, object).map(drop))?;
        let known = request.pin_known(jni, |jni, object| walker.pin(jni, object))?;
        let readings = readings::before_walk(&env, jni, request, |jni, object| walker.pin(jni, object))?;
        jni.frame(|jni| walker.prepare(jni))?;
        let mut threads = jni.frame(|jni| walker.read_threads(jni, asks_for_stacks))?;
        match attempt.fork {
            Some(jvm) => threads.extend(walker.walk_in_copy(jvm)?),
            None => walker.walk()?,
        }
        let (tagged, gap) = (walker.recorder.tagged, walker.recorder.frames.gap);
        if let Some(mut snapshot) = jni.frame(|jni| walker.finish(jni))? {
            (snapshot.readings, snapshot.thread_names) = (readings, threads);
            if request.wants_thread_names && attempt.fork.is_none() {
                // A thread without its name is no reason to lose the report.
                let _ = threads::add_names(&env, jni, &mut snapshot, tagged, request.limits);
            }
            let answer = (attempt.analyse)(Capture { snapshot, known })?;
            return Ok(Answered { answer, loaders: LoaderIndex::Tags(env, |tag| Mark(tag).id()), gap });
        }
    }
    // A capture by tags is never repeated, so this one has forked.
    Err(CopyFault::ClassesChanged.into())
}

struct Walker<'a> {
    env: &'a Env,
    request: Request<'a>,
    attempt: Attempt<'a>,
    recorder: Recorder,
    /// Roots of our own making, which the recorder discounts.
    pins: Vec<Global>,
    /// The pins that a walk has reached. They keep every class loaded until the methods in the frames have names.
    walked_pins: Vec<Vec<Global>>,
    /// After a walk in a forked copy: each loader with what it keeps, since most of them have no tag here.
    kept_by_loaders: Option<Vec<(ObjectId, ObjectId)>>,
}

impl Walker<'_> {
    /// A callback sees only its own environment's tags.
    fn mark_ages_and_samples(&self, jni: &mut Jni<'_>) -> Result<(), Failure> {
        let Request { generations, limits, samples, .. } = self.request;
        let mut bytes = 0;
        let mut set_mark = |object: Object<'_>, mark: Mark| {
            bytes += TAG_BYTES;
            limits.check_memory(bytes)?;
            Ok::<_, Failure>(self.env.set_tag(object, mark.0)?)
        };
        generations.for_each_closed(jni, |_, object, number| set_mark(object, Mark::aged(number)))?;
        for (index, sample) in samples.unwrap_or_default().iter().enumerate() {
            jni.frame(|jni| {
                let Some(object) = jni.upgrade(&sample.object) else { return Ok(()) };
                set_mark(object, Mark::aged(Mark(self.env.tag(object)?).age().into()).with_sample(index))
            })?;
        }
        Ok(())
    }

    /// Pins all classes, and what JVMTI would not report of them.
    fn prepare(&mut self, jni: &mut Jni<'_>) -> Result<(), Failure> {
        let catalog = Catalog::read(self.env.vm(), jni)?;
        let classes = catalog.table();
        let tagged = ALWAYS_TAGGED
            .iter()
            .fold(FixedBitSet::new(), |all, &name| &all | &classes.matching(&Pattern::new(name), true));
        let wanted = self.request.wanted();
        let read = classes.select(|_, class| wanted.reads(&class.name));
        for (id, entry) in catalog.entries.iter().enumerate() {
            self.pin(jni, *entry.class)?;
            let mut mark = Mark(self.env.tag(*entry.class)?);
            if !tagged.contains(id) {
                mark = mark.with_untagged_instances();
            }
            if catalog.classes[id].innermost.is_some() || catalog.classes[id].name.ends_with("[][]") {
                mark = mark.with_object_arrays();
            } else if catalog.classes[id].name == "jdk.internal.vm.StackChunk" {
                mark = mark.with_stack_chunks();
            }
            if classes.lineage(id as ClassId).iter().any(|&class| read.contains(class as usize)) {
                mark = mark.with_contents();
            }
            self.env.set_tag(*entry.class, mark.0)?;
        }
        unreported::references(self.env, jni, &catalog, self.request.limits, &mut |jni, holder, _, held| {
            // JDK 8's exceptions hold their stack traces in this way, and a copy's tags would not find them again.
            self.pin(jni, holder).and(self.pin(jni, held)).map(drop)
        })
        .map(drop)
    }

    /// Pins the platform threads, and returns their names.
    ///
    /// A running method keeps its class, whatever its frame refers to. Asking for the stacks is a pause of its own,
    /// which grows with the number of frames.
    fn read_threads(
        &mut self,
        jni: &Jni<'_>,
        with_stacks: bool,
    ) -> Result<HashMap<ObjectId, String>, Failure> {
        let mut names = HashMap::new();
        let without_stacks =
            || Ok(self.env.threads(jni)?.into_iter().map(|thread| (thread, Vec::new())).collect());
        for (thread, methods) in if with_stacks { self.env.stacks(jni) } else { without_stacks() }? {
            let id = self.pin(jni, thread)?;
            methods.into_iter().try_for_each(|method| self.recorder.running.add(id, method))?;
            names.extend(self.env.thread_name(jni, thread).ok().map(|name| (id, name)));
        }
        Ok(names)
    }

    /// Records all that the roots and pins reach and that is not recorded yet.
    fn walk(&mut self) -> Result<(), Failure> {
        let Self { env, recorder, attempt, .. } = self;
        self.request.limits.enforce(|guard| {
            let record = |visit: Visit<'_>| {
                let Reference { size, class_tag, .. } = visit.reference;
                let flow = guard.step(recorder.record(visit), || recorder.bytes());
                let is_slow =
                    size >= LARGE_ARRAY && flow == Flow::Follow && Mark(class_tag).has_object_arrays();
                if is_slow && !guard.has_time_for(Duration::from_nanos(size)) { Flow::Stop } else { flow }
            };
            heap_walk::follow_references(env, attempt.deoptimise, record)
        })?;
        recorder.end_walk()?;
        self.walked_pins.push(std::mem::take(&mut self.pins));
        Ok(())
    }

    /// Like the first [`Self::walk`]. Returns the names of all threads.
    fn walk_in_copy(&mut self, jvm: &Forkable) -> Result<HashMap<ObjectId, String>, Failure> {
        let found =
            in_copy::walk(self.env, jvm, self.attempt.deoptimise, &mut self.recorder, self.request.limits)?;
        self.kept_by_loaders = Some(found.kept_by_loaders);
        self.walked_pins.push(std::mem::take(&mut self.pins));
        Ok(found.thread_names)
    }

    /// Returns nothing if the capture has to start again.
    fn finish(mut self, jni: &mut Jni<'_>) -> Result<Option<SnapshotBuilder>, Failure> {
        let (env, limits) = (self.env, self.request.limits);
        let mut must_restart = self.recorder.lost_addresses();
        let mut catalog = Catalog::read(env.vm(), jni)?;
        let mirrors =
            catalog.entries.iter().map(|entry| self.id(jni, *entry.class)).collect::<Result<Vec<_>, _>>()?;
        for (entry, class) in catalog.entries.iter().zip(&mut catalog.classes) {
            class.loader =
                entry.loader.map(|loader| self.id(jni, catalog.loaders[loader])).transpose()?.flatten();
        }
        let loaders = match self.kept_by_loaders.take() {
            None => self.loaders(jni, &catalog, &mirrors)?,
            Some(kept) => {
                // Only the pins have tags here, so a class that is newer than they are has no name.
                let pins = self.recorder.tagged as ObjectId;
                must_restart |=
                    self.recorder.graph.classes().iter().any(|class| (pins..NO_CLASS).contains(class));
                let defining: HashSet<_> = catalog.classes.iter().filter_map(|class| class.loader).collect();
                let link = links::nameless(LinkKind::ClassData);
                for (loader, to) in kept.into_iter().filter(|(loader, _)| !defining.contains(loader)) {
                    self.recorder.graph.add_edge(loader, Edge { to, link })?;
                }
                catalog.loaders.clone()
            }
        };
        let mut add_edge = |jni: &Jni<'_>, holder: Object<'_>, via: Via<'_>, held: Object<'_>| {
            match (self.id(jni, holder)?, self.id(jni, held)?) {
                (Some(holder), Some(to)) => {
                    let link = self.recorder.links.unreported(via);
                    self.recorder.graph.add_edge(holder, Edge { to, link })?;
                }
                (Some(_), None) => must_restart |= can_hold_the_programs_objects(via),
                (None, _) => {}
            }
            Ok(())
        };
        let sees_call_sites = unreported::references(env, jni, &catalog, limits, &mut add_edge)?;
        unreported::borrowed_classes(env, jni, &loaders, &mut add_edge)?;
        for (thread, method) in self.recorder.running.take() {
            jni.frame(|jni| {
                let Some((class, _)) = env.describe_method(jni, method) else { return Ok(()) };
                let Some(to) = self.id(jni, *class)? else {
                    must_restart = true;
                    return Ok(());
                };
                Ok::<_, Failure>(self.recorder.graph.add_edge(
                    thread,
                    Edge { to, link: self.recorder.links.frame(LinkKind::RunningMethod, Some(method)) },
                )?)
            })?;
        }
        if must_restart {
            return Ok(None);
        }
        if !self.pins.is_empty() {
            self.walk()?;
        }
        let allocations = self.request.allocations(std::mem::take(&mut self.recorder.samples).into_iter())?;
        let snapshot = assembly::snapshot(
            env,
            jni,
            self.recorder,
            catalog,
            &mirrors,
            self.request.generations,
            sees_call_sites,
        )?;
        Ok(Some(SnapshotBuilder { allocations, ..snapshot }))
    }

    /// The loaders that have defined classes, and the others that the walk came across.
    fn loaders<'f>(
        &self,
        jni: &Jni<'f>,
        catalog: &Catalog<'f>,
        mirrors: &[Option<ObjectId>],
    ) -> Result<Vec<Object<'f>>, Failure> {
        let classes = catalog.table().matching(&Pattern::new("java.lang.ClassLoader"), true);
        let classes: FixedBitSet =
            classes.ones().filter_map(|class| Some(mirrors[class]? as usize)).collect();
        let known =
            catalog.loaders.iter().map(|&loader| self.env.tag(loader)).collect::<Result<HashSet<_>, _>>()?;
        let loaders =
            (0..).zip(self.recorder.graph.classes()).filter(|&(_, &class)| classes.contains(class as usize));
        let others =
            loaders.map(|(id, _)| Mark::walked(id, &self.recorder.ages).0).filter(|tag| !known.contains(tag));
        let others = self.env.objects_with_tags(jni, &others.collect::<Vec<_>>())?;
        Ok(catalog.loaders.iter().copied().chain(others.into_iter().map(|(loader, _)| loader)).collect())
    }

    /// After the walk: an object's id, if it has one or a second walk can give it one.
    fn id(&mut self, jni: &Jni<'_>, object: Object<'_>) -> Result<Option<ObjectId>, Failure> {
        if self.recorder.has_untagged() {
            Ok(Mark(self.env.tag(object)?).id())
        } else {
            self.pin(jni, object).map(Some)
        }
    }

    /// Returns an object's id. If it has none yet, the next walk will reach it.
    fn pin(&mut self, jni: &Jni<'_>, object: Object<'_>) -> Result<ObjectId, Failure> {
        let mark = Mark(self.env.tag(object)?);
        if let Some(id) = mark.id() {
            return Ok(id);
        }
        let id = self.recorder.add_tagged(mark)?;
        self.request.limits.check_memory(self.recorder.bytes())?;
        self.pins.try_reserve(1)?;
        self.pins.push(jni.global(object)?);
        self.env.set_tag(object, Mark::pinned(id, mark.age()).0)?;
        Ok(id)
    }
}

/// Whether a new reference of this kind, to an object that the walk has not seen, makes the capture start again.
/// The other kinds lead only to a class that is newer than the walk, or to what the JDK has just cached about one.
fn can_hold_the_programs_objects(via: Via<'_>) -> bool {
    matches!(
        via,
        Via::Field(_, "classValueMap" | "classData") | Via::Other(LinkKind::CallSites | LinkKind::Loader)
    )
}
