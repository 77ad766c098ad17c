//! Weak global references. Any thread may use one, and each is deleted when its owner is dropped.
//!
//! Only a thread that is attached to the JVM can delete one. On any other, its slot in the JVM stays in use.

use std::ops::Deref;
use std::ptr::NonNull;

use jni_sys::{_jobject, jobject};

use super::context::Jni;
use super::references::Object;
use super::vm::Vm;
use crate::error::{Error, Result};

/// A weak reference that a [`Weak`] or a [`WeakList`] owns.
#[derive(Debug)]
pub struct WeakRef(NonNull<_jobject>);

// SAFETY: JNI lets any thread use a weak global reference.
unsafe impl Send for WeakRef {}
// SAFETY: as above.
unsafe impl Sync for WeakRef {}

impl WeakRef {
    /// The reference as JNI has it.
    #[inline]
    pub fn raw(&self) -> jobject {
        self.0.as_ptr()
    }
}

/// One weak reference.
#[derive(Debug)]
pub struct Weak {
    vm: Vm,
    reference: WeakRef,
}

// SAFETY: `vm` is only asked for the current thread's JNI.
unsafe impl Send for Weak {}
// SAFETY: as above.
unsafe impl Sync for Weak {}

impl Weak {
    /// The reference as a list of one.
    pub fn as_slice(&self) -> &[WeakRef] {
        std::slice::from_ref(&self.reference)
    }
}

impl Deref for Weak {
    type Target = WeakRef;

    fn deref(&self) -> &WeakRef {
        &self.reference
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        delete(self.vm, self.as_slice());
    }
}

/// Many weak references, in half the room that as many [`Weak`]s would take.
#[derive(Debug)]
pub struct WeakList {
    vm: Vm,
    references: Vec<WeakRef>,
}

// SAFETY: as for `Weak`.
unsafe impl Send for WeakList {}
// SAFETY: as above.
unsafe impl Sync for WeakList {}

impl WeakList {
    /// An empty list.
    pub fn new(vm: Vm) -> Self {
        Self { vm, references: Vec::new() }
    }

    /// Adds `count` references to one object. It fails only if native memory runs out.
    pub fn add(&mut self, jni: &Jni<'_>, object: Object<'_>, count: usize) -> Result<()> {
        self.references.try_reserve(count).map_err(|_| Error::Memory)?;
        for _ in 0..count {
            self.references.push(jni.weak_ref(object).ok_or(Error::Memory)?);
        }
        Ok(())
    }

    /// Takes the last reference out.
    pub fn pop(&mut self) -> Option<Weak> {
        self.references.pop().map(|reference| Weak { vm: self.vm, reference })
    }

    /// Exchanges two references. It does not call the JVM, so a heap callback may use it.
    #[inline]
    pub fn swap(&mut self, one: usize, other: usize) {
        self.references.swap(one, other);
    }

    /// Deletes all but the first `length` references, and frees their memory.
    pub fn truncate(&mut self, length: usize) {
        delete(self.vm, &self.references[length..]);
        self.references.truncate(length);
        self.references.shrink_to_fit();
    }
}

impl Deref for WeakList {
    type Target = [WeakRef];

    #[inline]
    fn deref(&self) -> &[WeakRef] {
        &self.references
    }
}

impl Drop for WeakList {
    fn drop(&mut self) {
        delete(self.vm, &self.references);
    }
}

impl<'f> Jni<'f> {
    /// Refers to an object without keeping it alive. It fails only if native memory runs out.
    pub fn weak(&self, object: Object<'_>) -> Option<Weak> {
        self.weak_ref(object).map(|reference| Weak { vm: self.vm(), reference })
    }

    /// The object of a weak reference, unless it has been collected. If the collector is marking, the object then
    /// survives that cycle.
    pub fn upgrade(&self, weak: &WeakRef) -> Option<Object<'f>> {
        // SAFETY: the weak reference is valid, and the result is null or a new local reference.
        unsafe { self.local(call!(self.raw(), NewLocalRef, weak.raw())) }
    }

    /// Whether the object of a weak reference has been collected. From JDK 11 on, asking does not keep it alive.
    pub fn is_cleared(&self, weak: &WeakRef) -> bool {
        // SAFETY: the weak reference is valid, and may be compared with null.
        unsafe { call!(self.raw(), IsSameObject, weak.raw(), std::ptr::null_mut()) != 0 }
    }

    fn weak_ref(&self, object: Object<'_>) -> Option<WeakRef> {
        // SAFETY: the reference is valid.
        let weak = NonNull::new(unsafe { call!(self.raw(), NewWeakGlobalRef, object.raw()) });
        if weak.is_none() {
            self.clear_exception();
        }
        weak.map(WeakRef)
    }
}

/// The caller owns these references, and does not use them again.
fn delete(vm: Vm, references: &[WeakRef]) {
    if let Some(env) = vm.current_jni() {
        // SAFETY: `env` is this thread's, and each reference is deleted once.
        references.iter().for_each(|weak| unsafe { call!(env, DeleteWeakGlobalRef, weak.raw()) });
    }
}
