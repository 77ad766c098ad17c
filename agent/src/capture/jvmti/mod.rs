//! The walker that lets FollowReferences report every edge. It works on any JVM and collector.
//!
//! A capture has three parts. Before the walk, the objects behind hidden references are pinned, so that
//! the walk reaches them. The walk records. After it the hidden references are read again, now as edges,
//! which catches those that were made in between.
//!
//! With a tag on every object, a second walk records what those lead to, and passes over the rest. With
//! addresses as identity, which is several times cheaper, no second walk can know the first one's objects.
//! Then the capture starts again, and in the end takes to tags.

mod addresses;
mod assembly;
mod marks;
mod raw_links;
mod recorder;
mod threads;

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;
use heapsets_analysis::memory::TAG_BYTES;
use heapsets_bindings::hotspot::HotSpot;
use heapsets_bindings::{Capability, Env, Global, Jni, Object, Reference, Vm};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{Edge, LinkKind, ObjectId, SnapshotBuilder};

use super::{Capture, Request, Traces, garbage, readings};
use crate::catalog::Catalog;
use crate::hidden::{self, Via};
use crate::limits::Failure;
use marks::Mark;
use raw_links::HiddenLinks;
use recorder::Recorder;

/// How often a capture by address is tried before one by tags.
const TRIES_BY_ADDRESS: usize = 2;
/// Instances of these are looked up after the walk, so they get a tag in any case.
const ALWAYS_TAGGED: [&str; 3] = ["java.lang.Class", "java.lang.ClassLoader", "java.lang.Thread"];

/// The tags of a capture, by which loaders, and threads that were not running, can be found.
pub struct Tags(Env);

impl Tags {
    pub fn id(&self, object: Object<'_>) -> Option<ObjectId> {
        Mark(self.0.tag(object).ok()?).id()
    }
}

pub fn capture(vm: Vm, jni: &mut Jni<'_>, request: Request<'_>) -> Result<Capture, Failure> {
    for attempt in 0.. {
        let env = vm.new_env(&[Capability::TagObjects])?;
        // On JDK 8 every new exception is a new hidden reference.
        let by_address = HotSpot::of(&env).filter(|_| attempt < TRIES_BY_ADDRESS && env.java_version() > 8);
        let mut walker =
            Walker { env: &env, request, by_address, recorder: Recorder::new(), pins: Vec::new() };
        jni.frame(|jni| walker.copy_ages(jni))?;
        garbage::candidates(&env, jni, request, |jni, object| walker.pin(jni, object).map(drop))?;
        let known = request.pin_known(jni, |jni, object| walker.pin(jni, object))?;
        let readings = readings::before_walk(&env, jni, request, |jni, object| walker.pin(jni, object))?;
        jni.frame(|jni| walker.prepare(jni))?;
        let threads = jni.frame(|jni| walker.read_stacks(jni))?;
        walker.walk()?;
        if let Some(mut snapshot) = jni.frame(|jni| walker.finish(jni))? {
            (snapshot.readings, snapshot.thread_names) = (readings, threads);
            threads::add_names(&env, jni, &mut snapshot, request.limits);
            return Ok(Capture { snapshot, known, traces: Traces::Tags(Tags(env)) });
        }
    }
    unreachable!("a capture by tags is never repeated")
}

struct Walker<'a> {
    env: &'a Env,
    request: Request<'a>,
    by_address: Option<&'static HotSpot>,
    recorder: Recorder,
    /// Roots of our own making, which the recorder discounts.
    pins: Vec<Global>,
}

impl Walker<'_> {
    /// A callback sees only its own environment's tags.
    fn copy_ages(&mut self, jni: &Jni<'_>) -> Result<(), Failure> {
        let closed = self.request.generations.closed(jni)?;
        self.request.limits.check_memory(closed.len() as u64 * TAG_BYTES)?;
        closed
            .into_iter()
            .try_for_each(|(object, number)| Ok(self.env.set_tag(object, Mark::aged(number).0)?))
    }

    /// Pins all classes and what they hide.
    fn prepare(&mut self, jni: &mut Jni<'_>) -> Result<(), Failure> {
        let catalog = Catalog::read(self.env.vm(), jni)?;
        let classes = catalog.table();
        let tagged = ALWAYS_TAGGED
            .iter()
            .fold(FixedBitSet::new(), |all, &name| &all | &classes.matching(&Pattern::new(name), true));
        for (id, entry) in catalog.entries.iter().enumerate() {
            self.pin(jni, *entry.class)?;
            if !tagged.contains(id) {
                self.env.set_tag(*entry.class, Mark(self.env.tag(*entry.class)?).sparing_instances().0)?;
            }
        }
        hidden::references(self.env, jni, &catalog, self.request.limits, &mut |jni, _, _, held| {
            self.pin(jni, held).map(drop)
        })
        .map(drop)
    }

    /// A running method keeps its class, whatever its frame refers to. Returns the threads' names.
    fn read_stacks(&mut self, jni: &Jni<'_>) -> Result<HashMap<ObjectId, String>, Failure> {
        let mut names = HashMap::new();
        for (thread, methods) in self.env.stacks(jni)? {
            let id = self.pin(jni, thread)?;
            self.recorder.running.extend(methods.into_iter().map(|method| (id, method)));
            names.extend(self.env.thread_name(jni, thread).ok().map(|name| (id, name)));
        }
        Ok(names)
    }

    /// Records all that the roots and pins reach and that is not recorded yet.
    fn walk(&mut self) -> Result<(), Failure> {
        let Self { env, recorder, by_address, .. } = self;
        self.request.limits.watch(|watch| {
            let record =
                |reference: Reference<'_>| watch.step(recorder.record(reference), || recorder.bytes());
            match by_address {
                Some(hotspot) => hotspot.follow_addresses(env, record),
                None => env.follow_references(record),
            }
        })?;
        recorder.has_roots = true;
        self.pins.clear();
        Ok(())
    }

    /// Returns nothing if the capture has to start again.
    fn finish(mut self, jni: &mut Jni<'_>) -> Result<Option<SnapshotBuilder>, Failure> {
        let (env, limits) = (self.env, self.request.limits);
        let mut is_stale = self.recorder.lost_addresses();
        let mut catalog = Catalog::read(env.vm(), jni)?;
        let mirrors =
            catalog.entries.iter().map(|entry| self.id(jni, *entry.class)).collect::<Result<Vec<_>, _>>()?;
        for (entry, class) in catalog.entries.iter().zip(&mut catalog.classes) {
            class.loader =
                entry.loader.map(|loader| self.id(jni, catalog.loaders[loader])).transpose()?.flatten();
        }
        let loaders = self.loaders(jni, &catalog, &mirrors)?;
        let mut hidden_links = HiddenLinks::default();
        let mut add_edge = |jni: &Jni<'_>, holder: Object<'_>, via: Via<'_>, held: Object<'_>| {
            match (self.id(jni, holder)?, self.id(jni, held)?) {
                (Some(holder), Some(to)) => {
                    let link = hidden_links.of(&mut self.recorder.links, via);
                    self.recorder.graph.add_edge(holder, Edge { to, link })?;
                }
                (Some(_), None) => is_stale |= can_hold_the_programs_objects(via),
                (None, _) => {}
            }
            Ok(())
        };
        let sees_call_sites = hidden::references(env, jni, &catalog, limits, &mut add_edge)?;
        hidden::borrowed_classes(env, jni, &loaders, &mut add_edge)?;
        for (thread, method) in std::mem::take(&mut self.recorder.running) {
            jni.frame(|jni| {
                let Some((class, _)) = env.describe_method(jni, method) else { return Ok(()) };
                let Some(to) = self.id(jni, *class)? else {
                    is_stale = true;
                    return Ok(());
                };
                Ok::<_, Failure>(
                    self.recorder
                        .graph
                        .add_edge(thread, Edge { to, link: self.recorder.links.running(method) })?,
                )
            })?;
        }
        if is_stale {
            return Ok(None);
        }
        if !self.pins.is_empty() {
            self.by_address = None;
            self.walk()?;
        }
        let heap = assembly::heap(
            env,
            jni,
            self.recorder,
            catalog,
            &mirrors,
            self.request.generations,
            sees_call_sites,
        )?;
        Ok(Some(heap))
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
        self.pins.push(jni.global(object)?);
        self.env.set_tag(object, Mark::pinned(id, mark.age()).0)?;
        Ok(id)
    }
}

/// The other hidden references that can appear during a capture lead to a class that is newer than the walk,
/// or to what the JDK has just cached about a class.
fn can_hold_the_programs_objects(via: Via<'_>) -> bool {
    matches!(
        via,
        Via::Field(_, "classValueMap" | "classData") | Via::Other(LinkKind::CallSites | LinkKind::Loader)
    )
}
