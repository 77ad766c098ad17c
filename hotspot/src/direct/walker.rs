//! The direct walker as its callers see it.

use std::sync::OnceLock;

use heapsets_bindings::{Env, Flow};

use super::assembly::{self, Recording, RunningMethod};
use super::callbacks::{Callback, Setup, Walk};
use super::self_check::SelfCheck;
use super::stop::{Stop, Unsupported};
use super::traversal::MayGoOn;
use crate::heap_walk;
use crate::jvm::HotSpot;
use crate::layout::Layout;
use crate::memory::{Guarded, Raw};

/// The direct walker of this JVM.
#[derive(Debug)]
pub struct DirectWalker {
    pub(super) layout: Layout,
    self_check: SelfCheck,
}

/// What a walk is asked for, besides the graph.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The paths of fields whose primitives are wanted.
    pub paths: &'a [Vec<String>],
    /// The number of *pins*: objects to which the caller holds one global reference each, to learn their ids.
    /// Their tags count from one, no other object has a tag, and those references are not taken for roots.
    pub pins: usize,
    /// The methods on the stacks of platform threads.
    pub running: &'a [RunningMethod],
}

impl DirectWalker {
    /// The walker, or why it cannot run on this JVM.
    pub fn of(env: &Env) -> Result<&'static Self, Unsupported> {
        static WALKER: OnceLock<Result<DirectWalker, Unsupported>> = OnceLock::new();
        let hotspot = HotSpot::of(env).ok_or(Unsupported::NotHotSpot)?;
        let walker = WALKER.get_or_init(|| Self::new(hotspot)).as_ref().map_err(|&reason| reason)?;
        walker.self_check.failure().map_or(Ok(walker), Err)
    }

    pub(super) fn new(hotspot: &HotSpot) -> Result<Self, Unsupported> {
        if !hotspot.is_known() || cfg!(target_endian = "big") {
            return Err(Unsupported::Release(hotspot.version));
        }
        let is_on = |flag| hotspot.tables.is_on(flag);
        // JDK 8 sets no flag when it picks the serial collector by itself.
        let by_default = hotspot.version == 8 && !is_on("UseConcMarkSweepGC") && hotspot.shows_garbage();
        if !(by_default || ["UseSerialGC", "UseParallelGC", "UseG1GC"].into_iter().any(is_on)) {
            return Err(Unsupported::Collector);
        }
        let layout = Layout::from_tables(hotspot).ok_or(Unsupported::MissingTableEntry)?;
        Ok(Self { layout, self_check: SelfCheck::default() })
    }

    /// Records all that the roots reach. Every few thousand objects, `may_go_on` is told the bytes in use and
    /// the objects found. `after_pause` runs as soon as the program goes on, and can drop the pins.
    ///
    /// It is not generic, so that the hot loop is compiled in this crate, where all its helpers can be inlined.
    pub fn walk(
        &self,
        env: &Env,
        request: Request<'_>,
        may_go_on: &mut MayGoOn<'_>,
        after_pause: &mut dyn FnMut(),
    ) -> heapsets_bindings::Result<Result<Recording, Stop>> {
        let Request { paths, pins, running } = request;
        let setup =
            Setup { layout: &self.layout, self_check: &self.self_check, paths, open_guarded: &Guarded::open };
        let (mut walk, mut stop) = (Walk::new(setup), None);
        heap_walk::follow_with_addresses(env, |visit| {
            // SAFETY: `step` starts at objects that the JVM has reported, and reads only after the self-check has
            // confirmed the layout by which it goes on.
            let memory = unsafe { Raw::new(visit.reference.safepoint) };
            let flow = Callback::of(&visit).and_then(|callback| walk.step(&memory, callback, may_go_on));
            flow.unwrap_or_else(|reason| {
                stop = Some(reason);
                Flow::Stop
            })
        })?;
        after_pause();
        Ok(stop.map_or_else(|| assembly::assemble(walk.finish()?, paths, pins, running), Err))
    }
}
