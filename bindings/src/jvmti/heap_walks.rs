//! Heap walks. Their closures run on the JVM's own thread while the program stands still. They must not
//! call into the JVM or wait for a Java thread. They have to be `Send`, so they cannot capture an [`Env`].

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use jvmti_sys::{jvmtiHeapCallbacks, jvmtiHeapReferenceInfo, jvmtiHeapReferenceKind};

use super::env::Env;
use super::objects::Tag;
use super::pauses::pausing;
use super::references::{Reference, Safepoint, Source, TagAddresses};
use crate::error::Result;

const VISIT_OBJECTS: i32 = 0x100;
const VISIT_ABORT: i32 = 0x8000;

/// How a walk goes on after a callback.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// Report the references of this object too, unless that is done already.
    Follow,
    /// Go on without them.
    Skip,
    /// End the walk.
    Stop,
}

impl Env {
    /// Reports the roots, and then the references of each object that `visit` asks to follow.
    ///
    /// # Safety
    /// `visit` does not follow an object that this JVM cannot visit. HotSpot 25 crashes on a virtual thread that
    /// is still being constructed. The `hotspot` crate has a safe walk, which skips those.
    pub unsafe fn follow_references<F: FnMut(Reference<'_>) -> Flow + Send>(&self, visit: F) -> Result<()> {
        let callbacks =
            jvmtiHeapCallbacks { heap_reference_callback: Some(on_reference::<F>), ..Default::default() };
        // SAFETY: the callback expects this `Walk<F>`, which outlives the call.
        Walk::run(visit, |walk| unsafe {
            jvmti!(self, FollowReferences, 0, null_mut(), null_mut(), &callbacks, walk)
        })
    }

    /// Gives `visit` the class tag and the tag of each object. Collectors that scan their heap also show
    /// garbage, and fillers. A filler must not be tagged: the next object at its address would get the tag.
    pub fn iterate_heap<F: FnMut(Tag, &mut Tag) -> Flow + Send>(&self, visit: F) -> Result<()> {
        let callbacks =
            jvmtiHeapCallbacks { heap_iteration_callback: Some(on_object::<F>), ..Default::default() };
        // SAFETY: the callback expects this `Walk<F>`, which outlives the call.
        Walk::run(visit, |walk| unsafe { jvmti!(self, IterateThroughHeap, 0, null_mut(), &callbacks, walk) })
    }
}

struct Walk<F> {
    visit: F,
    /// Older JVMs do not heed an abort everywhere.
    stopped: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl<F> Walk<F> {
    /// A panic in `visit` ends the walk, and goes on from here once the JVM is off the stack.
    fn run(visit: F, start: impl FnOnce(*const c_void) -> Result<()>) -> Result<()> {
        let mut walk = Self { visit, stopped: false, panic: None };
        let result = pausing(|| start((&raw mut walk).cast()));
        walk.panic.map_or(result, |panic| resume_unwind(panic))
    }

    #[inline(always)]
    fn step(&mut self, step: impl FnOnce(&mut F) -> Flow) -> i32 {
        if self.stopped {
            return VISIT_ABORT;
        }
        match catch_unwind(AssertUnwindSafe(|| step(&mut self.visit))) {
            Ok(Flow::Follow) => return VISIT_OBJECTS,
            Ok(Flow::Skip) => return 0,
            Ok(Flow::Stop) => {}
            Err(panic) => self.panic = Some(panic),
        }
        self.stopped = true;
        VISIT_ABORT
    }
}

unsafe extern "C" fn on_reference<F: FnMut(Reference<'_>) -> Flow>(
    kind: jvmtiHeapReferenceKind,
    info: *const jvmtiHeapReferenceInfo,
    class_tag: Tag,
    _holder_class_tag: Tag,
    size: i64,
    tag: *mut Tag,
    holder: *mut Tag,
    _length: i32,
    walk: *mut c_void,
) -> i32 {
    // SAFETY: `walk` is what `follow_references` passed, and its thread waits. The other pointers are JVMTI's,
    // valid for this call, and the JVM is at a safepoint until it returns. The holder's tag is copied first,
    // since for a self-reference both are one.
    unsafe {
        let tag_addresses =
            TagAddresses { object: tag.expose_provenance(), holder: holder.expose_provenance() };
        let (source, holder) = (Source::from_raw(kind as u32, info), holder.as_ref().copied());
        let (tag, size, safepoint) = (&mut *tag, size as u64, Safepoint::new());
        let reference = Reference { source, holder, tag, class_tag, size, tag_addresses, safepoint };
        (*walk.cast::<Walk<F>>()).step(|visit| visit(reference))
    }
}

unsafe extern "C" fn on_object<F: FnMut(Tag, &mut Tag) -> Flow>(
    class_tag: Tag,
    _size: i64,
    tag: *mut Tag,
    _length: i32,
    walk: *mut c_void,
) -> i32 {
    // SAFETY: `walk` is what `iterate_heap` passed, and its thread waits. The tag is valid for this call.
    unsafe { (*walk.cast::<Walk<F>>()).step(|visit| visit(class_tag, &mut *tag)) }
}
