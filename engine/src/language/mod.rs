//! The set language: its syntax tree and its parser.

mod checks;
mod conditions;
mod leaves;
mod parser;
mod size;
mod xml;

use std::ops::Range;
use std::sync::Arc;

use crate::{Pattern, Scope};

pub use conditions::{Comparison, Condition, Value};
pub use parser::parse;
pub use size::parse_size;

/// A named set, ready to be evaluated and reported.
#[derive(Debug, Clone, PartialEq)]
pub struct SetDefinition {
    /// Unique within its file.
    pub name: String,
    /// The author's words about it.
    pub description: Option<String>,
    /// What it may hold.
    pub budget: Budget,
    /// Whether to warn of names and fields that match nothing.
    pub warnings: bool,
    /// The known leaks, which do not count against its budget.
    pub ignored: Vec<Ignore>,
    /// Its members, with every `ref` resolved.
    pub expression: Arc<Expression>,
}

/// `<ignore>`: a field whose hold is a known leak.
#[derive(Debug, Clone, PartialEq)]
pub struct Ignore {
    /// The class that has the field.
    pub class: Pattern,
    /// The field's name.
    pub field: String,
    /// The author's words about it.
    pub reason: Option<String>,
}

/// The limits of a set; each is optional.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Budget {
    /// The number of members.
    pub max_objects: Option<u64>,
    /// Their shallow size.
    pub max_bytes: Option<u64>,
    /// The size of all that they retain.
    pub max_retained_bytes: Option<u64>,
}

impl SetDefinition {
    /// A set with no budget and nothing ignored.
    pub fn new(name: &str, expression: Arc<Expression>) -> Self {
        let (description, budget, ignored) = Default::default();
        Self { name: name.to_owned(), description, budget, warnings: true, ignored, expression }
    }
}

impl Budget {
    /// Whether no limit is set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One element of the language. A `ref` is the shared expression of the set that it names.
#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    /// `<objects>`
    Objects {
        /// The class name.
        class: Pattern,
        /// Whether a supertype's name may match instead.
        subclasses: bool,
    },
    /// The `loader` attribute of `<objects>`: the instances of all classes that such loaders define.
    DefinedBy {
        /// The name of the loader's class.
        loader: Pattern,
        /// Whether a supertype's name may match instead.
        subclasses: bool,
    },
    /// `<objects>` with one condition.
    Where {
        /// The class name.
        class: Pattern,
        /// Whether a supertype's name may match instead.
        subclasses: bool,
        /// What the object must hold.
        condition: Condition,
    },
    /// The heap's subjects. No element stands for it.
    Subjects,
    /// `<roots/>`
    Roots,
    /// `<and>`
    And(Vec<Arc<Expression>>),
    /// `<or>`
    Or(Vec<Arc<Expression>>),
    /// `<not>`
    Not(Arc<Expression>),
    /// `<reachable-objects>`
    Reachable {
        /// Where the traversal starts.
        from: Arc<Expression>,
        /// The objects that it may pass through and return.
        objects: Option<Arc<Expression>>,
        /// The fields that it may follow.
        fields: Vec<FieldRule>,
    },
    /// `<retained-objects>`
    Retained(Arc<Expression>),
    /// `<generation>`
    Generation(Pattern),
    /// `<strong-reachable/>` and its three siblings.
    Scope(Scope),
}

/// One `<class>` of a `<field-filter>`.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldRule {
    /// The rule covers instances of these classes and their subclasses.
    pub class: Pattern,
    /// If not empty, the only fields to follow.
    pub allowed: Vec<String>,
    /// Fields never to follow.
    pub forbidden: Vec<String>,
}

/// A mistake in a set file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The first byte and the one past the last.
    pub span: (usize, usize),
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Problem {
    fn new(span: &Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: (span.start, span.end), message: message.into(), help: help.into() }
    }
}

impl Expression {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> Vec<&Expression> {
        match self {
            Self::And(operands) | Self::Or(operands) => operands.iter().map(Arc::as_ref).collect(),
            Self::Not(operand) | Self::Retained(operand) => vec![operand],
            Self::Reachable { from, objects, .. } => {
                std::iter::once(from).chain(objects).map(Arc::as_ref).collect()
            }
            _ => Vec::new(),
        }
    }

    /// This expression and all those within it.
    pub fn descendants(&self) -> Vec<&Expression> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(expression) = all.get(next) {
            all.extend(expression.operands());
            next += 1;
        }
        all
    }

    /// Whether the set ranges over the whole heap rather than over live objects.
    pub fn mentions_unreachable(&self) -> bool {
        self.descendants().into_iter().any(|part| matches!(part, Self::Scope(Scope::Unreachable)))
    }

    /// Whether the set asks for the age of anything.
    pub fn mentions_generation(&self) -> bool {
        self.descendants().into_iter().any(|part| matches!(part, Self::Generation(_)))
    }

    /// Whether the set speaks of objects that are not strongly reachable, so that its budget counts them.
    /// `<not><strong-reachable/></not>` does: counting its strong members would always give zero.
    pub fn names_weaker_scope(&self) -> bool {
        self.names_weaker_scope_under(false)
    }

    fn names_weaker_scope_under(&self, negated: bool) -> bool {
        match self {
            Self::Scope(scope) => *scope != Scope::Strong || negated,
            Self::Not(operand) => operand.names_weaker_scope_under(!negated),
            _ => self.operands().iter().any(|operand| operand.names_weaker_scope_under(negated)),
        }
    }
}
