//! The pause: a walker turns the JVM's heap into the engine's.

mod blind_spots;
mod direct;
mod garbage;
mod jvmti;
mod links;
mod readings;
mod scan;

use std::collections::HashMap;

use heapsets_bindings::hotspot::HotSpot;
use heapsets_bindings::{Env, Jni, Object, Weak};
use heapsets_engine::heap::{Class, Heap, ObjectId, SnapshotBuilder};
use heapsets_engine::language::SetDefinition;
use heapsets_formats::options::Walker;

use crate::catalog::Catalog;
use crate::generations::Generations;
use crate::limits::{Failure, Limits};

/// What a walker is asked for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub sets: &'a [SetDefinition],
    pub generations: &'a Generations,
    pub limits: &'a Limits,
    /// Objects whose ids are wanted.
    pub known: &'a [Weak],
}

impl Request<'_> {
    /// Gives `pin` each of the known objects that is still there.
    fn pin_known<T>(
        &self,
        jni: &mut Jni<'_>,
        mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<T, Failure>,
    ) -> Result<Vec<Option<T>>, Failure> {
        let each = |weak| jni.frame(|jni| jni.upgrade(weak).map(|object| pin(jni, object)).transpose());
        self.known.iter().map(each).collect()
    }
}

pub struct Capture {
    pub snapshot: SnapshotBuilder,
    /// The ids of the request's known objects.
    pub known: Vec<Option<ObjectId>>,
    pub traces: Traces,
}

/// What a walker leaves, by which some objects can be found again.
pub enum Traces {
    Tags(jvmti::Tags),
    /// By class, its identity to HotSpot.
    Identities(Vec<usize>),
}

/// Why the direct walker gave no capture.
enum Setback {
    /// The other walker would do no better.
    Failure(Failure),
    /// It cannot be trusted here, for this reason.
    Doubt(String),
}

impl<F: Into<Failure>> From<F> for Setback {
    fn from(failure: F) -> Self {
        Self::Failure(failure.into())
    }
}

/// Calls `falling_back` with the reason if `auto` has to take the `jvmti` walker.
pub fn capture(
    env: &Env,
    jni: &mut Jni<'_>,
    walker: Walker,
    request: Request<'_>,
    falling_back: impl FnOnce(String),
) -> Result<Capture, Failure> {
    if walker != Walker::Jvmti {
        let direct = HotSpot::of(env).map_or(Err("this JVM is not HotSpot"), HotSpot::direct);
        let direct = direct.map_err(|reason| Setback::Doubt(reason.to_owned()));
        match direct.and_then(|direct| direct::capture(env.vm(), jni, direct, request)) {
            Ok(capture) => return Ok(capture),
            Err(Setback::Failure(failure)) => return Err(failure),
            Err(Setback::Doubt(reason)) if walker == Walker::Direct => {
                return Err(Failure::Refused(format!(
                    "the direct walker cannot run: {reason}; use walker=auto"
                )));
            }
            Err(Setback::Doubt(reason)) => falling_back(reason),
        }
    }
    jvmti::capture(env.vm(), jni, request)
}

impl Traces {
    /// For each class of a later catalog, the id of its loader if the capture knew both.
    pub fn loaders_of(
        &self,
        env: &Env,
        jni: &Jni<'_>,
        catalog: &Catalog<'_>,
        heap: &Heap,
    ) -> Result<Vec<Option<ObjectId>>, Failure> {
        let identities = match self {
            Traces::Identities(identities) => identities,
            Traces::Tags(tags) => {
                return Ok(catalog
                    .entries
                    .iter()
                    .map(|entry| tags.id(catalog.loaders[entry.loader?]))
                    .collect());
            }
        };
        let (Some(hotspot), Some(unsafe_class)) = (HotSpot::of(env), catalog.unsafe_class()) else {
            return Ok(Vec::new());
        };
        let classes: Vec<_> = catalog.entries.iter().map(|entry| entry.class).collect();
        let now = hotspot.class_identities(env, jni, unsafe_class, &classes)?.unwrap_or_default();
        let then: HashMap<_, _> = identities.iter().zip(heap.classes.iter()).collect();
        // The name guards against a new class in the place of one that has been unloaded.
        let loader = |(identity, class): (_, &Class)| {
            then.get(identity).filter(|(_, it)| it.name == class.name)?.1.loader
        };
        Ok(now.iter().zip(&catalog.classes).map(loader).collect())
    }
}
