//! What a walker is asked for, and what it gives.

use heapsets_bindings::{Jni, Object, Weak};
use heapsets_engine::heap::{ObjectId, SnapshotBuilder};
use heapsets_engine::language::SetDefinition;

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
    /// Only paths and retainers show them, and the `jvmti` walker needs extra work to find them all.
    pub wants_thread_names: bool,
}

pub struct Capture {
    pub snapshot: SnapshotBuilder,
    /// The ids of the request's known objects.
    pub known: Vec<Option<ObjectId>>,
    pub loaders: LoaderIndex,
}

impl Request<'_> {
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
