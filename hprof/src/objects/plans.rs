//! For each class, what to read in the record of an instance.

use heapsets_engine::heap::{ClassId, Link, LinkId, Strength, jdk};
use rustc_hash::FxHashMap;

use crate::classes::{ClassTable, Field, FieldId, Sizing};
use crate::records::{Shape, Type};
use crate::scan::Index;

#[derive(Debug, Default)]
pub struct Plan {
    pub class: ClassId,
    pub size: u64,
    /// The bytes of all fields in the record.
    pub length: usize,
    /// The offset and the link of each reference, as a walker would meet them: those of the superclass first.
    pub references: Vec<(usize, LinkId)>,
    pub discovered: Option<Discovered>,
    /// The primitive fields that are wanted, each with its offset.
    pub primitives: Vec<(usize, Type, FieldId)>,
}

/// The field by which the collector links references. It holds its target only at times.
#[derive(Debug, Clone, Copy)]
pub struct Discovered {
    pub offset: usize,
    pub link: LinkId,
    pub referent: usize,
    pub strength: Strength,
}

/// The plans of the classes that have instances.
pub struct Plans {
    by_id: FxHashMap<u64, Plan>,
    unknown: Plan,
}

impl Plans {
    /// `wanted` gives the primitive fields to read in the instances of a class.
    pub fn new(
        index: &Index,
        table: &mut ClassTable,
        sizing: &Sizing,
        wanted: impl Fn(&ClassTable, ClassId) -> Vec<FieldId>,
    ) -> Self {
        // Before JDK 21 a dump has the fields of a class in reverse order.
        let string_fields = table.find("java.lang.String").map_or(&[][..], |string| &table[string].fields);
        let is_reversed = string_fields.last().is_some_and(|field| field.name == "value");
        let (mut by_id, mut referents) = (FxHashMap::default(), Vec::new());
        for sample in &index.samples {
            let Shape::Instance { class: id } = sample.shape else { continue };
            let Some(class) = table.id(id).filter(|_| !by_id.contains_key(&id)) else { continue };
            let strength = table.lineage(class).find_map(|class| jdk::referent_strength(&class.name));
            let referent = strength
                .and_then(|strength| Some((strength, referent_link(table, &mut referents, strength)?)));
            let mut plan = Plan { class, size: sizing.instances[class as usize], ..Plan::default() };
            plan.length = table.fields(class).map(|field| field.kind.size(index.id_size)).sum();
            // The parser will refuse a record that is too short for its class, so a damaged class gets no large plan.
            if plan.length <= sample.length as usize {
                plan.add_fields(table, index.id_size, is_reversed, referent, &wanted(table, class));
            }
            by_id.insert(id, plan);
        }
        let unknown =
            Plan { class: table.unknown, size: sizing.instances[table.unknown as usize], ..Plan::default() };
        Self { by_id, unknown }
    }

    #[inline(always)]
    pub fn of(&self, class: u64) -> &Plan {
        self.by_id.get(&class).unwrap_or(&self.unknown)
    }
}

impl Plan {
    fn add_fields(
        &mut self,
        table: &ClassTable,
        id_size: usize,
        is_reversed: bool,
        referent: Option<(Strength, LinkId)>,
        wanted: &[FieldId],
    ) {
        let with_offset =
            |next: &mut usize, field: &'_ Field| std::mem::replace(next, *next + field.kind.size(id_size));
        let mut next = 0;
        let mut fields: Vec<_> =
            table.fields(self.class).map(|field| (with_offset(&mut next, field), field)).collect();
        fields.reverse();
        if !is_reversed {
            fields.chunk_by_mut(|one, other| one.1.owner == other.1.owner).for_each(<[_]>::reverse);
        }
        let is = |field: &Field, name| {
            field.link.is_some() && field.name == name && table[field.owner].name == jdk::REFERENCE
        };
        let referent_offset =
            fields.iter().find(|(_, field)| is(field, jdk::REFERENT)).map(|&(offset, _)| offset);
        for (offset, field) in fields {
            match (field.link, referent.zip(referent_offset)) {
                (None, _) => self
                    .primitives
                    .extend(wanted.contains(&field.id).then_some((offset, field.kind, field.id))),
                (Some(_), Some(((_, link), _))) if is(field, jdk::REFERENT) => {
                    self.references.push((offset, link))
                }
                (Some(link), Some(((strength, _), referent))) if is(field, jdk::DISCOVERED) => {
                    self.discovered = Some(Discovered { offset, link, referent, strength });
                }
                (Some(link), _) => self.references.push((offset, link)),
            }
        }
    }
}

/// The link for referents of one strength. `known` has those that the table has already.
fn referent_link(
    table: &mut ClassTable,
    known: &mut Vec<(Strength, LinkId)>,
    strength: Strength,
) -> Option<LinkId> {
    if let Some(&(_, link)) = known.iter().find(|&&(it, _)| it == strength) {
        return Some(link);
    }
    let strong = table.field(table.find(jdk::REFERENCE)?, jdk::REFERENT)?.link?;
    let link = table.add_link(Link { strength, ..table.links[strong as usize].clone() });
    known.push((strength, link));
    Some(link)
}
