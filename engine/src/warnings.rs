//! Warnings about sets that are valid, but cannot mean what their author meant.

use fixedbitset::FixedBitSet;

use crate::heap::{BOOT_LOADER, ClassId, Heap, LinkId, ObjectId};
use crate::language::{Expression, FieldRule};
use crate::spelling::nearest;
use crate::{Diagnostic, Pattern};

/// How far behind a rejected object, and how widely, to look for one that the filter accepts.
const DETOUR_DEPTH: usize = 3;
const DETOUR_WIDTH: usize = 16;

/// Names every class, field and generation in `expression` that the heap does not have.
pub fn unmatched_names(heap: &Heap, expression: &Expression) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for part in expression.descendants() {
        match part {
            Expression::Objects { class, subclasses } => {
                warnings.extend(unmatched_class(heap, class, *subclasses))
            }
            Expression::DefinedBy { loader, subclasses } if !loader.matches(BOOT_LOADER) => {
                warnings.extend(unmatched_class(heap, loader, *subclasses));
            }
            Expression::Reachable { fields, .. } => {
                warnings.extend(fields.iter().flat_map(|rule| unmatched_in_rule(heap, rule)));
            }
            Expression::Generation(pattern) => {
                let names = &heap.generations.names;
                if let Some(newest) = names.last().filter(|_| !names.iter().any(|name| pattern.matches(name)))
                {
                    warnings.push(Diagnostic::UnmatchedGeneration {
                        pattern: pattern.to_string(),
                        newest: newest.clone(),
                    });
                }
            }
            _ => {}
        }
    }
    warnings
}

fn unmatched_class(heap: &Heap, pattern: &Pattern, subclasses: bool) -> Option<Diagnostic> {
    if !heap.classes.matching(pattern, subclasses).is_clear() {
        return None;
    }
    let names = heap.classes.iter().map(|(_, class)| class.name.as_str());
    let suggestion = match pattern.as_str().strip_suffix('*') {
        Some(prefix) => nearest(prefix, names.filter_map(|name| name.get(..=name.rfind('.')?)))
            .map(|package| format!("{package}*")),
        None => nearest(pattern.as_str(), names).map(str::to_owned),
    };
    Some(Diagnostic::UnmatchedClass { pattern: pattern.to_string(), suggestion })
}

fn unmatched_in_rule(heap: &Heap, rule: &FieldRule) -> Vec<Diagnostic> {
    if let Some(warning) = unmatched_class(heap, &rule.class, true) {
        return vec![warning];
    }
    let covered = heap.classes.matching(&rule.class, true);
    let covered = || covered.ones().map(|class| class as ClassId);
    if covered().all(|class| heap.classes[class].fields_unknown) {
        return Vec::new();
    }
    let owners: FixedBitSet =
        covered().flat_map(|class| heap.classes.lineage(class)).map(|&owner| owner as usize).collect();
    let fields = heap
        .links
        .iter()
        .filter(|link| link.declared_by.is_some_and(|owner| owners.contains(owner as usize)));
    let fields: Vec<_> = fields.filter_map(|link| link.name.as_deref()).collect();
    let unknown =
        rule.allowed.iter().chain(&rule.forbidden).filter(|field| !fields.contains(&field.as_str()));
    let warning = |field: &String| Diagnostic::UnmatchedFilterField {
        class: rule.class.to_string(),
        field: field.clone(),
        suggestion: nearest(field, fields.iter().copied()).map(str::to_owned),
    };
    unknown.map(warning).collect()
}

/// Explains an allowed field all of whose values, of which `rejected` are some, are outside `filter`.
pub fn dead_end(heap: &Heap, link: LinkId, rejected: &[ObjectId], filter: &FixedBitSet) -> Diagnostic {
    let link = &heap.links[link as usize];
    let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
    let detour = rejected.iter().find_map(|&object| detour(heap, object, filter, DETOUR_DEPTH));
    let missing = detour.as_deref().unwrap_or(&rejected[..1]);
    let mut missing_classes: Vec<_> =
        missing.iter().map(|&object| heap.class_of(object).name.clone()).collect();
    missing_classes.dedup();
    Diagnostic::FieldLeadsNowhere {
        class: owner.to_owned(),
        field: link.name.clone().unwrap_or_default(),
        missing_classes,
    }
}

/// The rejected objects, from `start` on, that stand before an accepted one.
fn detour(heap: &Heap, start: ObjectId, filter: &FixedBitSet, depth: usize) -> Option<Vec<ObjectId>> {
    let mut next = heap.graph.edges(start).iter().take(DETOUR_WIDTH).map(|edge| edge.to);
    let mut rest = if next.clone().any(|object| filter.contains(object as usize)) {
        Vec::new()
    } else if depth > 1 {
        next.find_map(|object| detour(heap, object, filter, depth - 1))?
    } else {
        return None;
    };
    rest.insert(0, start);
    Some(rest)
}
