//! The syntax tree of a set file.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::heap::Number;
use crate::pattern::Pattern;
use crate::scope::Scope;

/// A named set, ready to be evaluated and reported.
#[derive(Debug, Clone, PartialEq)]
pub struct SetDefinition {
    /// Its name, which is unique within its file.
    pub name: String,
    /// The `description` attribute.
    pub description: Option<String>,
    /// The limits on its members.
    pub budget: Budget,
    /// Whether to warn of names and fields that match nothing.
    pub warnings: bool,
    /// The known leaks, which do not count against its budget.
    pub ignored: Vec<Ignore>,
    /// Its members, with every `ref` resolved.
    pub expression: Arc<Expression>,
}

/// `<ignore>`: a known leak.
#[derive(Debug, Clone, PartialEq)]
pub struct Ignore {
    /// What does not count.
    pub subject: IgnoreSubject,
    /// Why the leak is accepted.
    pub reason: Option<String>,
    /// Whether it is from a file of known leaks. Such a rule applies to every set, and is mentioned only where it has
    /// an effect.
    pub is_shared: bool,
}

/// The two forms of `<ignore>`.
#[derive(Debug, Clone, PartialEq)]
pub enum IgnoreSubject {
    /// The members that are held only through some fields.
    Field {
        /// The class that has the field.
        class: Pattern,
        /// The field's name.
        field: Pattern,
    },
    /// The members that are also in this expression.
    Objects(Arc<Expression>),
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
        Self {
            name: name.to_owned(),
            description: None,
            budget: Budget::default(),
            warnings: true,
            ignored: Vec::new(),
            expression,
        }
    }

    /// Its own expression, and those of its `<ignore>` rules.
    pub fn expressions(&self) -> impl Iterator<Item = &Arc<Expression>> {
        let of_rules = self.ignored.iter().filter_map(|rule| match &rule.subject {
            IgnoreSubject::Objects(expression) => Some(expression),
            IgnoreSubject::Field { .. } => None,
        });
        std::iter::once(&self.expression).chain(of_rules)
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
        /// What one of the object's fields must hold.
        condition: Condition,
    },
    /// The objects that a caller in the JVM asks about. Only the Java API makes this expression.
    Subjects,
    /// `<roots/>`
    Roots,
    /// `<constants/>`
    Constants,
    /// `<abandoned-loaders/>`
    AbandonedLoaders,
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
    /// `<strong-reachable/>` and the elements of the three other scopes.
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

/// One comparison of a `<where>`.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    /// The fields to follow from the object. The last one is compared.
    pub path: Vec<String>,
    /// The operator.
    pub comparison: Comparison,
    /// What the last field is compared with.
    pub value: Value,
}

/// The attributes of `<where>` that give a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the attributes'")]
pub enum Comparison {
    Equals,
    NotEquals,
    AtLeast,
    AtMost,
}

/// What a field is compared with.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// `null`
    Null,
    /// A number; `true` is one and `false` is zero.
    Number(Number),
    /// The name of an enum constant.
    Constant(String),
    /// Any instance of the matching classes or of their subtypes.
    InstanceOf(Pattern),
}

impl Comparison {
    /// Whether the comparison holds. `order` compares the field with the value, and is `None` if they differ
    /// without an order, as two references do.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equals => order.is_some_and(Ordering::is_eq),
            Self::NotEquals => order.is_none_or(Ordering::is_ne),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
            Self::AtMost => order.is_some_and(Ordering::is_le),
        }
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

    /// Whether the set asks for objects that are not strongly reachable, so that its budget counts them.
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
