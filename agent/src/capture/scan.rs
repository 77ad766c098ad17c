//! Finds all instances of some classes, dead or alive, in a pause of its own.

use fixedbitset::FixedBitSet;
use heapsets_analysis::memory::SCANNED_OBJECT_BYTES;
use heapsets_bindings::{Capability, Env, Flow, Jni, Object, Tag};
use heapsets_engine::memory::try_collect;

use super::catalog::Catalog;
use super::failure::Failure;
use super::limits::Limits;

const WANTED_CLASS: Tag = 1;
const FOUND: Tag = 2;

/// Leaves out the classes that the collector's fillers have.
pub fn instances<'f>(
    env: &Env,
    jni: &Jni<'f>,
    catalog: &Catalog<'_>,
    mut wanted: FixedBitSet,
    limits: &Limits,
) -> Result<Vec<Object<'f>>, Failure> {
    wanted.grow(catalog.entries.len());
    catalog.fillers().classes.into_iter().for_each(|filler| wanted.remove(filler as usize));
    if wanted.is_clear() {
        return Ok(Vec::new());
    }
    let scratch = Env::new(env.vm(), &[Capability::TagObjects])?;
    wanted.ones().try_for_each(|class| scratch.set_tag(*catalog.entries[class].class, WANTED_CLASS))?;
    let mut count = 0;
    limits.enforce(|guard| {
        scratch.iterate_heap(|class_tag, tag| {
            if class_tag & WANTED_CLASS != 0 {
                *tag |= FOUND;
                count += 1;
            }
            guard.step(Ok(Flow::Skip), || count * SCANNED_OBJECT_BYTES)
        })
    })?;
    let found = scratch.objects_with_tags(jni, &[FOUND, FOUND | WANTED_CLASS])?;
    Ok(try_collect(found.into_iter().map(|(object, _)| object))?)
}
