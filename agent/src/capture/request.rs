//! What a walker is asked for, and what it gives.

use heapsets_analysis::Findings;
use heapsets_bindings::{Jni, Object, Weak};
use heapsets_engine::heap::{AllocationOrigin, ObjectId, SnapshotBuilder};
use heapsets_engine::language::SetDefinition;
use heapsets_engine::memory::try_collect;
use heapsets_hotspot::Deoptimise;
use heapsets_hotspot::contents::Wanted;
use heapsets_hotspot::forked_walk::Forkable;
use serde::{Deserialize, Serialize};

use super::blind_spots::Gap;
use super::failure::Failure;
use super::generations::Generations;
use super::limits::Limits;
use super::loader_index::LoaderIndex;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// They decide which garbage and which primitive fields have to be read.
    pub sets: &'a [SetDefinition],
    pub generations: &'a Generations,
    pub limits: &'a Limits,
    /// Objects whose ids are wanted.
    pub known: &'a [Weak],
    /// The sampled objects, if allocations are being sampled.
    pub samples: Option<&'a [Sample]>,
    /// Only paths and retainers show them, and the `jvmti` walker needs extra work to find them all.
    pub wants_thread_names: bool,
    /// The tree of holders needs the lengths of arrays, and the native resources of objects.
    pub wants_holders: bool,
    /// Whether to read the contents of strings and boxed numbers.
    pub wants_values: bool,
}

/// An object whose allocation was sampled.
pub struct Sample {
    pub object: Weak,
    pub origin: AllocationOrigin,
}

/// How one attempt at a capture is made.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// It is there if the heap is to be read in a forked copy.
    pub fork: Option<&'a Forkable>,
    /// With [`Deoptimise::Yes`], all that is known of the stacks comes from the JVM, which takes much longer.
    pub deoptimise: Deoptimise,
    /// It may run in the forked copy, so it cannot call the JVM.
    pub analyse: &'a (dyn Fn(Capture) -> Result<Answer, Failure> + Sync),
}

/// What a walker gives to the analysis.
pub struct Capture {
    pub snapshot: SnapshotBuilder,
    /// The ids of the request's known objects.
    pub known: Vec<Option<ObjectId>>,
}

/// What the analysis makes of a [`Capture`].
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub findings: Findings,
    /// The positions of those of the caller's candidates that are members of the first set.
    pub members: Vec<usize>,
    /// The most room that the collector loses behind large arrays, if the heap's fullness is in question.
    pub waste: u64,
}

/// What comes of an attempt.
pub struct Answered {
    pub answer: Answer,
    pub loaders: LoaderIndex,
    pub gap: Option<Gap>,
}

impl Request<'_> {
    /// What the walk has to read in objects.
    pub(super) fn wanted(&self) -> Wanted {
        Wanted {
            holders: self.wants_holders,
            values: self.wants_values,
            memory_limit: self.limits.memory().bytes(),
        }
    }

    /// The samples for a snapshot. `found` has the index and the id of each one that is in it.
    pub(super) fn allocations(
        &self,
        found: impl Iterator<Item = (usize, ObjectId)>,
    ) -> Result<Option<Vec<(ObjectId, AllocationOrigin)>>, Failure> {
        let of =
            |samples: &[Sample]| try_collect(found.map(|(index, id)| (id, samples[index].origin.clone())));
        Ok(self.samples.map(of).transpose()?)
    }

    /// Gives `pin` each of the known objects that is still there.
    pub(super) fn pin_known<T>(
        &self,
        jni: &mut Jni<'_>,
        mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<T, Failure>,
    ) -> Result<Vec<Option<T>>, Failure> {
        let mut pinned = Vec::new();
        pinned.try_reserve_exact(self.known.len())?;
        for weak in self.known {
            pinned.push(jni.frame(|jni| jni.upgrade(weak).map(|object| pin(jni, object)).transpose())?);
        }
        Ok(pinned)
    }
}
