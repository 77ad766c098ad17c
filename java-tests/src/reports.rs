//! Shorthand for set files and reports.

use heapsets_formats::report::{Path, Report, SetReport};

/// `<objects>` of a class and its subclasses.
pub fn objects(class: &str) -> String {
    format!("<objects class='{class}'/>")
}

/// The objects of a class that are in another set too.
pub fn within(class: &str, other: &str) -> String {
    format!("<and>{}{other}</and>", objects(class))
}

/// A file of sets, each named after its position.
pub fn sets<S: AsRef<str>>(expressions: impl IntoIterator<Item = S>) -> String {
    let set =
        |(number, expression): (usize, S)| format!("<set name='{number}'>{}</set>", expression.as_ref());
    format!("<sets>{}</sets>", expressions.into_iter().enumerate().map(set).collect::<String>())
}

/// A path's fields, or the kinds of its other steps, each with the slot of its collection, from the root down.
pub fn holders(path: &Path) -> String {
    let words = path.steps.iter().flat_map(|step| {
        let is_only_a_slot = step.kind == "element";
        [step.field.as_ref().or((!is_only_a_slot).then_some(&step.kind)), step.slot.as_ref()]
    });
    words.flatten().map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// Finds figures in a report.
pub trait Lookup {
    /// The report's one set.
    fn only(&self) -> &SetReport;

    /// The number of objects in each set.
    fn counts(&self) -> Vec<u64>;

    /// The objects of the one set that are strong, weak or soft, pending finalization and unreachable.
    fn scopes(&self) -> Vec<u64> {
        self.only().scopes.iter().map(|scope| scope.tally.objects).collect()
    }
}

impl Lookup for Report {
    fn only(&self) -> &SetReport {
        assert_eq!(self.sets.len(), 1);
        &self.sets[0]
    }

    fn counts(&self) -> Vec<u64> {
        self.sets.iter().map(|set| set.tally.objects).collect()
    }
}
