//! Names that several loaders define.

use std::collections::{BTreeMap, BTreeSet};

use heapsets_formats::text::{count, number, printable};
use heapsets_formats::trace::Class;
use serde::Serialize;

use super::View;
use super::table::table;
use super::trace::{Definition, Trace, digest, is_hidden};

#[derive(Serialize)]
pub struct Duplicates<'t> {
    /// Those that differ come first.
    duplicates: Vec<Duplicate<'t>>,
}

#[derive(Serialize)]
struct Duplicate<'t> {
    name: &'t str,
    /// Whether the class files that the trace saw are not all the same.
    differs: bool,
    definitions: Vec<Definition<'t>>,
}

/// The classes of each name. Hidden ones are left out, since their names hold an address.
pub fn by_name(trace: &Trace) -> BTreeMap<&str, Vec<&Class>> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    trace
        .iter()
        .filter(|class| !is_hidden(class))
        .for_each(|class| classes.entry(&*class.name).or_default().push(class));
    classes
}

/// The different class files among `classes`.
pub fn digests(classes: &[&Class]) -> BTreeSet<(u32, u32)> {
    classes.iter().copied().filter_map(digest).collect()
}

impl<'t> Duplicates<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        let duplicate = |(name, classes): (_, Vec<_>)| Duplicate {
            name,
            differs: digests(&classes).len() > 1,
            definitions: classes.into_iter().map(Definition::of).collect(),
        };
        let mut duplicates: Vec<_> =
            by_name(trace).into_iter().filter(|(_, classes)| classes.len() > 1).map(duplicate).collect();
        duplicates.sort_by_key(|duplicate| !duplicate.differs);
        Self { duplicates }
    }

    pub fn count(&self) -> u64 {
        self.duplicates.len() as u64
    }
}

impl View for Duplicates<'_> {
    fn text(&self) -> String {
        let differing = number(self.duplicates.iter().filter(|duplicate| duplicate.differs).count() as u64);
        let mut text = format!(
            "{} in several loaders, {differing} with different bytes.\n",
            count(self.count(), "name")
        );
        for Duplicate { name, differs, definitions } in &self.duplicates {
            let row = |one: &Definition<'_>| {
                let origin = format!("{} by {} {}", one.source, one.loader, one.loader_type);
                vec![one.checksum.clone(), format!("{} B", number(one.bytes.into())), origin]
            };
            let rows: Vec<_> = definitions.iter().map(row).collect();
            text += &format!(
                "\n{}{}\n{}",
                printable(name),
                if *differs { " (differs)" } else { "" },
                table(&rows)
            );
        }
        text
    }
}
