//! A JVMTI environment.

use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use jni_sys::JNI_OK;
use jvmti_sys::{jvmtiCapabilities, jvmtiEnv, jvmtiPhase};

use crate::error::{Error, Result};
use crate::jni::Vm;

/// What an environment may ask to do; the value is the capability's position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capability {
    /// Tags and heap walks.
    TagObjects = 0,
    /// [`Env::opcode`].
    Bytecodes = 3,
    /// [`Env::source_file`].
    SourceFiles = 11,
    /// [`Env::line_number`].
    LineNumbers = 12,
    /// [`crate::Listener::after_collection`].
    CollectionEvents = 31,
    /// [`crate::ClassEvent::Free`].
    ObjectFree = 32,
    /// Puts the environment among the last to see a class file, after the changes of the others.
    Retransform = 37,
    /// [`crate::Event::ResourceExhausted`] for the heap and metaspace.
    HeapExhaustion = 39,
    /// The same for threads.
    ThreadExhaustion = 40,
    /// [`Env::start_sampling`] asks for it.
    AllocationSamples = 43,
}

/// A JVMTI environment. Dropping it drops its tags.
///
/// It is neither `Send` nor `Sync`, and a heap callback must be `Send`. So a callback cannot capture one, and
/// cannot call into the JVM while that stands still:
///
/// ```compile_fail,E0277
/// # use heapsets_bindings::{Env, Flow};
/// fn scan(env: &Env) {
///     let _ = env.iterate_heap(|_, _| if env.is_live() { Flow::Skip } else { Flow::Stop });
/// }
/// ```
///
/// The same code compiles when the call is made before the walk:
///
/// ```
/// # use heapsets_bindings::{Env, Flow};
/// fn scan(env: &Env) {
///     let is_live = env.is_live();
///     let _ = env.iterate_heap(|_, _| if is_live { Flow::Skip } else { Flow::Stop });
/// }
/// ```
#[derive(Debug)]
pub struct Env {
    vm: Vm,
    raw: *mut jvmtiEnv,
}

/// An environment that lasts as long as the process, and that all threads can reach.
///
/// Using it takes a [`Vm`], which a heap callback cannot have:
///
/// ```compile_fail,E0277
/// # use heapsets_bindings::{Flow, SharedEnv, Vm};
/// fn scan(shared: SharedEnv, vm: Vm) {
///     let _ = shared.get(vm).iterate_heap(|_, _| if shared.get(vm).is_live() { Flow::Skip } else { Flow::Stop });
/// }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct SharedEnv(&'static Env);

// SAFETY: JVMTI environments work across threads, and `get` gives it out only where the JVM may be called.
unsafe impl Send for SharedEnv {}
// SAFETY: as above.
unsafe impl Sync for SharedEnv {}

impl SharedEnv {
    /// The environment. The `Vm` shows that this thread may call into the JVM.
    pub fn get(self, _vm: Vm) -> &'static Env {
        self.0
    }
}

/// Like [`SharedEnv`], for an environment that is disposed of when it is dropped.
///
/// Only a thread that is attached to the JVM can dispose of one. On any other, its tags stay.
#[derive(Debug)]
pub struct OwnedEnv(ManuallyDrop<Env>);

// SAFETY: as for `SharedEnv`. The thread that runs heap callbacks is not attached, so a drop there calls nothing.
unsafe impl Send for OwnedEnv {}
// SAFETY: as above.
unsafe impl Sync for OwnedEnv {}

impl OwnedEnv {
    /// The environment. The `Vm` shows that this thread may call into the JVM.
    pub fn get(&self, _vm: Vm) -> &Env {
        &self.0
    }
}

impl From<Env> for OwnedEnv {
    fn from(env: Env) -> Self {
        Self(ManuallyDrop::new(env))
    }
}

impl Drop for OwnedEnv {
    fn drop(&mut self) {
        if self.0.vm.current_jni().is_some() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

impl Env {
    /// Makes an environment with tags, capabilities and events of its own.
    pub fn new(vm: Vm, capabilities: &[Capability]) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: GetEnv writes one pointer, which on success is a new environment for us alone.
        if unsafe { call!(vm.raw(), GetEnv, &mut raw, jvmti_sys::JVMTI_VERSION_1_2 as i32) } != JNI_OK {
            return Err(Error::Jni("GetEnv for JVMTI"));
        }
        let env = Self { vm, raw: raw.cast() };
        env.add_capabilities(capabilities)?;
        Ok(env)
    }

    /// Keeps it for the rest of the process.
    pub fn share(self) -> SharedEnv {
        SharedEnv(Box::leak(Box::new(self)))
    }

    pub(crate) fn raw(&self) -> *mut jvmtiEnv {
        self.raw
    }

    /// The JVM that it belongs to.
    pub fn vm(&self) -> Vm {
        self.vm
    }

    /// Asks for capabilities. Asking for none makes no call, since on JDK 8 any call at start-up turns CDS off.
    pub fn add_capabilities(&self, capabilities: &[Capability]) -> Result<()> {
        if capabilities.is_empty() {
            return Ok(());
        }
        // SAFETY: the structure is those four words.
        unsafe { jvmti!(self, AddCapabilities, bits_of(capabilities).as_ptr().cast::<jvmtiCapabilities>()) }
    }

    pub(crate) fn relinquish_capabilities(&self, capabilities: &[Capability]) -> Result<()> {
        // SAFETY: the structure is those four words.
        unsafe {
            jvmti!(self, RelinquishCapabilities, bits_of(capabilities).as_ptr().cast::<jvmtiCapabilities>())
        }
    }

    /// Whether the JVM has started and not yet ended.
    pub fn is_live(&self) -> bool {
        let mut phase = jvmtiPhase::JVMTI_PHASE_DEAD;
        // SAFETY: the call writes one phase.
        unsafe { jvmti!(self, GetPhase, &mut phase) }.is_ok() && matches!(phase, jvmtiPhase::JVMTI_PHASE_LIVE)
    }

    /// One of the JVM's own system properties, such as `java.vm.name`. HotSpot keeps them as the system gave them,
    /// and not in modified UTF-8.
    pub fn property(&self, name: &CStr) -> Option<String> {
        let mut value = null_mut();
        // SAFETY: the name ends in a zero, and on success the value is a string that JVMTI allocated.
        let bytes = unsafe {
            jvmti!(self, GetSystemProperty, name.as_ptr(), &mut value).ok()?;
            self.take_bytes(value)
        };
        Some(heapsets_os::text::decode(&bytes).unwrap_or_else(|| from_modified_utf8(bytes)))
    }

    /// The JDK's feature release: 8, 11, 17 and so on.
    pub fn java_version(&self) -> u32 {
        let version = self.property(c"java.vm.specification.version").unwrap_or_default();
        version.trim_start_matches("1.").parse().unwrap_or(0)
    }

    /// Whether the JVM calls itself HotSpot. That holds even for a build that exports no tables.
    pub fn is_hotspot(&self) -> bool {
        let name = self.property(c"java.vm.name").unwrap_or_default();
        ["HotSpot", "OpenJDK", "Server VM"].into_iter().any(|part| name.contains(part))
    }

    /// Copies and frees an array.
    ///
    /// # Safety
    /// `array` is null, or JVMTI allocated it, it starts with `count` values, and it is not used again.
    pub(crate) unsafe fn take_array<T: Copy>(&self, array: *mut T, count: i32) -> Vec<T> {
        if array.is_null() {
            return Vec::new();
        }
        // SAFETY: the caller vouches for it.
        unsafe {
            let values = std::slice::from_raw_parts(array, count as usize).to_vec();
            call!(self.raw, Deallocate, array.cast());
            values
        }
    }

    /// Decodes and frees a string in modified UTF-8.
    ///
    /// # Safety
    /// `text` is null, or JVMTI allocated it, it ends in a zero, and it is not used again.
    pub(crate) unsafe fn take_string(&self, text: *mut c_char) -> String {
        // SAFETY: the caller vouches for it.
        from_modified_utf8(unsafe { self.take_bytes(text) })
    }

    /// # Safety
    /// As for [`Self::take_string`].
    unsafe fn take_bytes(&self, text: *mut c_char) -> Vec<u8> {
        // SAFETY: the caller vouches for it.
        unsafe {
            let length = if text.is_null() { 0 } else { CStr::from_ptr(text).count_bytes() };
            self.take_array(text.cast::<u8>(), length as i32)
        }
    }
}

fn from_modified_utf8(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| simd_cesu8::mutf8::decode_lossy(error.as_bytes()).into_owned())
}

impl Drop for Env {
    fn drop(&mut self) {
        // SAFETY: the environment is ours, and is not used again.
        unsafe { call!(self.raw, DisposeEnvironment) };
    }
}

fn bits_of(capabilities: &[Capability]) -> [u32; 4] {
    let mut words = [0; 4];
    for &capability in capabilities {
        let (word, bit) = (capability as usize / 32, capability as u32 % 32);
        // C compilers fill bit fields from the end that comes first in memory.
        words[word] |= 1 << if cfg!(target_endian = "little") { bit } else { 31 - bit };
    }
    words
}
