//! Heap walks. Their closures run on the JVM's own thread while the program stands still. They must not
//! call into the JVM or wait for a Java thread. They have to be `Send`, so they cannot capture an [`Env`].

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use jni_sys::jobject;
use jvmti_sys::{jvmtiEnv, jvmtiError, jvmtiHeapCallbacks, jvmtiHeapReferenceInfo, jvmtiHeapReferenceKind};

use super::env::Env;
use super::objects::Tag;
use super::pauses::pausing;
use super::references::{Reference, Safepoint, Source, TagAddresses};
use crate::error::{Error, Result, check};
use crate::jni::Class;

const VISIT_OBJECTS: i32 = 0x100;
const VISIT_ABORT: i32 = 0x8000;
const ITERATION_ABORT: i32 = 0;
const ITERATION_CONTINUE: i32 = 1;
const NO_FILTER: u32 = 0;
const TAGGED_OR_NOT: u32 = 3;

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

/// An object that a scan of the heap reports.
#[derive(Debug)]
pub struct ScannedObject<'pause> {
    /// The object's tag, which may be changed.
    pub tag: &'pause mut Tag,
    /// The tag of its class.
    pub class_tag: Tag,
    /// Its shallow size.
    pub size: u64,
    /// Where the JVM keeps `tag` during this callback.
    pub tag_address: usize,
    /// Shows that no object moves.
    pub safepoint: Safepoint<'pause>,
}

impl Env {
    /// Reports the roots, and then the references of each object that `visit` asks to follow. `filter` is JVMTI's
    /// heap filter, and zero lets everything through.
    ///
    /// # Safety
    /// `visit` does not follow an object that this JVM cannot visit. HotSpot 25 crashes on a virtual thread that
    /// is still being constructed. The `hotspot` crate has a safe walk, which skips those.
    pub unsafe fn follow_references<F: FnMut(Reference<'_>) -> Flow + Send>(
        &self,
        filter: i32,
        visit: F,
    ) -> Result<()> {
        let callbacks =
            jvmtiHeapCallbacks { heap_reference_callback: Some(on_reference::<F>), ..Default::default() };
        // SAFETY: the callback expects this `Walk<F>`, which outlives the call.
        Walk::run(visit, |walk| unsafe {
            jvmti!(self, FollowReferences, filter, null_mut(), null_mut(), &callbacks, walk)
        })
    }

    /// Like [`Self::scan_heap`], for a caller that needs only the class tag and the tag of each object.
    pub fn iterate_heap(&self, mut visit: impl FnMut(Tag, &mut Tag) -> Flow + Send) -> Result<()> {
        self.scan_heap(None, |object| visit(object.class_tag, object.tag))
    }

    /// Gives `visit` each object, or each instance of `class`. Collectors that scan their heap also show
    /// garbage, and fillers. A filler must not be tagged: the next object at its address would get the tag.
    ///
    /// HotSpot deoptimises compiled frames before a scan, unless the filter leaves out untagged objects. But the
    /// older of JVMTI's two functions tests its filter for equality. A value that means nothing gets every object
    /// from it, without that step. A JVM that refuses the value is asked in the usual way.
    pub fn scan_heap<F: FnMut(ScannedObject<'_>) -> Flow + Send>(
        &self,
        class: Option<Class<'_>>,
        visit: F,
    ) -> Result<()> {
        type Callback = unsafe extern "C" fn(Tag, i64, *mut Tag, *mut c_void) -> i32;
        type OverAll = unsafe extern "C" fn(*mut jvmtiEnv, u32, Callback, *const c_void) -> jvmtiError;
        type OverClass =
            unsafe extern "C" fn(*mut jvmtiEnv, jobject, u32, Callback, *const c_void) -> jvmtiError;
        // SAFETY: this is the function's signature, with integers where jvmti-sys has enums.
        let over_all: Option<OverAll> = unsafe { std::mem::transmute((**self.raw()).IterateOverHeap) };
        // SAFETY: as above.
        let over_class: Option<OverClass> =
            unsafe { std::mem::transmute((**self.raw()).IterateOverInstancesOfClass) };
        let (over_all, over_class) = over_all.zip(over_class).ok_or(Error::Jni("IterateOverHeap"))?;
        Walk::run(visit, |walk| {
            // SAFETY: the reference is to a class. The callback expects this `Walk<F>`, which outlives the call.
            let call = |filter| unsafe {
                match class {
                    None => over_all(self.raw(), filter, on_object::<F>, walk),
                    Some(class) => over_class(self.raw(), class.raw(), filter, on_object::<F>, walk),
                }
            };
            let first =
                if self.is_hotspot() { call(NO_FILTER) } else { jvmtiError::JVMTI_ERROR_ILLEGAL_ARGUMENT };
            let is_refused = matches!(first, jvmtiError::JVMTI_ERROR_ILLEGAL_ARGUMENT);
            check(if is_refused { call(TAGGED_OR_NOT) } else { first }, "IterateOverHeap")
        })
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
    holder_class_tag: Tag,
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
        let reference =
            Reference { source, holder, tag, class_tag, holder_class_tag, size, tag_addresses, safepoint };
        (*walk.cast::<Walk<F>>()).step(|visit| visit(reference))
    }
}

unsafe extern "C" fn on_object<F: FnMut(ScannedObject<'_>) -> Flow>(
    class_tag: Tag,
    size: i64,
    tag: *mut Tag,
    walk: *mut c_void,
) -> i32 {
    // SAFETY: `walk` is what `scan_heap` passed, and its thread waits. The tag is valid for this call, and the JVM
    // is at a safepoint until it returns.
    let flow = unsafe {
        let (tag_address, safepoint) = (tag.expose_provenance(), Safepoint::new());
        let object = ScannedObject { tag: &mut *tag, class_tag, size: size as u64, tag_address, safepoint };
        (*walk.cast::<Walk<F>>()).step(|visit| visit(object))
    };
    if flow == VISIT_ABORT { ITERATION_ABORT } else { ITERATION_CONTINUE }
}
