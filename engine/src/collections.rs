//! The insides of the JDK's collections, which a reader of a path does not need to see.
//!
//! They are told by supertype and nesting rather than from a list, so that a new JDK's are known too.

use rustc_hash::FxHashSet;

use crate::heap::{ClassId, Heap, Link, LinkId, LinkKind};

/// Collections in all but their type, or in all but their package.
const OTHERS: [&str; 5] = [
    "java.lang.ClassValue$ClassValueMap",
    "java.lang.ThreadLocal$ThreadLocalMap",
    "java.util.TaskQueue",
    "java.util.concurrent.atomic.AtomicReferenceArray",
    "javax.swing.event.EventListenerList",
];
const NODE_ENDINGS: [&str; 4] = ["Node", "Entry", "TreeBin", "Index"];
/// Entries that keep their value after their key has died, until the map is next used.
const WEAK_ENTRIES: [&str; 2] = ["java.util.WeakHashMap$Entry", "java.lang.ThreadLocal$ThreadLocalMap$Entry"];

/// Where in a collection an object sits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// In a list, set, queue or array.
    Element,
    /// A map's key.
    Key,
    /// A map's value.
    Value,
    /// It is a part of the collection itself: a table or a node.
    Internal,
}

impl Slot {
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
    OfCollection,
    OfNode,
    OfArray,
    Exit(Slot),
    WeakEntryValue,
}

/// The part that each class and link of a heap plays in collections.
pub struct Collections {
    classes: Vec<ClassRole>,
    links: Vec<LinkRole>,
}

impl Collections {
    pub fn new(heap: &Heap) -> Self {
        let mut classes: Vec<_> = heap.classes.iter().map(|(id, _)| role_by_type(heap, id)).collect();
        let of_jdk = heap.classes.iter().filter(|&(id, class)| {
            classes[id as usize] != ClassRole::Other
                && (class.name.starts_with("java.util.") || OTHERS.contains(&class.name.as_str()))
        });
        let of_jdk: FxHashSet<_> = of_jdk.map(|(_, class)| class.name.as_str()).collect();
        for ((_, class), role) in heap.classes.iter().zip(&mut classes) {
            let name = &class.name;
            if NODE_ENDINGS.iter().any(|ending| name.ends_with(ending))
                && !name.starts_with("java.util.AbstractMap$")
                && name.match_indices('$').any(|(end, _)| of_jdk.contains(&name[..end]))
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
                    _ if !is_node && !of_jdk.contains(name) => LinkRole::Other,
                    "value" if WEAK_ENTRIES.contains(&name) => LinkRole::WeakEntryValue,
                    "value" | "val" | "v" | "v0" => LinkRole::Exit(Slot::Value),
                    "key" | "k" | "k0" => LinkRole::Exit(Slot::Key),
                    "item" | "element" | "e0" | "e1" => LinkRole::Exit(Slot::Element),
                    _ if is_node => LinkRole::OfNode,
                    _ => LinkRole::OfCollection,
                }
            }
            _ => LinkRole::Other,
        };
        Self { links: heap.links.iter().map(link).collect(), classes }
    }

    /// Where a reference to an instance of `target` leads, if it is one of a collection's or an array's own.
    #[inline]
    pub fn slot(&self, link: LinkId, target: ClassId) -> Option<Slot> {
        match (self.links[link as usize], self.classes[target as usize]) {
            (LinkRole::Other, _) | (LinkRole::OfCollection | LinkRole::OfNode, ClassRole::Other) => None,
            (LinkRole::Exit(slot), _) => Some(slot),
            (LinkRole::WeakEntryValue, _) => Some(Slot::Value),
            (LinkRole::OfArray, ClassRole::Node) | (LinkRole::OfCollection | LinkRole::OfNode, _) => {
                Some(Slot::Internal)
            }
            (LinkRole::OfArray, _) => Some(Slot::Element),
        }
    }

    pub fn joins_nodes(&self, link: LinkId) -> bool {
        self.links[link as usize] == LinkRole::OfNode
    }

    #[inline]
    pub fn is_weak_entry_value(&self, link: LinkId) -> bool {
        self.links[link as usize] == LinkRole::WeakEntryValue
    }

    /// Whether it is a collection, an array of objects, or a node.
    pub fn is_container(&self, class: ClassId) -> bool {
        self.classes[class as usize] != ClassRole::Other
    }

    pub fn is_node(&self, class: ClassId) -> bool {
        self.classes[class as usize] == ClassRole::Node
    }

    pub fn is_set(&self, class: ClassId) -> bool {
        self.classes[class as usize] == ClassRole::Set
    }
}

fn role_by_type(heap: &Heap, class: ClassId) -> ClassRole {
    let name = heap.classes[class].name.as_str();
    let is = |names: &[&str]| {
        heap.classes.lineage(class).iter().any(|&other| names.contains(&heap.classes[other].name.as_str()))
    };
    if name.ends_with("[]") {
        ClassRole::Array
    } else if !is(&["java.util.Collection", "java.util.Map"]) && !OTHERS.contains(&name) {
        ClassRole::Other
    } else if is(&["java.util.Set"]) {
        ClassRole::Set
    } else {
        ClassRole::Collection
    }
}
