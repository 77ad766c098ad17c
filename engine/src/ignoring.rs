//! Known leaks. A member is excused only if every strong path to it takes a field that the set ignores.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::Diagnostic;
use crate::forest::Growth;
use crate::heap::{ClassId, Heap, Link, LinkId, LinkKind, Strength};
use crate::language::Ignore;
use crate::search::{Rank, Searcher};
use crate::spelling::nearest;

/// A set's `<ignore>` rules, resolved against the classes of one heap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct IgnoredFields {
    /// For each field, the rules that name it, and the classes in whose instances they do.
    rules: FxHashMap<LinkId, Vec<(usize, Option<FixedBitSet>)>>,
}

impl IgnoredFields {
    /// A rule means the field as the named class has it, declared or inherited, and no namesake that a
    /// subclass declares.
    pub fn new(heap: &Heap, ignores: &[Ignore]) -> Self {
        let mut rules = FxHashMap::<_, Vec<_>>::default();
        for (index, ignore) in ignores.iter().enumerate() {
            let named = heap.classes.matching(&ignore.class, false);
            let called = fields(heap, &named).filter(|(_, link)| link.name.as_deref() == Some(&ignore.field));
            for (id, link) in called.filter(|(_, link)| link.strength == Strength::Strong) {
                let has_it = |class: ClassId| {
                    named.contains(class as usize)
                        && link.declared_by.is_some_and(|owner| heap.classes.lineage(class).contains(&owner))
                };
                let holders = (link.kind == LinkKind::Field).then(|| {
                    heap.classes.select(|class, _| heap.classes.lineage(class).iter().copied().any(has_it))
                });
                rules.entry(id).or_default().push((index, holders));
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

    /// The first rule that ignores this link out of an instance of `class`.
    pub fn rule(&self, class: ClassId, link: LinkId) -> Option<usize> {
        let mut rules = self.rules.get(&link)?.iter();
        let rule = rules.find(|(_, holders)| holders.as_ref().is_none_or(|all| all.contains(class as usize)));
        rule.map(|&(index, _)| index)
    }

    /// Names each of `ignores` that has no effect.
    pub fn warnings(&self, heap: &Heap, ignores: &[Ignore]) -> Vec<Diagnostic> {
        let is_used = |index| self.rules.values().flatten().any(|&(rule, _)| rule == index);
        let unused = ignores.iter().enumerate().filter(|&(index, _)| !is_used(index));
        unused.filter_map(|(_, ignore)| warning(heap, ignore)).collect()
    }
}

/// For each of the `rules`, the `members` that it excuses. A member behind several is put down to one.
pub fn excused(searcher: &Searcher<'_>, rules: usize, members: &FixedBitSet) -> Vec<FixedBitSet> {
    let mut growth = Growth::new(searcher, None);
    growth.run(Rank::Passing, &mut ());
    let mut seen = std::mem::take(&mut growth.seen);
    let behind = |rule: usize| {
        let mut excused = members.clone();
        excused.difference_with(&seen);
        let edges = growth.waiting(Rank::Ignored).iter().filter(|&&(holder, edge)| {
            searcher.ignored.rule(searcher.heap.graph.class(holder), edge.link) == Some(rule)
        });
        let from: Vec<_> = edges.map(|(_, edge)| edge.to).filter(|&to| !seen.put(to as usize)).collect();
        searcher.spread_strongly(from.into_iter(), &mut seen);
        excused.intersect_with(&seen);
        excused
    };
    (0..rules).map(behind).collect()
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

fn warning(heap: &Heap, Ignore { class, field, .. }: &Ignore) -> Option<Diagnostic> {
    let named = heap.classes.matching(class, false);
    let suggestion = if named.is_clear() {
        let names = heap.classes.iter().map(|(_, class)| class.name.as_str());
        nearest(class.as_str(), names)
    } else if named.ones().all(|class| heap.classes[class as ClassId].fields_unknown) {
        return None;
    } else {
        let strong = fields(heap, &named).filter(|(_, link)| link.strength == Strength::Strong);
        let names = strong.filter_map(|(_, link)| link.name.as_deref());
        nearest(field, names)
    };
    Some(Diagnostic::UnusedIgnore {
        class: class.to_string(),
        field: field.clone(),
        class_is_loaded: !named.is_clear(),
        suggestion: suggestion.map(str::to_owned),
    })
}
