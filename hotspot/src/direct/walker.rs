//! The direct walker as its callers see it.

use std::sync::OnceLock;

use heapsets_bindings::{Env, Error, Flow, Jni, Result, Safepoint, Source, Weak, WeakList};
use heapsets_engine::heap::jdk::Fillers;
use heapsets_os::fork::{Child, Parent};

use super::assembly::{self, Recording, RunningMethod};
use super::callbacks::{Callback, Setup, Walk};
use super::class_list::ClassList;
use super::classes::Classes;
use super::named_objects::Named;
use super::record::Record;
use super::self_check::{self, SelfCheck};
use super::slots;
use super::stop::{Stop, Unsupported, try_push};
use super::traversal::MayGoOn;
use crate::contents::Wanted;
use crate::deoptimisation::Deoptimise;
use crate::forked_walk::{CopiedHeap, Forkable, NoFork, WorkInCopy};
use crate::frames::FrameLayout;
use crate::heap_walk::{self, Visit};
use crate::jvm::HotSpot;
use crate::layout::Layout;
use crate::memory::{Guarded, Raw};
use crate::regions::Regions;
use crate::thread_list::AllocationBuffers;

/// A self-check in a pause of its own takes the roots up to this many of the boot loader's.
const BOOT_ROOTS: usize = 50;

/// The direct walker of this JVM.
#[derive(Debug)]
pub struct DirectWalker {
    pub(super) layout: Layout,
    pub(super) frames: Option<FrameLayout>,
    pub(super) buffers: Option<AllocationBuffers>,
    pub(super) class_list: Option<ClassList>,
    pub(super) regions: Option<Regions>,
    pub(super) version: u32,
    /// Whether the JVM's scan can list an object whose memory it will reuse without clearing that object's slots.
    pub(super) has_unreliable_scan: bool,
    self_check: SelfCheck,
    slot_check: SelfCheck,
}

/// What a walk is asked for, besides the graph.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The paths of fields whose primitives are wanted.
    pub paths: &'a [Vec<String>],
    /// What else to read in objects.
    pub wanted: Wanted,
    /// The objects whose ids the caller wants.
    pub named: Named<'a>,
    /// The methods on the stacks of platform threads. With `None` the walker relies on reading the frames itself,
    /// and [`Recording::frames_read`] says whether it could.
    pub running: Option<&'a [RunningMethod]>,
    /// Whether the JVM is to put optimised-away objects on the heap first.
    pub deoptimise: Deoptimise,
}

impl Request<'_> {
    /// The graph and nothing else.
    pub fn plain() -> Self {
        let (wanted, named) = Default::default();
        Self { paths: &[], wanted, named, running: None, deoptimise: Deoptimise::IfUnavoidable }
    }
}

impl DirectWalker {
    /// The walker, or why it cannot run on this JVM.
    pub fn of(env: &Env) -> std::result::Result<&'static Self, Unsupported> {
        static WALKER: OnceLock<std::result::Result<DirectWalker, Unsupported>> = OnceLock::new();
        let hotspot = HotSpot::of(env).ok_or(Unsupported::NotHotSpot)?;
        // This is not remembered, since a self-check that could not be made is tried again.
        if !hotspot.is_known() || cfg!(target_endian = "big") {
            return Err(Unsupported::Release(hotspot.version));
        }
        let walker = WALKER.get_or_init(|| Self::new(hotspot)).as_ref().map_err(|&reason| reason)?;
        walker.self_check.failure().map_or(Ok(walker), Err)
    }

    pub(super) fn new(hotspot: &HotSpot) -> std::result::Result<Self, Unsupported> {
        let is_on = |flag| hotspot.tables.is_on(flag);
        // JDK 8 sets no flag when it picks the serial collector by itself.
        let by_default = hotspot.version == 8 && !is_on("UseConcMarkSweepGC") && hotspot.shows_garbage();
        if !(by_default || ["UseSerialGC", "UseParallelGC", "UseG1GC"].into_iter().any(is_on)) {
            return Err(Unsupported::Collector);
        }
        let layout = Layout::from_tables(hotspot).ok_or(Unsupported::MissingTableEntry)?;
        Ok(Self {
            layout,
            frames: FrameLayout::from_tables(&hotspot.tables),
            buffers: AllocationBuffers::of(&hotspot.tables),
            class_list: ClassList::of(&hotspot.tables),
            regions: Regions::of(&hotspot.tables),
            version: hotspot.version,
            // G1 of JDK 8 clears the slots of dead objects at its remark, but lists those objects until its cleanup.
            // Parallel has a filler at the end of each NUMA node's part of eden, where its next object will be.
            has_unreliable_scan: (hotspot.version == 8 && is_on("UseG1GC"))
                || (Fillers::look_like_objects_on(hotspot.version)
                    && is_on("UseParallelGC")
                    && is_on("UseNUMA")),
            self_check: SelfCheck::default(),
            slot_check: SelfCheck::default(),
        })
    }

    /// A slot with the [placeholder](slots::placeholder), if the walker may read and write slots on this JVM. The
    /// first call finds that out, in one very short pause.
    pub(super) fn checked_placeholder(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
    ) -> Result<std::result::Result<Weak, Stop>> {
        let placeholder = jni.frame(|jni| jni.weak(slots::placeholder(env, jni)?).ok_or(Error::Memory))?;
        if self.slot_check.has_passed() {
            return Ok(Ok(placeholder));
        }
        let (mut roots, mut boot_roots, mut outcome) = (Vec::new(), 0, Err(Unsupported::NoRoots.into()));
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            boot_roots += usize::from(visit.reference.source == Source::SystemClass);
            let mut step = || {
                try_push(&mut roots, Callback::of(&visit)?.object)?;
                if boot_roots < BOOT_ROOTS {
                    return Ok(Flow::Skip);
                }
                let open = || Guarded::open().ok_or(Unsupported::NoGuardedReads);
                let classes = Classes::checked(&self.layout, &[], Guarded::open);
                self.self_check.ensure(|| self_check::check(&open()?, classes, roots.iter().copied()))?;
                self.slot_check.ensure(|| self_check::check_slot(&open()?, &self.layout, &placeholder))?;
                Ok(Flow::Stop)
            };
            match step() {
                Ok(Flow::Skip) => Flow::Skip,
                last => {
                    outcome = last.map(drop);
                    Flow::Stop
                }
            }
        })?;
        Ok(outcome.map(|()| placeholder))
    }

    /// It must have passed before a walk that is given any [`Named`] object.
    pub fn check_slots(&self, env: &Env, jni: &mut Jni<'_>) -> Result<std::result::Result<(), Stop>> {
        Ok(self.checked_placeholder(env, jni)?.map(drop))
    }

    /// Deletes weak references, after it has cleared them in a very short pause.
    ///
    /// If G1 is marking, it marks the object of a reference that is deleted. A dead object would then survive that
    /// cycle, with its class and all else that it refers to.
    pub fn release(&self, env: &Env, list: WeakList) -> Result<()> {
        if list.is_empty() || !self.slot_check.has_passed() {
            return Ok(());
        }
        let references = &list[..];
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            // SAFETY: the slots have passed the self-check.
            references.iter().for_each(|weak| unsafe { slots::clear(visit.reference.safepoint, weak) });
            Flow::Stop
        })
    }

    /// Records all that the roots reach. Every few thousand objects, `may_go_on` is told the bytes in use and
    /// the objects found.
    ///
    /// It is not generic, so that the hot loop is compiled in this crate, where all its helpers can be inlined.
    pub fn walk(&self, env: &Env, request: Request<'_>, may_go_on: &mut MayGoOn<'_>) -> Result<Outcome> {
        let mut reading = Reading::new(self, request);
        heap_walk::follow_references(env, request.deoptimise, |visit| reading.visit(visit, may_go_on))?;
        Ok(reading.finish())
    }

    /// Walks the heap, and before the pause ends gives `read` the record of all that the roots reach.
    pub(super) fn with_reachable<T: Send>(
        &self,
        env: &Env,
        may_go_on: &mut MayGoOn<'_>,
        mut read: impl FnMut(Safepoint<'_>, &Record) -> std::result::Result<T, Stop> + Send,
    ) -> Result<std::result::Result<T, Stop>> {
        let (mut reading, mut outcome) = (Reading::new(self, Request::plain()), None);
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            let (safepoint, flow) = (visit.reference.safepoint, reading.visit(visit, may_go_on));
            if flow == Flow::Stop && reading.stop.is_none() {
                outcome = reading.walk.record().map(|record| read(safepoint, record));
            }
            flow
        })?;
        Ok(outcome.unwrap_or(Err(reading.stop.unwrap_or(Unsupported::OnlyRoots.into()))))
    }

    /// The same as [`Self::walk`] in a forked copy, which lets go of the Java heap before it gives `user` the recording.
    pub fn walk_in_copy(
        &self,
        env: &Env,
        jvm: &Forkable,
        request: Request<'_>,
        user: &mut dyn UserInCopy,
    ) -> Result<std::result::Result<Child, NoFork>> {
        let mut work = InCopy { reading: Some(Reading::new(self, request)), user };
        jvm.follow_references(env, request.deoptimise, &mut work)
    }
}

/// What comes of a walk that the JVM has made.
pub type Outcome = std::result::Result<Recording, Stop>;

/// The caller's part in [`DirectWalker::walk_in_copy`]. All of it runs in the copy.
pub trait UserInCopy: Send {
    /// It comes before the walk.
    fn begin(&mut self, parent: &'static Parent);

    /// It is told the bytes in use and the objects found, every few thousand objects.
    fn may_go_on(&mut self, bytes: usize, objects: usize) -> bool;

    /// It comes when the copy has let go of the Java heap.
    fn heap_released(&mut self);

    /// When it returns, the copy ends.
    fn finish(&mut self, outcome: Result<Outcome>);
}

/// One walk, from its first callback to its recording.
struct Reading<'a> {
    request: Request<'a>,
    walk: Walk<'a>,
    stop: Option<Stop>,
}

impl<'a> Reading<'a> {
    fn new(walker: &'a DirectWalker, request: Request<'a>) -> Self {
        let DirectWalker { layout, frames, self_check, slot_check, .. } = walker;
        assert!(request.named.is_empty() || slot_check.has_passed(), "the slots have been checked");
        let setup = Setup {
            layout,
            frames: frames.as_ref(),
            self_check,
            paths: request.paths,
            wanted: request.wanted,
            named: request.named,
            open_guarded: &Guarded::open,
        };
        Self { request, walk: Walk::new(setup), stop: None }
    }

    fn visit(&mut self, visit: Visit<'_>, may_go_on: &mut MayGoOn<'_>) -> Flow {
        // SAFETY: `step` starts at objects that the JVM has reported, and reads only after the self-check has
        // confirmed the layout by which it goes on.
        let memory = unsafe { Raw::new(visit.reference.safepoint) };
        let flow = Callback::of(&visit).and_then(|callback| self.walk.step(&memory, callback, may_go_on));
        flow.unwrap_or_else(|reason| {
            self.stop = Some(reason);
            Flow::Stop
        })
    }

    fn finish(self) -> Outcome {
        let Request { paths, running, .. } = self.request;
        let running = running.unwrap_or_default();
        self.stop.map_or_else(|| assembly::assemble(self.walk.finish()?, paths, running), Err)
    }
}

struct InCopy<'a> {
    /// It is taken when the walk is over.
    reading: Option<Reading<'a>>,
    user: &'a mut dyn UserInCopy,
}

impl WorkInCopy for InCopy<'_> {
    fn begin(&mut self, parent: &'static Parent) {
        self.user.begin(parent);
    }

    fn visit(&mut self, visit: Visit<'_>) -> Flow {
        let mut may_go_on = |bytes, objects| self.user.may_go_on(bytes, objects);
        self.reading.as_mut().map_or(Flow::Stop, |reading| reading.visit(visit, &mut may_go_on))
    }

    fn finish(&mut self, outcome: Result<()>, heap: CopiedHeap) {
        heap.release();
        self.user.heap_released();
        if let Some(reading) = self.reading.take() {
            self.user.finish(outcome.map(|()| reading.finish()));
        }
    }
}
