//! What runs inside the pause: it writes down each reference, and nothing more.

use heapsets_analysis::memory::{EVALUATION_BYTES, JVM_WALK_BYTES, TAG_BYTES};
use heapsets_bindings::{Env, Flow, Method, Reference, Source};
use heapsets_engine::heap::{Edge, GraphBuilder, GraphFull, LinkId, LinkKind, ObjectId, Root, RootKind};
use heapsets_hotspot::contents::{ContentReader, Contents, Wanted};
use heapsets_hotspot::heap_walk::Visit;
use rustc_hash::FxHashSet;

use super::addresses::AddressTable;
use super::links::{self, Links};
use super::marks::Mark;
use super::optimised_away::OptimisedAway;
use super::running::RunningMethods;
use crate::capture::blind_spots::Frames;

/// This many objects get a tag even when their address would do. The JVM looks every object up in its hash table of
/// tags. At this size it makes that table 76 times larger, so that the look-ups are fast.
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
    /// The index and the id of each sampled object.
    pub samples: Vec<(usize, ObjectId)>,
    pub contents: Contents,
    content_reader: Option<ContentReader>,
    wanted: Wanted,
    /// Threads with the methods that they are running.
    pub running: RunningMethods,
    /// It is known once the first walk has ended.
    pub frames: Frames,
    optimised_away: OptimisedAway,
    /// The roots are those of the first walk; a later one starts only from pins.
    has_roots: bool,
    /// The latest root that may be a thread, whose frames follow it.
    thread: Option<ObjectId>,
    /// The thread whose frames are being reported, and what they have held so far.
    current_stack: (Option<ObjectId>, FxHashSet<(ObjectId, LinkId)>),
    /// The number of objects that have a tag.
    pub tagged: u64,
    /// Whether objects that nobody looks up after the walk go without a tag.
    pub by_address: bool,
    /// The objects of the first walk, as far as their addresses are known.
    addresses: AddressTable,
    /// Whether a callback came without addresses.
    lacked_addresses: bool,
}

impl Recorder {
    pub fn new(env: &Env, by_address: bool, optimised_away: OptimisedAway, wanted: Wanted) -> Self {
        Self {
            optimised_away,
            by_address,
            graph: GraphBuilder::default(),
            links: Links::new(),
            roots: Vec::new(),
            ages: Vec::new(),
            samples: Vec::new(),
            contents: Contents::new(wanted),
            content_reader: ContentReader::of(env, wanted),
            wanted,
            running: RunningMethods::default(),
            frames: Frames::default(),
            has_roots: false,
            thread: None,
            current_stack: Default::default(),
            tagged: 0,
            addresses: AddressTable::default(),
            lacked_addresses: false,
        }
    }

    /// An estimate of the native memory that the capture will need, the JVM's included.
    pub fn bytes(&self) -> u64 {
        let own = self.graph.bytes()
            + self.addresses.bytes()
            + size_of_val(&self.ages[..])
            + self.contents.bytes()
            + size_of_val(&self.roots[..]);
        own as u64
            + self.graph.classes().len() as u64 * (JVM_WALK_BYTES + EVALUATION_BYTES)
            + self.tagged * TAG_BYTES
    }

    /// Whether some objects are known only by their address in the walk.
    pub fn has_untagged(&self) -> bool {
        self.graph.classes().len() as u64 > self.tagged
    }

    /// Whether such an object may have been recorded twice, because a callback had no addresses.
    pub fn lost_addresses(&self) -> bool {
        self.lacked_addresses && self.has_untagged()
    }

    /// Call it after each walk.
    pub fn end_walk(&mut self) -> Result<(), GraphFull> {
        let Self { optimised_away, addresses, graph, roots, links, .. } = self;
        if !std::mem::replace(&mut self.has_roots, true) {
            self.frames = optimised_away.add_to(addresses, graph, roots, links)?;
        }
        Ok(())
    }

    /// The object that was at this address in the first walk.
    pub fn object_at(&self, address: usize) -> Option<ObjectId> {
        self.addresses.get(address)
    }

    /// Gives an id to an object whose mark has none, and is about to get it.
    pub fn add_tagged(&mut self, mark: Mark) -> Result<ObjectId, GraphFull> {
        let id = self.graph.add_object(NO_CLASS, 0)?;
        self.tagged += 1;
        if mark.age() != 0 {
            self.ages.try_reserve(id as usize + 1 - self.ages.len())?;
            self.ages.resize(id as usize, 0);
            self.ages.push(mark.age());
        }
        if let Some(index) = mark.sample() {
            self.samples.try_reserve(1)?;
            self.samples.push((index, id));
        }
        Ok(id)
    }

    #[inline]
    pub fn record(&mut self, visit: Visit<'_>) -> Result<Flow, GraphFull> {
        self.optimised_away.read_stacks(&visit);
        if Mark(visit.reference.class_tag).has_stack_chunks() && !self.has_roots {
            self.optimised_away.read_chunk(&visit);
        }
        let Visit { addresses, is_half_built, .. } = visit;
        let Reference { source, holder, class_tag, holder_class_tag, size, .. } = visit.reference;
        let tag = &mut *visit.reference.tag;
        let mark = Mark(*tag);
        self.lacked_addresses |= addresses.is_none();
        let holder = match holder {
            Some(holder) => Mark(holder).id().or_else(|| self.addresses.get(addresses?.holder?)),
            None => self.unmounted_thread(source),
        };
        let is_pin = source == Source::JniGlobal && mark.is_pinned();
        if holder.is_none() && self.has_roots && !is_pin {
            if source.precedes_frames() {
                self.thread = mark.id();
            }
            return Ok(Flow::Skip);
        }
        let address = addresses.map(|addresses| addresses.object).filter(|_| !self.has_roots);
        let needs_no_tag = self.by_address
            && mark.0 == 0
            && Mark(class_tag).has_untagged_instances()
            && self.tagged >= MIN_TAGS;
        let (object, is_queued) = match (address.filter(|_| needs_no_tag), mark.id()) {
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
            None => self.root(source, object)?,
        }
        if Mark(holder_class_tag).has_contents()
            && let (Some(reader), Some(holder), Source::Field(_)) = (&mut self.content_reader, holder, source)
        {
            reader.read_text(&visit, holder, &mut self.contents)?;
        }
        if is_queued {
            return Ok(Flow::Skip);
        }
        if Mark(class_tag).has_contents()
            && let Some(reader) = &mut self.content_reader
        {
            reader.read_object(&visit, object, &mut self.contents)?;
        }
        self.graph.set_size(object, size);
        address.filter(|_| !needs_no_tag).map_or(Ok(()), |address| self.addresses.insert(address, object))?;
        if is_half_built && let Some(class) = Mark(class_tag).id() {
            self.graph.set_class(object, class);
        }
        Ok(Flow::Follow)
    }

    /// The object's id, and whether it had one already.
    #[inline]
    fn by_address(&mut self, address: usize) -> Result<(ObjectId, bool), GraphFull> {
        if let Some(object) = self.addresses.get(address) {
            return Ok((object, true));
        }
        let object = self.graph.add_object(NO_CLASS, 0)?;
        self.addresses.insert(address, object).map(|()| (object, false))
    }

    /// The frames of an unmounted virtual thread are reported like roots, but last only as long as it does.
    fn unmounted_thread(&self, source: Source) -> Option<ObjectId> {
        let Source::Frame { thread, .. } = source else { return None };
        Mark(thread).id().filter(|&thread| Some(thread) != self.thread)
    }

    fn edge(&mut self, holder: ObjectId, source: Source, to: ObjectId) -> Result<(), GraphFull> {
        if let Some((method, kind)) = source.frame() {
            let link = self.frame(holder, method, kind, to)?;
            return link.map_or(Ok(()), |link| self.graph.add_edge(holder, Edge { to, link }));
        }
        let link = match source {
            Source::Class => {
                self.graph.set_class(holder, to);
                return Ok(());
            }
            Source::Field(index) => links::FIELD | index,
            Source::StaticField(index) => links::STATIC_FIELD | index,
            Source::ArrayElement => return self.element(holder, to),
            Source::ClassLoader => links::nameless(LinkKind::Loader),
            Source::Supertype => links::nameless(LinkKind::Supertype),
            Source::ConstantPool => links::nameless(LinkKind::ConstantPool),
            _ => links::nameless(LinkKind::ClassData),
        };
        self.graph.add_edge(holder, Edge { to, link })
    }

    fn element(&mut self, array: ObjectId, to: ObjectId) -> Result<(), GraphFull> {
        let edge = Edge { to, link: links::nameless(LinkKind::Element) };
        if self.wanted.holders && self.graph.is_repeat(array, edge) {
            self.contents.repeated_elements.try_reserve(1)?;
            *self.contents.repeated_elements.entry(array).or_default() += 1;
        }
        self.graph.add_edge(array, edge)
    }

    fn root(&mut self, source: Source, object: ObjectId) -> Result<(), GraphFull> {
        let kind = match (source.frame(), self.thread) {
            (Some((method, kind)), Some(thread)) => {
                let Some(link) = self.frame(thread, method, kind, object)? else { return Ok(()) };
                RootKind::Frame { thread, link }
            }
            _ => source.root_kind(),
        };
        if source.precedes_frames() {
            self.thread = Some(object);
        }
        self.roots.try_reserve(1)?;
        self.roots.push(Root { object, kind });
        Ok(())
    }

    /// The link for a reference from a frame. Gives `None` for a repeat: the JVM reports the constants of compiled
    /// code once for each of its frames.
    fn frame(
        &mut self,
        thread: ObjectId,
        method: Option<Method>,
        kind: LinkKind,
        to: ObjectId,
    ) -> Result<Option<LinkId>, GraphFull> {
        let (link, (current, held)) = (self.links.frame(kind, method), &mut self.current_stack);
        if current.replace(thread) != Some(thread) {
            *held = FxHashSet::default();
        }
        held.try_reserve(1)?;
        if !held.insert((to, link)) {
            return Ok(None);
        }
        method.map_or(Ok(()), |method| self.running.add(thread, method))?;
        Ok(Some(link))
    }
}
