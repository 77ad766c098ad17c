//! Where the paths to one member end.
//!
//! For most members that is the member itself. For a class loader it is also any of its classes and their
//! instances. Whoever holds one of those holds the loader, through references that no program can cut. So paths
//! that differ only among them are the same leak.

use fixedbitset::FixedBitSet;

use super::context::PathContext;
use crate::evaluate::path_tree::RawPath;
use crate::evaluate::ranked_graph::RankedGraph;
use crate::heap::{ClassId, Edge, LinkKind, ObjectId, ObjectSet};

/// The longest path inside a destination. It leads from an array of 255 dimensions through its class and those of
/// its elements to the loader.
const MAX_INNER_LENGTH: usize = 258;

/// A member, and the objects that cannot be held without holding it.
pub struct Destination<'a> {
    graph: &'a RankedGraph<'a>,
    member: ObjectId,
    /// It is `None` unless the member is a loader that has defined a class.
    defined: Option<DefinedClasses>,
}

struct DefinedClasses {
    classes: FixedBitSet,
    class_objects: ObjectSet,
}

impl<'a> Destination<'a> {
    pub fn new(context: &PathContext<'a>, member: ObjectId) -> Self {
        let (graph, table) = (context.graph, &context.graph.heap.classes);
        let classes =
            context.is_loader(member).then(|| table.select(|_, class| class.loader == Some(member)));
        let defined = classes.filter(|classes| !classes.is_clear()).map(|classes| {
            let mirrors = classes.ones().filter_map(|class| table[class as ClassId].mirror);
            DefinedClasses { class_objects: ObjectSet::of(graph.object_count(), mirrors), classes }
        });
        Self { graph, member, defined }
    }

    /// Whether the member is a loader with classes.
    pub fn has_classes(&self) -> bool {
        self.defined.is_some()
    }

    /// Whether the member is one of the JDK's own loaders, which no program can free.
    pub fn is_permanent(&self) -> bool {
        let mut classes = self.defined.iter().flat_map(|defined| defined.classes.ones());
        classes.any(|class| self.graph.heap.classes[class as ClassId].permanent)
    }

    #[inline]
    pub fn contains(&self, object: ObjectId) -> bool {
        object == self.member
            || self.defined.as_ref().is_some_and(|defined| {
                defined.class_objects.contains(object)
                    || defined.classes.contains(self.graph.heap.graph.class(object) as usize)
            })
    }

    /// The index of the first object on a path to the member that belongs to the destination.
    pub fn arrival_index(&self, path: &RawPath) -> usize {
        (0..path.edges.len()).find(|&index| self.contains(path.object(index))).unwrap_or(path.edges.len())
    }

    /// The references from an object of the destination to the member.
    pub fn edges_to_member(&self, mut object: ObjectId) -> Option<Vec<Edge>> {
        let mut edges = Vec::new();
        while object != self.member && edges.len() < MAX_INNER_LENGTH {
            let edge = match self.graph.mirrored(object) {
                None => self.graph.class_edge(object)?,
                Some(class) => match self.graph.link_between(object, self.member) {
                    Some(link) => Edge { to: self.member, link },
                    None => self.edge_to_element_class(object, class)?,
                },
            };
            edges.push(edge);
            object = edge.to;
        }
        (object == self.member).then_some(edges)
    }

    /// An array class is linked both to its element class and to its own array class. The first has the shorter name.
    fn edge_to_element_class(&self, class_object: ObjectId, class: ClassId) -> Option<Edge> {
        let heap = self.graph.heap;
        let is_element = |other| heap.classes[other].name.len() < heap.classes[class].name.len();
        heap.graph.edges(class_object).iter().copied().find(|&edge| {
            heap.link(edge).kind == LinkKind::ArrayClass
                && self.graph.mirrored(edge.to).is_some_and(is_element)
        })
    }
}
