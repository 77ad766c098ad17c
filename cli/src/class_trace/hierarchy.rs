//! The supertypes and the loaded subtypes of a class.

use std::collections::{HashMap, HashSet};

use heapsets_engine::Pattern;
use heapsets_engine::spelling::nearest;
use heapsets_formats::text::printable;
use heapsets_formats::trace::{Class, Id};
use serde::Serialize;

use super::definition::Definition;
use super::trace::Trace;
use super::view::View;

#[derive(Serialize)]
pub struct Hierarchies<'t> {
    hierarchies: Vec<Hierarchy<'t>>,
}

#[derive(Serialize)]
struct Hierarchy<'t> {
    class: Definition<'t>,
    supertypes: Vec<Relative<'t>>,
    subtypes: Vec<Relative<'t>>,
}

/// A node of a tree that is listed depth first.
#[derive(Serialize)]
struct Relative<'t> {
    /// The depth is 1 for a direct supertype or subtype.
    depth: usize,
    #[serde(flatten)]
    class: Definition<'t>,
}

impl<'t> Hierarchies<'t> {
    pub fn new(trace: &'t Trace, pattern: &str) -> Result<Self, String> {
        let mut subtypes = HashMap::<Id, Vec<_>>::new();
        for class in trace.iter() {
            class.supertypes().for_each(|supertype| subtypes.entry(supertype).or_default().push(class));
        }
        let hierarchy = |class| Hierarchy {
            class: Definition::of(class),
            supertypes: tree(class, |class| class.supertypes().filter_map(|id| trace.class(id)).collect()),
            subtypes: tree(class, |class| subtypes.get(&class.id).cloned().unwrap_or_default()),
        };
        let wanted = Pattern::new(pattern);
        let hierarchies: Vec<_> =
            trace.iter().filter(|class| wanted.matches_class(&class.name)).map(hierarchy).collect();
        if hierarchies.is_empty() {
            let suggestion = nearest(pattern, trace.iter().map(|class| &*class.name));
            let advice = suggestion.map_or(String::new(), |name| format!("; did you mean `{name}`?"));
            return Err(format!("the trace has no class `{pattern}`{advice}"));
        }
        Ok(Self { hierarchies })
    }
}

/// Lists each class once, under the first class that leads to it. All direct relatives are at depth 1.
fn tree<'t>(root: &'t Class, next: impl Fn(&Class) -> Vec<&'t Class>) -> Vec<Relative<'t>> {
    let mut relatives = Vec::new();
    let mut seen = HashSet::from([root.id]);
    let mut stack = vec![(0, root)];
    while let Some((depth, class)) = stack.pop() {
        relatives.extend((depth > 0).then(|| Relative { depth, class: Definition::of(class) }));
        let unseen = next(class).into_iter().rev().filter(|relative| seen.insert(relative.id));
        stack.extend(unseen.map(|relative| (depth + 1, relative)));
    }
    relatives
}

impl View for Hierarchies<'_> {
    fn text(&self) -> String {
        let line = |indent: usize, class: &Definition<'_>| {
            let Definition { name, source, loader, loader_type, .. } = class;
            "  ".repeat(indent) + &printable(&format!("{name}  ({source} by {loader} {loader_type})")) + "\n"
        };
        let section = |title: &str, relatives: &[Relative<'_>]| {
            let lines: String =
                relatives.iter().map(|relative| line(relative.depth + 1, &relative.class)).collect();
            format!("  {title}:{}\n{lines}", if lines.is_empty() { " none" } else { "" })
        };
        let whole = |hierarchy: &Hierarchy<'_>| {
            line(0, &hierarchy.class)
                + &section("supertypes", &hierarchy.supertypes)
                + &section("loaded subtypes", &hierarchy.subtypes)
        };
        self.hierarchies.iter().map(whole).collect::<Vec<_>>().join("\n")
    }
}
