//! The JVM's sampling of allocations. It came with JDK 11, so jvmti-sys does not declare it.

use std::ffi::c_void;

use jni_sys::{JNIEnv, jobject};
use jvmti_sys::{jvmtiEnv, jvmtiError, jvmtiEventCallbacks};

use super::env::{Capability, Env};
use super::events::with_listener;
use crate::error::{Error, Result, check};
use crate::jni::{Class, Jni, Object};

/// The JVM's own interval, in bytes.
const USUAL_INTERVAL: u32 = 512 << 10;
const FIRST_VERSION: i32 = 11;
const EVENT: u32 = 86;
/// The index of `SetHeapSamplingInterval` in the table of functions.
const SET_INTERVAL: usize = 155;

/// Receives the sampled allocations, each on the thread that has made it.
pub trait AllocationListener: Sync + 'static {
    /// The object's constructor has not run yet. A panic here goes no further.
    fn on_allocation(&'static self, jni: &mut Jni<'_>, object: Object<'_>, class: Class<'_>, size: u64);
}

/// Why sampling has not started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NoSampling {
    /// JDK 8, or another JVM that lacks the event.
    #[error("this JVM cannot sample allocations, which needs JDK 11 or later")]
    NotOffered,
    /// Only one environment at a time may sample.
    #[error(
        "another agent, such as a profiler, is sampling allocations, and the JVM allows only one at a time"
    )]
    Taken,
    /// Anything else.
    #[error("the JVM refused a call: {0}")]
    Refused(#[from] Error),
}

type OnSample = unsafe extern "C" fn(*mut jvmtiEnv, *mut JNIEnv, jobject, jobject, jobject, i64);

/// The table of callbacks as JDK 11 has it.
#[repr(C)]
struct Callbacks {
    older: jvmtiEventCallbacks,
    reserved: *const c_void,
    on_sample: OnSample,
}

impl Env {
    /// Sends the samples to `listener`, once sampling has started.
    pub fn listen_to_allocations<L: AllocationListener>(&'static self, listener: &'static L) -> Result<()> {
        let callbacks =
            Callbacks { older: Default::default(), reserved: std::ptr::null(), on_sample: on_sample::<L> };
        // SAFETY: the callback expects a `Storage<L>`. An older JVM copies only the part of the table that it knows.
        unsafe { self.install(listener, &callbacks) }
    }

    /// Starts sampling, or changes the interval: the mean number of bytes between two samples. With zero, each object
    /// is a sample. A thread that is running first goes on to the sample that it was waiting for.
    pub fn start_sampling(&self, interval: u32) -> std::result::Result<(), NoSampling> {
        // On JDK 8, even a refused request for a capability would turn CDS off.
        if self.major_version()? < FIRST_VERSION {
            return Err(NoSampling::NotOffered);
        }
        self.add_capabilities(&[
            Capability::TagObjects,
            Capability::Bytecodes,
            Capability::SourceFiles,
            Capability::LineNumbers,
        ])?;
        self.add_capabilities(&[Capability::AllocationSamples]).map_err(|error| match error {
            Error::Jvmti(_, code) if code != jvmtiError::JVMTI_ERROR_NOT_AVAILABLE as u32 => error.into(),
            _ if self.is_hotspot() => NoSampling::Taken,
            _ => NoSampling::NotOffered,
        })?;
        let started = self.set_interval(interval).and_then(|()| self.set_mode_by_number(EVENT, true));
        Ok(started.inspect_err(|_| self.stop_sampling())?)
    }

    /// Leaves the JVM as it was, and lets another agent sample. Call it only after [`Self::start_sampling`] has worked.
    pub fn stop_sampling(&self) {
        // These fail only once the JVM has ended.
        let _ = self.set_mode_by_number(EVENT, false);
        let _ = self.set_interval(USUAL_INTERVAL);
        let _ = self.relinquish_capabilities(&[Capability::AllocationSamples]);
    }

    fn major_version(&self) -> Result<i32> {
        let mut version = 0;
        // SAFETY: the call writes one number.
        unsafe { jvmti!(self, GetVersionNumber, &mut version) }.map(|()| version >> 16 & 0xfff)
    }

    fn set_interval(&self, bytes: u32) -> Result<()> {
        type SetInterval = unsafe extern "C" fn(*mut jvmtiEnv, i32) -> jvmtiError;
        // SAFETY: a JVM that has granted the capability has this function at that place.
        let code = unsafe {
            let function = (*self.raw()).cast::<SetInterval>().add(SET_INTERVAL).read();
            function(self.raw(), bytes.try_into().unwrap_or(i32::MAX))
        };
        check(code, "SetHeapSamplingInterval")
    }
}

impl Jni<'_> {
    /// Makes an array on the Java heap, and drops it. Returns false if there was no room.
    pub fn allocate_garbage(&self, bytes: u16) -> bool {
        // SAFETY: the result is null or a new local reference, which is not used again.
        unsafe {
            let array = call!(self.raw(), NewByteArray, bytes.into());
            let has_failed = self.clear_exception();
            call!(self.raw(), DeleteLocalRef, array);
            !has_failed
        }
    }
}

unsafe extern "C" fn on_sample<L: AllocationListener>(
    env: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    _thread: jobject,
    object: jobject,
    class: jobject,
    size: i64,
) {
    // SAFETY: `listen_to_allocations` installed this with an `L`. The JVM passes this thread's JNI, and references that
    // are valid for this call, the last of them to a class.
    unsafe {
        with_listener(env, |listener: &L, vm| {
            let mut jni = Jni::from_raw(vm, jni);
            if let (Some(object), Some(class)) = (jni.local(object), jni.local(class)) {
                listener.on_allocation(&mut jni, object, Class::new(class), size as u64);
            }
        });
    }
}
