//! The names of the threads that have no stack to list: virtual ones, and those not started or already ended.

use heapsets_bindings::{Env, Jni, Object};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{ObjectId, SnapshotBuilder};

use super::marks::Mark;
use crate::capture::catalog::Catalog;
use crate::capture::failure::Failure;
use crate::capture::limits::Limits;
use crate::capture::scan;

const THREAD: &str = "java.lang.Thread";
/// The JVM compares each tag that is asked for with the tag of every tagged object. With this many threads, a
/// scan of the heap is cheaper even if every object has a tag.
const MOST_LOOKUPS: usize = 64;

/// Adds the names that the snapshot lacks. A thread without its name is no reason to lose the report, so
/// a failure here only leaves names out.
pub fn add_names(env: &Env, jni: &mut Jni<'_>, snapshot: &mut SnapshotBuilder, limits: &Limits) {
    let classes = snapshot.classes.matching(&Pattern::new(THREAD), true);
    let threads = (0..).zip(snapshot.graph.classes()).filter(|&(_, &class)| classes.contains(class as usize));
    let unnamed: Vec<ObjectId> =
        threads.map(|(id, _)| id).filter(|id| !snapshot.thread_names.contains_key(id)).collect();
    let _ = jni.frame(|jni| {
        for thread in find(env, jni, &unnamed, &snapshot.generations.closed, limits)? {
            let name = jni.frame(|jni| Ok::<_, Failure>(env.thread_name(jni, thread).ok()))?;
            if let (Some(id), Some(name)) = (Mark(env.tag(thread)?).id(), name) {
                snapshot.thread_names.entry(id).or_insert(name);
            }
        }
        Ok::<_, Failure>(())
    });
}

/// References to these threads, and perhaps to others.
fn find<'f>(
    env: &Env,
    jni: &Jni<'f>,
    threads: &[ObjectId],
    ages: &[u32],
    limits: &Limits,
) -> Result<Vec<Object<'f>>, Failure> {
    if threads.len() > MOST_LOOKUPS {
        let catalog = Catalog::read(env.vm(), jni)?;
        let classes = catalog.table().matching(&Pattern::new(THREAD), true);
        return scan::instances(env, jni, &catalog, classes, limits);
    }
    let tags: Vec<_> = threads.iter().map(|&thread| Mark::walked(thread, ages).0).collect();
    Ok(env.objects_with_tags(jni, &tags)?.into_iter().map(|(thread, _)| thread).collect())
}
