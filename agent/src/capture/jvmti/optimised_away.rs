//! What only objects hold that the JIT has optimised away. FollowReferences does not report it.
//!
//! The frames are read from memory during the first walk, which gives addresses. This walker cannot follow an
//! address. So such a reference is added if the walk has come to its object in another way, if only through a weak
//! reference. If not, the snapshot has a blind spot that lets no set pass.

use std::sync::Arc;

use heapsets_bindings::Env;
use heapsets_engine::heap::{Edge, GraphBuilder, GraphFull, Link, LinkKind, Root, RootKind};
use heapsets_hotspot::frames::{ChunkReader, FrameReader, FrameReference, OptimisedFrames};
use heapsets_hotspot::heap_walk::Visit;
use heapsets_hotspot::{Deoptimise, HotSpot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::AddressTable;
use super::links::Links;
use crate::capture::blind_spots::{Frames, Gap, JvmFacts};

pub struct OptimisedAway {
    reader: Option<&'static FrameReader>,
    /// Whether the JVM has been asked to put such objects of platform threads on the heap.
    are_restored: bool,
    /// Whether it could be asked to.
    can_be_restored: bool,
    /// Whether the running methods are to come from the frames too, because the JVM is not asked for them.
    pub finds_running_methods: bool,
    has_read_stacks: bool,
    stacks: Option<OptimisedFrames>,
    chunks: Option<ChunkReader>,
    in_chunks: Vec<FrameReference>,
    running_in_chunks: Vec<FrameReference>,
    /// Whether every chunk so far could be read.
    has_read_chunks: bool,
}

impl OptimisedAway {
    pub fn new(env: &Env, deoptimise: Deoptimise, is_forked: bool) -> Self {
        let (reader, can_be_restored) = (FrameReader::of(env), JvmFacts::of(env).can_deoptimise());
        Self {
            reader,
            are_restored: can_be_restored && deoptimise == Deoptimise::Yes,
            can_be_restored,
            finds_running_methods: is_forked && reader.is_some() && deoptimise != Deoptimise::Yes,
            has_read_stacks: false,
            stacks: None,
            chunks: None,
            in_chunks: Vec::new(),
            running_in_chunks: Vec::new(),
            has_read_chunks: reader.is_some() && HotSpot::of(env).is_some_and(HotSpot::has_plain_references),
        }
    }

    /// Call it for each reference of the first walk. It reads the stacks once the JVM has been through its roots.
    #[inline]
    pub fn read_stacks(&mut self, visit: &Visit<'_>) {
        if !self.has_read_stacks && visit.reference.holder.is_some() {
            self.has_read_stacks = true;
            self.stacks = self.reader.and_then(|reader| reader.optimised_frames(visit.reference.safepoint));
        }
    }

    /// Call it for each reference of the first walk that leads to a stack chunk.
    #[cold]
    pub fn read_chunk(&mut self, visit: &Visit<'_>) {
        if self.has_read_chunks {
            self.chunks = self.chunks.take().or_else(|| ChunkReader::new(self.reader?));
            let read = self
                .chunks
                .as_mut()
                .and_then(|chunks| chunks.read(visit, &mut self.in_chunks, &mut self.running_in_chunks));
            self.has_read_chunks = read.is_some();
        }
    }

    /// After the first walk: adds the references, and says what is still missing.
    pub fn add_to(
        &mut self,
        ids: &AddressTable,
        graph: &mut GraphBuilder,
        roots: &mut Vec<Root>,
        links: &mut Links,
    ) -> Result<Frames, GraphFull> {
        let mut by_method = FxHashMap::default();
        let mut link_of = |kind: LinkKind, method: Arc<str>| {
            let link = |method: &Arc<str>| Link { name: Some(method.to_string()), ..Link::of_kind(kind) };
            *by_method.entry((kind, method)).or_insert_with_key(|(_, method)| links.add(link(method)))
        };
        let mut gap = (self.stacks.is_none() && (self.can_be_restored || self.finds_running_methods))
            .then_some(Gap::Unread);
        let has_read_stacks = self.stacks.is_some();
        let OptimisedFrames { count, references, running } = self.stacks.take().unwrap_or_default();
        let mut known = FxHashSet::default();
        known.try_reserve(roots.len() + references.len())?;
        known.extend(roots.iter().filter_map(|root| match root.kind {
            RootKind::Frame { thread, .. } => Some((thread, root.object)),
            _ => None,
        }));
        roots.try_reserve(references.len())?;
        for FrameReference { thread, object, method } in references {
            match (ids.get(thread), ids.get(object)) {
                (Some(thread), Some(object)) if known.insert((thread, object)) => {
                    roots.push(Root {
                        object,
                        kind: RootKind::Frame { thread, link: link_of(LinkKind::Local, method) },
                    });
                }
                (Some(_), None) if self.can_be_restored => gap = Some(Gap::InFrames(count)),
                (Some(_), None) => gap = Some(Gap::Lasting),
                _ => {}
            }
        }
        for FrameReference { thread, object, method } in
            running.into_iter().filter(|_| self.finds_running_methods)
        {
            match (ids.get(thread), ids.get(object)) {
                (Some(thread), Some(to)) => {
                    graph.add_edge(thread, Edge { to, link: link_of(LinkKind::RunningMethod, method) })?
                }
                (Some(_), None) => gap = gap.or(Some(Gap::Unread)),
                (None, _) => {}
            }
        }
        gap = gap.filter(|_| !self.are_restored);
        self.chunks = None;
        for FrameReference { thread: chunk, object, method } in std::mem::take(&mut self.in_chunks) {
            match ids.get(chunk).zip(ids.get(object)) {
                Some((chunk, to)) => {
                    graph.add_edge(chunk, Edge { to, link: link_of(LinkKind::Local, method) })?
                }
                None => gap = Some(Gap::Lasting),
            }
        }
        for FrameReference { thread: chunk, object, method } in std::mem::take(&mut self.running_in_chunks) {
            if let Some((chunk, to)) = ids.get(chunk).zip(ids.get(object)) {
                graph.add_edge(chunk, Edge { to, link: link_of(LinkKind::RunningMethod, method) })?;
            }
        }
        let stacks = has_read_stacks || self.are_restored;
        Ok(Frames {
            has_optimised_away: stacks,
            has_that_of_chunks: self.has_read_chunks,
            gap,
            ..Frames::default()
        })
    }
}
