//! Heap walks. Their closures run on the JVM's own thread while the program stands still: they must not
//! call into the JVM or wait for a Java thread, which is why they get no access to it.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use jvmti_sys::{
    jvmtiHeapCallbacks, jvmtiHeapReferenceInfo, jvmtiHeapReferenceInfoJniLocal, jvmtiHeapReferenceKind,
};

use crate::hotspot::HotSpot;
use crate::hotspot::direct::HalfBuiltThreads;
use crate::pauses::pausing;
use crate::{Env, Method, Result, Tag};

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

/// Where a reference comes from. Fields are numbered by JVMTI's rule, over the holder's whole hierarchy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are JVMTI's reference kinds")]
pub enum Source {
    Class,
    Field(u32),
    ArrayElement,
    ClassLoader,
    SignersOrDomain,
    Supertype,
    StaticField(u32),
    ConstantPool,
    JniGlobal,
    SystemClass,
    Monitor,
    Thread,
    Frame { thread: Tag, method: Option<Method>, is_jni: bool },
    Other,
}

/// One reference, with the object that it leads to.
#[derive(Debug)]
pub struct Reference<'a> {
    /// Where it comes from.
    pub source: Source,
    /// The holder's tag, unless it is a root.
    pub holder: Option<Tag>,
    /// The object's tag, which may be changed.
    pub tag: &'a mut Tag,
    /// The tag of the object's class.
    pub class_tag: Tag,
    /// The object's shallow size.
    pub size: u64,
    /// Only in a walk that asks for them, and only if the JVM's callback has the expected form.
    pub addresses: Option<Addresses>,
    /// Whether the JVM would crash on visiting the object. Its references, its class too, are never reported.
    pub is_half_built: bool,
}

/// Where the two ends of a reference are. An address means nothing once its walk is over.
#[derive(Debug, Clone, Copy)]
pub struct Addresses {
    /// The object held.
    pub object: usize,
    /// The holder, unless it is a root.
    pub holder: Option<usize>,
    /// For a frame, where the JVM keeps a pointer to its method; otherwise null.
    pub(crate) method: usize,
}

impl Env {
    /// Reports the roots, and then the references of each object that `visit` asks to follow.
    pub fn follow_references<F: FnMut(Reference<'_>) -> Flow + Send>(&self, visit: F) -> Result<()> {
        self.follow::<F, false>(visit)
    }

    /// Only for a release of HotSpot that is known.
    pub(crate) fn follow_addresses<F: FnMut(Reference<'_>) -> Flow + Send>(&self, visit: F) -> Result<()> {
        self.follow::<F, true>(visit)
    }

    fn follow<F: FnMut(Reference<'_>) -> Flow + Send, const ADDRESSES: bool>(&self, visit: F) -> Result<()> {
        let callbacks = jvmtiHeapCallbacks {
            heap_reference_callback: Some(on_reference::<F, ADDRESSES>),
            ..Default::default()
        };
        let half_built = HotSpot::of(self).and_then(HalfBuiltThreads::of);
        // SAFETY: the callback expects a `Walk` of this pair, which outlives the call.
        Walk::run((visit, half_built), |walk| unsafe {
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

unsafe extern "C" fn on_reference<F: FnMut(Reference<'_>) -> Flow, const ADDRESSES: bool>(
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
    // valid for this call. The holder's tag is copied first, since for a self-reference both are one.
    unsafe {
        let locate = || addresses(tag, holder, size, class_tag);
        let addresses = if ADDRESSES { locate() } else { None };
        let (source, holder) = (source(kind as u32, info), holder.as_ref().copied());
        let is_frame = matches!(source, Source::Frame { .. });
        let method = if is_frame {
            (*info.cast::<jvmtiHeapReferenceInfoJniLocal>()).method.expose_provenance()
        } else {
            0
        };
        let addresses = addresses.map(|addresses| Addresses { method, ..addresses });
        (*walk.cast::<Walk<(F, Option<HalfBuiltThreads>)>>()).step(|(visit, half_built)| {
            let size = size as u64;
            let is_half_built = HalfBuiltThreads::may_have(size)
                && half_built
                    .as_mut()
                    .is_some_and(|all| locate().is_some_and(|at| all.include(at.object, size)));
            match visit(Reference {
                source,
                holder,
                tag: &mut *tag,
                class_tag,
                size,
                addresses,
                is_half_built,
            }) {
                Flow::Follow if is_half_built => Flow::Skip,
                flow => flow,
            }
        })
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

/// HotSpot's tag pointers lead into a record on its stack. That has the object's address, size, tag and class
/// tag in a row, of which two can be checked, and the holder's address just before the holder's tag.
///
/// # Safety
/// The arguments are those of a callback from a known release of HotSpot.
#[inline(always)]
unsafe fn addresses(tag: *mut Tag, holder: *mut Tag, size: i64, class_tag: Tag) -> Option<Addresses> {
    // SAFETY: all of these words are within that record.
    unsafe {
        let object = tag.sub(2).read() as usize;
        let holder =
            (!holder.is_null()).then(|| if holder == tag { object } else { holder.sub(1).read() as usize });
        (tag.sub(1).read() == size && tag.add(1).read() == class_tag).then_some(Addresses {
            object,
            holder,
            method: 0,
        })
    }
}

/// # Safety
/// `info` is what JVMTI passed with `kind`.
unsafe fn source(kind: u32, info: *const jvmtiHeapReferenceInfo) -> Source {
    // SAFETY: for the two field kinds the union starts with the index.
    let index = || unsafe { *info.cast::<u32>() };
    match kind {
        1 => Source::Class,
        2 => Source::Field(index()),
        3 => Source::ArrayElement,
        4 => Source::ClassLoader,
        5 | 6 => Source::SignersOrDomain,
        7 | 10 => Source::Supertype,
        8 => Source::StaticField(index()),
        9 => Source::ConstantPool,
        21 => Source::JniGlobal,
        22 => Source::SystemClass,
        23 => Source::Monitor,
        24 | 25 => {
            // SAFETY: the record of a stack local starts as that of a JNI local does.
            let frame = unsafe { &*info.cast::<jvmtiHeapReferenceInfoJniLocal>() };
            Source::Frame {
                thread: frame.thread_tag,
                method: Method::from_raw(frame.method),
                is_jni: kind == 25,
            }
        }
        26 => Source::Thread,
        _ => Source::Other,
    }
}
