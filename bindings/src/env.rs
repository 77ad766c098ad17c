//! A JVMTI environment, and its tags.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use jvmti_sys::{jvmtiCapabilities, jvmtiEnv};

use crate::pauses::pausing;
use crate::{Jni, Object, Result, Vm};

/// A number that an environment attaches to an object, without keeping it alive. Zero is no tag.
pub type Tag = i64;

/// What an environment may ask to do; the value is the capability's position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capability {
    /// Tags and heap walks.
    TagObjects = 0,
    /// [`crate::ClassEvent::Free`].
    ObjectFree = 32,
    /// Puts the environment among the last to see a class file, after the changes of the others.
    Retransform = 37,
    /// [`crate::Event::ResourceExhausted`] for the heap and metaspace.
    HeapExhaustion = 39,
    /// The same for threads.
    ThreadExhaustion = 40,
}

/// A JVMTI environment. Dropping it drops its tags.
#[derive(Debug)]
pub struct Env {
    vm: Vm,
    raw: *mut jvmtiEnv,
}

// SAFETY: JVMTI environments work across threads.
unsafe impl Send for Env {}
// SAFETY: as above.
unsafe impl Sync for Env {}

impl Env {
    /// # Safety
    /// `raw` is a live environment of `vm`, which nothing else will dispose of.
    pub(crate) unsafe fn from_raw(vm: Vm, raw: *mut jvmtiEnv) -> Self {
        Self { vm, raw }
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
        let mut words = [0_u32; 4];
        for &capability in capabilities {
            let (word, bit) = (capability as usize / 32, capability as u32 % 32);
            // C compilers fill bit fields from the end that comes first in memory.
            words[word] |= 1 << if cfg!(target_endian = "little") { bit } else { 31 - bit };
        }
        // SAFETY: the structure is those four words.
        unsafe { jvmti!(self, AddCapabilities, words.as_ptr().cast::<jvmtiCapabilities>()) }
    }

    /// One of the JVM's own system properties, such as `java.vm.name`.
    pub fn property(&self, name: &CStr) -> Option<String> {
        let mut value = null_mut();
        // SAFETY: the name ends in a zero, and on success the value is a string that JVMTI allocated.
        unsafe {
            jvmti!(self, GetSystemProperty, name.as_ptr(), &mut value).ok()?;
            Some(self.take_string(value))
        }
    }

    /// The JDK's feature release: 8, 11, 17 and so on.
    pub fn java_version(&self) -> u32 {
        let version = self.property(c"java.vm.specification.version").unwrap_or_default();
        version.trim_start_matches("1.").parse().unwrap_or(0)
    }

    /// An object's tag.
    pub fn tag(&self, object: Object<'_>) -> Result<Tag> {
        let mut tag = 0;
        // SAFETY: the reference is valid, and the call writes one tag.
        unsafe { jvmti!(self, GetTag, object.raw(), &mut tag) }.map(|()| tag)
    }

    /// Tags an object.
    pub fn set_tag(&self, object: Object<'_>, tag: Tag) -> Result<()> {
        // SAFETY: the reference is valid.
        unsafe { jvmti!(self, SetTag, object.raw(), tag) }
    }

    /// The objects that have one of `tags`. It costs the number of all tagged objects times that of `tags`.
    pub fn objects_with_tags<'f>(&self, _jni: &Jni<'f>, tags: &[Tag]) -> Result<Vec<(Object<'f>, Tag)>> {
        if tags.is_empty() {
            return Ok(Vec::new());
        }
        let (mut count, mut objects, mut found) = (0, null_mut(), null_mut());
        // SAFETY: on success both results are arrays of `count` that JVMTI allocated, the first of new
        // local references, none of them null.
        unsafe {
            jvmti!(
                self,
                GetObjectsWithTags,
                tags.len() as i32,
                tags.as_ptr(),
                &mut count,
                &mut objects,
                &mut found
            )?;
            Ok(self
                .take_array(objects.cast::<Object<'f>>(), count)
                .into_iter()
                .zip(self.take_array(found, count))
                .collect())
        }
    }

    /// Runs a collection, where the collector allows it. It hangs some collectors once the JVM is dying.
    pub fn collect_garbage(&self) -> Result<()> {
        // SAFETY: the call takes no pointers.
        pausing(|| unsafe { jvmti!(self, ForceGarbageCollection) })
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
        let bytes = unsafe {
            let length = if text.is_null() { 0 } else { CStr::from_ptr(text).count_bytes() };
            self.take_array(text.cast::<u8>(), length as i32)
        };
        String::from_utf8(bytes)
            .unwrap_or_else(|error| simd_cesu8::mutf8::decode_lossy(error.as_bytes()).into_owned())
    }
}

impl Drop for Env {
    fn drop(&mut self) {
        // SAFETY: the environment is ours, and is not used again.
        unsafe { call!(self.raw, DisposeEnvironment) };
    }
}
