//! The difference between two traces. Classes are matched by name, since ids differ from run to run.

use std::collections::BTreeMap;

use heapsets_formats::text::{number, printable};
use heapsets_formats::trace::Class;
use serde::Serialize;

use super::definition::{Definition, distinct_files};
use super::trace::Trace;
use super::view::View;

#[derive(Default, Serialize)]
pub struct Difference<'t> {
    added: Vec<Change<'t>>,
    removed: Vec<Change<'t>>,
    /// The classes that have other bytes, or that another number of loaders define.
    changed: Vec<Change<'t>>,
    hidden_classes_before: u64,
    hidden_classes_after: u64,
}

#[derive(Serialize)]
struct Change<'t> {
    name: &'t str,
    before: Vec<Definition<'t>>,
    after: Vec<Definition<'t>>,
}

impl<'t> Difference<'t> {
    pub fn new(earlier: &'t Trace, later: &'t Trace) -> Self {
        let mut names = BTreeMap::<_, [Vec<&Class>; 2]>::new();
        for (side, trace) in [earlier, later].into_iter().enumerate() {
            for (name, classes) in trace.by_name() {
                names.entry(name).or_default()[side] = classes;
            }
        }
        let mut difference = Self {
            hidden_classes_before: earlier.hidden_classes(),
            hidden_classes_after: later.hidden_classes(),
            ..Self::default()
        };
        for (name, [before, after]) in names {
            let (old, new) = (distinct_files(&before), distinct_files(&after));
            // If one trace did not see a class's bytes, the class does not count as changed.
            let bytes_differ = !old.is_empty() && !new.is_empty() && old != new;
            let list = match (before.len(), after.len()) {
                (0, _) => &mut difference.added,
                (_, 0) => &mut difference.removed,
                (old, new) if old != new || bytes_differ => &mut difference.changed,
                _ => continue,
            };
            let [before, after] =
                [before, after].map(|classes| classes.into_iter().map(Definition::of).collect());
            list.push(Change { name, before, after });
        }
        difference
    }
}

impl View for Difference<'_> {
    fn text(&self) -> String {
        let lists = [('+', &self.added), ('-', &self.removed), ('~', &self.changed)];
        let [added, removed, changed] = lists.map(|(_, list)| number(list.len() as u64));
        let (before, after) = (number(self.hidden_classes_before), number(self.hidden_classes_after));
        let mut text = format!(
            "{added} added, {removed} removed, {changed} changed. Hidden classes: {before}, then {after}.\n"
        );
        let describe = |definitions: &[Definition<'_>]| {
            let describe_one = |definition: &Definition<'_>| {
                format!("{} B {} {}", number(definition.bytes.into()), definition.checksum, definition.source)
            };
            (!definitions.is_empty())
                .then(|| definitions.iter().map(describe_one).collect::<Vec<_>>().join(", "))
        };
        for (sign, list) in lists {
            for Change { name, before, after } in list {
                let sides: Vec<_> = describe(before).into_iter().chain(describe(after)).collect();
                text += &(printable(&format!("{sign} {name}  {}", sides.join(" -> "))) + "\n");
            }
        }
        text
    }
}
