//! FollowReferences, with two things that only HotSpot needs or allows: a guard against a crash of JDK 25, and
//! the addresses of the objects.

use heapsets_bindings::{Env, Flow, Reference, Result};

pub use crate::callback_record::Addresses;
use crate::deoptimisation::{self, Deoptimise};
use crate::half_built::HalfBuiltThreads;
use crate::jvm::HotSpot;
use crate::memory::Raw;

/// A reference, with what HotSpot tells of it beyond JVMTI.
#[derive(Debug)]
pub struct Visit<'pause> {
    /// What JVMTI reports.
    pub reference: Reference<'pause>,
    /// Only if the JVM's callback has the expected form.
    pub addresses: Option<Addresses>,
    /// Whether the JVM would crash on visiting the object. Its references, its class too, are never reported.
    pub is_half_built: bool,
}

/// Reports the roots, and then the references of each object that `visit` asks to follow. It works on any JVM,
/// but fails where the walk could crash that JVM.
pub fn follow_references(
    env: &Env,
    deoptimise: Deoptimise,
    mut visit: impl FnMut(Visit<'_>) -> Flow + Send,
) -> Result<()> {
    let (mut guard, mut outcome) = (Guard::new(HotSpot::of(env), HalfBuiltThreads::of(env)?), Ok(()));
    let guarded = |reference: Reference<'_>| {
        guard.step(reference, &mut visit).unwrap_or_else(|error| {
            outcome = Err(error);
            Flow::Stop
        })
    };
    // SAFETY: the guard never follows a virtual thread that is half built, or an object that may be one.
    unsafe { deoptimisation::follow_references(env, deoptimise, guarded) }.and(outcome)
}

/// Makes a [`Visit`] of each reference, and keeps the JVM from objects that it cannot visit.
pub(crate) struct Guard {
    has_addresses: bool,
    /// It exists only for a JVM that has addresses.
    half_built: Option<HalfBuiltThreads>,
}

impl Guard {
    pub fn new(hotspot: Option<&HotSpot>, half_built: Option<HalfBuiltThreads>) -> Self {
        Self { has_addresses: hotspot.is_some_and(|hotspot| hotspot.confirmed().addresses), half_built }
    }

    /// After an error the walk must stop.
    #[inline(always)]
    pub fn step(&mut self, reference: Reference<'_>, visit: impl FnOnce(Visit<'_>) -> Flow) -> Result<Flow> {
        // SAFETY: it reads only in this callback's record, whose form is confirmed, and within the reported object.
        let memory = unsafe { Raw::new(reference.safepoint) };
        let is_half_built =
            self.half_built.as_mut().map_or(Ok(false), |threads| threads.include(&memory, &reference))?;
        let addresses = if self.has_addresses { Addresses::of(&memory, &reference) } else { None };
        Ok(match visit(Visit { reference, addresses, is_half_built }) {
            Flow::Follow if is_half_built => Flow::Skip,
            flow => flow,
        })
    }
}
