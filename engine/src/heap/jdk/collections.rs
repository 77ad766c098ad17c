//! The tables and nodes inside the JDK's collections, which a reader of a path does not need to see.
//!
//! A collection is recognised by its supertypes, and a node by being nested in a collection of `java.util`. There
//! is no list of classes, so the collections of a new JDK are recognised too.

use rustc_hash::FxHashSet;

use crate::heap::ids::{ClassId, LinkId};
use crate::heap::links::{Link, LinkKind};
use crate::heap::model::Heap;

/// Classes that work as collections, but are no `Collection` or `Map`, or are outside `java.util`.
const OTHER_COLLECTIONS: [&str; 5] = [
    "java.lang.ClassValue$ClassValueMap",
    "java.lang.ThreadLocal$ThreadLocalMap",
    "java.util.TaskQueue",
    "java.util.concurrent.atomic.AtomicReferenceArray",
    "javax.swing.event.EventListenerList",
];
/// How the names of the nested classes for nodes end.
const NODE_ENDINGS: [&str; 4] = ["Node", "Entry", "TreeBin", "Index"];
/// What the names of views contain that show a part of a collection, and keep all of it. Such a view can be the
/// cause of a leak, so its fields are not hidden.
const PARTIAL_VIEWS: [&str; 2] = ["SubList", "SubMap"];
/// Entries that keep their value after their key has died, until the map is next used.
const WEAK_ENTRIES: [&str; 2] = ["java.util.WeakHashMap$Entry", "java.lang.ThreadLocal$ThreadLocalMap$Entry"];

/// What an object is to the collection that holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CollectionPart {
    /// An element of a list, set, queue or array.
    Element,
    /// A map's key.
    Key,
    /// A map's value.
    Value,
    /// One of the collection's own tables or nodes.
    Internal,
}

impl CollectionPart {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Element => "element",
            Self::Key => "key",
            Self::Value => "value",
            Self::Internal => "internal",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ClassRole {
    Other,
    Node,
    Array,
    Set,
    Collection,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LinkRole {
    Other,
    /// A field of a collection, such as `HashMap.table` or `TreeMap.comparator`.
    OfCollection,
    /// A field of a node, such as `HashMap$Node.next`.
    OfNode,
    OfArray,
    /// A field that holds what the program has put in, such as `HashMap$Node.key`.
    Contents(CollectionPart),
    /// The value in one of the [`WEAK_ENTRIES`].
    WeakEntryValue,
}

/// The role of each class and link of a heap in collections.
pub struct Collections {
    classes: Vec<ClassRole>,
    links: Vec<LinkRole>,
}

impl Collections {
    pub fn new(heap: &Heap) -> Self {
        let mut classes: Vec<_> = heap.classes.iter().map(|(id, _)| role_by_type(heap, id)).collect();
        let jdk_collections = heap.classes.iter().filter(|&(id, class)| {
            classes[id as usize] != ClassRole::Other
                && (class.name.starts_with("java.util.") || OTHER_COLLECTIONS.contains(&class.name.as_str()))
        });
        let jdk_collections: FxHashSet<_> = jdk_collections.map(|(_, class)| class.name.as_str()).collect();
        for ((_, class), role) in heap.classes.iter().zip(&mut classes) {
            let name = &class.name;
            if NODE_ENDINGS.iter().any(|ending| name.ends_with(ending))
                && !name.starts_with("java.util.AbstractMap$")
                && name.match_indices('$').any(|(end, _)| jdk_collections.contains(&name[..end]))
            {
                *role = ClassRole::Node;
            }
        }
        let link = |link: &Link| match (link.kind, link.declared_by) {
            (LinkKind::Element, _) => LinkRole::OfArray,
            (LinkKind::Field, Some(owner)) => {
                let (name, is_node) =
                    (heap.classes[owner].name.as_str(), classes[owner as usize] == ClassRole::Node);
                match link.name.as_deref().unwrap_or_default() {
                    _ if !is_node && !jdk_collections.contains(name) => LinkRole::Other,
                    _ if PARTIAL_VIEWS.iter().any(|view| name.contains(view)) => LinkRole::Other,
                    "value" if WEAK_ENTRIES.contains(&name) => LinkRole::WeakEntryValue,
                    "value" | "val" | "v" | "v0" => LinkRole::Contents(CollectionPart::Value),
                    "key" | "k" | "k0" => LinkRole::Contents(CollectionPart::Key),
                    "item" | "element" | "e0" | "e1" => LinkRole::Contents(CollectionPart::Element),
                    _ if is_node => LinkRole::OfNode,
                    _ => LinkRole::OfCollection,
                }
            }
            _ => LinkRole::Other,
        };
        Self { links: heap.links.iter().map(link).collect(), classes }
    }

    /// Which part of a collection or array a reference leads to. `target` is the class of the object that it
    /// refers to. It is `None` for any other reference, such as that from a map to its comparator.
    #[inline]
    pub fn part(&self, link: LinkId, target: ClassId) -> Option<CollectionPart> {
        match (self.links[link as usize], self.classes[target as usize]) {
            (LinkRole::Other, _) | (LinkRole::OfCollection | LinkRole::OfNode, ClassRole::Other) => None,
            (LinkRole::Contents(part), _) => Some(part),
            (LinkRole::WeakEntryValue, _) => Some(CollectionPart::Value),
            (LinkRole::OfArray, ClassRole::Node) | (LinkRole::OfCollection | LinkRole::OfNode, _) => {
                Some(CollectionPart::Internal)
            }
            (LinkRole::OfArray, _) => Some(CollectionPart::Element),
        }
    }

    /// Whether a link is a field of a node that does not hold a key, value or element.
    pub fn is_node_link(&self, link: LinkId) -> bool {
        self.links[link as usize] == LinkRole::OfNode
    }

    #[inline]
    pub fn is_weak_entry_value(&self, link: LinkId) -> bool {
        self.links[link as usize] == LinkRole::WeakEntryValue
    }

    /// Whether a class is a collection, an array of objects, or a node.
    pub fn is_container(&self, class: ClassId) -> bool {
        self.classes[class as usize] != ClassRole::Other
    }

    pub fn is_node(&self, class: ClassId) -> bool {
        self.classes[class as usize] == ClassRole::Node
    }

    /// Whether a class is an array, be it of objects or of primitives.
    #[inline]
    pub fn is_array(&self, class: ClassId) -> bool {
        self.classes[class as usize] == ClassRole::Array
    }

    #[inline]
    pub fn is_set(&self, class: ClassId) -> bool {
        self.classes[class as usize] == ClassRole::Set
    }
}

/// Whether a field only keeps the order of a `LinkedHashMap`. Each entry is in the map's table too.
pub fn is_iteration_order_field(class: &str, field: &str) -> bool {
    matches!(
        (class, field),
        ("java.util.LinkedHashMap", "head" | "tail") | ("java.util.LinkedHashMap$Entry", _)
    )
}

fn role_by_type(heap: &Heap, class: ClassId) -> ClassRole {
    let name = heap.classes[class].name.as_str();
    let is = |names: &[&str]| {
        heap.classes.lineage(class).iter().any(|&other| names.contains(&heap.classes[other].name.as_str()))
    };
    if name.ends_with("[]") {
        ClassRole::Array
    } else if !is(&["java.util.Collection", "java.util.Map"]) && !OTHER_COLLECTIONS.contains(&name) {
        ClassRole::Other
    } else if is(&["java.util.Set"]) {
        ClassRole::Set
    } else {
        ClassRole::Collection
    }
}
