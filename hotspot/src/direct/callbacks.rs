//! Answers the callbacks of FollowReferences.
//!
//! The JVM reports all roots first. No callback announces their end, or the end of the walk. So the traversal
//! starts at the first callback that has a holder, and all reading is finished whenever a callback returns.
//!
//! Usually that one callback reads the whole heap, and ends the JVM's walk. But only the JVM can read the frames
//! of an unmounted virtual thread, and it reports them when it visits that thread. So the JVM is led there along
//! a *route*: the edges by which the traversal first found the thread.
//!
//! ```text
//!  the heap                             the JVM reports       the walker
//!
//!  root → map → table → thread          root map              notes it
//!          ↓              ⋮ a frame     map → cache           reads the heap but for `session`; "skip"
//!        cache         session          map → table           "follow": it is on the route
//!                                       table → thread        "follow"
//!                                       a frame → session     reads `session` and what it leads to
//!                                       thread → its class    gives that frame to the thread
//!                                       anything else         "stop": every stack has been seen
//! ```

use std::iter::repeat_n;

use heapsets_bindings::{Flow, Source, Tag};
use rustc_hash::FxHashMap;

use super::classes::{Classes, InstanceKind};
use super::loaders::LiveClassCheck;
use super::marks::Marks;
use super::record::Target;
use super::self_check::{self, Sample, SelfCheck};
use super::stop::{Stop, Unsupported, try_collect, try_push};
use super::traversal::{MayGoOn, Traversal};
use crate::heap_walk::Visit;
use crate::layout::Layout;
use crate::memory::{Guarded, Memory};

/// Roots between two looks at the limits. With a pin on each tracked object there can be millions.
const BATCH: usize = 1024;

/// A reference as the JVM has reported it.
#[derive(Debug, Clone, Copy)]
pub struct Callback {
    pub source: Source,
    pub object: Sample,
    pub tag: Tag,
    /// The holder's address, unless it is a root.
    pub holder: Option<usize>,
}

impl Callback {
    pub fn of(Visit { reference, addresses, .. }: &Visit<'_>) -> Result<Self, Stop> {
        let addresses = addresses.ok_or(Unsupported::NoAddresses)?;
        let method = reference.source.frame().and_then(|(method, _)| method).map_or(0, |it| it.address());
        let object = Sample { address: addresses.object, size: reference.size, method };
        Ok(Self { source: reference.source, object, tag: *reference.tag, holder: addresses.holder })
    }
}

/// A root, or a reference from a frame.
pub struct RootEntry {
    pub source: Source,
    pub tag: Tag,
    pub object: Target,
    /// For a frame, its thread.
    pub thread: Option<Target>,
    /// False for a frame of an unmounted virtual thread, which is no root.
    pub is_root: bool,
    /// For a frame, an index into [`Started::methods`].
    pub method: Option<u32>,
}

/// A method that has a frame. It is named during the pause, since its class may be unloaded after it.
pub struct FrameMethod {
    /// The class object of its class.
    pub mirror: Target,
    pub name: String,
}

/// What a walk needs before it starts.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub layout: &'a Layout,
    pub self_check: &'a SelfCheck,
    /// The paths of fields whose primitives are wanted.
    pub paths: &'a [Vec<String>],
    pub open_guarded: &'a (dyn Fn() -> Option<Guarded> + Sync),
}

pub struct Walk<'a> {
    setup: Setup<'a>,
    /// They wait here until the traversal starts.
    first_roots: Vec<Callback>,
    started: Option<Started<'a>>,
}

pub struct Started<'a> {
    pub traversal: Traversal<'a>,
    pub roots: Vec<RootEntry>,
    pub methods: Vec<FrameMethod>,
    /// The stack chunks that the JVM has visited, each with the size that only the JVM knows.
    pub chunk_sizes: Vec<(Target, u64)>,
    /// By `jmethodID`, the index in `methods`.
    method_indices: FxHashMap<usize, Option<u32>>,
    /// How many of the `roots` have their thread. The JVM names a virtual thread only after its frames.
    attributed: usize,
    /// The objects that the JVM is to visit, and those that it has been told to.
    route: Marks,
    visited: Marks,
    /// The virtual threads found, and those that the JVM has visited.
    stacks: usize,
    seen_stacks: usize,
}

impl<'a> Setup<'a> {
    fn classes(&self, paths: &[Vec<String>]) -> Classes<'a> {
        let memory = self.layout.loses_array_classes.then(self.open_guarded).flatten();
        Classes::new(self.layout, paths, memory.map(|memory| LiveClassCheck::new(memory, self.layout)))
    }
}

impl<'a> Walk<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        Self { setup, first_roots: Vec::new(), started: None }
    }

    /// Answers one callback. It does not read through `memory` until the self-check has passed.
    pub fn step(
        &mut self,
        memory: &impl Memory,
        callback: Callback,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<Flow, Stop> {
        let started = match &mut self.started {
            Some(started) => started,
            None if callback.holder.is_none() => {
                try_push(&mut self.first_roots, callback)?;
                if self.first_roots.len().is_multiple_of(BATCH)
                    && !may_go_on(size_of_val(&self.first_roots[..]), 0)
                {
                    return Err(Stop::Limit);
                }
                return Ok(Flow::Follow);
            }
            none => {
                let (setup, roots) = (self.setup, std::mem::take(&mut self.first_roots));
                setup.self_check.ensure(|| {
                    let guarded = (setup.open_guarded)().ok_or(Unsupported::NoGuardedReads)?;
                    self_check::check(&guarded, setup.classes(&[]), roots.iter().map(|root| root.object))
                })?;
                none.insert(Started::new(memory, setup.classes(setup.paths), &roots, may_go_on)?)
            }
        };
        if started.traversal.needs_jvm_visit.len() == started.seen_stacks + started.chunk_sizes.len() {
            return Ok(Flow::Stop);
        }
        started.follow_route(memory, callback, may_go_on)
    }

    /// After the last callback: checks that nothing is missing.
    pub fn finish(self) -> Result<Started<'a>, Stop> {
        match self.started {
            None => Err(Unsupported::OnlyRoots.into()),
            Some(walk) if walk.attributed < walk.roots.len() => Err(Unsupported::FramesWithoutThread.into()),
            Some(walk) if walk.seen_stacks < walk.stacks => Err(Unsupported::UnseenStacks.into()),
            Some(walk) => Ok(walk),
        }
    }
}

impl<'a> Started<'a> {
    fn new(
        memory: &impl Memory,
        classes: Classes<'a>,
        roots: &[Callback],
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<Self, Stop> {
        let traversal = Traversal::new(memory, classes)?;
        let mut started = Self {
            route: traversal.record.new_marks()?,
            visited: traversal.record.new_marks()?,
            traversal,
            roots: Vec::new(),
            methods: Vec::new(),
            chunk_sizes: Vec::new(),
            method_indices: FxHashMap::default(),
            attributed: roots.len(),
            stacks: 0,
            seen_stacks: 0,
        };
        let mut thread = None;
        for &root in roots {
            let entry = started.add_root(memory, root)?;
            if root.source.precedes_frames() {
                thread = Some(entry.object);
            } else if root.source.frame().is_some() {
                entry.thread = thread;
            }
            if started.roots.len().is_multiple_of(BATCH) {
                started.check_limits(may_go_on)?;
            }
        }
        started.traverse(memory, 0, may_go_on)?;
        Ok(started)
    }

    fn check_limits(&self, may_go_on: &mut MayGoOn<'_>) -> Result<(), Stop> {
        self.traversal.check_limits(size_of_val(&self.roots[..]), may_go_on)
    }

    fn add_root(&mut self, memory: &impl Memory, callback: Callback) -> Result<&mut RootEntry, Stop> {
        let Callback { source, tag, object: Sample { address, size, method }, .. } = callback;
        self.traversal.verify(memory, address, size)?;
        let method = if method == 0 { None } else { self.method_index(memory, method)? };
        let object = self.traversal.record.find(address)?;
        let index = self.roots.len();
        try_push(&mut self.roots, RootEntry { source, tag, object, thread: None, is_root: true, method })?;
        Ok(&mut self.roots[index])
    }

    fn method_index(&mut self, memory: &impl Memory, id: usize) -> Result<Option<u32>, Stop> {
        if let Some(&index) = self.method_indices.get(&id) {
            return Ok(index);
        }
        let mut index = None;
        if let Some((mirror, name)) = self.traversal.classes.layout.method(memory, id) {
            index = Some(self.methods.len() as u32);
            try_push(
                &mut self.methods,
                FrameMethod { mirror: self.traversal.record.find_later(mirror)?, name },
            )?;
        }
        self.method_indices.try_reserve(1)?;
        self.method_indices.insert(id, index);
        Ok(index)
    }

    /// Expands the objects from the id `first` on. Then it extends the route to those among them that the JVM
    /// has to visit.
    fn traverse(
        &mut self,
        memory: &impl Memory,
        first: usize,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<(), Stop> {
        let known = self.traversal.needs_jvm_visit.len();
        self.traversal.run(memory, may_go_on)?;
        let Traversal { record, classes, needs_jvm_visit, .. } = &self.traversal;
        let Some(&last) = needs_jvm_visit[known..].last() else { return Ok(()) };
        let mut on_route = try_collect(repeat_n(false, last + 1 - first))?;
        for &object in &needs_jvm_visit[known..] {
            on_route[object - first] = true;
            self.stacks +=
                usize::from(classes.list[record.class(object) as usize].kind == InstanceKind::VirtualThread);
        }
        // An object has a higher id than the one that found it, so one pass downwards finds all of the route.
        for object in (first..=last).rev() {
            on_route[object - first] |=
                record.found_by(object).any(|found| on_route.get(found - first) == Some(&true));
            if let Some(address) = record.address(object).filter(|_| on_route[object - first]) {
                self.route.insert(record.position(address)?)?;
            }
        }
        Ok(())
    }

    /// Only an object on the route is read, since a holder's address in a callback cannot be checked.
    fn is_virtual_thread(&mut self, memory: &impl Memory, object: usize) -> Result<bool, Stop> {
        Ok(self.route.contains(self.traversal.record.position(object)?)
            && self.traversal.classes.of_unchecked_address(memory, object)?.kind
                == InstanceKind::VirtualThread)
    }

    /// Answers a callback of the JVM's walk along the route.
    fn follow_route(
        &mut self,
        memory: &impl Memory,
        callback: Callback,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<Flow, Stop> {
        self.check_limits(may_go_on)?;
        match (callback.source, callback.holder) {
            (Source::Frame { .. }, _) => {
                let first = self.traversal.record.count();
                self.add_root(memory, callback)?.is_root = false;
                self.traverse(memory, first, may_go_on)?;
            }
            (Source::Class, Some(holder)) if self.is_virtual_thread(memory, holder)? => {
                let thread = self.traversal.record.find(holder)?;
                self.roots[self.attributed..].iter_mut().for_each(|frame| frame.thread = Some(thread));
                self.attributed = self.roots.len();
                self.seen_stacks += 1;
            }
            _ => {}
        }
        let Sample { address, size, .. } = callback.object;
        let position = self.traversal.record.position(address)?;
        if !self.route.contains(position) || !self.visited.insert(position)? {
            return Ok(Flow::Skip);
        }
        if self.traversal.verify(memory, address, size)? == InstanceKind::StackChunk {
            try_push(&mut self.chunk_sizes, (self.traversal.record.find(address)?, size))?;
        }
        Ok(Flow::Follow)
    }
}
