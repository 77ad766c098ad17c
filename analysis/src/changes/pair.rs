//! One value from each of two reports.

use serde::Serialize;

/// A value in the earlier and in the later report. `None` means that the report does not give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Pair<T> {
    /// The value in the earlier report.
    pub before: Option<T>,
    /// The value in the later report.
    pub after: Option<T>,
}

impl<T> Pair<T> {
    /// Returns the earlier and the later value, if both are known.
    pub fn zip(self) -> Option<(T, T)> {
        self.before.zip(self.after)
    }

    /// Applies a function to each known value.
    pub fn map<U>(self, function: impl Fn(T) -> U) -> Pair<U> {
        Pair { before: self.before.map(&function), after: self.after.map(&function) }
    }
}
