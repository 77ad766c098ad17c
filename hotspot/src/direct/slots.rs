//! Objects in *weak slots*. A JNI weak reference is the address of a slot, in which the collector keeps the address
//! of the object, or zero once it is collected.
//!
//! At a safepoint, reading a slot tells where its object is. Writing one makes it follow another object from then on.
//! Neither keeps an object alive, or needs a tag. JNI specifies none of this, so `self_check` confirms it.

use std::ptr::with_exposed_provenance_mut;

use heapsets_bindings::{Env, Jni, Object, Result, Safepoint, Vm, WeakList, WeakRef};

use super::stop::{Stop, Unsupported};
use crate::jvm::REFERENCE_SORT;
use crate::memory::{Memory, Raw};

/// Slots in groups, followed by spare ones. A pause cannot make slots, so it fills the spare ones.
///
/// ```text
///  slots   │ a │ b │ 0 │ c │ d │ spare │ spare │
///  groups  └── first ──┴─ last ┘                     0: its object has been collected
/// ```
#[derive(Debug)]
pub struct Slots {
    list: WeakList,
    /// Where each group ends but the last.
    ends: Vec<usize>,
    /// Where the last ends.
    used: usize,
}

impl Slots {
    /// One empty group.
    pub fn new(vm: Vm) -> Self {
        Self { list: WeakList::new(vm), ends: Vec::new(), used: 0 }
    }

    /// The groups, the first one first.
    pub fn groups(&self) -> impl Iterator<Item = &[WeakRef]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(self.ends.iter().chain([&self.used])).map(|(&start, &end)| &self.list[start..end])
    }

    /// Further objects go to a new group.
    pub fn start_group(&mut self) {
        self.ends.push(self.used);
    }

    /// The number of slots in the groups.
    pub fn used(&self) -> usize {
        self.used
    }

    /// The number of all slots.
    pub fn capacity(&self) -> usize {
        self.list.len()
    }

    /// Makes `count` more spare slots.
    pub fn add_spare(&mut self, env: &Env, jni: &mut Jni<'_>, count: usize) -> Result<()> {
        jni.frame(|jni| self.list.add(jni, placeholder(env, jni)?, count))
    }

    /// Gives the spare slots back to the JVM.
    pub fn drop_spare(&mut self) {
        self.list.truncate(self.used);
    }

    /// The slots of all groups.
    pub fn into_list(mut self) -> WeakList {
        self.drop_spare();
        self.list
    }

    /// Gives `visit` the address of each object. The slots of collected objects become spare ones.
    pub(super) fn sweep(
        &mut self,
        memory: &impl Memory,
        mut visit: impl FnMut(usize) -> std::result::Result<(), Stop>,
    ) -> std::result::Result<(), Stop> {
        let (mut next, mut kept, mut outcome) = (0, 0, Ok(()));
        // It goes on after a failure, since the groups are right only at the end.
        for end in self.ends.iter_mut().chain([&mut self.used]) {
            while next < *end {
                let object = read(memory, &self.list[next]);
                if object != 0 {
                    outcome = outcome.and_then(|()| visit(object));
                    self.list.swap(kept, next);
                    kept += 1;
                }
                next += 1;
            }
            *end = kept;
        }
        outcome
    }

    /// Adds an object to the last group. Returns false if there is no spare slot.
    ///
    /// # Safety
    /// The slots have passed the self-check. An object starts at the address `object`, and the collector has not
    /// found it dead. `placeholder` is the address of the [`placeholder`].
    #[inline(always)]
    pub(super) unsafe fn fill(
        &mut self,
        safepoint: Safepoint<'_>,
        placeholder: usize,
        object: usize,
    ) -> std::result::Result<bool, Stop> {
        let Some(spare) = self.list.get(self.used) else { return Ok(false) };
        // SAFETY: it reads only the slot.
        let content = read(&unsafe { Raw::new(safepoint) }, spare);
        if content != 0 && content != placeholder {
            return Err(Unsupported::BadSlot.into());
        }
        // SAFETY: the slot is ours, and no collector works on it during this pause. The caller vouches for the rest.
        unsafe { with_exposed_provenance_mut::<usize>(address(spare)).write(object) };
        self.used += 1;
        Ok(true)
    }
}

/// Does to a slot what the collector does when its object has died.
///
/// # Safety
/// The slots have passed the self-check.
pub unsafe fn clear(_: Safepoint<'_>, weak: &WeakRef) {
    // SAFETY: the slot is ours, and no collector works on it during this pause.
    unsafe { with_exposed_provenance_mut::<usize>(address(weak)).write(0) };
}

/// The object that new slots refer to: `Class.class`, which lives for ever, and which shows by itself what it is.
pub fn placeholder<'f>(env: &Env, jni: &Jni<'f>) -> Result<Object<'f>> {
    Ok(*jni.class_of(*jni.class_of(env.current_thread(jni)?)))
}

/// The address of the object, or zero.
#[inline(always)]
pub fn read(memory: &impl Memory, weak: &WeakRef) -> usize {
    memory.word(address(weak))
}

#[inline(always)]
fn address(weak: &WeakRef) -> usize {
    weak.raw().expose_provenance() & !REFERENCE_SORT
}
