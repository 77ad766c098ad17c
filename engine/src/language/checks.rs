//! The checks of attributes and children that all elements share.

use super::Problem;
use super::xml::{Attribute, Element};
use crate::Pattern;
use crate::spelling::advice;

/// Bounds the cost of matching a pattern, and of looking for the nearest name.
const MAX_VALUE_LENGTH: usize = 1000;

/// The problems found so far. A method that returns `None` for something required has added one.
pub struct Checks {
    pub problems: Vec<Problem>,
}

impl Checks {
    /// The children whose names are valid. Each other child is a problem.
    pub fn children<'a>(&mut self, parent: &'a Element, valid: &[&str]) -> Vec<&'a Element> {
        let (known, unknown): (Vec<_>, Vec<_>) =
            parent.children.iter().partition(|child| valid.contains(&&*child.name));
        unknown.into_iter().for_each(|child| self.unknown(child, valid));
        known
    }

    /// Checks that an element has no children, and no other attributes than these.
    pub fn leaf(&mut self, element: &Element, attributes: &[&str]) {
        self.allow(element, attributes);
        if let Some(child) = element.children.first() {
            self.fault(child, format!("`<{}>` takes no elements", element.name), "combine sets with `<and>`");
        }
    }

    /// Checks that an element has no other attributes than these.
    pub fn allow(&mut self, element: &Element, valid: &[&str]) {
        for unknown in element.attributes.iter().filter(|attribute| !valid.contains(&&*attribute.name)) {
            let message = format!("`<{}>` has no attribute `{}`", element.name, unknown.name);
            let budget = element.name != "set" && unknown.name.starts_with("max-");
            let help =
                if budget { "budgets go on a `<set>`".to_owned() } else { advice(&unknown.name, valid) };
            self.problems.push(Problem::new(&unknown.name_span, message, help));
        }
    }

    pub fn required<'a>(&mut self, element: &'a Element, name: &str) -> Option<&'a Attribute> {
        match attribute(element, name) {
            None => {
                let message = format!("`<{}>` needs the attribute `{name}`", element.name);
                self.fault(element, message, format!("add {name}=\"…\""));
            }
            Some(found) if found.value.is_empty() => {
                self.bad_value(found, format!("`{name}` is empty"), "fill it in")
            }
            Some(found) if found.value.len() > MAX_VALUE_LENGTH => {
                self.bad_value(
                    found,
                    format!("`{name}` is longer than {MAX_VALUE_LENGTH} bytes"),
                    "shorten it",
                );
            }
            found => return found,
        }
        None
    }

    pub fn class_pattern(&mut self, element: &Element, name: &str) -> Option<Pattern> {
        let class = self.required(element, name)?;
        // Only a hidden class has a slash in its name, before its address.
        let is_path = class.value.split('/').skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
            || class.value.ends_with(".class");
        if let Some(invisible) = class.value.chars().find(|&c| is_invisible(c)) {
            let message = format!("`{name}` has the invisible character U+{:04X}", u32::from(invisible));
            self.bad_value(class, message, "type the name again");
        } else if is_path || class.value.starts_with('[') || class.value.contains([';', ',', '|']) {
            let help = "write one name such as a.b.C, a.b.C$D or int[]; join several with `<or>`";
            self.bad_value(class, format!("`{}` is not a class name", class.value), help);
        }
        Some(Pattern::new(&class.value))
    }

    /// Every flag of the language is true unless it says otherwise.
    pub fn flag(&mut self, element: &Element, name: &str) -> bool {
        self.value(element, name, |text| text.to_lowercase().parse().ok(), "write `true` or `false`")
            .unwrap_or(true)
    }

    pub fn value<T>(
        &mut self,
        element: &Element,
        name: &str,
        read: fn(&str) -> Option<T>,
        help: &str,
    ) -> Option<T> {
        let found = attribute(element, name)?;
        let value = read(&found.value);
        if value.is_none() {
            self.bad_value(found, format!("`{}` is not a value for `{name}`", found.value), help);
        }
        value
    }

    pub fn unknown(&mut self, element: &Element, valid: &[&str]) {
        self.fault(
            element,
            format!("`<{}>` is not an element here", element.name),
            advice(&element.name, valid),
        );
    }

    pub fn fault(&mut self, element: &Element, message: impl Into<String>, help: impl Into<String>) {
        self.problems.push(Problem::new(&element.span, message, help));
    }

    pub fn bad_value(&mut self, attribute: &Attribute, message: String, help: impl Into<String>) {
        self.problems.push(Problem::new(&attribute.value_span, message, help));
    }
}

/// Soft hyphens and zero-width characters, which can come with a name that is copied from a web page.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub fn attribute<'a>(element: &'a Element, name: &str) -> Option<&'a Attribute> {
    element.attributes.iter().find(|attribute| attribute.name == name)
}
