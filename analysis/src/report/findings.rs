//! The optional last step of a report, which adds what only a live JVM knows of the class loaders in it.

use std::collections::HashMap;

use heapsets_engine::heap::ObjectId;
use heapsets_formats::report::Report;
use serde::{Deserialize, Serialize};

/// A finished report, with the ids of the class loaders that it prints.
///
/// Their details are not in the snapshot, because only the JVM can give them, and most reports print no loader.
#[derive(Debug, Serialize, Deserialize)]
pub struct Findings {
    /// It is complete without the loaders' details.
    pub report: Report,
    /// In the order in which the report prints them.
    pub(super) loaders: Vec<ObjectId>,
}

/// What tells a class loader from the others of its class.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LoaderDetails {
    /// Its id in the class trace, if there is one.
    pub trace_id: Option<u64>,
    /// Where its classes came from.
    pub code_sources: Vec<String>,
}

impl Findings {
    /// The class loaders that the report prints.
    pub fn loaders(&self) -> &[ObjectId] {
        &self.loaders
    }

    /// Returns the report with these details in it. Any loader may be missing from them.
    pub fn with_loader_details(mut self, details: &HashMap<ObjectId, LoaderDetails>) -> Report {
        let paths = self.report.sets.iter_mut().flat_map(|set| &mut set.paths);
        for (loader, id) in paths.flat_map(|path| &mut path.loaders).zip(&self.loaders) {
            if let Some(details) = details.get(id) {
                loader.trace_id = details.trace_id.map(|id| format!("{id:#x}"));
                loader.code_sources.clone_from(&details.code_sources);
            }
        }
        self.report
    }
}
