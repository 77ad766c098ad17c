//! Finds out which of this crate's assumptions hold on a release or a platform that it was not tested with.
//!
//! The JVM is asked to report the references of one object, the current thread's `Thread`. The check reads the
//! same object and its classes from memory, and compares. All its reads are guarded, so it cannot crash.
//!
//! | Assumption | What shows that it holds |
//! |---|---|
//! | Callbacks give away addresses | The thread's header and the reported class object lead to the same class |
//! | Fields can be read | The thread has as many fields that are not null as the JVM has reported |
//! | Call sites can be read | `Thread` has such an array, and a JNI global reference is a slot like that array's |
//!
//! The direct walker assumes much more, and has a check of its own on top of this one.

use std::iter::successors;

use heapsets_bindings::{Env, Source};

use crate::callback_record::Addresses;
use crate::faults;
use crate::jvm::{Confirmed, HotSpot, REFERENCE_SORT};
use crate::layout::{ClassLayout, ObjectLayout};
use crate::memory::{Guarded, Memory};

const THREAD: &str = "java/lang/Thread";
/// A wrong layout could lead round in circles.
const MAX_SUPERCLASSES: usize = 100;

impl HotSpot {
    /// Returns `None` for another JVM. On a release that is not known, the first call makes the self-check, in
    /// one very short pause.
    pub fn of(env: &Env) -> Option<&'static Self> {
        let hotspot = Self::unchecked(env)?;
        hotspot.settle(|| check(hotspot, env));
        Some(hotspot)
    }
}

/// Gives `None` if the system does not allow guarded reads now.
pub fn guarded_memory() -> Option<Guarded> {
    Guarded::open().filter(|_| !faults::refuses_guarded_reads())
}

/// Gives `None` if the check could not be made. The cause, such as a lack of file descriptors, may pass.
fn check(hotspot: &HotSpot, env: &Env) -> Option<Confirmed> {
    let Some(check) = Check::new(hotspot) else { return Some(Confirmed::default()) };
    guarded_memory()?;
    let (mut seen, mut reported_fields) = (Some(Seen::default()), 0);
    env.probe_current_thread(|reference, handle| match reference.source {
        Source::Field(_) => reported_fields += 1,
        Source::Class => {
            let addresses = guarded_memory().map(|memory| Addresses::of(&memory, &reference));
            seen = addresses.and_then(|addresses| match addresses {
                Some(Addresses { object: mirror, holder: Some(thread) }) => {
                    check.read(thread, mirror, handle)
                }
                _ => Some(Seen::default()),
            });
        }
        _ => {}
    })
    .ok()?;
    let Seen { has_addresses, fields, has_call_sites } = seen?;
    let fields = fields.filter(|fields| fields.not_null == reported_fields);
    Some(Confirmed {
        addresses: has_addresses,
        virtual_thread_sizes: fields.map(|fields| fields.last_offset as u64..=u64::MAX),
        call_sites: has_call_sites,
    })
}

/// What the check has read from memory.
#[derive(Default)]
struct Seen {
    has_addresses: bool,
    fields: Option<ThreadFields>,
    has_call_sites: bool,
}

struct ThreadFields {
    /// How many of the thread's fields refer to an object.
    not_null: usize,
    /// Of the fields that `Thread` itself declares. No thread is smaller than this.
    last_offset: usize,
}

struct Check {
    objects: ObjectLayout,
    classes: ClassLayout,
    klass_in_mirror: usize,
    call_sites: Option<Vec<usize>>,
    /// ZGC and Shenandoah may keep another value than the object's address in a slot.
    slots_hold_addresses: bool,
}

impl Check {
    /// Gives `None` if the tables lack an entry that all three parts need.
    fn new(hotspot: &HotSpot) -> Option<Self> {
        Some(Self {
            objects: ObjectLayout::of(hotspot)?,
            classes: ClassLayout::of(hotspot)?,
            klass_in_mirror: hotspot.offset_in_mirror("_klass_offset")?,
            call_sites: hotspot.offsets_to_call_sites(),
            slots_hold_addresses: hotspot.shows_garbage(),
        })
    }

    /// Takes the supposed addresses of a thread and of its class object, and a global reference to the thread.
    ///
    /// After one failed read a [`Guarded`] gives only zeros. So each part has its own, and can fail alone.
    fn read(&self, thread: usize, mirror: usize, handle: usize) -> Option<Seen> {
        let Some(lineage) = self.lineage(&guarded_memory()?, thread, mirror) else {
            return Some(Seen::default());
        };
        let thread_class = *lineage.last()?;
        Some(Seen {
            has_addresses: true,
            fields: self.fields(&guarded_memory()?, thread, &lineage),
            has_call_sites: self.has_call_sites(&guarded_memory()?, thread_class)
                && self.is_slot_of(&guarded_memory()?, handle & !REFERENCE_SORT, |object| object == thread),
        })
    }

    /// The thread's class and its superclasses, up to `Thread`. Gives `None` unless the two objects are what they
    /// are supposed to be.
    fn lineage(&self, memory: &Guarded, thread: usize, mirror: usize) -> Option<Vec<usize>> {
        let Self { objects, classes, .. } = self;
        let klass = objects.klass(memory, thread);
        let superclass = |&klass: &usize| {
            (!classes.has_name(memory, klass, THREAD)).then(|| memory.follow(klass, classes.superclass))
        };
        let lineage: Vec<_> = successors(Some(klass), superclass).take(MAX_SUPERCLASSES).collect();
        let is_right = classes.has_name(memory, objects.klass(memory, mirror), "java/lang/Class")
            && memory.follow(mirror, self.klass_in_mirror) == klass
            && classes.has_name(memory, *lineage.last()?, THREAD);
        (is_right && !memory.has_failed()).then_some(lineage)
    }

    fn fields(&self, memory: &Guarded, thread: usize, lineage: &[usize]) -> Option<ThreadFields> {
        let instance_fields =
            |&klass: &usize| self.classes.fields(memory, klass).into_iter().filter(|field| !field.is_static);
        let references =
            lineage.iter().flat_map(instance_fields).filter(|field| b"L[".contains(&field.letter));
        let not_null: Vec<_> =
            references.filter(|field| !self.objects.is_null(memory, thread + field.offset)).collect();
        let has_name = not_null.iter().any(|field| self.classes.symbol_is(memory, field.name, "name"));
        let last_offset = instance_fields(lineage.last()?).map(|field| field.offset).max()?;
        (has_name && !memory.has_failed()).then_some(ThreadFields { not_null: not_null.len(), last_offset })
    }

    /// A class keeps its string constants with its call sites, so `Thread` is sure to have the array.
    fn has_call_sites(&self, memory: &Guarded, thread_class: usize) -> bool {
        let Some(offsets) = &self.call_sites else { return false };
        let pool = memory.follow(thread_class, self.classes.constants);
        let slot = offsets.iter().fold(pool, |base, &offset| memory.follow(base, offset));
        self.is_slot_of(memory, slot, |array| {
            self.classes.has_name(memory, self.objects.klass(memory, array), "[Ljava/lang/Object;")
        })
    }

    fn is_slot_of(&self, memory: &Guarded, slot: usize, is_expected: impl FnOnce(usize) -> bool) -> bool {
        let value = memory.follow(slot, 0);
        value != 0 && (!self.slots_hold_addresses || is_expected(value)) && !memory.has_failed()
    }
}
