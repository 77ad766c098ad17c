//! A `<field-filter>`, resolved against the classes of one heap.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{ClassId, Heap, LinkId, LinkKind};
use crate::language::FieldRule;

/// Which links may be followed out of which classes.
pub struct FieldGates {
    by_class: FxHashMap<ClassId, Gate>,
    forbidden_statics: FixedBitSet,
}

#[derive(Default)]
struct Gate {
    allowed: Option<Vec<LinkId>>,
    forbidden: Vec<LinkId>,
}

impl FieldGates {
    pub fn new(heap: &Heap, rules: &[FieldRule]) -> Self {
        let mut gates = Self { by_class: FxHashMap::default(), forbidden_statics: FixedBitSet::new() };
        for rule in rules {
            let covered = heap.classes.matching(&rule.class, true);
            let named = heap.classes.matching(&rule.class, false);
            let allowed = rule.allowed.iter().map(|field| (field, true));
            for (field, allow) in allowed.chain(rule.forbidden.iter().map(|field| (field, false))) {
                let fields = fields_called(heap, field, LinkKind::Field);
                for class in covered.ones().map(|class| class as ClassId) {
                    let gate = gates.by_class.entry(class).or_default();
                    let list = if allow { gate.allowed.get_or_insert_default() } else { &mut gate.forbidden };
                    list.extend(meant(heap, class, &named, &fields));
                }
                let statics = fields_called(heap, field, LinkKind::StaticField).into_iter();
                let cut = statics.filter(|&(_, owner)| !allow && covered.contains(owner as usize));
                gates.forbidden_statics.extend(cut.map(|(link, _)| link as usize));
            }
        }
        gates
    }

    /// The test for the links out of an instance of `class`.
    pub fn of(&self, class: ClassId) -> impl Fn(LinkId) -> bool {
        let gate = self.by_class.get(&class);
        move |link| {
            !self.forbidden_statics.contains(link as usize)
                && gate.is_none_or(|Gate { allowed, forbidden }| {
                    !forbidden.contains(&link)
                        && allowed.as_ref().is_none_or(|allowed| allowed.contains(&link))
                })
        }
    }

    /// Whether an `<allowed>` names this link for `class`.
    pub fn names(&self, class: ClassId, link: LinkId) -> bool {
        self.by_class
            .get(&class)
            .and_then(|gate| gate.allowed.as_ref())
            .is_some_and(|allowed| allowed.contains(&link))
    }
}

/// The fields of that name, each with the class that declares it.
fn fields_called(heap: &Heap, name: &str, kind: LinkKind) -> Vec<(LinkId, ClassId)> {
    let links =
        (0..).zip(&heap.links).filter(|(_, link)| link.kind == kind && link.name.as_deref() == Some(name));
    links.filter_map(|(id, link)| Some((id, link.declared_by?))).collect()
}

/// Which of the like-named `fields` a rule means in `class`: those that the `named` class itself has, so
/// that a subclass's namesake is not taken for them, or failing that the subclass's.
fn meant(heap: &Heap, class: ClassId, named: &FixedBitSet, fields: &[(LinkId, ClassId)]) -> Vec<LinkId> {
    let fields_of = |class: ClassId| {
        let lineage = heap.classes.lineage(class);
        fields.iter().filter(move |(_, owner)| lineage.contains(owner)).map(|&(link, _)| link)
    };
    let named = heap.classes.lineage(class).iter().filter(|&&supertype| named.contains(supertype as usize));
    let own: Vec<_> = named.flat_map(|&supertype| fields_of(supertype)).collect();
    if own.is_empty() { fields_of(class).collect() } else { own }
}
