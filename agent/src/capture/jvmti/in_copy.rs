//! The walk of the `jvmti` walker in a forked copy. Its recording goes back to the JVM; see `transfer`.
//!
//! The tags and method ids that the walk makes exist only in the copy. So the copy reads from memory what the
//! walker would otherwise look up by them: the names of methods and threads, and what class loaders keep.

use std::collections::HashMap;

use heapsets_bindings::{Env, Flow};
use heapsets_engine::heap::{Edge, GraphBuilder, Link, LinkKind, ObjectId, Root};
use heapsets_hotspot::Deoptimise;
use heapsets_hotspot::direct::{Inspector, Stop};
use heapsets_hotspot::forked_walk::{CopiedHeap, Forkable, NoFork, WorkInCopy};
use heapsets_hotspot::heap_walk::Visit;
use heapsets_os::fork::Parent;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::recorder::Recorder;
use super::transfer;
use crate::capture::blind_spots::Frames;
use crate::capture::failure::{CopyFault, Failure};
use crate::capture::fork::{Reserve, Sender, Watcher};
use crate::capture::limits::{CALLBACKS_PER_CHECK, Limits};

/// What the copy has found besides the graph.
#[derive(Serialize, Deserialize)]
pub struct Inspection {
    links: Vec<Link>,
    roots: Vec<Root>,
    ages: Vec<u32>,
    samples: Vec<(usize, ObjectId)>,
    frames: Frames,
    pub thread_names: HashMap<ObjectId, String>,
    /// Class loaders, each with another loader or a class that it keeps.
    pub kept_by_loaders: Vec<(ObjectId, ObjectId)>,
}

/// Has a copy make the first walk, and leaves `recorder` as if it had been made here.
pub fn walk(
    env: &Env,
    jvm: &Forkable,
    deoptimise: Deoptimise,
    recorder: &mut Recorder,
    limits: &Limits,
) -> Result<Inspection, Failure> {
    let inspector = Inspector::of(env).ok_or(CopyFault::NotMade(NoFork::UnknownJvm))?;
    let mut work = InCopy {
        recorder,
        limits,
        inspector,
        sender: None,
        callbacks: 0,
        special: Vec::new(),
        failure: None,
    };
    let reserve = Reserve::measure();
    let child = jvm.follow_references(env, deoptimise, &mut work)?.map_err(CopyFault::from)?;
    recorder.graph = GraphBuilder::default();
    let mut inspection: Inspection =
        Watcher::new(child, reserve, limits).result(|part| transfer::receive(recorder, part))?;
    recorder.frames = inspection.frames;
    recorder.links.table = std::mem::take(&mut inspection.links);
    recorder.roots = std::mem::take(&mut inspection.roots);
    recorder.ages = std::mem::take(&mut inspection.ages);
    recorder.samples = std::mem::take(&mut inspection.samples);
    recorder.running.take();
    Ok(inspection)
}

struct InCopy<'a> {
    recorder: &'a mut Recorder,
    limits: &'a Limits,
    inspector: Inspector,
    /// It is there once the copy exists.
    sender: Option<Sender<'a>>,
    callbacks: u32,
    /// The addresses of classes, loaders and threads.
    special: Vec<usize>,
    failure: Option<Failure>,
}

impl WorkInCopy for InCopy<'_> {
    fn begin(&mut self, parent: &'static Parent) {
        self.sender = Some(Sender::new(parent, self.limits));
    }

    #[inline]
    fn visit(&mut self, visit: Visit<'_>) -> Flow {
        self.record(visit).unwrap_or_else(|failure| {
            self.failure = Some(failure);
            Flow::Stop
        })
    }

    fn finish(&mut self, outcome: heapsets_bindings::Result<()>, heap: CopiedHeap) {
        let Some(mut sender) = self.sender.take() else { return };
        let walked = self.failure.take().map_or(outcome.map_err(Failure::from), Err);
        let inspection = walked.and_then(|()| self.inspect(&mut sender));
        heap.release();
        sender.heap_released();
        sender.finish(inspection.and_then(|it| transfer::send(self.recorder, &sender).map(|()| it)));
    }
}

impl InCopy<'_> {
    #[inline]
    fn record(&mut self, visit: Visit<'_>) -> Result<Flow, Failure> {
        self.callbacks = self.callbacks.wrapping_add(1);
        if let Some(sender) =
            self.sender.as_mut().filter(|_| self.callbacks.is_multiple_of(CALLBACKS_PER_CHECK))
        {
            sender.report_progress(self.recorder.bytes())?;
        }
        let special = visit.addresses.filter(|_| !Mark(visit.reference.class_tag).has_untagged_instances());
        let flow = self.recorder.record(visit)?;
        if let Some(at) = special.filter(|_| flow == Flow::Follow) {
            self.special.try_reserve(1)?;
            self.special.push(at.object);
        }
        Ok(flow)
    }

    fn inspect(&mut self, sender: &mut Sender<'_>) -> Result<Inspection, Failure> {
        let Self { recorder, inspector, .. } = self;
        recorder.end_walk()?;
        let (mut thread_names, mut kept_by_loaders) = (HashMap::new(), Vec::new());
        for addresses in self.special.chunks(Inspector::BATCH) {
            sender.report_progress(recorder.bytes())?;
            let found = inspector.describe(addresses).map_err(unreadable)?;
            thread_names.try_reserve(found.thread_names.len())?;
            thread_names.extend(
                found.thread_names.into_iter().filter_map(|(at, name)| Some((recorder.object_at(at)?, name))),
            );
            let ids = |(loader, kept)| recorder.object_at(loader).zip(recorder.object_at(kept));
            kept_by_loaders.extend(found.kept_by_loaders.into_iter().filter_map(ids));
        }
        let mut methods = inspector.methods().map_err(unreadable)?;
        for (thread, method) in recorder.running.take() {
            if let Some(to) = methods(method).and_then(|(mirror, _)| recorder.object_at(mirror)) {
                let link = recorder.links.frame(LinkKind::RunningMethod, Some(method));
                recorder.graph.add_edge(thread, Edge { to, link })?;
            }
        }
        recorder.links.name_frames(|method| Ok(methods(method).map(|(_, name)| name)))?;
        Ok(Inspection {
            links: std::mem::take(&mut recorder.links.table),
            roots: std::mem::take(&mut recorder.roots),
            ages: std::mem::take(&mut recorder.ages),
            samples: std::mem::take(&mut recorder.samples),
            frames: recorder.frames,
            thread_names,
            kept_by_loaders,
        })
    }
}

fn unreadable(stop: Stop) -> Failure {
    Failure::InCopy(format!("the forked copy cannot read the JVM's threads and class loaders: {stop:?}"))
}
