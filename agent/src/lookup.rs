//! Asks the JVM, after the pause, about the few objects that a report prints.

use std::collections::{BTreeSet, HashMap};

use heapsets_bindings::{Env, Jni};
use heapsets_engine::heap::ObjectId;
use heapsets_formats::report::{LoaderFacts, Lookup};

use crate::capture::Capture;
use crate::catalog::Catalog;
use crate::limits::Failure;
use crate::trace;

pub struct JvmLookup<'a, 'f> {
    pub env: &'a Env,
    pub jni: &'a mut Jni<'f>,
    pub capture: &'a Capture,
}

impl Lookup for JvmLookup<'_, '_> {
    fn thread_names(&mut self, threads: &[ObjectId]) -> HashMap<ObjectId, String> {
        self.capture.thread_names(self.jni, threads)
    }

    /// A loader is found again through its classes. A lack of facts is no reason to lose the report.
    fn loaders(&mut self, loaders: &[ObjectId]) -> HashMap<ObjectId, LoaderFacts> {
        let Self { env, jni, capture } = self;
        if loaders.is_empty() {
            return HashMap::new();
        }
        let facts = jni.frame(|jni| {
            let catalog = Catalog::read(env.vm(), jni)?;
            let mut found = HashMap::<_, (_, BTreeSet<_>)>::new();
            for (entry, id) in catalog.entries.iter().zip(capture.loaders_of(env, jni, &catalog)?) {
                let Some((loader, id)) = entry.loader.zip(id).filter(|(_, id)| loaders.contains(id)) else {
                    continue;
                };
                let (_, sources) = found
                    .entry(id)
                    .or_insert_with(|| (trace::loader_id(jni, catalog.loaders[loader]), BTreeSet::new()));
                sources.extend(jni.frame(|jni| Ok::<_, Failure>(trace::code_source(env, jni, entry.class)))?);
            }
            let facts = |(trace_id, sources)| LoaderFacts { trace_id, code_sources: Vec::from_iter(sources) };
            Ok::<_, Failure>(found.into_iter().map(|(id, found)| (id, facts(found))).collect())
        });
        facts.unwrap_or_default()
    }
}
