//! All instances of some classes, as weak references.

use heapsets_bindings::{Capability, Env, Jni, WeakList};
use heapsets_engine::Pattern;
use heapsets_formats::options::Walker;

use super::failure::Failure;
use super::limits::Limits;
use super::slot_scan::SlotScan;
use super::tagging::Tagger;
use super::tracked::Tracked;

/// The instances of the classes that match, and of their subclasses. Without `needs_garbage`, the unreachable ones may
/// be left out.
pub fn instances_of(
    jni: &mut Jni<'_>,
    classes: Vec<Pattern>,
    needs_garbage: bool,
    walker: Walker,
    limits: &Limits,
) -> Result<WeakList, Failure> {
    let tracked = Tracked::Matching(classes);
    let by_slots =
        || SlotScan::new(jni, limits)?.instances(jni, &|classes| tracked.classes(classes), needs_garbage);
    match (walker != Walker::Jvmti).then(by_slots) {
        None | Some(Err(Failure::Unsupported(_))) => {}
        Some(outcome) => return outcome,
    }
    let (env, mut list) = (Env::new(jni.vm(), &[Capability::TagObjects])?, WeakList::new(jni.vm()));
    Tagger { env: &env, tracked: &tracked }.tag_all(jni, 1, limits)?;
    env.for_each_tagged(jni, &[1], |jni, object, _| list.add(jni, object, 1))?;
    Ok(list)
}
