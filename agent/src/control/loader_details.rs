//! Asks the JVM, after the analysis, about the few class loaders that a report prints.

use std::collections::{BTreeSet, HashMap};

use heapsets_analysis::LoaderDetails;
use heapsets_bindings::{Env, Jni};
use heapsets_engine::heap::ObjectId;

use crate::capture::{Catalog, Failure, LoaderIndex};
use crate::trace;

/// A loader is found again through its classes. A lack of details is no reason to lose the report.
pub fn find(
    env: &Env,
    jni: &mut Jni<'_>,
    index: &LoaderIndex,
    loaders: &[ObjectId],
) -> HashMap<ObjectId, LoaderDetails> {
    if loaders.is_empty() {
        return HashMap::new();
    }
    let details = jni.frame(|jni| {
        let catalog = Catalog::read(env.vm(), jni)?;
        let mut found = HashMap::<_, (_, BTreeSet<_>)>::new();
        for (entry, id) in catalog.entries.iter().zip(index.loaders_of(env, jni, &catalog)?) {
            let Some((loader, id)) = entry.loader.zip(id).filter(|(_, id)| loaders.contains(id)) else {
                continue;
            };
            let (_, sources) = found
                .entry(id)
                .or_insert_with(|| (trace::loader_id(jni, catalog.loaders[loader]), BTreeSet::new()));
            sources.extend(jni.frame(|jni| Ok::<_, Failure>(trace::code_source(env, jni, entry.class)))?);
        }
        let details = |(trace_id, sources)| LoaderDetails { trace_id, code_sources: Vec::from_iter(sources) };
        Ok::<_, Failure>(found.into_iter().map(|(id, found)| (id, details(found))).collect())
    });
    details.unwrap_or_default()
}
