//! What is doubtful about a set, as plain data. The `analysis` crate has the words for it.

use crate::heap::BlindSpot;

/// A doubt about one set on one heap.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Diagnostic {
    /// A class pattern matches no loaded class.
    UnmatchedClass {
        /// The name as the set spells it.
        pattern: String,
        /// The nearest name that would match.
        suggestion: Option<String>,
    },
    /// A rule of a `<field-filter>` names a field that its classes do not have.
    UnmatchedFilterField {
        /// The class pattern of the rule.
        class: String,
        /// The name as the set spells it.
        field: String,
        /// The nearest reference field.
        suggestion: Option<String>,
    },
    /// A `<where>` names a field that its objects do not have.
    UnmatchedConditionField {
        /// The class of one such object.
        class: String,
        /// The one name of the path that is unknown.
        field: String,
        /// The nearest instance field.
        suggestion: Option<String>,
    },
    /// A `<where>` compares a field with a name that is no constant of its enum.
    UnmatchedConstant {
        /// The enum whose constants the field holds. It is unknown if the field holds only null or other objects.
        class: Option<String>,
        /// The name as the set spells it.
        constant: String,
        /// The nearest constant of that enum.
        suggestion: Option<String>,
    },
    /// No loaded enum has the constant of a `<where>`, and the field is null in every object.
    UnloadedConstant {
        /// As the set has it.
        constant: String,
    },
    /// A `<generation>` matches no generation.
    UnmatchedGeneration {
        /// The name as the set spells it.
        pattern: String,
        /// The name of the open generation.
        newest: String,
    },
    /// A `<where>` compares a primitive field with null or a constant, or a reference field with a number.
    WrongValueType {
        /// The path of fields, up to the one that has the wrong type.
        field: String,
        /// Whether the field is primitive.
        is_primitive: bool,
    },
    /// An `<ignore>` matches no field.
    UnusedIgnore {
        /// The `class` attribute of the rule.
        class: String,
        /// The `field` attribute of the rule.
        field: String,
        /// Whether the pattern matches a class, so that the field is what is wrong.
        class_is_loaded: bool,
        /// The nearest class or field.
        suggestion: Option<String>,
    },
    /// An `<allowed>` field leads only to objects that the `<object-filter>` rejects.
    FieldLeadsNowhere {
        /// The class that declares the field.
        class: String,
        /// The name of the field.
        field: String,
        /// The classes that the filter would have to accept.
        missing_classes: Vec<String>,
    },
    /// The set asks for the age of an object whose class is not tracked.
    UntrackedClass {
        /// The name of that class.
        class: String,
    },
    /// The set counts unreachable objects, and the snapshot has none.
    GarbageUnseen,
    /// The set counts unreachable objects that cannot be told from the collector's fillers.
    GarbageLikeFillers,
    /// The snapshot lacks references of a kind through which programs leak, so the set may lack members.
    ReferencesUnseen(BlindSpot),
    /// The set counts unreachable objects, and the heap was dumped after a collection.
    GarbageCollected,
    /// The set asks for the age of objects, and the snapshot has none.
    GenerationsUnknown,
    /// The set names a type that may be an interface, and the snapshot does not list all that implement it.
    ImplementersUnknown {
        /// The name of that type.
        class: String,
    },
    /// The verdict depends on whether objects without a path are held.
    PathUnknown {
        /// Whether the heap seems to have been recorded with its garbage.
        has_garbage: bool,
    },
    /// The snapshot is only a part of the heap.
    Partial,
}
