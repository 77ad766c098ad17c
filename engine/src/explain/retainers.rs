//! What retains the most memory: the dominator tree, made small enough to read.
//!
//! Objects of one class become one node if the objects of one node hold them through one field. The tables and
//! nodes of a collection count for the collection. The later objects of a linked list count for its first.
//!
//! ```text
//!   dominator tree                              nodes                     objects retained
//!
//!   class Shop                                  class Shop                9
//!   └ sessions  HashMap                         └ sessions  HashMap       8
//!     └ table  Node[]                             └ […]  2 × Session      4
//!       ├ Node ─ value  Session ─ cart  Cart        └ cart  2 × Cart      2
//!       └ Node ─ value  Session ─ cart  Cart
//! ```
//!
//! The test `examples::retainers` has this heap.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::dominators::Dominators;
use crate::evaluate::Evaluator;
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::ranks::Rank;
use crate::heap::jdk::CollectionPart;
use crate::heap::{ClassId, LinkId, ObjectId};
use crate::memory;

/// A node is shown if it retains at least the strongly held memory divided by this.
const SHOWN_DIVISOR: u64 = 200;
/// This many nodes at the top of the tree are shown, however small they are.
const ALWAYS_SHOWN: usize = 10;
/// An object at the top gets a node of its own if it retains at least the strongly held memory divided by this.
const OWN_NODE_DIVISOR: u64 = 20;
/// An object below this depth is counted in the node above it.
const MAX_DEPTH: u8 = 20;
/// Once there are this many nodes, an object that needs a new one is counted in the node above it.
const MAX_NODES: usize = 1 << 18;

type NodeId = u32;

/// The node above the objects that have no dominator. As the node of an object, it means "none yet".
const TOP: NodeId = 0;

/// Objects of one class, and all that would be freed with them.
#[derive(Debug)]
pub struct Retainer {
    /// The object that retains the most.
    pub largest: ObjectId,
    /// How the objects of the node above hold them.
    pub held_by: HeldBy,
    /// The number of the objects.
    pub objects: u64,
    /// Their size, and that of all that they dominate.
    pub retained_bytes: u64,
    /// The largest parts of that, the largest first.
    pub children: Vec<Retainer>,
}

/// How an object is held by its dominator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeldBy {
    /// The dominator refers to it through this link.
    Link(LinkId),
    /// It is in a collection or array.
    Collection,
    /// Several other objects refer to it, and the dominator does not.
    Several,
}

/// The nodes at the top of the tree, the largest first.
pub fn retainers(evaluator: &Evaluator<'_>) -> Vec<Retainer> {
    let dominators = Dominators::new(evaluator);
    let mut tree = RetainerTree::new(&evaluator.graph, &dominators);
    for &object in dominators.objects() {
        if !tree.has(object) {
            tree.add(object, dominators.dominator(object), None);
        }
        evaluator.graph.each_edge(object, |edge, rank| {
            if rank <= Rank::LAST_STRONG
                && dominators.dominator(edge.to) == Some(object)
                && !tree.has(edge.to)
            {
                tree.add(edge.to, Some(object), Some(edge.link));
            }
        });
    }
    tree.into_largest()
}

/// What the objects of one node have in common. It goes by names, so that the copies of an application in many
/// loaders share their nodes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodeKey<'a> {
    parent: NodeId,
    label: Label,
    link: LinkKey<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    InstancesOf(ClassId),
    ClassObject(ClassId),
    Single(ObjectId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LinkKey<'a> {
    Named(&'a str),
    Unnamed(LinkId),
    /// [`HeldBy::Collection`] or [`HeldBy::Several`]. Elements that also refer to each other are held in the second
    /// way, and should share a node with the other elements.
    Indirect,
}

struct Node {
    parent: NodeId,
    depth: u8,
    retainer: Retainer,
}

impl Node {
    fn new(parent: NodeId, depth: u8, largest: ObjectId, held_by: HeldBy) -> Self {
        let retainer = Retainer { largest, held_by, objects: 0, retained_bytes: 0, children: Vec::new() };
        Self { parent, depth, retainer }
    }
}

struct RetainerTree<'a> {
    graph: &'a RankedGraph<'a>,
    dominators: &'a Dominators,
    /// The size of all strongly reachable objects.
    total_bytes: u64,
    /// For each class, the first class that has its name.
    first_of_name: Vec<ClassId>,
    /// Each node comes after its parent.
    nodes: Vec<Node>,
    by_key: FxHashMap<NodeKey<'a>, NodeId>,
    /// The node in which each object is counted.
    node_of: Vec<NodeId>,
}

impl<'a> RetainerTree<'a> {
    fn new(graph: &'a RankedGraph<'a>, dominators: &'a Dominators) -> Self {
        let at_top = dominators.objects().iter().filter(|&&object| dominators.dominator(object).is_none());
        let mut by_name = FxHashMap::default();
        let classes = graph.heap.classes.iter();
        Self {
            graph,
            dominators,
            total_bytes: at_top.map(|&object| dominators.retained_bytes(object)).sum(),
            first_of_name: classes.map(|(id, class)| *by_name.entry(&class.name).or_insert(id)).collect(),
            nodes: vec![Node::new(TOP, 0, 0, HeldBy::Several)],
            by_key: FxHashMap::default(),
            node_of: memory::filled(graph.object_count(), TOP),
        }
    }

    fn has(&self, object: ObjectId) -> bool {
        self.node_of[object as usize] != TOP
    }

    /// Adds an object after its dominator. `link` is the dominator's own reference to it, if there is one.
    fn add(&mut self, object: ObjectId, dominator: Option<ObjectId>, link: Option<LinkId>) {
        let (heap, collections) = (self.graph.heap, &self.graph.collections);
        let (class, retained) = (heap.graph.class(object), self.dominators.retained_bytes(object));
        let parent = dominator.map_or(TOP, |dominator| self.node_of[dominator as usize]);
        let part = link.and_then(|link| collections.part(link, class));
        let label = match self.graph.mirrored(object) {
            Some(class) => Label::ClassObject(self.first_of_name[class as usize]),
            None if parent == TOP && retained >= self.total_bytes / OWN_NODE_DIVISOR => Label::Single(object),
            None => Label::InstancesOf(self.first_of_name[class as usize]),
        };
        let held_by = match (link, part) {
            (_, Some(_)) => HeldBy::Collection,
            (Some(link), None) => HeldBy::Link(link),
            (None, None) => HeldBy::Several,
        };

        // Each early return leaves the object in its dominator's node, which has its bytes already.
        self.node_of[object as usize] = parent;
        let parent_node = &mut self.nodes[parent as usize];
        if let Some(dominator) = dominator {
            let continues_list = part.is_none()
                && matches!(label, Label::InstancesOf(_))
                && heap.graph.class(dominator) == class
                && heap.graph.class(parent_node.retainer.largest) == class;
            if part == Some(CollectionPart::Internal)
                || collections.is_node(class)
                || parent_node.depth == MAX_DEPTH
            {
                return;
            } else if continues_list {
                parent_node.retainer.objects += 1;
                return;
            }
        }
        let link = match held_by {
            HeldBy::Link(link) => {
                heap.links[link as usize].name.as_deref().map_or(LinkKey::Unnamed(link), LinkKey::Named)
            }
            HeldBy::Collection | HeldBy::Several => LinkKey::Indirect,
        };
        let (key, depth) = (NodeKey { parent, label, link }, parent_node.depth + 1);
        let node = match self.by_key.get(&key) {
            Some(&node) => node,
            None if self.nodes.len() >= MAX_NODES && parent != TOP => return,
            None => {
                let node = self.nodes.len() as NodeId;
                memory::insert(&mut self.by_key, key, node);
                memory::push(&mut self.nodes, Node::new(parent, depth, object, held_by));
                node
            }
        };

        self.node_of[object as usize] = node;
        let retainer = &mut self.nodes[node as usize].retainer;
        if held_by == HeldBy::Collection {
            retainer.held_by = held_by;
        }
        retainer.objects += 1;
        retainer.retained_bytes += retained;
        if retained > self.dominators.retained_bytes(retainer.largest) {
            retainer.largest = object;
        }
    }

    /// Drops the small nodes, and moves each other one into its parent.
    fn into_largest(mut self) -> Vec<Retainer> {
        let total_bytes = self.total_bytes;
        let is_large = |retainer: &Retainer| retainer.retained_bytes * SHOWN_DIVISOR >= total_bytes;
        let mut at_top: Vec<Retainer> = Vec::new();
        while self.nodes.len() > 1
            && let Some(Node { parent, mut retainer, .. }) = self.nodes.pop()
        {
            retainer.children.sort_by_key(|child| Reverse(child.retained_bytes));
            if parent == TOP {
                // The list stays sorted and short, however many nodes are at the top.
                let position =
                    at_top.partition_point(|other| other.retained_bytes >= retainer.retained_bytes);
                at_top.insert(position, retainer);
                if at_top.len() > ALWAYS_SHOWN {
                    at_top.pop_if(|smallest| !is_large(smallest));
                }
            } else if is_large(&retainer) {
                self.nodes[parent as usize].retainer.children.push(retainer);
            }
        }
        at_top
    }
}
