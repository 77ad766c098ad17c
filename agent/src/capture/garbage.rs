//! The objects that may turn out to be unreachable: every instance of the classes whose garbage the sets need.
//!
//! They are found before the walk, so that an object that is allocated in between is not taken for garbage.

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Env, Jni, Object, WeakList};
use heapsets_engine::heap::Classes;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::language::SetDefinition;
use heapsets_engine::needs;

use super::blind_spots::JvmFacts;
use super::catalog::Catalog;
use super::failure::Failure;
use super::request::Request;
use super::scan;
use super::slot_scan::SlotScan;

/// For the direct walker, which need not hold them.
pub fn weak_candidates(env: &Env, jni: &mut Jni<'_>, request: Request<'_>) -> Result<WeakList, Failure> {
    if !are_needed(env, request.sets) {
        return Ok(WeakList::new(env.vm()));
    }
    let (sets, version) = (request.sets, env.java_version());
    let select = |classes: &Classes| {
        let mut wanted = wanted_classes(sets, classes);
        let fillers = Fillers::of(version, |name| classes.boot_class(name));
        fillers.classes.into_iter().for_each(|filler| wanted.remove(filler as usize));
        wanted
    };
    SlotScan::new(jni, request.limits)?.instances(jni, &select, true)
}

/// For the `jvmti` walker: gives each to `pin`.
pub fn candidates(
    env: &Env,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !are_needed(env, request.sets) {
        return Ok(());
    }
    jni.frame(|jni| {
        let catalog = Catalog::read(env.vm(), jni)?;
        let wanted = wanted_classes(request.sets, &catalog.table());
        let candidates = scan::instances(env, jni, &catalog, wanted, request.limits)?;
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| candidates.into_iter().try_for_each(|object| pin(jni, object)))
    })
}

fn are_needed(env: &Env, sets: &[SetDefinition]) -> bool {
    sets.iter().any(|set| set.expression.mentions_unreachable()) && !JvmFacts::of(env).hides_garbage
}

fn wanted_classes(sets: &[SetDefinition], classes: &Classes) -> FixedBitSet {
    let none = FixedBitSet::with_capacity(classes.count());
    sets.iter().fold(none, |all, set| &all | &needs::garbage(&set.expression, classes))
}
