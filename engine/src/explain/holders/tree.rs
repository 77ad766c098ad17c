//! The types of the tree of holders.

use crate::heap::jdk::CollectionPart;
use crate::heap::{ClassId, LinkId, ObjectId, RootKind};

/// A node's index in its tree.
pub type NodeId = u32;

/// The holders of one heap.
#[derive(Debug)]
pub struct HolderTree {
    /// A parent comes before its children. The first is [`HolderTree::TOP`].
    pub nodes: Vec<Node>,
    /// For each class that a [`Target`] can name, its instances in all nodes, also in those that are left out.
    pub class_totals: Vec<u64>,
    /// The running threads.
    pub threads: Vec<ThreadGroup>,
    /// The snapshot's allocations whose objects are in the tree.
    pub allocations: Vec<PlacedAllocation>,
    /// The patterns of thread names, to which nodes and groups refer by index.
    pub thread_patterns: Vec<String>,
    /// A subtree with fewer bytes than this is left out, unless it has several entries or instances.
    pub min_bytes: u64,
}

impl HolderTree {
    /// The node above all GC roots.
    pub const TOP: NodeId = 0;
}

/// Objects of one class that are held in the same way.
#[derive(Debug, Clone)]
pub struct Node {
    /// The node of their holders.
    pub parent: NodeId,
    /// How those hold them.
    pub arrival: Arrival,
    /// What they are. It is `None` for the top, and for the node of all JNI global references.
    pub target: Option<Target>,
    /// The number of the objects themselves.
    pub instances: u64,
    /// How many of them hang on another object of their kind, as in a linked list.
    pub chained: u64,
    /// The field by which the first of those is linked.
    pub chain_link: Option<LinkId>,
    /// The lengths of the objects together, if they are collections or arrays, and the objects that are chained
    /// to what they hold.
    pub entries: u64,
    /// The figures of the whole subtree.
    pub figures: Figures,
    /// For shared objects, the node that has the most of them, or their collection. Otherwise it is the top.
    pub shared_with: NodeId,
    /// Some of the objects.
    pub samples: [Option<ObjectId>; 3],
}

/// How the objects of a node are held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arrival {
    /// As GC roots of a kind other than a thread or a frame.
    Root(RootKind),
    /// As running threads, whose names have the pattern of this index.
    Thread(u32),
    /// By a field, a local variable or another link.
    Link(LinkId),
    /// As the contents of a collection or an array.
    Contents(CollectionPart),
    /// As the values of the `ThreadLocal` that this field holds.
    ThreadLocal(LinkId),
    /// As the contents of a collection, while their shortest path goes through another holder. Such a node counts
    /// references, and has no objects of its own.
    Shared {
        /// What they are to the collection. It is `None` for objects that the entries are there for and do not
        /// keep, such as weak keys.
        part: Option<CollectionPart>,
        /// The last field on their shortest path. It keeps new objects apart from old ones that are held otherwise.
        field: Option<LinkId>,
    },
}

/// What the objects of a node are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    /// One of the classes that have their stable name.
    pub class: ClassId,
    /// Whether they are the `java.lang.Class` of that, and not instances.
    pub is_class: bool,
    /// Whether the class is an array or a collection.
    pub is_container: bool,
    /// Whether they are kept only for the sake of an object that is dead, and go after the next collection.
    pub is_garbage: bool,
}

/// What a subtree holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Figures {
    /// All its objects.
    pub objects: u64,
    /// Their shallow sizes.
    pub bytes: u64,
    /// The native memory behind its buffers.
    pub native_bytes: u64,
    /// Its inflaters, open files and the like.
    pub native_handles: u64,
    /// Its `java.lang.Class` objects.
    pub classes: u64,
    /// Its class loaders.
    pub loaders: u64,
}

impl Figures {
    pub(super) fn add(&mut self, other: Self) {
        self.objects += other.objects;
        self.bytes += other.bytes;
        self.native_bytes += other.native_bytes;
        self.native_handles += other.native_handles;
        self.classes += other.classes;
        self.loaders += other.loaders;
    }
}

/// An object whose allocation was sampled.
#[derive(Debug, Clone, Copy)]
pub struct PlacedAllocation {
    /// Its node. If that is left out, it is the nearest one above.
    pub node: NodeId,
    /// Its position among the snapshot's allocations.
    pub number: usize,
    /// How many objects it stands for. Those of one node never stand for more objects than the node has.
    pub objects: f64,
}

/// Running threads that have one node and one pattern of name, and wait in one method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadGroup {
    /// The node of their objects.
    pub node: NodeId,
    /// The index of the pattern.
    pub pattern: u32,
    /// The link that names the method.
    pub waits_in: Option<LinkId>,
    /// Whether they are virtual threads.
    pub is_virtual: bool,
    /// Their number.
    pub count: u64,
}
