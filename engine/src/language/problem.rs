//! Mistakes in set files.

use std::ops::Range;

/// A mistake in a set file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Where it is: the offset of its first byte, and the offset after its last.
    pub span: (usize, usize),
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Problem {
    pub(super) fn new(span: &Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: (span.start, span.end), message: message.into(), help: help.into() }
    }
}
