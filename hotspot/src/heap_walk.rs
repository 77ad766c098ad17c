//! FollowReferences, with two things that only HotSpot needs or allows: a guard against a crash of JDK 25, and
//! the addresses of the objects.

use heapsets_bindings::{Env, Flow, Reference, Result, TagAddresses};

use crate::half_built::HalfBuiltThreads;
use crate::jvm::HotSpot;
use crate::memory::{Memory, Raw};

/// A reference, with what HotSpot tells of it beyond JVMTI.
#[derive(Debug)]
pub struct Visit<'pause> {
    /// What JVMTI reports.
    pub reference: Reference<'pause>,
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
}

/// Reports the roots, and then the references of each object that `visit` asks to follow. It works on any JVM.
pub fn follow_references(env: &Env, visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    follow::<false>(env, visit)
}

/// Like [`follow_references`], with addresses if this release of HotSpot is known to give them away.
pub fn follow_with_addresses(env: &Env, visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    if HotSpot::of(env).is_some_and(HotSpot::is_known) {
        follow::<true>(env, visit)
    } else {
        follow::<false>(env, visit)
    }
}

/// `ADDRESSES` is only for a release that is known.
fn follow<const ADDRESSES: bool>(env: &Env, mut visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    // This too exists only for a release that is known.
    let mut half_built = HotSpot::of(env).and_then(HalfBuiltThreads::of);
    let guarded = move |reference: Reference<'_>| {
        // SAFETY: it reads only around this callback's tags on a known release, and within the reported object.
        let memory = unsafe { Raw::new(reference.safepoint) };
        let is_half_built = HalfBuiltThreads::may_have_size(reference.size)
            && half_built.as_mut().is_some_and(|threads| {
                addresses(&memory, &reference)
                    .is_some_and(|at| threads.include(&memory, at.object, reference.size))
            });
        let addresses = if ADDRESSES { addresses(&memory, &reference) } else { None };
        match visit(Visit { reference, addresses, is_half_built }) {
            Flow::Follow if is_half_built => Flow::Skip,
            flow => flow,
        }
    };
    // SAFETY: `guarded` never follows a virtual thread that is half built.
    unsafe { env.follow_references(guarded) }
}

/// HotSpot's pointers to tags lead into a record on its own stack. Two of its words are known from the callback's
/// arguments, so they show whether the record has the expected form:
///
/// ```text
/// … | object's address | size | object's tag | class tag | … | holder's address | holder's tag | …
///                                    ↑                                                ↑
/// ```
#[inline(always)]
fn addresses(memory: &Raw<'_>, reference: &Reference<'_>) -> Option<Addresses> {
    let TagAddresses { object: tag, holder: holder_tag } = reference.tag_addresses;
    let object = memory.word(tag - 16);
    let holder =
        (holder_tag != 0).then(|| if holder_tag == tag { object } else { memory.word(holder_tag - 8) });
    let has_form =
        memory.word(tag - 8) as u64 == reference.size && memory.word(tag + 8) as i64 == reference.class_tag;
    has_form.then_some(Addresses { object, holder })
}
