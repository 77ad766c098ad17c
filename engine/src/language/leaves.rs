//! Parses the elements that name classes and fields, and have no expression inside.

use std::sync::Arc;

use super::checks::{Checks, attribute};
use super::xml::Element;
use super::{Expression, FieldRule, IgnoreSubject};
use crate::Pattern;

impl Checks {
    /// Parses `<objects>`. With a `loader` attribute or conditions, the result is an `And` of several expressions.
    pub fn objects(&mut self, element: &Element) -> Option<Expression> {
        self.allow(element, &["class", "subclasses", "loader"]);
        let mut conditions = Vec::new();
        for child in &element.children {
            if child.name == "where" {
                conditions.extend(self.conditions(child));
            } else {
                let message = "`<objects>` takes no elements but `<where>`";
                self.fault(child, message, "combine sets with `<and>`");
            }
        }
        let subclasses = self.flag(element, "subclasses");
        let loader = attribute(element, "loader").and_then(|_| self.class_pattern(element, "loader"));
        let class = self.class_pattern(element, "class")?;
        let objects = Expression::Objects { class: class.clone(), subclasses };
        if loader.is_none() && conditions.is_empty() {
            return Some(objects);
        }
        let loader = loader.map(|loader| Expression::DefinedBy { loader, subclasses });
        let conditions = conditions.into_iter().map(|condition| Expression::Where {
            class: class.clone(),
            subclasses,
            condition,
        });
        Some(Expression::And([objects].into_iter().chain(loader).chain(conditions).map(Arc::new).collect()))
    }

    /// An `<ignore>` that has no expression inside.
    pub fn ignored_field(&mut self, element: &Element) -> Option<IgnoreSubject> {
        self.leaf(element, &["class", "field", "reason"]);
        let (class, field) = (self.class_pattern(element, "class"), self.required(element, "field"));
        Some(IgnoreSubject::Field { class: class?, field: Pattern::new(&field?.value) })
    }

    pub fn field_filter(&mut self, filter: &Element) -> Vec<FieldRule> {
        self.allow(filter, &[]);
        self.children(filter, &["class"]).into_iter().filter_map(|rule| self.field_rule(rule)).collect()
    }

    fn field_rule(&mut self, rule: &Element) -> Option<FieldRule> {
        self.allow(rule, &["name"]);
        let (mut allowed, mut forbidden) = (Vec::new(), Vec::new());
        for entry in self.children(rule, &["allowed", "forbidden"]) {
            self.leaf(entry, &["field"]);
            let list = if entry.name == "allowed" { &mut allowed } else { &mut forbidden };
            list.extend(self.required(entry, "field").map(|field| field.value.clone()));
        }
        Some(FieldRule { class: self.class_pattern(rule, "name")?, allowed, forbidden })
    }
}
