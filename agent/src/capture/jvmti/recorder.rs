//! What runs inside the pause: it writes down each reference, and nothing more.

use heapsets_analysis::memory::{EVALUATION_BYTES, JVM_WALK_BYTES, TAG_BYTES};
use heapsets_bindings::{Flow, Method, Reference, Source};
use heapsets_engine::heap::{Edge, GraphBuilder, GraphFull, LinkKind, ObjectId, Root, RootKind};
use rustc_hash::FxHashSet;

use super::addresses::AddressTable;
use super::marks::Mark;
use super::raw_links;
use crate::capture::links::{self, Links};

/// The JVM looks every object up in its table of tags. With this many it grows that table 76-fold, which
/// makes the chains short.
const MIN_TAGS: u64 = 6500;
/// Stands for the class of an object that has not reported one, as class objects never do.
pub const NO_CLASS: ObjectId = ObjectId::MAX;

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
    tagged: u64,
    untagged: AddressTable,
    /// Whether a callback came without addresses.
    lacked_addresses: bool,
}

impl Recorder {
    pub fn new() -> Self {
        let (graph, roots, ages, running, untagged) = Default::default();
        let links = raw_links::new_table();
        Self {
            graph,
            links,
            roots,
            ages,
            running,
            has_roots: false,
            thread: None,
            tagged: 0,
            untagged,
            lacked_addresses: false,
        }
    }

    /// An estimate of the native memory that the capture will need, the JVM's included.
    pub fn bytes(&self) -> u64 {
        let own = self.graph.bytes()
            + self.untagged.bytes()
            + size_of_val(&self.ages[..])
            + size_of_val(&self.roots[..]);
        own as u64
            + self.graph.classes().len() as u64 * (JVM_WALK_BYTES + EVALUATION_BYTES)
            + self.tagged * TAG_BYTES
    }

    /// Whether some objects are known only by their address in the walk.
    pub fn has_untagged(&self) -> bool {
        self.graph.classes().len() as u64 > self.tagged
    }

    /// Whether such objects may have gone unrecognised.
    pub fn lost_addresses(&self) -> bool {
        self.lacked_addresses && self.has_untagged()
    }

    /// Gives an id to an object whose mark has none, and is about to get it.
    pub fn add_tagged(&mut self, mark: Mark) -> Result<ObjectId, GraphFull> {
        let id = self.graph.add_object(NO_CLASS, 0)?;
        self.tagged += 1;
        if mark.age() != 0 {
            self.ages.try_reserve(id as usize + 1 - self.ages.len()).map_err(|_| GraphFull::Memory)?;
            self.ages.resize(id as usize, 0);
            self.ages.push(mark.age());
        }
        Ok(id)
    }

    #[inline]
    pub fn record(&mut self, reference: Reference<'_>) -> Result<Flow, GraphFull> {
        let Reference { source, holder, tag, class_tag, size, addresses, is_half_built } = reference;
        let mark = Mark(*tag);
        self.lacked_addresses |= addresses.is_none();
        let holder = match holder {
            Some(holder) => Mark(holder).id().or_else(|| self.untagged.get(addresses?.holder?)),
            None => self.unmounted_thread(source),
        };
        let is_pin = source == Source::JniGlobal && mark.is_pinned();
        if holder.is_none() && self.has_roots && !is_pin {
            if matches!(source, Source::Thread | Source::Other) {
                self.thread = mark.id();
            }
            return Ok(Flow::Skip);
        }
        let address = addresses
            .map(|addresses| addresses.object)
            .filter(|_| mark.0 == 0 && Mark(class_tag).spares_instances() && self.tagged >= MIN_TAGS);
        let (object, is_queued) = match (address, mark.id()) {
            (Some(address), _) => self.by_address(address)?,
            (None, Some(object)) => {
                *tag = if is_pin { mark.unpinned() } else { mark }.queued().0;
                (object, mark.is_queued())
            }
            (None, None) => {
                let object = self.add_tagged(mark)?;
                *tag = Mark::walked(object, &self.ages).0;
                (object, false)
            }
        };
        match holder {
            Some(holder) => self.edge(holder, source, object)?,
            None if is_pin => {}
            None => self.root(source, object),
        }
        if is_queued {
            return Ok(Flow::Skip);
        }
        self.graph.set_size(object, size);
        if is_half_built && let Some(class) = Mark(class_tag).id() {
            self.graph.set_class(object, class);
        }
        Ok(Flow::Follow)
    }

    /// The object's id, and whether it had one already.
    #[inline]
    fn by_address(&mut self, address: usize) -> Result<(ObjectId, bool), GraphFull> {
        if let Some(object) = self.untagged.get(address) {
            return Ok((object, true));
        }
        let object = self.graph.add_object(NO_CLASS, 0)?;
        self.untagged.insert(address, object).map(|()| (object, false))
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
            Source::Field(index) => raw_links::FIELD | index,
            Source::StaticField(index) => raw_links::STATIC_FIELD | index,
            Source::Frame { method, is_jni, .. } => self.frame(holder, method, is_jni),
            Source::ArrayElement => raw_links::of_kind(LinkKind::Element),
            Source::ClassLoader => raw_links::of_kind(LinkKind::Loader),
            Source::Supertype => raw_links::of_kind(LinkKind::Supertype),
            Source::ConstantPool => raw_links::of_kind(LinkKind::ConstantPool),
            _ => raw_links::of_kind(LinkKind::ClassData),
        };
        self.graph.add_edge(holder, Edge { to, link })
    }

    fn root(&mut self, source: Source, object: ObjectId) {
        let kind = match (source, self.thread) {
            (Source::Frame { method, is_jni, .. }, Some(thread)) => {
                RootKind::Frame { thread, link: self.frame(thread, method, is_jni) }
            }
            _ => links::root_kind(source),
        };
        // A mounted virtual thread comes as "other".
        if matches!(source, Source::Thread | Source::Other) {
            self.thread = Some(object);
        }
        self.roots.push(Root { object, kind });
    }

    fn frame(&mut self, thread: ObjectId, method: Option<Method>, is_jni: bool) -> u32 {
        self.running.extend(method.map(|method| (thread, method)));
        self.links.local(method, is_jni)
    }
}
