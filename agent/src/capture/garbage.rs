//! The objects that may turn out to be unreachable.

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Env, Jni, Object};
use heapsets_engine::heap::BlindSpot;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::needs;
use heapsets_hotspot::HotSpot;

use super::catalog::Catalog;
use super::failure::Failure;
use super::request::Request;
use super::scan;

/// Gives `pin` every instance of the classes whose garbage the sets need. It comes before the walk, so that
/// an object that is allocated in between is not taken for garbage.
pub fn candidates(
    env: &Env,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !request.sets.iter().any(|set| set.expression.mentions_unreachable()) || hides_garbage(env) {
        return Ok(());
    }
    jni.frame(|jni| {
        let catalog = Catalog::read(env.vm(), jni)?;
        let classes = catalog.table();
        let wanted = request
            .sets
            .iter()
            .fold(FixedBitSet::new(), |all, set| &all | &needs::garbage(&set.expression, &classes));
        let candidates = scan::instances(env, jni, &catalog, wanted, request.limits)?;
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| candidates.into_iter().try_for_each(|object| pin(jni, object)))
    })
}

/// The garbage that [`candidates`] cannot find.
pub fn blind_spot(env: &Env, fillers: Fillers) -> Option<BlindSpot> {
    if hides_garbage(env) {
        Some(BlindSpot::Garbage)
    } else {
        fillers.look_like_objects.then_some(BlindSpot::GarbageOf(fillers.classes))
    }
}

fn hides_garbage(env: &Env) -> bool {
    HotSpot::of(env).is_some_and(|hotspot| !hotspot.shows_garbage())
}
