//! Parses `<where>`, which says what a field of an object must hold.

use super::checks::{Checks, attribute};
use super::syntax::{Comparison, Condition, Value};
use super::xml::Element;
use crate::heap::Number;

/// Bounds the reads that one object can cause in the pause.
const MAX_PATH: usize = 8;
const INSTANCE_OF: &str = "instance-of";
const COMPARISONS: [(&str, Comparison); 5] = [
    ("equals", Comparison::Equals),
    ("not-equals", Comparison::NotEquals),
    ("at-least", Comparison::AtLeast),
    ("at-most", Comparison::AtMost),
    (INSTANCE_OF, Comparison::Equals),
];

impl Checks {
    /// The comparisons of one `<where>`.
    pub fn conditions(&mut self, element: &Element) -> Vec<Condition> {
        self.leaf(element, &[&["field"][..], &COMPARISONS.map(|(name, _)| name)].concat());
        let given = || COMPARISONS.into_iter().filter(|(name, _)| attribute(element, name).is_some());
        if given().next().is_none() {
            let help = "add equals=\"…\", not-equals, at-least, at-most or instance-of";
            self.fault(element, "`<where>` compares its field with nothing", help);
        }
        let path = self.path(element).unwrap_or_default();
        let condition = |(name, comparison)| {
            let value = if name == INSTANCE_OF {
                self.class_pattern(element, name).map(Value::InstanceOf)
            } else if matches!(comparison, Comparison::Equals | Comparison::NotEquals) {
                let help = "write true, false, a number, null or the name of an enum constant";
                self.value(element, name, value, help)
            } else {
                self.value(element, name, number, "write a number").map(Value::Number)
            };
            Some(Condition { path: path.clone(), comparison, value: value? })
        };
        given().filter_map(condition).collect()
    }

    fn path(&mut self, element: &Element) -> Option<Vec<String>> {
        let field = self.required(element, "field")?;
        let path: Vec<_> = field.value.split('.').map(str::to_owned).collect();
        if path.len() > MAX_PATH || !path.iter().all(|name| is_identifier(name)) {
            let help = format!("write a field's name, or up to {MAX_PATH} of them as in ctl.value");
            self.bad_value(field, format!("`{}` does not name a field", field.value), help);
        }
        Some(path)
    }
}

fn value(text: &str) -> Option<Value> {
    // Enum constants are often called TRUE or NULL, so the evaluation tries those as names too.
    match text {
        "null" => Some(Value::Null),
        "true" | "false" => Some(Value::Number(Number::Integer((text == "true").into()))),
        _ if is_identifier(text) => Some(Value::Constant(text.to_owned())),
        _ => number(text).map(Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let double = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Number::Double);
    text.parse().ok().map(Number::Integer).or_else(double)
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
}
