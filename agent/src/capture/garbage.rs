//! The objects that may turn out to be unreachable.

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Env, Jni, Object};
use heapsets_engine::needs;

use super::blind_spots::JvmFacts;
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
    if !request.sets.iter().any(|set| set.expression.mentions_unreachable())
        || JvmFacts::of(env).hides_garbage
    {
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
