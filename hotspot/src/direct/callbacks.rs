//! Answers the callbacks of FollowReferences.
//!
//! The JVM reports all roots first. No callback announces their end, or the end of the walk. So the traversal
//! starts at the first callback that has a holder, and all reading is finished whenever a callback returns.
//!
//! Usually that one callback reads the whole heap, and ends the JVM's walk. But only the JVM can read the
//! interpreted frames of a parked virtual thread that no collection has moved yet, and it reports them when it
//! visits that thread. So the JVM is led there along a *route*: the edges by which the traversal first found the
//! thread.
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
//!                                                             "stop": every stack has been seen
//! ```

use std::iter::repeat_n;

use heapsets_bindings::{Flow, Source};
use rustc_hash::FxHashSet;

use super::classes::Classes;
use super::frame_roots::{self, FrameRoot, Reported};
use super::group_numbers::GroupNumbers;
use super::marks::Marks;
use super::named_objects::{Named, Targets};
use super::record::{Record, Target};
use super::self_check::{self, Sample, SelfCheck};
use super::stop::{Stop, Unsupported, try_collect, try_push};
use super::traversal::{MayGoOn, Traversal};
use crate::contents::Wanted;
use crate::frames::{FrameLayout, Sites};
use crate::heap_walk::Visit;
use crate::layout::Layout;
use crate::memory::{Guarded, Memory};

/// Roots between two looks at the limits. Many deep stacks can have millions.
const BATCH: usize = 1024;

/// A reference as the JVM has reported it.
#[derive(Debug, Clone, Copy)]
pub struct Callback {
    pub source: Source,
    pub object: Sample,
    /// The holder's address, unless it is a root.
    pub holder: Option<usize>,
}

impl Callback {
    pub fn of(Visit { reference, addresses, .. }: &Visit<'_>) -> Result<Self, Stop> {
        let addresses = addresses.ok_or(Unsupported::NoAddresses)?;
        let method = reference.source.frame().and_then(|(method, _)| method).map_or(0, |it| it.address());
        let object = Sample { address: addresses.object, size: reference.size, method };
        Ok(Self { source: reference.source, object, holder: addresses.holder })
    }
}

/// A root, or a reference from a frame.
pub struct RootEntry {
    pub source: Source,
    pub object: Target,
    /// For a frame, its thread.
    pub thread: Option<Target>,
    /// False for a frame of an unmounted virtual thread, which is no root.
    pub is_root: bool,
    /// For a frame, an index into [`Traversal::methods`].
    pub method: Option<u32>,
}

/// The references that the JVM has reported for the current thread. It repeats them for each frame of a recursion,
/// and repeats the constants of compiled code for each method that was inlined into it.
#[derive(Default)]
struct SeenInFrames(FxHashSet<(usize, usize, bool)>);

/// What a walk needs before it starts.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub layout: &'a Layout,
    /// Without it, the JVM's word is all that is known of frames.
    pub frames: Option<&'a FrameLayout>,
    pub self_check: &'a SelfCheck,
    /// The paths of fields whose primitives are wanted.
    pub paths: &'a [Vec<String>],
    pub wanted: Wanted,
    pub named: Named<'a>,
    pub open_guarded: &'a (dyn Fn() -> Option<Guarded> + Sync),
}

pub struct Walk<'a> {
    setup: Setup<'a>,
    /// They wait here until the traversal starts.
    first_roots: Vec<Callback>,
    /// Whether roots have come that follow the last platform thread.
    is_past_threads: bool,
    seen: SeenInFrames,
    started: Option<Started<'a>>,
}

pub struct Started<'a> {
    pub traversal: Traversal<'a>,
    pub roots: Vec<RootEntry>,
    /// What the stacks of platform threads hold besides, unless their frames are unread.
    pub frame_roots: Option<Vec<FrameRoot>>,
    /// The fields of [`Named`]. All but the first are read when all that is reachable has been found.
    pub running: Targets,
    pub included: Targets,
    pub sought: Targets,
    pub generations: GroupNumbers,
    /// What those will take.
    named_bytes: usize,
    /// How many of the `roots` have their thread. The JVM names a virtual thread only after its frames.
    attributed: usize,
    /// The objects that the JVM is to visit, and those that it has been told to.
    route: Marks,
    visited: Marks,
    /// The virtual threads whose frames the JVM has yet to report, and their number.
    awaited: Marks,
    awaited_count: usize,
    seen: SeenInFrames,
}

impl SeenInFrames {
    /// Whether a root says nothing new.
    fn repeats(&mut self, Callback { source, object, .. }: Callback) -> Result<bool, Stop> {
        let Source::Frame { is_jni, .. } = source else {
            self.clear();
            return Ok(false);
        };
        self.0.try_reserve(1)?;
        Ok(!self.0.insert((object.address, object.method, is_jni)))
    }

    fn clear(&mut self) {
        if !self.0.is_empty() {
            self.0.clear();
            self.0.shrink_to(256);
        }
    }
}

impl<'a> Setup<'a> {
    fn classes(&self, paths: &[Vec<String>]) -> Classes<'a> {
        Classes::checked(self.layout, paths, self.open_guarded)
    }
}

impl<'a> Walk<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        Self {
            setup,
            first_roots: Vec::new(),
            is_past_threads: false,
            seen: SeenInFrames::default(),
            started: None,
        }
    }

    /// Answers one callback. It does not read through `memory` until the self-check has passed.
    pub fn step(
        &mut self,
        memory: &impl Memory,
        callback: Callback,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<Flow, Stop> {
        match callback.source {
            Source::Thread => self.is_past_threads = false,
            Source::JniGlobal | Source::SystemClass => self.is_past_threads = true,
            _ => {}
        }
        // If the last root is a parked virtual thread, its frames come before any callback that has a holder.
        let is_root =
            callback.holder.is_none() && !(self.is_past_threads && callback.source.frame().is_some());
        let started = match &mut self.started {
            Some(started) => started,
            None if is_root => {
                if self.seen.repeats(callback)? {
                    return Ok(Flow::Follow);
                }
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
                none.insert(Started::new(memory, setup, roots, may_go_on)?)
            }
        };
        if started.awaited_count != 0 {
            let flow = started.follow_route(memory, callback, may_go_on)?;
            if started.awaited_count != 0 {
                return Ok(flow);
            }
        }
        started.read_named(memory, self.setup.named, may_go_on).map(|()| Flow::Stop)
    }

    /// What it has found so far.
    pub fn record(&self) -> Option<&Record> {
        self.started.as_ref().map(|started| &started.traversal.record)
    }

    /// After the last callback: checks that nothing is missing.
    pub fn finish(self) -> Result<Started<'a>, Stop> {
        match self.started {
            None => Err(Unsupported::OnlyRoots.into()),
            Some(walk) if walk.attributed < walk.roots.len() => Err(Unsupported::FramesWithoutThread.into()),
            Some(walk) if walk.awaited_count != 0 => Err(Unsupported::UnseenStacks.into()),
            Some(walk) => Ok(walk),
        }
    }
}

impl<'a> Started<'a> {
    fn new(
        memory: &impl Memory,
        setup: Setup<'a>,
        roots: Vec<Callback>,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<Self, Stop> {
        let mut traversal = Traversal::new(memory, setup.classes(setup.paths).reading(setup.wanted))?;
        traversal.sites =
            setup.frames.and_then(|frames| Sites::new(setup.layout, frames, (setup.open_guarded)()?));
        let mut started = Self {
            route: traversal.record.new_marks()?,
            visited: traversal.record.new_marks()?,
            awaited: traversal.record.new_marks()?,
            running: Targets::include(memory, &mut traversal.record, setup.named.running)?,
            included: Targets::default(),
            sought: Targets::default(),
            generations: GroupNumbers::default(),
            named_bytes: setup.named.bytes(),
            traversal,
            roots: Vec::new(),
            frame_roots: None,
            attributed: roots.len(),
            awaited_count: 0,
            seen: SeenInFrames::default(),
        };
        let mut thread = None;
        for &root in &roots {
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
        if let Traversal { sites: Some(sites), record, methods, .. } = &mut started.traversal {
            let reported = |number: usize| Reported {
                source: roots[number].source,
                address: roots[number].object.address,
                method: started.roots[number].method,
            };
            started.frame_roots = frame_roots::read(memory, sites, (record, methods), roots.len(), reported)?;
        }
        for pair in roots.windows(2) {
            if pair[0].source.precedes_frames() && pair[1].source.frame().is_some() {
                started.traversal.continuations.mounted.try_reserve(1)?;
                started.traversal.continuations.mounted.insert(pair[0].object.address);
            }
        }
        drop(roots);
        started.traverse(memory, 0, may_go_on)?;
        Ok(started)
    }

    fn check_limits(&self, may_go_on: &mut MayGoOn<'_>) -> Result<(), Stop> {
        let frame_roots = self.frame_roots.as_deref().map_or(0, size_of_val);
        let of_jvm = if self.awaited_count == 0 { 0 } else { self.traversal.continuations.bytes_for_jvm() };
        // Each becomes a root or an edge after the pause, and that takes about as much again.
        let of_roots = 2 * (size_of_val(&self.roots[..]) + frame_roots);
        self.traversal
            .check_limits(of_roots + of_jvm + self.named_bytes + self.generations.bytes(), may_go_on)
    }

    /// The last step of a walk. What it adds to the graph is garbage, so the JVM is not asked for the frames of a
    /// virtual thread in it.
    fn read_named(
        &mut self,
        memory: &impl Memory,
        named: Named<'_>,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<(), Stop> {
        self.check_limits(may_go_on)?;
        self.included = Targets::include(memory, &mut self.traversal.record, named.included)?;
        self.traversal.run(memory, may_go_on)?;
        self.sought = Targets::seek(memory, &self.traversal.record, named.sought)?;
        self.generations = GroupNumbers::read(memory, &self.traversal.record, named.generations)?;
        self.check_limits(may_go_on)
    }

    fn add_root(&mut self, memory: &impl Memory, callback: Callback) -> Result<&mut RootEntry, Stop> {
        let Callback { source, object: Sample { address, size, method }, .. } = callback;
        self.traversal.verify(memory, address, size)?;
        let Traversal { methods, classes, record, .. } = &mut self.traversal;
        let method = methods.reported(memory, classes.layout, record, method)?;
        let object = self.traversal.record.find(address)?;
        let index = self.roots.len();
        try_push(&mut self.roots, RootEntry { source, object, thread: None, is_root: true, method })?;
        Ok(&mut self.roots[index])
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
        let Traversal { record, needs_jvm_visit, .. } = &self.traversal;
        let Some(&last) = needs_jvm_visit[known..].last() else { return Ok(()) };
        let mut on_route = try_collect(repeat_n(false, last + 1 - first))?;
        for &object in &needs_jvm_visit[known..] {
            on_route[object - first] = true;
            if let Some(address) = record.address(object) {
                self.awaited_count += usize::from(self.awaited.insert(record.position(address)?)?);
            }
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

    /// The JVM visits an object. If it has just reported frames, that object is their virtual thread.
    fn note_visit(&mut self, object: usize) -> Result<(), Stop> {
        let record = &mut self.traversal.record;
        let has_frames = self.attributed < self.roots.len();
        if self.awaited.contains(record.position(object)?) {
            self.awaited_count -= 1;
            // JDK 19 and 20 report no frames of virtual threads.
            self.traversal.continuations.has_gaps |= !has_frames;
        }
        // A holder's address in a callback cannot be checked, so it must not bring in a new object.
        if has_frames && record.is_found(object) {
            let thread = record.find(object)?;
            self.roots[self.attributed..].iter_mut().for_each(|frame| frame.thread = Some(thread));
            self.attributed = self.roots.len();
            self.seen.clear();
        }
        Ok(())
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
            (Source::Frame { .. }, _) if !self.seen.repeats(callback)? => {
                let first = self.traversal.record.count();
                self.add_root(memory, callback)?.is_root = false;
                self.traverse(memory, first, may_go_on)?;
            }
            (Source::Class, Some(holder)) => self.note_visit(holder)?,
            _ => {}
        }
        let Sample { address, size, .. } = callback.object;
        let position = self.traversal.record.position(address)?;
        if !self.route.contains(position) || !self.visited.insert(position)? {
            return Ok(Flow::Skip);
        }
        self.traversal.verify(memory, address, size)?;
        Ok(Flow::Follow)
    }
}
