//! FollowReferences, with two things that only HotSpot needs or allows: a guard against a crash of JDK 25, and
//! the addresses of the objects.

use heapsets_bindings::{Env, Flow, Reference, Result};

pub use crate::callback_record::Addresses;
use crate::half_built::HalfBuiltThreads;
use crate::jvm::HotSpot;
use crate::memory::Raw;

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

/// Reports the roots, and then the references of each object that `visit` asks to follow. It works on any JVM,
/// but fails where the walk could crash that JVM.
pub fn follow_references(env: &Env, visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    follow::<false>(env, visit)
}

/// Like [`follow_references`], with addresses if this JVM is known to give them away.
pub fn follow_with_addresses(env: &Env, visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    if HotSpot::of(env).is_some_and(|hotspot| hotspot.confirmed().addresses) {
        follow::<true>(env, visit)
    } else {
        follow::<false>(env, visit)
    }
}

/// `ADDRESSES` is only for a JVM whose callbacks are confirmed to have them.
fn follow<const ADDRESSES: bool>(env: &Env, mut visit: impl FnMut(Visit<'_>) -> Flow + Send) -> Result<()> {
    // This too exists only for such a JVM.
    let mut half_built = HalfBuiltThreads::of(env)?;
    let mut outcome = Ok(());
    let guarded = |reference: Reference<'_>| {
        // SAFETY: it reads only in this callback's record, whose form is confirmed, and within the reported object.
        let memory = unsafe { Raw::new(reference.safepoint) };
        let is_half_built =
            half_built.as_mut().map_or(Ok(false), |threads| threads.include(&memory, &reference));
        let is_half_built = match is_half_built {
            Ok(is_half_built) => is_half_built,
            Err(error) => {
                outcome = Err(error);
                return Flow::Stop;
            }
        };
        let addresses = if ADDRESSES { Addresses::of(&memory, &reference) } else { None };
        match visit(Visit { reference, addresses, is_half_built }) {
            Flow::Follow if is_half_built => Flow::Skip,
            flow => flow,
        }
    };
    // SAFETY: `guarded` never follows a virtual thread that is half built, or an object that may be one.
    unsafe { env.follow_references(guarded) }.and(outcome)
}
