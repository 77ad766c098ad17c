//! A heap walk that looks at one object only, to see how this JVM makes its callbacks.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use jvmti_sys::{jvmtiHeapCallbacks, jvmtiHeapReferenceInfo, jvmtiHeapReferenceKind};

use super::env::{Capability, Env};
use super::objects::Tag;
use super::pauses::pausing;
use super::references::{Reference, Safepoint, Source, TagAddresses};
use crate::error::{Error, Result};
use crate::jni::Jni;

/// What the callback gets from the thread that waits for it.
struct Probe<'a> {
    visit: &'a mut (dyn FnMut(Reference<'_>, usize) + Send),
    handle: usize,
    has_panicked: bool,
}

impl Env {
    /// Reports the references of the current thread's `Thread` object, and follows none of them. With each,
    /// `visit` gets the value of a JNI global reference to that object.
    ///
    /// It takes one very short pause. A walk that starts at an object reads no stack, so the JVM does not
    /// deoptimise any frame for it.
    pub fn probe_current_thread(&self, mut visit: impl FnMut(Reference<'_>, usize) + Send) -> Result<()> {
        let env = Self::new(self.vm(), &[Capability::TagObjects])?;
        let raw = self.vm().current_jni().ok_or(Error::Jni("GetEnv for JNI"))?;
        // SAFETY: the pointer is this thread's. `visit` is `Send`, so it cannot reach another wrapper.
        unsafe { Jni::from_raw(self.vm(), raw) }.frame(|jni| {
            let thread = env.current_thread(jni)?;
            let global = jni.global(thread)?;
            let handle = global.object().raw().expose_provenance();
            let mut probe = Probe { visit: &mut visit, handle, has_panicked: false };
            let callbacks =
                jvmtiHeapCallbacks { heap_reference_callback: Some(on_reference), ..Default::default() };
            // SAFETY: the reference is valid, and the callback expects this `Probe`, which outlives the call.
            pausing(|| unsafe {
                jvmti!(
                    env,
                    FollowReferences,
                    0,
                    null_mut(),
                    thread.raw(),
                    &callbacks,
                    (&raw mut probe).cast()
                )
            })?;
            if probe.has_panicked { Err(Error::Jni("a callback of FollowReferences")) } else { Ok(()) }
        })
    }
}

unsafe extern "C" fn on_reference(
    kind: jvmtiHeapReferenceKind,
    info: *const jvmtiHeapReferenceInfo,
    class_tag: Tag,
    holder_class_tag: Tag,
    size: i64,
    tag: *mut Tag,
    holder: *mut Tag,
    _length: i32,
    probe: *mut c_void,
) -> i32 {
    const DO_NOT_FOLLOW: i32 = 0;
    // SAFETY: `probe` is what `probe_current_thread` passed, and its thread waits. The other pointers are JVMTI's,
    // valid for this call, and the JVM is at a safepoint until it returns.
    unsafe {
        let Probe { visit, handle, has_panicked } = &mut *probe.cast::<Probe<'_>>();
        let reference = Reference {
            holder_class_tag,
            source: Source::from_raw(kind as u32, info),
            holder: holder.as_ref().copied(),
            tag_addresses: TagAddresses {
                object: tag.expose_provenance(),
                holder: holder.expose_provenance(),
            },
            tag: &mut *tag,
            class_tag,
            size: size as u64,
            safepoint: Safepoint::new(),
        };
        *has_panicked |= catch_unwind(AssertUnwindSafe(|| visit(reference, *handle))).is_err();
    }
    DO_NOT_FOLLOW
}
