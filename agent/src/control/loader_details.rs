//! Asks the JVM, after the analysis, about the few class loaders that a report prints.

use std::collections::{BTreeSet, HashMap};

use heapsets_analysis::LoaderDetails;
use heapsets_bindings::{Env, Jni, Object};
use heapsets_engine::heap::ObjectId;

use crate::capture::{Failure, LoaderIndex};
use crate::trace;

/// A lack of details is no reason to lose the report.
pub fn find(
    env: &Env,
    jni: &mut Jni<'_>,
    index: &LoaderIndex,
    wanted: &[ObjectId],
) -> HashMap<ObjectId, LoaderDetails> {
    let found = (!wanted.is_empty()).then(|| index.find(jni, wanted).ok()).flatten();
    let Some((ids, loaders)) = found else { return HashMap::new() };
    let describe = |(id, loader)| {
        let details =
            jni.frame(|jni| jni.upgrade(loader).map(|loader| details(env, jni, loader)).transpose());
        Some((id, details.ok()??))
    };
    ids.into_iter().zip(loaders.iter()).filter_map(describe).collect()
}

fn details(env: &Env, jni: &mut Jni<'_>, loader: Object<'_>) -> Result<LoaderDetails, Failure> {
    let mut sources = BTreeSet::new();
    env.for_each_defined_class(jni, loader, |jni, class| {
        sources.extend(trace::code_source(env, jni, class))
    })?;
    Ok(LoaderDetails { trace_id: trace::loader_id(jni, loader), code_sources: Vec::from_iter(sources) })
}
