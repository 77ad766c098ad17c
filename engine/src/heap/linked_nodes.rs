//! The linked structures and collections that are not the JDK's. They are recognised by their form, and by no list
//! of classes.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::ids::{ClassId, LinkId, ObjectId};
use super::links::{LinkKind, Strength};
use super::model::Heap;

const SEQUENCES: [&str; 2] = ["java.util.Collection", "scala.collection.Seq"];
const OTHER_COLLECTIONS: [&str; 2] = ["java.util.Map", "scala.collection.Iterable"];
/// The usual names for the two ends of a list.
const ENDS: [(&str, &str); 2] = [("head", "tail"), ("first", "last")];

/// What the classes and links of a heap are to such structures.
pub struct LinkedNodes<'a> {
    heap: &'a Heap,
    /// For each strong field, the class that declares it, if that has subclasses.
    bases: Vec<Option<ClassId>>,
    collections: FixedBitSet,
    sequences: FixedBitSet,
    /// It takes a pass over the heap, which few reports need.
    nodes: OnceLock<FixedBitSet>,
}

impl<'a> LinkedNodes<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let classes = &heap.classes;
        let mut extended = FixedBitSet::with_capacity(classes.count());
        extended.extend(classes.iter().flat_map(|(_, class)| &class.supertypes).map(|&id| id as usize));
        let bases = heap.links.iter().map(|link| {
            let is_field = link.kind == LinkKind::Field && link.strength == Strength::Strong;
            link.declared_by.filter(|&owner| is_field && extended.contains(owner as usize))
        });
        let implementing = |names: &[&str]| {
            classes.select(|id, class| {
                !class.name.starts_with("java.")
                    && classes.lineage(id).iter().any(|&it| names.contains(&classes[it].name.as_str()))
            })
        };
        let sequences = implementing(&SEQUENCES);
        let collections = &implementing(&OTHER_COLLECTIONS) | &sequences;
        Self { heap, bases: bases.collect(), collections, sequences, nodes: OnceLock::new() }
    }

    /// Whether a field leads to an instance of the class that declares it, though the two objects are of different
    /// classes. So it is in a list whose nodes extend one class.
    #[inline]
    pub fn leads_to_kin(&self, link: LinkId, target: ClassId) -> bool {
        self.bases[link as usize].is_some_and(|base| self.heap.classes.lineage(target).contains(&base))
    }

    /// Whether a class is a collection or a map, and not of the JDK.
    pub fn is_collection(&self, class: ClassId) -> bool {
        self.collections.contains(class as usize)
    }

    /// Whether it is such a collection, and no map.
    pub fn is_sequence(&self, class: ClassId) -> bool {
        self.sequences.contains(class as usize)
    }

    /// Whether a class can be a part of a collection: it is an array, or of the JDK, or of the collection's package.
    pub fn can_be_inside(&self, class: ClassId, collection: ClassId) -> bool {
        let name = &self.heap.classes[class].name;
        name.ends_with("[]") || name.starts_with("java.") || self.package(class) == self.package(collection)
    }

    /// Whether a class is of a collection's package, and its instances are linked to each other.
    pub fn is_node_of(&self, class: ClassId, collection: ClassId) -> bool {
        self.package(class) == self.package(collection)
            && self.nodes.get_or_init(|| self.find_nodes()).contains(class as usize)
    }

    /// If a field is the `tail` of a list, returns that of its `head`.
    pub fn other_end(&self, holder: ObjectId, link: LinkId) -> Option<LinkId> {
        let heap = self.heap;
        let name = |link: LinkId| heap.links[link as usize].name.as_deref();
        let (start, _) = ENDS.into_iter().find(|&(_, end)| name(link) == Some(end))?;
        let head = heap.graph.edges(holder).iter().find(|edge| name(edge.link) == Some(start))?;
        self.is_linked(head.to).then_some(head.link)
    }

    fn find_nodes(&self) -> FixedBitSet {
        let packages: FxHashSet<_> =
            self.collections.ones().map(|class| self.package(class as ClassId)).collect();
        let candidates = (self.heap.classes)
            .select(|id, class| !class.name.ends_with("[]") && packages.contains(self.package(id)));
        let mut nodes = FixedBitSet::with_capacity(self.heap.classes.count());
        for (object, &class) in (0..).zip(self.heap.graph.classes()) {
            let class = class as usize;
            if candidates.contains(class) && !nodes.contains(class) && self.is_linked(object) {
                nodes.insert(class);
            }
        }
        nodes
    }

    /// Whether an object has a field that leads to another node like it.
    pub fn is_linked(&self, object: ObjectId) -> bool {
        let graph = &self.heap.graph;
        let edges =
            graph.edges(object).iter().take_while(|&&edge| self.heap.link(edge).kind != LinkKind::Element);
        edges.copied().any(|edge| {
            let target = graph.class(edge.to);
            (target == graph.class(object) && self.heap.link(edge).kind == LinkKind::Field)
                || self.leads_to_kin(edge.link, target)
        })
    }

    fn package(&self, class: ClassId) -> &'a str {
        self.heap.classes[class].name.rsplit_once('.').map_or("", |(package, _)| package)
    }
}
