//! FollowReferences in a forked copy of the JVM.
//!
//! The first callback forks. In the original it ends the walk, and with it the pause. The copy has only the JVM's
//! own thread, in the middle of a safepoint that never ends, and that thread goes on with the walk.

use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use heapsets_bindings::{Env, Error, Flow, Reference, Result};
use heapsets_os::fork::{self, Child, Forked, Obstacle, Parent};

use crate::deoptimisation::{self, Deoptimise};
use crate::half_built::HalfBuiltThreads;
use crate::heap_walk::{Addresses, Guard, Visit};
use crate::jvm::HotSpot;
use crate::layout::ObjectLayout;
use crate::memory::Raw;
use crate::walk_end::WalkEnd;

/// Why there is no copy.
#[derive(Debug, thiserror::Error)]
pub enum NoFork {
    /// The place of its heap, or the form of its objects, is not known.
    #[error("this JVM is not built like those that heapsets knows")]
    UnknownJvm,
    /// A fork could harm the JVM.
    #[error("{0}")]
    Unsafe(Obstacle),
    /// There may be a limit on processes, or a security policy.
    #[error("the system refused to fork: {0}")]
    Refused(io::Error),
}

/// What the copy does. It cannot call the JVM, and a panic ends it.
pub trait WorkInCopy: Send {
    /// The first thing that runs in the copy.
    fn begin(&mut self, parent: &'static Parent);

    /// Answers a callback.
    fn visit(&mut self, visit: Visit<'_>) -> Flow;

    /// Runs after the last callback, or the one that has stopped the walk. Then the copy ends.
    fn finish(&mut self, outcome: Result<()>, heap: CopiedHeap);
}

/// The Java heap as the copy has it. Until it is released, each page of it that the program writes costs a page.
#[derive(Debug)]
pub struct CopiedHeap(Range<usize>);

impl CopiedHeap {
    /// Lets go of it.
    pub fn release(self) {
        // SAFETY: this value exists only in a copy whose walk is over. The JVM's code never runs there again, and
        // without a `Safepoint` ours can read the heap only through the kernel.
        let _ = unsafe { fork::release(self.0) };
    }
}

/// A JVM that can be forked without harm.
#[derive(Debug)]
pub struct Forkable {
    hotspot: &'static HotSpot,
    heap: Range<usize>,
}

impl Forkable {
    /// Looks at the JVM as it is now, so the result is for one capture.
    pub fn of(env: &Env) -> std::result::Result<Self, NoFork> {
        let hotspot = HotSpot::of(env).filter(|hotspot| hotspot.is_known()).ok_or(NoFork::UnknownJvm)?;
        let heap = WalkEnd::of(hotspot).and(ObjectLayout::of(hotspot)).ok_or(NoFork::UnknownJvm)?.heap;
        // The tables do not have the place of ZGC's heap, so its mappings cannot be looked at.
        let obstacle = hotspot.tables.is_on("UseZGC").then_some(Obstacle::SharedMemory);
        match obstacle.or_else(|| fork::obstacle(&heap)) {
            Some(obstacle) => Err(NoFork::Unsafe(obstacle)),
            None => Ok(Self { hotspot, heap }),
        }
    }

    /// Pauses the program for a fork, and returns the copy that does `work`. In the original, `work` is not used.
    pub fn follow_references(
        &self,
        env: &Env,
        deoptimise: Deoptimise,
        work: &mut impl WorkInCopy,
    ) -> Result<std::result::Result<Child, NoFork>> {
        HalfBuiltThreads::of_hotspot(self.hotspot)?;
        let (mut child, mut copy) = (Err(NoFork::UnknownJvm), None);
        let callback = |reference: Reference<'_>| {
            let (parent, walk) = match &mut copy {
                Some(copy) => copy,
                None if !self.is_in_heap(&reference) => return Flow::Stop,
                // SAFETY: the copy ends below. Nothing that runs in it has a descriptor from before, and of the
                // shared mappings HotSpot's walk at most writes to its counters.
                None => match unsafe { fork::fork() } {
                    Ok(Forked::Copy(parent)) => copy.insert((&*Box::leak(Box::new(parent)), None)),
                    Ok(Forked::Original(copy)) => return stop_with(&mut child, Ok(copy)),
                    Err(error) => return stop_with(&mut child, Err(NoFork::Refused(error))),
                },
            };
            let step = AssertUnwindSafe(|| match self.step(walk, parent, work, reference) {
                Ok(flow @ (Flow::Follow | Flow::Skip)) => Some(flow),
                last => {
                    work.finish(last.map(drop), CopiedHeap(self.heap.clone()));
                    None
                }
            });
            catch_unwind(step).ok().flatten().unwrap_or_else(|| parent.exit())
        };
        // SAFETY: the original follows nothing, and the copy has a guard.
        unsafe { deoptimisation::follow_references(env, deoptimise, callback) }?;
        Ok(child)
    }

    /// Only the mappings in that range are known not to be shared.
    fn is_in_heap(&self, reference: &Reference<'_>) -> bool {
        // SAFETY: it reads only in this callback's record, whose form is confirmed.
        let memory = unsafe { Raw::new(reference.safepoint) };
        Addresses::of(&memory, reference).is_some_and(|at| self.heap.contains(&at.object))
    }

    /// Answers a callback in the copy. The guard is made there, because it opens this process's memory.
    #[inline(always)]
    fn step(
        &self,
        walk: &mut Option<(Guard, WalkEnd)>,
        parent: &'static Parent,
        work: &mut impl WorkInCopy,
        reference: Reference<'_>,
    ) -> Result<Flow> {
        const UNKNOWN_FORM: Error = Error::Jni("reading an address in a heap callback");
        let (guard, end) = match walk {
            Some(walk) => walk,
            None => {
                work.begin(parent);
                let guard = Guard::new(Some(self.hotspot), HalfBuiltThreads::of_hotspot(self.hotspot)?);
                walk.insert((guard, WalkEnd::of(self.hotspot).ok_or(UNKNOWN_FORM)?))
            }
        };
        // SAFETY: it reads an object that the JVM has reported and its classes, by a layout that is confirmed.
        let memory = unsafe { Raw::new(reference.safepoint) };
        let (source, mut addresses) = (reference.source, None);
        let flow = guard.step(reference, |visit| {
            addresses = visit.addresses;
            work.visit(visit)
        })?;
        Ok(end.step(&memory, source, addresses.ok_or(UNKNOWN_FORM)?, flow))
    }
}

fn stop_with<T>(slot: &mut T, value: T) -> Flow {
    *slot = value;
    Flow::Stop
}
