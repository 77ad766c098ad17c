//! Turns XML elements into sets. It goes on after a mistake, so that one run names them all.

use std::collections::HashMap;
use std::sync::Arc;

use super::checks::{Checks, attribute};
use super::xml::{self, Element, MAX_DEPTH};
use super::{Budget, Expression, Ignore, IgnoreSubject, Problem, SetDefinition, parse_size};
use crate::spelling::advice;
use crate::{Pattern, Scope};

/// Bounds the work of one set, which `ref` could otherwise double with every line.
const MAX_ELEMENTS: usize = 10_000;
/// Bounds the work of all the reported sets of a file.
const MAX_FILE_ELEMENTS: usize = 100_000;
/// A file with more problems than this is probably not a set file at all.
const MAX_PROBLEMS: usize = 100;

const EXPRESSIONS: &[&str] = &[
    "objects",
    "roots",
    "constants",
    "abandoned-loaders",
    "and",
    "or",
    "not",
    "reachable-objects",
    "retained-objects",
    "generation",
    "strong-reachable",
    "weak-soft-reachable",
    "pending-finalization",
    "unreachable",
    "ref",
];
const SET_ATTRIBUTES: &[&str] =
    &["name", "description", "max-objects", "max-bytes", "max-retained-bytes", "report", "warnings"];

/// Returns the sets that `source` asks to have reported, or its problems in the order of the file.
/// A file that is one bare expression gives a set called `bare_name`.
pub fn parse(source: &str, bare_name: &str) -> Result<Vec<SetDefinition>, Vec<Problem>> {
    parse_with(source, |parser, top| parser.file(top, bare_name))
}

/// Returns the rules of a file of known leaks, which is `<sets>` with `<ignore>` elements and no reported set.
pub fn parse_known_leaks(source: &str) -> Result<Vec<Ignore>, Vec<Problem>> {
    parse_with(source, |parser, top| parser.known_leaks(top))
}

fn parse_with<T>(
    source: &str,
    read: impl for<'a> FnOnce(&mut Parser<'a>, &'a [Element]) -> Vec<T>,
) -> Result<Vec<T>, Vec<Problem>> {
    let mut problems = Vec::new();
    let top = xml::read(source, &mut problems);
    let mut parser = Parser {
        checks: Checks { problems },
        declared: HashMap::new(),
        resolved: HashMap::new(),
        depth: 0,
        reported_size: 0,
    };
    let found = top.as_ref().map(|top| read(&mut parser, top)).unwrap_or_default();
    let mut problems = parser.checks.problems;
    if problems.is_empty() {
        return Ok(found);
    }
    problems.sort();
    problems.dedup();
    problems.truncate(MAX_PROBLEMS);
    Err(problems)
}

/// An expression with its size and height once every `ref` is expanded.
#[derive(Clone)]
struct Parsed {
    expression: Arc<Expression>,
    size: usize,
    height: usize,
}

enum Resolution {
    InProgress,
    Done(Option<Parsed>),
}

/// A method that returns `None` has recorded a problem.
struct Parser<'a> {
    checks: Checks,
    declared: HashMap<&'a str, &'a Element>,
    resolved: HashMap<&'a str, Resolution>,
    depth: usize,
    reported_size: usize,
}

impl<'a> Parser<'a> {
    fn file(&mut self, top: &'a [Element], bare_name: &str) -> Vec<SetDefinition> {
        let Some(root) = top.first() else {
            let help = "start with, for example, <objects class=\"com.example.Session\"/>";
            self.checks.problems.push(Problem::new(&(0..0), "the file declares no set", help));
            return Vec::new();
        };
        for extra in &top[1..] {
            let help = "join expressions with `<or>`, or put each `<set>` inside one `<sets>`";
            self.checks.fault(extra, "a file has only one outermost element", help);
        }
        match root.name.as_str() {
            "sets" => {
                self.checks.allow(root, &[]);
                let mut sets = self.checks.children(root, &["set", "ignore"]);
                sets.retain(|child| child.name == "set");
                let (mut sets, everywhere) = (self.sets(root, sets), self.ignored(root));
                sets.iter_mut().for_each(|set| set.ignored.extend_from_slice(&everywhere));
                sets
            }
            "set" => self.sets(root, vec![root]),
            name if !EXPRESSIONS.contains(&name) => {
                self.checks.unknown(root, &[&["sets"], EXPRESSIONS].concat());
                Vec::new()
            }
            _ => Vec::from_iter(
                self.expression(root).map(|parsed| SetDefinition::new(bare_name, parsed.expression)),
            ),
        }
    }

    fn known_leaks(&mut self, top: &'a [Element]) -> Vec<Ignore> {
        let help = "write <sets><ignore class=\"…\" field=\"…\" reason=\"…\"/></sets>";
        let root = match top {
            [root] if root.name == "sets" => root,
            _ => {
                self.checks.problems.push(Problem::new(&(0..0), "this is no file of known leaks", help));
                return Vec::new();
            }
        };
        self.checks.allow(root, &[]);
        let mut helpers = self.checks.children(root, &["set", "ignore"]);
        helpers.retain(|child| child.name == "set");
        let names: Vec<_> = helpers.iter().map(|element| self.declare(element)).collect();
        for (helper, name) in helpers.into_iter().zip(names) {
            if self.set(helper, name).is_some() {
                let help = "move it to a set file, or add report=\"false\" if a rule refers to it";
                self.checks.fault(helper, "a set in a file of known leaks would never be checked", help);
            }
        }
        self.ignored(root).into_iter().map(|rule| Ignore { is_shared: true, ..rule }).collect()
    }

    /// The `<ignore>` elements among the children of `parent`.
    fn ignored(&mut self, parent: &'a Element) -> Vec<Ignore> {
        let rule = |element: &'a Element| {
            let subject = if element.children.is_empty() {
                self.checks.ignored_field(element)
            } else {
                self.checks.allow(element, &["reason"]);
                self.checks.required(element, "reason");
                self.only_operand(element).map(|parsed| IgnoreSubject::Objects(parsed.expression))
            };
            let reason = attribute(element, "reason").map(|reason| reason.value.clone());
            Some(Ignore { subject: subject?, reason, is_shared: false })
        };
        parent.children.iter().filter(|child| child.name == "ignore").filter_map(rule).collect()
    }

    fn sets(&mut self, root: &Element, elements: Vec<&'a Element>) -> Vec<SetDefinition> {
        let names: Vec<_> = elements.iter().map(|element| self.declare(element)).collect();
        let sets: Vec<_> = elements.iter().zip(names).filter_map(|(set, name)| self.set(set, name)).collect();
        if sets.is_empty() && self.checks.problems.is_empty() {
            self.checks.fault(root, "no set here is reported", "add a `<set>` without report=\"false\"");
        }
        if self.reported_size > MAX_FILE_ELEMENTS {
            let message =
                format!("with every `ref` expanded, these sets have more than {MAX_FILE_ELEMENTS} elements");
            self.checks.fault(root, message, "use `*` patterns, or report fewer sets");
        }
        sets
    }

    fn declare(&mut self, set: &'a Element) -> Option<&'a str> {
        let name = self.checks.required(set, "name")?;
        if self.declared.contains_key(name.value.as_str()) {
            self.checks.bad_value(
                name,
                format!("there is already a set called `{}`", name.value),
                "rename one of them",
            );
            return None;
        }
        self.declared.insert(&name.value, set);
        Some(&name.value)
    }

    fn set(&mut self, set: &'a Element, name: Option<&'a str>) -> Option<SetDefinition> {
        self.checks.allow(set, SET_ATTRIBUTES);
        let size_help = "write a number of bytes, with K, M or G if you like";
        let budget = Budget {
            max_objects: self.checks.value(
                set,
                "max-objects",
                |text| text.parse().ok(),
                "write a whole number, 0 or more",
            ),
            max_bytes: self.checks.value(set, "max-bytes", parse_size, size_help),
            max_retained_bytes: self.checks.value(set, "max-retained-bytes", parse_size, size_help),
        };
        let (report, warnings) = (self.checks.flag(set, "report"), self.checks.flag(set, "warnings"));
        if !report && !budget.is_empty() {
            let help = "remove the budget or report=\"false\"";
            self.checks.fault(set, "the budget of a set that is not reported would never be checked", help);
        }
        let ignored = self.ignored(set);
        if !report && !ignored.is_empty() {
            let help = "move it to the set that has the budget, or to `<sets>`";
            self.checks.fault(set, "`<ignore>` has no effect in a set that is not reported", help);
        }
        let parsed = match name {
            Some(name) => self.resolve(name),
            None => self.only_operand(set),
        };
        let description = attribute(set, "description").map(|description| description.value.clone());
        let (name, Parsed { expression, size, .. }) = (name?.to_owned(), parsed?);
        self.reported_size += if report { size } else { 0 };
        report.then_some(SetDefinition { name, description, budget, warnings, ignored, expression })
    }

    fn resolve(&mut self, name: &'a str) -> Option<Parsed> {
        if let Some(Resolution::Done(parsed)) = self.resolved.get(name) {
            return parsed.clone();
        }
        self.resolved.insert(name, Resolution::InProgress);
        let parsed = self.only_operand(self.declared[name]);
        self.resolved.insert(name, Resolution::Done(parsed.clone()));
        parsed
    }

    fn expression(&mut self, element: &'a Element) -> Option<Parsed> {
        let too_deep = format!("with every `ref` expanded, this is nested more than {MAX_DEPTH} deep");
        if self.depth == MAX_DEPTH {
            self.checks.fault(element, too_deep, "flatten the expression");
            return None;
        }
        self.depth += 1;
        let parsed = self.element(element);
        self.depth -= 1;
        let parsed = parsed?;
        if parsed.height > MAX_DEPTH {
            self.checks.fault(element, too_deep, "flatten the expression");
        } else if parsed.size > MAX_ELEMENTS {
            let message = format!("with every `ref` expanded, this has more than {MAX_ELEMENTS} elements");
            self.checks.fault(element, message, "use `*` patterns, or fewer copies of a set");
        } else {
            return Some(parsed);
        }
        None
    }

    fn element(&mut self, element: &'a Element) -> Option<Parsed> {
        let leaf = match element.name.as_str() {
            "and" | "or" => return self.and_or(element),
            "not" => {
                return self.wrapper(element).map(|inner| node(Expression::Not(shared(&inner)), &[inner]));
            }
            "retained-objects" => {
                return self
                    .wrapper(element)
                    .map(|inner| node(Expression::Retained(shared(&inner)), &[inner]));
            }
            "reachable-objects" => return self.reachable(element),
            "ref" => return self.reference(element),
            "objects" => {
                let expression = self.checks.objects(element)?;
                let size = expression.operands().len().max(1);
                return Some(Parsed { size, ..node(expression, &[]) });
            }
            "generation" => {
                self.checks.leaf(element, &["name"]);
                Expression::Generation(Pattern::new(&self.checks.required(element, "name")?.value))
            }
            name => {
                let Some(leaf) = without_attributes(name) else {
                    self.checks.unknown(element, EXPRESSIONS);
                    for child in element.children.iter().filter(|child| EXPRESSIONS.contains(&&*child.name)) {
                        self.expression(child);
                    }
                    return None;
                };
                self.checks.leaf(element, &[]);
                leaf
            }
        };
        Some(node(leaf, &[]))
    }

    fn and_or(&mut self, element: &'a Element) -> Option<Parsed> {
        self.checks.allow(element, &[]);
        if element.children.len() < 2 {
            let message = format!("`<{}>` needs at least two sets", element.name);
            self.checks.fault(element, message, "add another, or use the one on its own");
        }
        let parts = self.operands(element)?;
        let operands = parts.iter().map(shared).collect();
        Some(node(
            if element.name == "and" { Expression::And(operands) } else { Expression::Or(operands) },
            &parts,
        ))
    }

    fn reachable(&mut self, element: &'a Element) -> Option<Parsed> {
        self.checks.allow(element, &[]);
        let parts = self.checks.children(element, &["from", "object-filter", "field-filter"]);
        let (mut from, mut objects, mut fields) = (None, None, None);
        for part in parts {
            let repeated = match part.name.as_str() {
                "from" => from.replace(self.wrapper(part)).is_some(),
                "object-filter" => objects.replace(self.wrapper(part)).is_some(),
                _ => fields.replace(self.checks.field_filter(part)).is_some(),
            };
            if repeated {
                self.checks.fault(part, format!("`<{}>` is given twice", part.name), "merge the two");
            }
        }
        if from.is_none() {
            self.checks.fault(
                element,
                "`<reachable-objects>` needs a `<from>`",
                "add <from><roots/></from>, for example",
            );
        }
        let from = from??;
        let objects = objects.map_or(Some(None), |filter| filter.map(Some))?;
        let fields = fields.unwrap_or_default();
        let rules: usize = fields.iter().map(|rule| 1 + rule.allowed.len() + rule.forbidden.len()).sum();
        let expression =
            Expression::Reachable { from: shared(&from), objects: objects.as_ref().map(shared), fields };
        let parsed = node(expression, &Vec::from_iter(std::iter::once(from).chain(objects)));
        Some(Parsed { size: parsed.size + rules, ..parsed })
    }

    fn reference(&mut self, element: &'a Element) -> Option<Parsed> {
        self.checks.leaf(element, &["set"]);
        let target = self.checks.required(element, "set")?;
        let name = target.value.as_str();
        if !self.declared.contains_key(name) {
            let mut known: Vec<_> = self.declared.keys().copied().take(MAX_PROBLEMS).collect();
            known.sort_unstable();
            self.checks.bad_value(
                target,
                format!("this file has no set called `{name}`"),
                advice(name, &known),
            );
            return None;
        }
        if matches!(self.resolved.get(name), Some(Resolution::InProgress)) {
            self.checks.bad_value(
                target,
                format!("the set `{name}` is defined by way of itself"),
                "break the cycle",
            );
            return None;
        }
        self.resolve(name)
    }

    fn wrapper(&mut self, element: &'a Element) -> Option<Parsed> {
        self.checks.allow(element, &[]);
        self.only_operand(element)
    }

    fn only_operand(&mut self, element: &'a Element) -> Option<Parsed> {
        let count = operand_elements(element).count();
        if count != 1 {
            let help =
                if count == 0 { "put an expression inside" } else { "join them with `<or>` or `<and>`" };
            self.checks.fault(
                element,
                format!("`<{}>` takes exactly one set, not {count}", element.name),
                help,
            );
        }
        self.operands(element)?.pop()
    }

    fn operands(&mut self, element: &'a Element) -> Option<Vec<Parsed>> {
        let all: Vec<_> = operand_elements(element).map(|child| self.expression(child)).collect();
        all.into_iter().collect()
    }
}

/// The expression of an element that has neither attributes nor children.
fn without_attributes(name: &str) -> Option<Expression> {
    match name {
        "roots" => Some(Expression::Roots),
        "constants" => Some(Expression::Constants),
        "abandoned-loaders" => Some(Expression::AbandonedLoaders),
        _ => Scope::ALL.into_iter().find(|scope| scope.name() == name).map(Expression::Scope),
    }
}

fn operand_elements(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| element.name != "set" || child.name != "ignore")
}

fn node(expression: Expression, operands: &[Parsed]) -> Parsed {
    Parsed {
        expression: Arc::new(expression),
        size: 1 + operands.iter().map(|operand| operand.size).sum::<usize>(),
        height: 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0),
    }
}

fn shared(parsed: &Parsed) -> Arc<Expression> {
    Arc::clone(&parsed.expression)
}
