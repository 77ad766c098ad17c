//! The frames of virtual threads and other continuations, which lie in the heap as a list of stack chunks. What
//! they hold becomes edges of the virtual thread, or else of the continuation.
//!
//! A stack that cannot be read whole is left to the JVM. Then only what the JVM will not report is taken from it.

use heapsets_engine::heap::{LinkId, LinkKind, ObjectId};
use rustc_hash::FxHashSet;

use super::classes::{Classes, InstanceKind};
use super::methods::FrameMethods;
use super::record::{Record, Target};
use super::stop::{Stop, try_push};
use crate::frames::{ChunkLayout, Contents, Coverage, Role, Sites};
use crate::memory::Memory;

/// Each chunk has a frame, and no stack has so many. A wrong layout could make the list endless.
const MAX_CHUNKS: usize = 1 << 22;
/// What the JVM takes for each frame while it reports one stack. JDK 21 and 25 took 5.3 KB. It uses the same
/// memory again for the next stack.
const JVM_BYTES_PER_FRAME: usize = 6000;

#[derive(Default)]
pub struct Continuations {
    /// Whether a frame has stayed unseen in a way that the JVM does not make up for.
    pub has_gaps: bool,
    /// Edges that go after those that the JVM reports for their thread, so that a path prefers a variable.
    pub late_edges: Vec<(ObjectId, Target, LinkId)>,
    /// The addresses of the threads that have frames among the roots. Those are newer than any in their chunks.
    pub mounted: FxHashSet<usize>,
    /// The most frames that one stack has had.
    greatest_depth: usize,
    /// It is read when the first chunk is met.
    chunk_layout: Option<Option<ChunkLayout>>,
    contents: Contents,
    /// The objects to which the current stack has an edge already.
    held: FxHashSet<usize>,
}

/// The parts of the traversal that reading a stack adds to.
pub struct Graph<'t, 'a> {
    pub classes: &'t mut Classes<'a>,
    pub record: &'t mut Record,
    pub methods: &'t mut FrameMethods,
}

impl Continuations {
    /// The memory that the JVM needs for any of these stacks. On its way to one it can pass any other.
    pub fn bytes_for_jvm(&self) -> usize {
        self.greatest_depth * JVM_BYTES_PER_FRAME
    }

    /// Adds a continuation's frames to the object that is being expanded, which has the id `owner` and is at
    /// `address`. Returns whether they could be read whole.
    pub fn expand(
        &mut self,
        memory: &impl Memory,
        sites: Option<&mut Sites<'_>>,
        mut graph: Graph<'_, '_>,
        (owner, address, continuation): (ObjectId, usize, usize),
    ) -> Result<bool, Stop> {
        // This also finds the offset of the field.
        graph.classes.of_unchecked_address(memory, continuation)?;
        let tail = graph.classes.offsets.newest_chunk;
        let tail = tail.map(|tail| graph.classes.layout.objects.reference(memory, continuation + tail));
        let (Some(sites), Some(tail)) = (sites, tail) else {
            self.has_gaps = true;
            return Ok(false);
        };
        let coverage = self.read(memory, sites, &mut graph, tail)?;
        self.greatest_depth = self.greatest_depth.max(self.contents.depth);
        let Some(coverage) = coverage else {
            self.has_gaps = true;
            return Ok(false);
        };
        let is_whole = coverage == Coverage::Whole;
        self.add_edges(sites, graph, owner, is_whole, self.mounted.contains(&address))?;
        Ok(is_whole)
    }

    fn read(
        &mut self,
        memory: &impl Memory,
        sites: &mut Sites<'_>,
        graph: &mut Graph<'_, '_>,
        mut chunk: usize,
    ) -> Result<Option<Coverage>, Stop> {
        self.contents.clear();
        let mut coverage = Coverage::Whole;
        for _ in 0..MAX_CHUNKS {
            if chunk == 0 {
                let mut objects = self.contents.items.iter().map(|item| item.object);
                let are_real = objects.all(|object| graph.record.is_found(object) || sites.is_object(object));
                return Ok(are_real.then_some(coverage));
            }
            let class = graph.classes.of_unchecked_address(memory, chunk)?;
            let layout = self.chunk_layout.get_or_insert_with(|| ChunkLayout::of(sites, class.klass));
            let Some(layout) = layout.filter(|_| class.kind == InstanceKind::StackChunk) else { break };
            match layout.read(memory, sites, chunk, &mut self.contents) {
                Some(Coverage::Whole) => {}
                Some(less) => coverage = less,
                None => break,
            }
            chunk = graph.classes.layout.objects.reference(memory, chunk + layout.parent);
        }
        Ok(None)
    }

    fn add_edges(
        &mut self,
        sites: &Sites<'_>,
        Graph { classes, record, methods }: Graph<'_, '_>,
        owner: ObjectId,
        is_whole: bool,
        is_mounted: bool,
    ) -> Result<(), Stop> {
        let items = &self.contents.items;
        self.held.clear();
        self.held.shrink_to(256);
        self.held.try_reserve(items.len())?;
        self.held.extend(items.iter().filter(|item| item.role == Role::Variable).map(|item| item.object));
        record.reserve(items.len())?;
        for item in items {
            let kind = match item.role {
                Role::Class | Role::ClassOfOpenFrame => LinkKind::RunningMethod,
                Role::Variable => LinkKind::Local,
                Role::Hidden if self.held.insert(item.object) => LinkKind::Local,
                Role::Constant if self.held.insert(item.object) => LinkKind::JniLocal,
                Role::Hidden | Role::Constant => continue,
            };
            let method = methods.decoded(record, item.method, sites.method(item.method))?;
            let link = methods.link(classes, kind, method)?;
            let is_late = !is_whole || (is_mounted && kind == LinkKind::RunningMethod);
            match (is_late, item.role) {
                (false, Role::Variable) => record.add(item.object, link)?,
                (false, _) => record.add_unreported(item.object, link)?,
                (true, _) => try_push(&mut self.late_edges, (owner, record.find_later(item.object)?, link))?,
            }
        }
        Ok(())
    }
}
