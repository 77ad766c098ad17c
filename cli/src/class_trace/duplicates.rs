//! Class names that several loaders define.

use heapsets_formats::text::{count, number, printable};
use serde::Serialize;

use super::definition::{Definition, distinct_files};
use super::table::table;
use super::trace::Trace;
use super::view::View;

#[derive(Serialize)]
pub struct Duplicates<'t> {
    /// The names whose class files differ come first.
    duplicates: Vec<Duplicate<'t>>,
}

#[derive(Serialize)]
struct Duplicate<'t> {
    name: &'t str,
    /// Whether the class files that the trace saw are not all the same.
    differs: bool,
    definitions: Vec<Definition<'t>>,
}

impl<'t> Duplicates<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        let duplicate = |(name, classes): (_, Vec<_>)| Duplicate {
            name,
            differs: distinct_files(&classes).len() > 1,
            definitions: classes.into_iter().map(Definition::of).collect(),
        };
        let mut duplicates: Vec<_> =
            trace.by_name().into_iter().filter(|(_, classes)| classes.len() > 1).map(duplicate).collect();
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
            let row = |definition: &Definition<'_>| {
                let origin =
                    format!("{} by {} {}", definition.source, definition.loader, definition.loader_type);
                vec![definition.checksum.clone(), format!("{} B", number(definition.bytes.into())), origin]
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
