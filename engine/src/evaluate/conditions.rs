//! Finds the objects that meet a `<where>`. References come from the graph, and primitives from the readings.
//!
//! A condition with a misspelt name matches nothing, so a set with it would keep any budget. The heap does not
//! have the declared types of fields, so mistakes are found from the values. If the condition makes sense for at
//! least one object, it is taken to be right. Otherwise the objects show what is wrong with it.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;

use super::field_lookup::{FieldLookup, Found};
use crate::diagnostic::Diagnostic;
use crate::heap::jdk::{self, EnumConstant};
use crate::heap::{ClassId, Heap, LinkKind, Number, ObjectId, ObjectSet};
use crate::language::{Condition, Value};
use crate::pattern::Pattern;
use crate::spelling::nearest;

const STRING: &str = "java.lang.String";

/// The `candidates` that meet a condition. They are instances of the classes that match `class`. Adds a diagnostic
/// if the condition has a mistake.
pub fn objects_matching(
    heap: &Heap,
    candidates: &ObjectSet,
    class: &Pattern,
    condition: &Condition,
    diagnostics: &mut Vec<Diagnostic>,
) -> ObjectSet {
    let Condition { path, comparison, value } = condition;
    let wanted = Wanted::new(heap, value);
    let mut fields = FieldLookup::new(heap, class, path);
    let mut members = ObjectSet::new(heap.graph.object_count());
    let mut with_primitive = ObjectSet::new(heap.graph.object_count());
    let mut evidence = Evidence::default();
    for object in candidates.iter() {
        let is_equal = match fields.follow(object) {
            Found::Object(_) | Found::Null if matches!(value, Value::Number(_)) => {
                evidence.wrong_type.get_or_insert(WrongType::Reference);
                continue;
            }
            Found::Object(held) if matches!(value, Value::InstanceOf(_)) => {
                evidence.makes_sense = true;
                wanted.comparable_classes.contains(heap.graph.class(held) as usize)
            }
            Found::Object(held) => {
                if wanted.is_null || wanted.comparable_classes.contains(heap.graph.class(held) as usize) {
                    evidence.makes_sense = true;
                } else {
                    evidence.other_value.get_or_insert(held);
                }
                wanted.constants.iter().any(|constant| constant.object == Some(held))
            }
            Found::Null => {
                evidence.makes_sense |= wanted.is_null || matches!(value, Value::InstanceOf(_));
                evidence.has_null = true;
                wanted.is_null
            }
            Found::Primitive { position } => {
                if position + 1 == path.len() && wanted.number.is_some() {
                    with_primitive.insert(object);
                    evidence.makes_sense = true;
                } else {
                    evidence.wrong_type.get_or_insert(WrongType::Primitive { position });
                }
                continue;
            }
            Found::NoSuchField { class, position } => {
                evidence.missing_field.get_or_insert(MissingField { class, position });
                continue;
            }
            Found::NullOnTheWay => continue,
        };
        if comparison.accepts(is_equal.then_some(Ordering::Equal)) {
            members.insert(object);
        }
    }
    for reading in heap.readings.iter().filter(|reading| reading.path == *path) {
        for &(object, found) in reading.values.iter().filter(|&&(object, _)| with_primitive.contains(object))
        {
            let owner = fields.owner(heap.graph.class(object), 0);
            if owner.is_some_and(|owner| heap.classes[owner].name == reading.owner)
                && comparison.accepts(wanted.number.and_then(|number| found.compare(number)))
            {
                members.insert(object);
            }
        }
    }
    diagnostics.extend(evidence.mistake(heap, condition, &wanted));
    members
}

/// What the value of a condition can mean. `TRUE` and `NULL` may be enum constants, or else the keywords.
struct Wanted<'a> {
    is_null: bool,
    number: Option<Number>,
    /// The constants of that name, in all loaded enums.
    constants: Vec<EnumConstant<'a>>,
    /// A field that holds an instance of one of these classes could hold one of the `constants` too. They are the
    /// enums of the constants, and nearly all classes that are no enum, since the field's type may be an interface.
    /// Strings and wrappers such as `AtomicReference` are left out: there the author surely meant their content.
    /// For `instance-of`, these are the wanted classes.
    comparable_classes: FixedBitSet,
}

impl<'a> Wanted<'a> {
    fn new(heap: &'a Heap, value: &Value) -> Self {
        let mut wanted = Self {
            is_null: false,
            number: None,
            constants: Vec::new(),
            comparable_classes: FixedBitSet::new(),
        };
        match value {
            Value::Null => wanted.is_null = true,
            Value::InstanceOf(class) => wanted.comparable_classes = heap.classes.matching(class, true),
            Value::Number(number) => wanted.number = Some(*number),
            Value::Constant(name) => {
                wanted.is_null = name.eq_ignore_ascii_case("null");
                wanted.number =
                    name.to_lowercase().parse().ok().map(|flag: bool| Number::Integer(flag.into()));
                wanted.constants = jdk::enum_constants(heap);
                wanted.constants.retain(|constant| constant.name == name);
            }
        }
        if !wanted.constants.is_empty() {
            // A static field of one enum can be an alias of a constant of another.
            let enum_of = |constant: &EnumConstant<'_>| match constant.object {
                Some(object) => jdk::enum_of(heap, heap.graph.class(object)),
                None => Some(constant.class),
            };
            let enums: Vec<_> = wanted.constants.iter().filter_map(enum_of).collect();
            wanted.comparable_classes = heap.classes.select(|id, class| match jdk::enum_of(heap, id) {
                Some(own) => enums.contains(&own),
                None => class.name != STRING && !jdk::is_wrapper(heap, id),
            });
        }
        wanted
    }
}

/// What the objects have shown about a condition. Of each kind of trouble, it keeps the first.
#[derive(Default)]
struct Evidence {
    /// Some object has the field, with a value that can be compared with the wanted one.
    makes_sense: bool,
    /// An object in the field that shows the wanted constant to be wrong.
    other_value: Option<ObjectId>,
    wrong_type: Option<WrongType>,
    /// Some object has the field, and it is null.
    has_null: bool,
    missing_field: Option<MissingField>,
}

enum WrongType {
    /// A reference is compared with a number.
    Reference,
    /// The field at this position of the path is primitive, and is used as a reference.
    Primitive { position: usize },
}

struct MissingField {
    class: ClassId,
    position: usize,
}

impl Evidence {
    /// The evidence that says most decides. A missing field says least, since only a subclass may have the field.
    fn mistake(self, heap: &Heap, condition: &Condition, wanted: &Wanted<'_>) -> Option<Diagnostic> {
        let Condition { path, value, .. } = condition;
        if self.makes_sense {
            return None;
        }
        match (value, self.other_value.map(|held| heap.graph.class(held))) {
            (Value::Constant(_), Some(held)) if jdk::is_wrapper(heap, held) => {
                return Some(Diagnostic::WrongValueType { field: path.join("."), is_primitive: false });
            }
            (Value::Constant(name), Some(held)) => return Some(unmatched_constant(heap, name, held)),
            (Value::Constant(name), None) if self.has_null => {
                return wanted.constants.is_empty().then(|| unknown_constant(name));
            }
            _ => {}
        }
        match self.wrong_type {
            Some(WrongType::Reference) => {
                Some(Diagnostic::WrongValueType { field: path.join("."), is_primitive: false })
            }
            Some(WrongType::Primitive { position }) => {
                Some(Diagnostic::WrongValueType { field: path[..=position].join("."), is_primitive: true })
            }
            None => self.missing_field.map(|it| unmatched_field(heap, it.class, &path[it.position])),
        }
    }
}

/// For a field that is null in every object. Its enum may simply not be loaded, and no spelling of a constant
/// could change the result. But a misspelt `null` could.
fn unknown_constant(name: &str) -> Diagnostic {
    let constant = name.to_owned();
    match nearest(name, ["null"]) {
        Some(null) => {
            Diagnostic::UnmatchedConstant { class: None, constant, suggestion: Some(null.to_owned()) }
        }
        None => Diagnostic::UnloadedConstant { constant },
    }
}

/// `held` is the class of a value of the field. It tells which enum was meant.
fn unmatched_constant(heap: &Heap, name: &str, held: ClassId) -> Diagnostic {
    let held_enum = jdk::enum_of(heap, held);
    let named = held_enum.or(Some(held).filter(|&held| heap.classes[held].name == STRING));
    let constants =
        jdk::enum_constants(heap).into_iter().filter(|constant| Some(constant.class) == held_enum);
    Diagnostic::UnmatchedConstant {
        class: named.map(|class| heap.classes[class].name.clone()),
        constant: name.to_owned(),
        suggestion: nearest(name, constants.map(|constant| constant.name)).map(str::to_owned),
    }
}

fn unmatched_field(heap: &Heap, class: ClassId, name: &str) -> Diagnostic {
    let lineage = heap.classes.lineage(class);
    let references = heap.links.iter().filter(|link| {
        link.kind == LinkKind::Field && link.declared_by.is_some_and(|owner| lineage.contains(&owner))
    });
    let primitives = lineage.iter().flat_map(|&owner| &heap.classes[owner].primitive_fields);
    let names = references.filter_map(|link| link.name.as_ref()).chain(primitives);
    Diagnostic::UnmatchedConditionField {
        class: heap.classes[class].name.clone(),
        field: name.to_owned(),
        suggestion: nearest(name, names.map(String::as_str)).map(str::to_owned),
    }
}
