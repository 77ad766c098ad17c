//! Finds the fields that the `<ignore>` rules of a set mean.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{ClassId, Heap, Link, LinkId, LinkKind, Strength};
use crate::language::{Ignore, IgnoreSubject};
use crate::spelling::nearest;
use crate::{Diagnostic, Pattern};

/// A set's `<ignore>` rules, resolved against the classes of one heap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct IgnoredFields {
    /// For each field, the rules that name it.
    rules: FxHashMap<LinkId, Vec<Rule>>,
}

/// One `<ignore>`, as it applies to one field.
#[derive(Debug, Clone, PartialEq)]
struct Rule {
    /// Its position among the rules of the set.
    index: usize,
    /// The classes in whose instances the field is ignored. `None` means all classes that have the field.
    holders: Option<FixedBitSet>,
}

impl IgnoredFields {
    /// A rule means the field that the named class declares or inherits. It does not mean a field of the same
    /// name that a subclass declares.
    pub fn new(heap: &Heap, ignores: &[Ignore]) -> Self {
        let mut rules = FxHashMap::<_, Vec<_>>::default();
        for (index, ignore) in ignores.iter().enumerate() {
            let IgnoreSubject::Field { class, field } = &ignore.subject else { continue };
            let named = heap.classes.matching(class, false);
            for (id, link) in fields(heap, &named).filter(|(_, link)| is_called(link, field)) {
                let has_field = |class: ClassId| {
                    named.contains(class as usize)
                        && link.declared_by.is_some_and(|owner| heap.classes.lineage(class).contains(&owner))
                };
                let is_inherited = link.declared_by.is_some_and(|owner| !named.contains(owner as usize));
                let holders = is_inherited.then(|| {
                    heap.classes.select(|class, _| heap.classes.lineage(class).iter().copied().any(has_field))
                });
                rules.entry(id).or_default().push(Rule { index, holders });
            }
        }
        Self { rules }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.rules.keys().copied()
    }

    /// The index of the first rule that ignores this link out of an instance of `class`.
    pub fn rule(&self, class: ClassId, link: LinkId) -> Option<usize> {
        let mut rules = self.rules.get(&link)?.iter();
        let rule = rules.find(|rule| rule.holders.as_ref().is_none_or(|all| all.contains(class as usize)));
        rule.map(|rule| rule.index)
    }
}

/// Gives a diagnostic for each of `ignores` that matches no field. A file of known leaks is for many test JVMs, so a
/// class that it names need not be loaded.
pub fn unused_rules(heap: &Heap, ignores: &[Ignore]) -> Vec<Diagnostic> {
    let diagnostic = |ignore: &Ignore| {
        let IgnoreSubject::Field { class, field } = &ignore.subject else { return None };
        let named = heap.classes.matching(class, false);
        let is_used = fields(heap, &named).any(|(_, link)| is_called(link, field));
        let is_partly_loaded = named.is_clear() || class.as_str().contains('*');
        if is_used || ignore.is_shared && is_partly_loaded {
            None
        } else {
            unused_rule(heap, &named, class, field)
        }
    };
    ignores.iter().filter_map(diagnostic).collect()
}

fn is_called(link: &Link, field: &Pattern) -> bool {
    link.strength == Strength::Strong && link.name.as_deref().is_some_and(|name| field.matches(name))
}

/// The static fields that the `named` classes declare, and the instance fields that they have.
fn fields<'a>(heap: &'a Heap, named: &'a FixedBitSet) -> impl Iterator<Item = (LinkId, &'a Link)> {
    let lineages = named.ones().flat_map(|class| heap.classes.lineage(class as ClassId));
    let owners: FixedBitSet = lineages.map(|&owner| owner as usize).collect();
    (0..).zip(&heap.links).filter(move |(_, link)| {
        let owners = if link.kind == LinkKind::Field { &owners } else { named };
        link.declared_by.is_some_and(|owner| owners.contains(owner as usize))
    })
}

/// There is no diagnostic if the JVM has not told the fields of the rule's classes.
fn unused_rule(heap: &Heap, named: &FixedBitSet, class: &Pattern, field: &Pattern) -> Option<Diagnostic> {
    let suggestion = if named.is_clear() {
        let names = heap.classes.iter().map(|(_, class)| class.name.as_str());
        nearest(class.as_str(), names)
    } else if named.ones().all(|class| heap.classes[class as ClassId].fields_unknown) {
        return None;
    } else {
        let strong = fields(heap, named).filter(|(_, link)| link.strength == Strength::Strong);
        let names = strong.filter_map(|(_, link)| link.name.as_deref());
        nearest(field.as_str(), names)
    };
    Some(Diagnostic::UnusedIgnore {
        class: class.to_string(),
        field: field.to_string(),
        class_is_loaded: !named.is_clear(),
        suggestion: suggestion.map(str::to_owned),
    })
}
