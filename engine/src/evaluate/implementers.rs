//! Bounds for a set that names an interface whose implementing classes are not known.
//!
//! For the upper bound, each class that could implement it is taken to do so. Under a `<not>` that would give fewer
//! members, so there only the known classes count. For the lower bound it is the other way round.
//!
//! ```text
//! <and> Listener  <not> Closeable </not> </and>
//! upper bound     (Listener or any class) and not Closeable
//! lower bound     Listener and not (Closeable or any class)
//! ```

use std::sync::Arc;

use crate::heap::{BOOT_LOADER, Classes, Implementers};
use crate::language::Expression;
use crate::pattern::Pattern;

/// Returns the upper or lower bound of an expression. If that differs from it, it also names one of the interfaces.
pub fn bound(
    classes: &Classes,
    expression: &Arc<Expression>,
    is_upper: bool,
) -> (Arc<Expression>, Option<String>) {
    if classes.iter().all(|(_, class)| class.implementers == Implementers::Known) {
        return (expression.clone(), None);
    }
    let mut rewriter = Rewriter { classes, interface: None };
    (rewriter.rewrite(expression, is_upper), rewriter.interface)
}

struct Rewriter<'a> {
    classes: &'a Classes,
    interface: Option<String>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, expression: &Arc<Expression>, widens: bool) -> Arc<Expression> {
        use Expression::*;
        let mut each =
            |operands: &[Arc<Expression>]| operands.iter().map(|it| self.rewrite(it, widens)).collect();
        Arc::new(match &**expression {
            And(operands) => And(each(operands)),
            Or(operands) => Or(each(operands)),
            Not(operand) => Not(self.rewrite(operand, !widens)),
            Retained(operand) => Retained(self.rewrite(operand, widens)),
            Reachable { from, objects, fields } => Reachable {
                from: self.rewrite(from, widens),
                objects: objects.as_ref().map(|objects| self.rewrite(objects, widens)),
                fields: fields.clone(),
            },
            Objects { class, subclasses: true } | Where { class, subclasses: true, .. } if widens => {
                let Some(mut others) = self.possible_instances(class) else { return expression.clone() };
                if let Where { condition, .. } = &**expression {
                    let any =
                        Where { class: Pattern::new("*"), subclasses: false, condition: condition.clone() };
                    others = And(vec![Arc::new(others), Arc::new(any)]);
                }
                Or(vec![expression.clone(), Arc::new(others)])
            }
            _ => return expression.clone(),
        })
    }

    /// The objects that could be instances of a type with this name, without the snapshot saying so.
    fn possible_instances(&mut self, pattern: &Pattern) -> Option<Expression> {
        let element = pattern.as_str().trim_end_matches("[]");
        let dimensions = &pattern.as_str()[element.len()..];
        let element = Pattern::new(element);
        if element.matches_class("java.lang.Object") {
            return None;
        }
        let open = self.classes.iter().filter(|(_, class)| class.implementers != Implementers::Known);
        let named = open.filter(|(_, class)| element.matches_class(&class.name));
        let (_, interface) = named.max_by_key(|(_, class)| class.implementers)?;
        self.interface.get_or_insert_with(|| interface.name.clone());
        let any = Expression::Objects { class: Pattern::new(format!("*{dimensions}")), subclasses: false };
        if interface.implementers == Implementers::Unknown {
            return Some(any);
        }
        let of_boot_loader = Expression::DefinedBy { loader: Pattern::new(BOOT_LOADER), subclasses: false };
        Some(Expression::And(vec![Arc::new(any), Arc::new(Expression::Not(Arc::new(of_boot_loader)))]))
    }
}
