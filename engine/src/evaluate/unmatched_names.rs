//! Finds the names in a set that match nothing on a heap, and what they were probably meant to be.

use fixedbitset::FixedBitSet;

use crate::heap::{BOOT_LOADER, ClassId, Heap};
use crate::language::{Expression, FieldRule};
use crate::spelling::nearest;
use crate::{Diagnostic, Pattern};

/// Gives a diagnostic for each class, filtered field and generation in `expression` that the heap does not have.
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
