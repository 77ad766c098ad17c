//! Virtual threads whose constructor has not yet given them a continuation.
//!
//! FollowReferences asks each virtual thread that it visits whether it is alive. JDK 25 asks the continuation,
//! and crashes where there is none. So no walk, of either walker, lets the JVM visit such a thread. Nothing
//! is lost by that: all that the thread refers to by then is new, or is also held by the thread that creates it.
//!
//! Where such a thread cannot be told from other objects, there is no walk at all.

use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use heapsets_bindings::{Env, Error, Reference, Result};
use rustc_hash::FxHashMap;

use crate::callback_record::Addresses;
use crate::jvm::HotSpot;
use crate::layout::{ClassLayout, ObjectLayout};
use crate::memory::{Guarded, Memory, Raw};
use crate::self_check::guarded_memory;

const CLASS: &str = "java/lang/VirtualThread";
/// The first release whose FollowReferences looks at virtual threads.
const FIRST_VERSION: u32 = 21;

const NO_TABLES: Error = Error::UnsafeWalk("this JVM's tables lack an entry that is needed for that");
const NO_GUARDED_READS: Error = Error::UnsafeWalk("the system does not let the process read its own memory");
const OTHER_LAYOUT: Error = Error::UnsafeWalk("this JVM is not built like the releases that heapsets knows");

/// Recognises them during one walk, on any collector.
pub struct HalfBuiltThreads {
    objects: ObjectLayout,
    classes: ClassLayout,
    /// An object of another size is no virtual thread.
    sizes: RangeInclusive<u64>,
    /// No check has seen each class, so classes are read in the way that cannot crash.
    guarded: Guarded,
    /// By class, the offset of the continuation if it is the one.
    continuations: FxHashMap<usize, Option<usize>>,
}

impl HalfBuiltThreads {
    /// Gives nothing for a JVM that needs no such care. It fails for one that needs it and cannot be read.
    pub fn of(env: &Env) -> Result<Option<Self>> {
        let Some(hotspot) = HotSpot::of(env) else {
            let needs_care = env.java_version() >= FIRST_VERSION && env.is_hotspot();
            return if needs_care { Err(NO_TABLES) } else { Ok(None) };
        };
        Self::of_hotspot(hotspot)
    }

    /// The same for a JVM that has tables.
    pub fn of_hotspot(hotspot: &HotSpot) -> Result<Option<Self>> {
        if hotspot.version < FIRST_VERSION {
            return Ok(None);
        }
        Ok(Some(Self {
            objects: ObjectLayout::of(hotspot).ok_or(NO_TABLES)?,
            classes: ClassLayout::of(hotspot).ok_or(NO_TABLES)?,
            guarded: guarded_memory().ok_or(NO_GUARDED_READS)?,
            sizes: hotspot.confirmed().virtual_thread_sizes.ok_or(OTHER_LAYOUT)?,
            continuations: FxHashMap::default(),
        }))
    }

    /// Whether the JVM is reporting one. It fails if it cannot tell, and then the walk must stop.
    #[inline(always)]
    pub fn include(&mut self, memory: &Raw<'_>, reference: &Reference<'_>) -> Result<bool> {
        if !self.sizes.contains(&reference.size) {
            return Ok(false);
        }
        let at = Addresses::of(memory, reference).ok_or(OTHER_LAYOUT)?;
        self.lacks_continuation(memory, at.object, reference.size as usize)
    }

    /// Every read through `memory` is within the object.
    #[inline(never)]
    fn lacks_continuation(&mut self, memory: &Raw<'_>, object: usize, size: usize) -> Result<bool> {
        let klass = self.objects.klass(memory, object);
        let offset = match self.continuations.entry(klass) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(continuation(&self.guarded, &self.classes, klass)?),
        };
        match offset {
            None => Ok(false),
            Some(offset) if offset + self.objects.width() > size => Err(OTHER_LAYOUT),
            Some(offset) => Ok(self.objects.is_null(memory, object + offset)),
        }
    }
}

/// The offset of the continuation, if this is the class of virtual threads.
fn continuation(memory: &Guarded, classes: &ClassLayout, klass: usize) -> Result<Option<usize>> {
    let mut offset = None;
    if classes.has_name(memory, klass, CLASS) {
        let mut fields = classes.fields(memory, klass).into_iter();
        let field = fields.find(|field| !field.is_static && classes.symbol_is(memory, field.name, "cont"));
        offset = Some(field.ok_or(OTHER_LAYOUT)?.offset);
    }
    if memory.has_failed() { Err(OTHER_LAYOUT) } else { Ok(offset) }
}
