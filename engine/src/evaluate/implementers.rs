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

use crate::heap::{BOOT_LOADER, Heap, Implementers, LinkKind};
use crate::language::{Expression, FieldRule};
use crate::pattern::Pattern;

/// Returns the upper or lower bound of an expression. If that differs from it, it also names one of the interfaces.
pub fn bound(heap: &Heap, expression: &Arc<Expression>, is_upper: bool) -> (Arc<Expression>, Option<String>) {
    if heap.classes.iter().all(|(_, class)| class.implementers == Implementers::Known) {
        return (expression.clone(), None);
    }
    let mut rewriter = Rewriter { heap, interface: None };
    (rewriter.rewrite(expression, is_upper), rewriter.interface)
}

struct Rewriter<'a> {
    heap: &'a Heap,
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
                fields: if widens {
                    fields.clone()
                } else {
                    fields.iter().flat_map(|rule| self.with_likely_classes(rule)).collect()
                },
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

    /// A rule about an interface, and the same rule for each class that declares one of its fields.
    fn with_likely_classes(&mut self, rule: &FieldRule) -> Vec<FieldRule> {
        let Some(implementers) = self.implementers(&rule.class) else { return vec![rule.clone()] };
        let is_named = |name: &String| rule.allowed.contains(name) || rule.forbidden.contains(name);
        let links = self
            .heap
            .links
            .iter()
            .filter(|link| link.kind == LinkKind::Field && link.name.as_ref().is_some_and(is_named));
        let owners = links.filter_map(|link| Some(&self.heap.classes[link.declared_by?]));
        let owners =
            owners.filter(|owner| implementers == Implementers::Unknown || owner.loader_class.is_some());
        let rules = owners.map(|owner| FieldRule { class: Pattern::new(&owner.name), ..rule.clone() });
        rules.chain([rule.clone()]).collect()
    }

    /// The objects that could be instances of a type with this name, without the snapshot saying so.
    fn possible_instances(&mut self, pattern: &Pattern) -> Option<Expression> {
        let element = pattern.as_str().trim_end_matches("[]");
        let dimensions = &pattern.as_str()[element.len()..];
        let any = Expression::Objects { class: Pattern::new(format!("*{dimensions}")), subclasses: false };
        if self.implementers(&Pattern::new(element))? == Implementers::Unknown {
            return Some(any);
        }
        let of_boot_loader = Expression::DefinedBy { loader: Pattern::new(BOOT_LOADER), subclasses: false };
        Some(Expression::And(vec![Arc::new(any), Arc::new(Expression::Not(Arc::new(of_boot_loader)))]))
    }

    /// Which further classes could be subtypes of those with this name, if any could. It notes one such interface.
    fn implementers(&mut self, pattern: &Pattern) -> Option<Implementers> {
        if pattern.matches_class("java.lang.Object") {
            return None;
        }
        let open = self.heap.classes.iter().filter(|(_, class)| class.implementers != Implementers::Known);
        let named = open.filter(|(_, class)| pattern.matches_class(&class.name));
        let (_, interface) = named.max_by_key(|(_, class)| class.implementers)?;
        self.interface.get_or_insert_with(|| interface.name.clone());
        Some(interface.implementers)
    }
}
