//! What FollowReferences reports.

use std::marker::PhantomData;

use heapsets_engine::heap::{LinkKind, RootKind};
use jvmti_sys::{jvmtiHeapReferenceInfo, jvmtiHeapReferenceInfoJniLocal, jvmtiHeapReferenceInfoStackLocal};

use super::methods::Method;
use super::objects::Tag;

/// One reference, with the object that it leads to.
#[derive(Debug)]
pub struct Reference<'pause> {
    /// Where it comes from.
    pub source: Source,
    /// The holder's tag, unless it is a root.
    pub holder: Option<Tag>,
    /// The object's tag, which may be changed.
    pub tag: &'pause mut Tag,
    /// The tag of the object's class.
    pub class_tag: Tag,
    /// The tag of the holder's class. It is zero for a root.
    pub holder_class_tag: Tag,
    /// The object's shallow size.
    pub size: u64,
    /// Where the JVM keeps the two tags during this callback.
    pub tag_addresses: TagAddresses,
    /// Shows that no object moves.
    pub safepoint: Safepoint<'pause>,
}

/// The pointers to tags that a callback was given.
#[derive(Debug, Clone, Copy)]
pub struct TagAddresses {
    /// For the object held.
    pub object: usize,
    /// For the holder. It is zero for a root.
    pub holder: usize,
}

/// Proof that the JVM stands still. Only a heap callback gets one, and cannot keep it after it returns:
///
/// ```compile_fail,E0521
/// # use heapsets_bindings::{Flow, Reference};
/// fn walk(visit: impl FnMut(Reference<'_>) -> Flow) {}
/// let mut kept = None;
/// walk(|reference| {
///     kept = Some(reference.safepoint);
///     Flow::Stop
/// });
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Safepoint<'pause>(PhantomData<&'pause *const ()>);

impl Safepoint<'_> {
    /// # Safety
    /// The JVM stays at a safepoint for the lifetime of the result.
    pub(super) unsafe fn new() -> Self {
        Self(PhantomData)
    }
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
    Frame { thread: Tag, method: Option<Method>, is_jni: bool, variable: Option<Variable> },
    Other,
}

/// Where a frame has a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Variable {
    /// The position in the method's bytecode.
    pub position: u16,
    /// The slots of operands follow those of the local variables.
    pub slot: u16,
}

impl Source {
    /// The kind of a root that no thread's frame accounts for.
    pub fn root_kind(self) -> RootKind {
        match self {
            Self::Thread => RootKind::Thread,
            Self::JniGlobal => RootKind::JniGlobal,
            Self::SystemClass => RootKind::Class,
            Self::Monitor => RootKind::Monitor,
            _ => RootKind::Jvm,
        }
    }

    /// For a reference from a frame, its method and the kind of its link.
    #[inline]
    pub fn frame(self) -> Option<(Option<Method>, LinkKind)> {
        let Self::Frame { method, is_jni, .. } = self else { return None };
        Some((method, if is_jni { LinkKind::JniLocal } else { LinkKind::Local }))
    }

    /// Whether the frames that are reported next belong to this root. A platform thread is reported as a thread,
    /// and a mounted virtual thread as "other".
    #[inline]
    pub fn precedes_frames(self) -> bool {
        matches!(self, Self::Thread | Self::Other)
    }

    /// # Safety
    /// `info` is what JVMTI passed with `kind`.
    #[inline(always)]
    pub(super) unsafe fn from_raw(kind: u32, info: *const jvmtiHeapReferenceInfo) -> Self {
        // SAFETY: for the two field kinds the union starts with the index.
        let index = || unsafe { *info.cast::<u32>() };
        match kind {
            1 => Self::Class,
            2 => Self::Field(index()),
            3 => Self::ArrayElement,
            4 => Self::ClassLoader,
            5 | 6 => Self::SignersOrDomain,
            7 | 10 => Self::Supertype,
            8 => Self::StaticField(index()),
            9 => Self::ConstantPool,
            21 => Self::JniGlobal,
            22 => Self::SystemClass,
            23 => Self::Monitor,
            24 | 25 => {
                // SAFETY: the record of a stack local starts as that of a JNI local does.
                let frame = unsafe { &*info.cast::<jvmtiHeapReferenceInfoJniLocal>() };
                let variable = || {
                    // SAFETY: this kind has the record of a stack local.
                    let local = unsafe { &*info.cast::<jvmtiHeapReferenceInfoStackLocal>() };
                    Some(Variable {
                        position: local.location.try_into().ok()?,
                        slot: local.slot.try_into().ok()?,
                    })
                };
                Self::Frame {
                    variable: (kind == 24).then(variable).flatten(),
                    thread: frame.thread_tag,
                    method: Method::from_raw(frame.method),
                    is_jni: kind == 25,
                }
            }
            26 => Self::Thread,
            _ => Self::Other,
        }
    }
}
