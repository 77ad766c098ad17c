//! The names of the threads that have no stack to list: virtual ones, and those not started or already ended.

use heapsets_bindings::{Env, Jni, Object};
use heapsets_engine::Pattern;
use heapsets_engine::heap::SnapshotBuilder;
use heapsets_engine::memory::try_collect;

use super::marks::Mark;
use crate::capture::catalog::Catalog;
use crate::capture::failure::Failure;
use crate::capture::limits::Limits;
use crate::capture::scan;

const THREAD: &str = "java.lang.Thread";
/// To find objects by their tags, the JVM compares each tag that is asked for with that of every tagged object.
/// That needs no pause. Beyond this many comparisons, which take seconds, a scan of the heap is used.
const MOST_COMPARISONS: u64 = 4_000_000_000;
/// A safepoint has to wait for one call, so each makes at most this many comparisons.
const COMPARISONS_PER_CALL: u64 = 10_000_000;

/// Adds the names that the snapshot lacks. `tagged` is the number of objects that have a tag.
pub fn add_names(
    env: &Env,
    jni: &mut Jni<'_>,
    snapshot: &mut SnapshotBuilder,
    tagged: u64,
    limits: &Limits,
) -> Result<(), Failure> {
    let classes = snapshot.classes.matching(&Pattern::new(THREAD), true);
    let threads = (0..).zip(snapshot.graph.classes()).filter(|&(_, &class)| classes.contains(class as usize));
    let unnamed = threads.map(|(id, _)| id).filter(|id| !snapshot.thread_names.contains_key(id));
    let tags = try_collect(unnamed.map(|thread| Mark::walked(thread, &snapshot.generations.closed).0))?;
    snapshot.thread_names.try_reserve(tags.len())?;
    let mut add = |jni: &mut Jni<'_>, thread: Object<'_>| {
        let name = jni.frame(|jni| Ok::<_, Failure>(env.thread_name(jni, thread).ok()))?;
        snapshot.thread_names.extend(Mark(env.tag(thread)?).id().zip(name));
        Ok(())
    };
    if tags.len() as u64 * tagged > MOST_COMPARISONS {
        return jni.frame(|jni| {
            let catalog = Catalog::read(env.vm(), jni)?;
            let classes = catalog.table().matching(&Pattern::new(THREAD), true);
            scan::instances(env, jni, &catalog, classes, limits)?
                .into_iter()
                .try_for_each(|thread| add(jni, thread))
        });
    }
    tags.chunks((COMPARISONS_PER_CALL / tagged.max(1)).max(1) as usize).try_for_each(|tags| {
        jni.frame(|jni| {
            env.objects_with_tags(jni, tags)?.into_iter().try_for_each(|(thread, _)| add(jni, thread))
        })
    })
}
