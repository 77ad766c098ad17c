//! Finds the JDK's classes and fields in a heap by their names.

use fixedbitset::FixedBitSet;

use crate::heap::graph::Edge;
use crate::heap::ids::ObjectId;
use crate::heap::links::LinkKind;
use crate::heap::model::Heap;

/// The classes with these names, and their subclasses.
pub fn subclasses(heap: &Heap, names: &[&str]) -> FixedBitSet {
    let named = heap.classes.select(|_, class| names.contains(&class.name.as_str()));
    heap.classes.select(|id, _| heap.classes.lineage(id).iter().any(|&above| named.contains(above as usize)))
}

/// The target of the object's instance field with this name, unless that is null.
pub fn field(heap: &Heap, object: ObjectId, name: &str) -> Option<ObjectId> {
    target(heap, object, LinkKind::Field, name)
}

/// The target of a static field, unless that is null or its class is not loaded.
pub fn static_field(heap: &Heap, class: &str, name: &str) -> Option<ObjectId> {
    let (_, class) = heap.classes.iter().find(|(_, it)| it.name == class)?;
    target(heap, class.mirror?, LinkKind::StaticField, name)
}

/// An object, and the objects to which it refers.
pub fn with_targets(heap: &Heap, object: ObjectId) -> impl Iterator<Item = ObjectId> {
    std::iter::once(object).chain(heap.graph.edges(object).iter().map(|edge| edge.to))
}

fn target(heap: &Heap, holder: ObjectId, kind: LinkKind, name: &str) -> Option<ObjectId> {
    let is_it =
        |&&edge: &&Edge| heap.link(edge).kind == kind && heap.link(edge).name.as_deref() == Some(name);
    heap.graph.edges(holder).iter().find(is_it).map(|edge| edge.to)
}
