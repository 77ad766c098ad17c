//! The walker that lets FollowReferences report every edge. It works on any JVM and collector.
//!
//! A capture has three parts. Before the walk, the objects behind hidden references are pinned, so that
//! the walk reaches them. The walk records. After it the hidden references are read again, now as edges;
//! that second reading catches those made in between. What it finds new, and any garbage that is wanted,
//! gets a second walk, which passes over everything known.

mod assembly;
mod links;
mod marks;
mod recorder;

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Capability, Env, Flow, Global, Jni, Object, Tag, Vm};
use heapsets_engine::heap::{Edge, Heap, LinkKind, ObjectId};
use heapsets_engine::language::SetDefinition;
use heapsets_engine::{Pattern, needs};

use crate::catalog::Catalog;
use crate::generations::Generations;
use crate::hidden;
use crate::limits::{Failure, Limits, TAG_BYTES};
use marks::Mark;
use recorder::Recorder;

pub struct Capture {
    pub heap: Heap,
    pub warnings: Vec<String>,
    pub unseen: Vec<String>,
    /// Still has its tags, by which the threads that were not running can be found.
    env: Env,
    running_threads: HashMap<ObjectId, String>,
}

impl Capture {
    /// The names of those of `threads` that still exist.
    pub fn thread_names(&self, jni: &mut Jni<'_>, threads: &[ObjectId]) -> HashMap<ObjectId, String> {
        let mut names = self.running_threads.clone();
        let mark = |&thread: &ObjectId| Mark::walked(thread, &self.heap.generations.closed).0;
        let others: Vec<_> = threads.iter().filter(|thread| !names.contains_key(thread)).map(mark).collect();
        // A thread without its name is no reason to lose the report.
        let _ = jni.frame(|jni| {
            for (thread, tag) in self.env.objects_with_tags(jni, &others)? {
                names.extend(Mark(tag).id().zip(self.env.thread_name(jni, thread).ok()));
            }
            Ok::<_, Failure>(())
        });
        names
    }
}

pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    sets: &[SetDefinition],
    generations: &Generations,
    limits: &Limits,
) -> Result<Capture, Failure> {
    let env = vm.new_env(&[Capability::TagObjects])?;
    let mut walker = Walker { env: &env, limits, recorder: Recorder::default(), pins: Vec::new() };
    jni.frame(|jni| walker.copy_ages(jni, generations))?;
    let wants_garbage = jni.frame(|jni| walker.prepare(jni, sets))?;
    let running_threads = jni.frame(|jni| walker.read_stacks(jni))?;
    walker.walk()?;
    let (heap, sees_call_sites) = jni.frame(|jni| {
        let catalog = Catalog::read(vm, jni)?;
        let (mirrors, sees_call_sites) = walker.complete(jni, &catalog, wants_garbage, generations)?;
        Ok::<_, Failure>((
            assembly::heap(&env, jni, walker.recorder, catalog, &mirrors, generations)?,
            sees_call_sites,
        ))
    })?;
    let blind = "linked call sites cannot be read on this JVM; an object that only one of them holds is taken for garbage";
    Ok(Capture {
        heap,
        warnings: Vec::from_iter((!sees_call_sites).then(|| blind.to_owned())),
        unseen: hidden::unseen(&env, sees_call_sites),
        running_threads,
        env,
    })
}

struct Walker<'a> {
    env: &'a Env,
    limits: &'a Limits,
    recorder: Recorder,
    /// Roots of our own making, which the recorder discounts.
    pins: Vec<Global>,
}

impl Walker<'_> {
    /// A callback sees only its own environment's tags.
    fn copy_ages(&mut self, jni: &Jni<'_>, generations: &Generations) -> Result<(), Failure> {
        let closed = generations.closed(jni)?;
        self.limits.check_memory(closed.len() as u64 * TAG_BYTES)?;
        closed
            .into_iter()
            .try_for_each(|(object, number)| Ok(self.env.set_tag(object, Mark::aged(number).0)?))
    }

    /// Pins all classes and what they hide. Returns whether candidates for garbage were marked.
    fn prepare(&mut self, jni: &mut Jni<'_>, sets: &[SetDefinition]) -> Result<bool, Failure> {
        let catalog = Catalog::read(self.env.vm(), jni)?;
        for entry in &catalog.entries {
            self.pin(jni, *entry.class)?;
        }
        hidden::references(self.env, jni, &catalog, self.limits, &mut |jni, _, _, held| {
            self.pin(jni, held).map(drop)
        })?;
        if !sets.iter().any(|set| set.expression.mentions_unreachable()) {
            return Ok(false);
        }
        let classes = catalog.table();
        let mut wanted = sets
            .iter()
            .fold(FixedBitSet::new(), |all, set| &all | &needs::garbage(&set.expression, &classes));
        catalog.fillers().0.into_iter().for_each(|filler| wanted.remove(filler as usize));
        let mut mirrors = FixedBitSet::new();
        for class in wanted.ones() {
            mirrors.grow_and_insert(self.pin(jni, *catalog.entries[class].class)? as usize);
        }
        self.mark_candidates(&mirrors)?;
        Ok(true)
    }

    /// Marking before the walk keeps an object that is allocated in between from being taken for garbage.
    fn mark_candidates(&mut self, mirrors: &FixedBitSet) -> Result<(), Failure> {
        let Self { env, recorder, .. } = self;
        self.limits.watch(|watch| {
            env.iterate_heap(|class_tag, tag| {
                if Mark(class_tag).id().is_some_and(|mirror| mirrors.contains(mirror as usize)) {
                    recorder.mark_candidate(tag);
                }
                watch.step(Ok(Flow::Skip), || recorder.bytes())
            })
        })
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
        let Self { env, recorder, .. } = self;
        self.limits.watch(|watch| {
            env.follow_references(|reference| watch.step(recorder.record(reference), || recorder.bytes()))
        })?;
        recorder.has_roots = true;
        self.pins.clear();
        Ok(())
    }

    /// Returns the object of each class, and whether call sites could be read.
    fn complete(
        &mut self,
        jni: &mut Jni<'_>,
        catalog: &Catalog<'_>,
        wants_garbage: bool,
        generations: &Generations,
    ) -> Result<(Vec<ObjectId>, bool), Failure> {
        let mirrors =
            catalog.entries.iter().map(|entry| self.pin(jni, *entry.class)).collect::<Result<Vec<_>, _>>()?;
        let (env, limits, loaders) = (self.env, self.limits, self.loaders(jni, catalog, &mirrors)?);
        let mut add_edge = |jni: &Jni<'_>, holder: Object<'_>, via: hidden::Via<'_>, held: Object<'_>| {
            let (holder, edge) = (
                self.pin(jni, holder)?,
                Edge { to: self.pin(jni, held)?, link: self.recorder.links.hidden(via) },
            );
            Ok(self.recorder.graph.add_edge(holder, edge)?)
        };
        let sees_call_sites = hidden::references(env, jni, catalog, limits, &mut add_edge)?;
        hidden::borrowed_classes(env, jni, &loaders, &mut add_edge)?;
        for (thread, method) in std::mem::take(&mut self.recorder.running) {
            jni.frame(|jni| {
                let Some((class, _)) = self.env.describe_method(jni, method) else { return Ok(()) };
                let edge = Edge {
                    to: self.pin(jni, *class)?,
                    link: self.recorder.links.frame(LinkKind::RunningMethod, Some(method)),
                };
                Ok::<_, Failure>(self.recorder.graph.add_edge(thread, edge)?)
            })?;
        }
        if wants_garbage {
            let marks: Vec<Tag> =
                (0..generations.names().len() as Tag).map(|age| Mark::aged(age).candidate().0).collect();
            jni.frame(|jni| {
                let garbage = self.env.objects_with_tags(jni, &marks)?;
                // A frame of its own, as -Xcheck:jni counts the references in the current one.
                jni.frame(|jni| {
                    garbage.into_iter().try_for_each(|(object, _)| self.pin(jni, object).map(drop))
                })
            })?;
        }
        if !self.pins.is_empty() {
            self.walk()?;
        }
        Ok((mirrors, sees_call_sites))
    }

    /// The loaders that have defined classes, and the others that the walk came across.
    fn loaders<'f>(
        &self,
        jni: &Jni<'f>,
        catalog: &Catalog<'f>,
        mirrors: &[ObjectId],
    ) -> Result<Vec<Object<'f>>, Failure> {
        let classes = catalog.table().matching(&Pattern::new("java.lang.ClassLoader"), true);
        let classes: FixedBitSet = classes.ones().map(|class| mirrors[class] as usize).collect();
        let known =
            catalog.loaders.iter().map(|&loader| self.env.tag(loader)).collect::<Result<HashSet<_>, _>>()?;
        let loaders =
            (0..).zip(self.recorder.graph.classes()).filter(|&(_, &class)| classes.contains(class as usize));
        let others =
            loaders.map(|(id, _)| Mark::walked(id, &self.recorder.ages).0).filter(|tag| !known.contains(tag));
        let others = self.env.objects_with_tags(jni, &others.collect::<Vec<_>>())?;
        Ok(catalog.loaders.iter().copied().chain(others.into_iter().map(|(loader, _)| loader)).collect())
    }

    /// Returns an object's id. If it has none yet, the next walk will reach it.
    fn pin(&mut self, jni: &Jni<'_>, object: Object<'_>) -> Result<ObjectId, Failure> {
        let mark = Mark(self.env.tag(object)?);
        if let Some(id) = mark.id() {
            return Ok(id);
        }
        let id = self.recorder.add(mark)?;
        self.limits.check_memory(self.recorder.bytes())?;
        self.pins.push(jni.global(object)?);
        self.env.set_tag(object, Mark::pinned(id, mark.age()).0)?;
        Ok(id)
    }
}
