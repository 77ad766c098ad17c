//! Class names with their package in a lighter colour.

use crate::text::printable;

/// A text that contains a class name, split before and after the package.
#[derive(Default)]
pub struct Name {
    pub before: String,
    pub package: String,
    pub rest: String,
}

impl Name {
    pub fn new(text: &str, class: &str) -> Self {
        let package = class.rfind('.').map_or("", |dot| &class[..=dot]);
        let (before, rest) = text.split_once(package).unwrap_or((text, ""));
        let package = &text[before.len()..text.len() - rest.len()];
        Self { before: printable(before), package: printable(package), rest: printable(rest) }
    }
}
