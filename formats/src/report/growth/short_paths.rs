//! Shorter forms of an entry's paths. In a framework, most of a path only leads to the application's context.

use crate::report::schema::{Growth, Path};
use crate::report::wording;

/// The steps that are kept after the root, and before the things that accumulate.
const FIRST_STEPS: usize = 1;
const LAST_STEPS: usize = 3;

/// The path without its middle, and the index that `entries_step` has in it.
pub fn without_middle(entry: &Growth) -> (Path, Option<usize>) {
    let mut path = entry.path.clone();
    let end = entry.entries_step.map_or(path.steps.len(), |step| step.saturating_add(1));
    // The line that says what is left out would take the place of a single step.
    if !(FIRST_STEPS + 2 + LAST_STEPS..=path.steps.len()).contains(&end) {
        return (path, entry.entries_step);
    }
    let omitted = path.steps.drain(FIRST_STEPS..end - LAST_STEPS).len();
    let after = &mut path.steps[FIRST_STEPS].omitted_before;
    *after = after.saturating_add(omitted as u64);
    (path, entry.entries_step.map(|step| step - omitted))
}

/// Another holder's path on one line. If it starts as the entry's own path does, only the last common step is named.
pub fn other_holder(own: &Path, other: &Path) -> String {
    let references = |path: &Path| Vec::from_iter(path.steps.iter().map(wording::reference));
    let (own_steps, steps) = (references(own), references(other));
    let common = own_steps.iter().zip(&steps).take_while(|(own, other)| own == other).count();
    if common < 2 || wording::root(&own.root) != wording::root(&other.root) {
        return wording::path_on_one_line(other);
    }
    format!("… → {}", steps[common - 1..].join(" → "))
}
