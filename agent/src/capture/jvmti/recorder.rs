//! What runs inside the pause: it writes down each reference, and nothing more.

use heapsets_bindings::{Flow, Method, Reference, Source, Tag};
use heapsets_engine::heap::{Edge, GraphBuilder, GraphFull, LinkKind, ObjectId, Root, RootKind};
use rustc_hash::FxHashSet;

use super::links::{self, Links};
use super::marks::Mark;
use crate::limits::TAG_BYTES;

/// What an object costs besides its tag and its place in the graph: the JVM's stack of objects to visit,
/// and later the searches of the evaluation.
const WORKING_BYTES: u64 = 20;
/// Stands for the class of an object that has not reported one, as class objects never do.
pub const NO_CLASS: ObjectId = ObjectId::MAX;

#[derive(Default)]
pub struct Recorder {
    /// An object's class is, for now, the id of its class object.
    pub graph: GraphBuilder,
    pub links: Links,
    pub roots: Vec<Root>,
    /// By object, as far as the last one that has an age.
    pub ages: Vec<u32>,
    /// Threads with the methods that they are running.
    pub running: FxHashSet<(ObjectId, Method)>,
    /// The roots are those of the first walk; a later one starts only from pins.
    pub has_roots: bool,
    /// The latest root that may be a thread, whose frames follow it.
    thread: Option<ObjectId>,
    candidates: u64,
}

impl Recorder {
    /// An estimate of the native memory that the capture will need, the JVM's included.
    pub fn bytes(&self) -> u64 {
        let objects = self.graph.object_count() as u64;
        let own = self.graph.bytes() + size_of_val(&self.ages[..]) + size_of_val(&self.roots[..]);
        own as u64 + objects * (TAG_BYTES + WORKING_BYTES) + self.candidates * TAG_BYTES
    }

    /// Gives an id to an object whose mark has none.
    pub fn add(&mut self, mark: Mark) -> Result<ObjectId, GraphFull> {
        let id = self.graph.add_object(NO_CLASS, 0)?;
        if mark.is_candidate() {
            self.candidates -= 1;
        }
        if mark.age() != 0 {
            self.ages.try_reserve(id as usize + 1 - self.ages.len()).map_err(|_| GraphFull::Memory)?;
            self.ages.resize(id as usize, 0);
            self.ages.push(mark.age());
        }
        Ok(id)
    }

    pub fn mark_candidate(&mut self, tag: &mut Tag) {
        if Mark(*tag).id().is_none() {
            *tag = Mark(*tag).candidate().0;
            self.candidates += 1;
        }
    }

    pub fn record(&mut self, reference: Reference<'_>) -> Result<Flow, GraphFull> {
        let Reference { source, holder, tag, size, .. } = reference;
        let mut mark = Mark(*tag);
        let holder = holder.and_then(|holder| Mark(holder).id()).or(self.unmounted_thread(source));
        let is_pin = source == Source::JniGlobal && mark.is_pinned();
        if holder.is_none() && self.has_roots && !is_pin {
            if matches!(source, Source::Thread | Source::Other) {
                self.thread = mark.id();
            }
            return Ok(Flow::Skip);
        }
        let object = match mark.id() {
            Some(object) => object,
            None => {
                let object = self.add(mark)?;
                mark = Mark::pinned(object, mark.age()).unpinned();
                object
            }
        };
        match holder {
            Some(holder) => self.edge(holder, source, object)?,
            None if is_pin => mark = mark.unpinned(),
            None => self.root(source, object),
        }
        *tag = mark.queued().0;
        if mark.is_queued() {
            return Ok(Flow::Skip);
        }
        self.graph.set_size(object, size);
        Ok(Flow::Follow)
    }

    /// The frames of an unmounted virtual thread are reported like roots, but last only as long as it does.
    fn unmounted_thread(&self, source: Source) -> Option<ObjectId> {
        let Source::Frame { thread, .. } = source else { return None };
        Mark(thread).id().filter(|&thread| Some(thread) != self.thread)
    }

    fn edge(&mut self, holder: ObjectId, source: Source, to: ObjectId) -> Result<(), GraphFull> {
        let link = match source {
            Source::Class => {
                self.graph.set_class(holder, to);
                return Ok(());
            }
            Source::Field(index) => links::FIELD | index,
            Source::StaticField(index) => links::STATIC_FIELD | index,
            Source::Frame { method, is_jni, .. } => self.frame(holder, method, is_jni),
            Source::ArrayElement => links::of_kind(LinkKind::Element),
            Source::ClassLoader => links::of_kind(LinkKind::Loader),
            Source::Supertype => links::of_kind(LinkKind::Supertype),
            Source::ConstantPool => links::of_kind(LinkKind::ConstantPool),
            _ => links::of_kind(LinkKind::ClassData),
        };
        self.graph.add_edge(holder, Edge { to, link })
    }

    fn root(&mut self, source: Source, object: ObjectId) {
        let kind = match (source, self.thread) {
            (Source::Frame { method, is_jni, .. }, Some(thread)) => {
                RootKind::Frame { thread, link: self.frame(thread, method, is_jni) }
            }
            (Source::Thread, _) => RootKind::Thread,
            (Source::JniGlobal, _) => RootKind::JniGlobal,
            (Source::SystemClass, _) => RootKind::Class,
            (Source::Monitor, _) => RootKind::Monitor,
            _ => RootKind::Jvm,
        };
        // A mounted virtual thread comes as "other".
        if matches!(source, Source::Thread | Source::Other) {
            self.thread = Some(object);
        }
        self.roots.push(Root { object, kind });
    }

    fn frame(&mut self, thread: ObjectId, method: Option<Method>, is_jni: bool) -> u32 {
        self.running.extend(method.map(|method| (thread, method)));
        self.links.frame(if is_jni { LinkKind::JniLocal } else { LinkKind::Local }, method)
    }
}
