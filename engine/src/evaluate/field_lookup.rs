//! Follows the fields of a `<where>`, such as `ctl.value`, through the graph.

use std::convert::Infallible;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::field_paths::{self, FieldAccess, PathEnd};
use crate::heap::{ClassId, Heap, LinkId, LinkKind, ObjectId};
use crate::pattern::Pattern;

/// What a path of fields leads to from one object.
pub enum Found {
    /// The last field holds this object.
    Object(ObjectId),
    /// The last field is null.
    Null,
    /// The field at this position of the path is primitive. If it is the last, its value is in the readings.
    Primitive { position: usize },
    /// A field before the last is null.
    NullOnTheWay,
    /// An instance of `class` has no field with the name at this position of the path.
    NoSuchField { class: ClassId, position: usize },
}

/// The field that a name on the path means for one class.
pub struct Field {
    /// The position of its name on the path.
    position: usize,
    /// The class that declares it.
    owner: ClassId,
}

/// What a class declares under one name.
enum Declaration {
    /// A field can have several links, since the references that were cut have their own.
    Reference(Vec<LinkId>),
    Primitive,
}

/// The names of one path, each looked up once for each class.
pub struct FieldLookup<'a> {
    heap: &'a Heap,
    /// The classes whose own name matches the set's pattern.
    named_classes: FixedBitSet,
    /// For each position of the path, the classes that declare a field of that name.
    declarations: Vec<FxHashMap<ClassId, Declaration>>,
    /// The answers of [`Self::owner`], by class and position.
    owners: FxHashMap<(ClassId, usize), Option<ClassId>>,
}

impl<'a> FieldLookup<'a> {
    pub fn new(heap: &'a Heap, class: &Pattern, path: &[String]) -> Self {
        Self {
            heap,
            named_classes: heap.classes.matching(class, false),
            declarations: path.iter().map(|name| declarations(heap, name)).collect(),
            owners: FxHashMap::default(),
        }
    }

    /// The class that declares the field which the name at `position` means in an instance of `class`.
    ///
    /// A subclass can hide a field with another of the same name. For the first name, the field of the class that
    /// the set names is meant. For a later name, the subclass's is.
    pub fn owner(&mut self, class: ClassId, position: usize) -> Option<ClassId> {
        let Self { heap, named_classes, declarations, owners } = self;
        *owners.entry((class, position)).or_insert_with(|| {
            let lineage = |class: ClassId| heap.classes.lineage(class).iter().copied();
            let visible_in = |class| lineage(class).find(|owner| declarations[position].contains_key(owner));
            let named = lineage(class).filter(|&it| position == 0 && named_classes.contains(it as usize));
            named.chain([class]).find_map(visible_in)
        })
    }

    pub fn follow(&mut self, object: ObjectId) -> Found {
        let Ok(first) = self.field(object, 0);
        let length = self.declarations.len();
        let Ok(end) = match first {
            Some(first) => field_paths::follow(self, object, first, length),
            None => Ok(PathEnd::Missing(object, 0)),
        };
        match end {
            PathEnd::Field(holder, last) if self.is_reference(&last) => {
                self.reference(holder, &last).map_or(Found::Null, Found::Object)
            }
            PathEnd::Field(_, last) => Found::Primitive { position: last.position },
            PathEnd::Null => Found::NullOnTheWay,
            PathEnd::Missing(holder, position) => {
                let class = self.heap.graph.class(holder);
                match self.owner(class, position) {
                    Some(_) => Found::Primitive { position },
                    None => Found::NoSuchField { class, position },
                }
            }
        }
    }

    fn declaration(&self, field: &Field) -> &Declaration {
        &self.declarations[field.position][&field.owner]
    }
}

impl FieldAccess for FieldLookup<'_> {
    type Object = ObjectId;
    type Field = Field;
    type Error = Infallible;

    fn field(&mut self, object: ObjectId, position: usize) -> Result<Option<Field>, Infallible> {
        Ok(self.owner(self.heap.graph.class(object), position).map(|owner| Field { position, owner }))
    }

    fn is_reference(&self, field: &Field) -> bool {
        matches!(self.declaration(field), Declaration::Reference(_))
    }

    fn reference(&self, object: ObjectId, field: &Field) -> Option<ObjectId> {
        let Declaration::Reference(links) = self.declaration(field) else { return None };
        self.heap.graph.edges(object).iter().find(|edge| links.contains(&edge.link)).map(|edge| edge.to)
    }
}

/// The classes that declare an instance field of this name.
fn declarations(heap: &Heap, name: &String) -> FxHashMap<ClassId, Declaration> {
    let primitives = heap.classes.iter().filter(|(_, class)| class.primitive_fields.contains(name));
    let mut found: FxHashMap<_, _> = primitives.map(|(id, _)| (id, Declaration::Primitive)).collect();
    for (id, link) in (0..).zip(&heap.links) {
        if let Some(owner) = link.declared_by.filter(|_| link.kind == LinkKind::Field)
            && link.name.as_ref() == Some(name)
            && let Declaration::Reference(links) =
                found.entry(owner).or_insert(Declaration::Reference(Vec::new()))
        {
            links.push(id);
        }
    }
    found
}
