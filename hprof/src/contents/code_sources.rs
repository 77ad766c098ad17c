//! Where the classes of each loader came from, as their protection domains say.

use std::collections::{BTreeSet, HashMap};

use heapsets_analysis::LoaderDetails;
use heapsets_engine::heap::ObjectId;

use super::texts::Texts;
use crate::classes::ClassTable;
use crate::objects::Objects;

/// The fields of a `URL` that are shown. Its user and password are not among them.
const URL_PARTS: [&str; 3] = ["protocol", "host", "file"];

/// Each loader, with the strings of one URL.
pub struct CodeSources(BTreeSet<(ObjectId, [Option<ObjectId>; 3])>);

impl CodeSources {
    /// `object` gives the object that has an id in the dump.
    pub fn find(table: &ClassTable, objects: &Objects, object: impl Fn(u64) -> Option<ObjectId>) -> Self {
        let domains: BTreeSet<_> =
            table.list.iter().map(|it| (it.record.loader, it.record.protection_domain)).collect();
        let source = |(loader, domain)| {
            let url =
                objects.follow(table, objects.follow(table, object(domain)?, "codesource")?, "location")?;
            Some((object(loader)?, URL_PARTS.map(|part| objects.follow(table, url, part))))
        };
        Self(domains.into_iter().filter_map(source).collect())
    }

    /// The objects whose texts are needed.
    pub fn strings(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().flat_map(|&(_, parts)| parts).flatten()
    }

    pub fn by_loader(&self, texts: &Texts) -> HashMap<ObjectId, LoaderDetails> {
        let url = |&(loader, parts): &(ObjectId, [Option<ObjectId>; 3])| {
            let [protocol, host, file] =
                parts.map(|part| part.and_then(|it| texts.get(&it)).map_or("", String::as_str));
            (loader, format!("{protocol}:{}{host}{file}", if host.is_empty() { "" } else { "//" }))
        };
        let mut loaders = HashMap::<_, LoaderDetails>::new();
        for (loader, url) in self.0.iter().map(url).collect::<BTreeSet<_>>() {
            loaders.entry(loader).or_default().code_sources.push(url);
        }
        loaders
    }
}
