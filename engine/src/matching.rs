//! Finds the objects that meet a `<where>`. References are read off the graph, primitives off the readings.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::convert::Infallible;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::field_paths::{self, FieldAccess, PathEnd};
use crate::heap::{ClassId, Heap, LinkId, LinkKind, Number, ObjectId};
use crate::language::{Condition, Value};
use crate::spelling::nearest;
use crate::{Diagnostic, Pattern};

/// What a field's name means in one class.
enum Field {
    /// With all the links that stand for it.
    Reference(Vec<LinkId>),
    Primitive,
}

/// What an object's path ends in.
enum End {
    Reference(Option<ObjectId>),
    Primitive,
    /// It met a null on the way.
    Broken,
    /// An instance of this class has no field of the name at this position.
    Missing(ClassId, usize),
}

/// The objects among `candidates`, all instances of `class`, that meet `condition`; and, if it could not be
/// tried on any of them, why.
pub fn meeting(
    heap: &Heap,
    candidates: impl Iterator<Item = ObjectId>,
    class: &Pattern,
    condition: &Condition,
) -> (FixedBitSet, Option<Diagnostic>) {
    let Condition { path, comparison, value } = condition;
    let mut fields = Fields::new(heap, class, path);
    let constants = constants(heap, value);
    // An enum that is loaded and not yet initialised has the field of a constant, and no object for it.
    let is_declared =
        matches!(value, Value::Constant(name) if constant_names(heap, None).any(|it| it == name));
    let could_hold = comparable_with(heap, &constants);
    let mut members = FixedBitSet::with_capacity(heap.graph.object_count());
    let mut primitive = members.clone();
    let (mut was_tried, mut trouble) = (false, None);
    for object in candidates {
        match (fields.follow(object), value) {
            (End::Reference(held), Value::Null | Value::Constant(_)) => {
                let is_same = held.map_or(is_null(value), |held| constants.contains(&held));
                members.set(object as usize, comparison.accepts(is_same.then_some(Ordering::Equal)));
                if is_null(value)
                    || held.is_some_and(|held| could_hold.contains(heap.graph.class(held) as usize))
                {
                    was_tried = true;
                } else if held.is_some() && matches!(trouble, None | Some(End::Reference(None))) {
                    // A value tells which enum was meant, and null does not.
                    trouble = Some(End::Reference(held));
                } else if constants.is_empty() && !is_declared {
                    trouble.get_or_insert(End::Reference(held));
                }
            }
            (End::Primitive, _) if number(value).is_some() => {
                primitive.insert(object as usize);
                was_tried = true;
            }
            (End::Broken, _) => {}
            (end, _) => drop(trouble.get_or_insert(end)),
        }
    }
    for reading in heap.readings.iter().filter(|reading| reading.path == *path) {
        for &(object, found) in
            reading.values.iter().filter(|(object, _)| primitive.contains(*object as usize))
        {
            let owner = fields.owner(heap.graph.class(object), 0);
            if owner.is_some_and(|owner| heap.classes[owner].name == reading.owner) {
                let order = number(value).and_then(|wanted| found.compare(wanted));
                members.set(object as usize, comparison.accepts(order));
            }
        }
    }
    (members, trouble.filter(|_| !was_tried).map(|end| explain(heap, condition, &end)))
}

fn is_null(value: &Value) -> bool {
    match value {
        Value::Constant(name) => name.eq_ignore_ascii_case("null"),
        _ => *value == Value::Null,
    }
}

fn number(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(*number),
        Value::Constant(name) => name.to_lowercase().parse().ok().map(|is: bool| Number::Integer(is.into())),
        Value::Null => None,
    }
}

/// The enum constants of that name: each is in a static field of its own enum class.
fn constants(heap: &Heap, value: &Value) -> BTreeSet<ObjectId> {
    let Value::Constant(name) = value else { return BTreeSet::new() };
    let enums = heap.classes.matching(&Pattern::new("java.lang.Enum"), true);
    let mirrors = enums.ones().filter_map(|class| heap.classes[class as ClassId].mirror);
    let statics = mirrors.flat_map(|mirror| heap.graph.edges(mirror)).filter(|&&edge| {
        let link = heap.link(edge);
        link.kind == LinkKind::StaticField && link.name.as_ref() == Some(name)
    });
    statics.map(|edge| edge.to).filter(|&held| enums.contains(heap.graph.class(held) as usize)).collect()
}

/// The classes of the values that tell a field to be right for those constants: all but other enums.
fn comparable_with(heap: &Heap, constants: &BTreeSet<ObjectId>) -> FixedBitSet {
    if constants.is_empty() {
        return FixedBitSet::new();
    }
    let own: Vec<_> = constants.iter().map(|&constant| enum_of(heap, heap.graph.class(constant))).collect();
    heap.classes.select(|class, _| enum_of(heap, class).is_none_or(|it| own.contains(&Some(it))))
}

/// A constant with a body has a class of its own, below its enum.
fn enum_of(heap: &Heap, class: ClassId) -> Option<ClassId> {
    let is_enum = |&class: &ClassId| {
        heap.classes[class].supertypes.iter().any(|&above| heap.classes[above].name == "java.lang.Enum")
    };
    heap.classes.lineage(class).iter().copied().find(is_enum)
}

/// The names of the static reference fields of one enum, or of all. The constants are among them.
fn constant_names(heap: &Heap, only: Option<ClassId>) -> impl Iterator<Item = &str> {
    let is_wanted = move |owner| only.map_or_else(|| enum_of(heap, owner) == Some(owner), |it| it == owner);
    let statics = heap.links.iter().filter(|link| link.kind == LinkKind::StaticField);
    statics
        .filter(move |link| link.declared_by.is_some_and(is_wanted))
        .filter_map(|link| link.name.as_deref())
}

fn explain(heap: &Heap, Condition { path, value, .. }: &Condition, end: &End) -> Diagnostic {
    match (end, value) {
        (&End::Missing(class, position), _) => {
            let lineage = heap.classes.lineage(class);
            let references = heap.links.iter().filter(|link| {
                link.kind == LinkKind::Field && link.declared_by.is_some_and(|owner| lineage.contains(&owner))
            });
            let primitives = lineage.iter().flat_map(|&owner| &heap.classes[owner].primitive_fields);
            let names = references.filter_map(|link| link.name.as_ref()).chain(primitives);
            Diagnostic::UnmatchedConditionField {
                class: heap.classes[class].name.clone(),
                field: path[position].clone(),
                suggestion: nearest(&path[position], names.map(String::as_str)).map(str::to_owned),
            }
        }
        (&End::Reference(held), Value::Constant(constant)) => {
            let held_enum = held.and_then(|held| enum_of(heap, heap.graph.class(held)));
            let suggestion = held_enum.and_then(|it| nearest(constant, constant_names(heap, Some(it))));
            Diagnostic::UnmatchedConstant {
                class: held_enum.map(|class| heap.classes[class].name.clone()),
                constant: constant.clone(),
                suggestion: suggestion.map(str::to_owned),
            }
        }
        _ => {
            Diagnostic::WrongValueType { field: path.join("."), is_primitive: matches!(end, End::Primitive) }
        }
    }
}

/// The names of one path, looked up once for each class.
struct Fields<'a> {
    heap: &'a Heap,
    path: &'a [String],
    /// The classes that the set itself names.
    named: FixedBitSet,
    /// By position: the classes that declare a field of that name.
    declared: Vec<FxHashMap<ClassId, Field>>,
    owners: FxHashMap<(ClassId, usize), Option<ClassId>>,
}

impl<'a> Fields<'a> {
    fn new(heap: &'a Heap, class: &Pattern, path: &'a [String]) -> Self {
        let declared = |name: &String| {
            let primitive = heap.classes.iter().filter(|(_, class)| class.primitive_fields.contains(name));
            let mut fields: FxHashMap<_, _> = primitive.map(|(id, _)| (id, Field::Primitive)).collect();
            for (id, link) in (0..).zip(&heap.links) {
                if let Some(owner) = link.declared_by.filter(|_| link.kind == LinkKind::Field)
                    && link.name.as_ref() == Some(name)
                    && let Field::Reference(links) =
                        fields.entry(owner).or_insert(Field::Reference(Vec::new()))
                {
                    links.push(id);
                }
            }
            fields
        };
        let (named, declared) = (heap.classes.matching(class, false), path.iter().map(declared).collect());
        Self { heap, path, named, declared, owners: FxHashMap::default() }
    }

    /// The class whose field is meant. For the first that is the named class's own, if a subclass has a namesake.
    fn owner(&mut self, class: ClassId, position: usize) -> Option<ClassId> {
        let Self { heap, named, declared, owners, .. } = self;
        *owners.entry((class, position)).or_insert_with(|| {
            let last_declared = |class: ClassId| {
                heap.classes
                    .lineage(class)
                    .iter()
                    .copied()
                    .find(|owner| declared[position].contains_key(owner))
            };
            let named = heap
                .classes
                .lineage(class)
                .iter()
                .filter(|&&it| position == 0 && named.contains(it as usize));
            named.copied().chain([class]).find_map(last_declared)
        })
    }

    fn follow(&mut self, object: ObjectId) -> End {
        let Ok(first) = self.field(object, 0);
        let length = self.path.len();
        let Ok(end) =
            first.map_or(Ok(PathEnd::Missing(object, 0)), |it| field_paths::follow(self, object, it, length));
        match end {
            PathEnd::Field(holder, last) if self.is_reference(&last) => {
                End::Reference(self.reference(holder, &last))
            }
            PathEnd::Field(..) => End::Primitive,
            PathEnd::Null => End::Broken,
            PathEnd::Missing(holder, position) => End::Missing(self.heap.graph.class(holder), position),
        }
    }
}

impl FieldAccess for Fields<'_> {
    type Object = ObjectId;
    /// The position of its name on the path, and the class that declares it.
    type Field = (usize, ClassId);
    type Error = Infallible;

    fn field(&mut self, object: ObjectId, position: usize) -> Result<Option<Self::Field>, Infallible> {
        Ok(self.owner(self.heap.graph.class(object), position).map(|owner| (position, owner)))
    }

    fn is_reference(&self, (position, owner): &Self::Field) -> bool {
        matches!(self.declared[*position][owner], Field::Reference(_))
    }

    fn reference(&self, object: ObjectId, (position, owner): &Self::Field) -> Option<ObjectId> {
        let Field::Reference(links) = &self.declared[*position][owner] else { return None };
        self.heap.graph.edges(object).iter().find(|edge| links.contains(&edge.link)).map(|edge| edge.to)
    }
}
