//! A `<field-filter>`, resolved against the classes of one heap.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{ClassId, Heap, LinkId, LinkKind};
use crate::language::FieldRule;

/// Which links may be followed out of which classes.
pub struct FieldFilter {
    by_class: FxHashMap<ClassId, ClassFilter>,
    forbidden_statics: FixedBitSet,
}

#[derive(Default)]
struct ClassFilter {
    /// It is `None` if no rule for the class has an `<allowed>`.
    allowed: Option<Vec<LinkId>>,
    forbidden: Vec<LinkId>,
}

impl FieldFilter {
    pub fn new(heap: &Heap, rules: &[FieldRule]) -> Self {
        let mut filter = Self { by_class: FxHashMap::default(), forbidden_statics: FixedBitSet::new() };
        for rule in rules {
            let covered = heap.classes.matching(&rule.class, true);
            let named = heap.classes.matching(&rule.class, false);
            let allowed = rule.allowed.iter().map(|field| (field, true));
            for (field, allow) in allowed.chain(rule.forbidden.iter().map(|field| (field, false))) {
                let fields = fields_called(heap, field, LinkKind::Field);
                for class in covered.ones().map(|class| class as ClassId) {
                    let own = filter.by_class.entry(class).or_default();
                    let list = if allow { own.allowed.get_or_insert_default() } else { &mut own.forbidden };
                    list.extend(intended_links(heap, class, &named, &fields));
                }
                let statics = fields_called(heap, field, LinkKind::StaticField).into_iter();
                let cut = statics.filter(|field| !allow && covered.contains(field.owner as usize));
                filter.forbidden_statics.extend(cut.map(|field| field.link as usize));
            }
        }
        filter
    }

    /// Returns a test of whether a link may be followed out of an instance of `class`.
    pub fn for_class(&self, class: ClassId) -> impl Fn(LinkId) -> bool {
        let own = self.by_class.get(&class);
        move |link| {
            !self.forbidden_statics.contains(link as usize)
                && own.is_none_or(|ClassFilter { allowed, forbidden }| {
                    !forbidden.contains(&link)
                        && allowed.as_ref().is_none_or(|allowed| allowed.contains(&link))
                })
        }
    }

    /// Whether an `<allowed>` names this link for `class`.
    pub fn is_listed_as_allowed(&self, class: ClassId, link: LinkId) -> bool {
        self.by_class
            .get(&class)
            .and_then(|own| own.allowed.as_ref())
            .is_some_and(|allowed| allowed.contains(&link))
    }
}

struct Field {
    link: LinkId,
    /// The class that declares it.
    owner: ClassId,
}

fn fields_called(heap: &Heap, name: &str, kind: LinkKind) -> Vec<Field> {
    let links =
        (0..).zip(&heap.links).filter(|(_, link)| link.kind == kind && link.name.as_deref() == Some(name));
    links.filter_map(|(id, link)| Some(Field { link: id, owner: link.declared_by? })).collect()
}

/// Which of several `fields` with one name a rule means in an instance of `class`. If the class that the rule
/// names has such a field, that one is meant. Otherwise it is the field that a subclass adds.
fn intended_links(heap: &Heap, class: ClassId, named: &FixedBitSet, fields: &[Field]) -> Vec<LinkId> {
    let fields_of = |class: ClassId| {
        let lineage = heap.classes.lineage(class);
        fields.iter().filter(move |field| lineage.contains(&field.owner)).map(|field| field.link)
    };
    let named = heap.classes.lineage(class).iter().filter(|&&supertype| named.contains(supertype as usize));
    let own: Vec<_> = named.flat_map(|&supertype| fields_of(supertype)).collect();
    if own.is_empty() { fields_of(class).collect() } else { own }
}
