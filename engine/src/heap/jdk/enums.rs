//! Enums and their constants.

use crate::heap::ids::{ClassId, ObjectId};
use crate::heap::links::LinkKind;
use crate::heap::model::Heap;

/// One constant of a loaded enum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EnumConstant<'a> {
    /// The enum that declares it.
    pub class: ClassId,
    /// The name of its static field.
    pub name: &'a str,
    /// Its object. An enum that is not initialised yet has none.
    pub object: Option<ObjectId>,
}

/// The enum to which the instances of a class belong. A constant with a body has a class of its own, which is a
/// subclass of the enum.
pub fn enum_of(heap: &Heap, class: ClassId) -> Option<ClassId> {
    let is_enum = |&class: &ClassId| {
        heap.classes[class]
            .supertypes
            .iter()
            .any(|&supertype| heap.classes[supertype].name == "java.lang.Enum")
    };
    // Indirect supertypes may be listed, so the class of a body can pass the test too. The enum comes after it.
    heap.classes.lineage(class).iter().copied().rfind(is_enum)
}

/// Whether the instances of a class only wrap another object, such as a constant, in a field called `value`.
pub fn is_wrapper(heap: &Heap, class: ClassId) -> bool {
    const WRAPPERS: [&str; 2] = ["java.util.Optional", "java.util.concurrent.atomic.AtomicReference"];
    heap.classes.lineage(class).iter().any(|&it| WRAPPERS.contains(&heap.classes[it].name.as_str()))
}

/// The constants of all loaded enums.
///
/// A heap does not show which static fields are constants. So a field counts if it holds an instance of an enum,
/// which takes in aliases such as `DEFAULT`. In an enum that is not initialised all fields are null, and all count
/// but for those that the compiler has added, such as `$VALUES`.
pub fn enum_constants(heap: &Heap) -> Vec<EnumConstant<'_>> {
    let mut constants = Vec::new();
    for link in heap.links.iter().filter(|link| link.kind == LinkKind::StaticField) {
        let (Some(class), Some(name)) = (link.declared_by, link.name.as_deref()) else { continue };
        if enum_of(heap, class) != Some(class) {
            continue;
        }
        let edges = heap.classes[class].mirror.map_or(&[][..], |mirror| heap.graph.edges(mirror));
        let mut instances = edges.iter().filter(|&&edge| {
            heap.link(edge).kind == LinkKind::StaticField
                && enum_of(heap, heap.graph.class(edge.to)).is_some()
        });
        let is_initialised = instances.clone().next().is_some();
        let object = instances.find(|&&edge| heap.link(edge) == link).map(|edge| edge.to);
        if object.is_some() || !is_initialised && !name.contains('$') {
            constants.push(EnumConstant { class, name, object });
        }
    }
    constants
}
