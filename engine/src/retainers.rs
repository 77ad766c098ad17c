//! What retains the most memory: the dominator tree, made small enough to read.
//!
//! Objects of one class that are held through one field by the objects of one node are one node. The insides
//! of a collection belong to the collection, and the links of a list to its first.

use std::cmp::Reverse;
use std::collections::TryReserveError;

use rustc_hash::FxHashMap;

use crate::Evaluator;
use crate::collections::Slot;
use crate::dominators::{Dominators, filled};
use crate::heap::{ClassId, LinkId, ObjectId};
use crate::search::{Rank, Searcher};

/// A node is shown if it retains one part in so many of the strongly held memory,
const SHOWN_PART: u64 = 200;
/// or is one of the first so many at the top.
const ALWAYS_SHOWN: usize = 10;
/// An object at the top that alone retains one part in so many is not merged with others of its class.
const SINGLE_PART: u64 = 20;
/// What lies deeper, or comes after so many nodes, is left in the node above.
const MAX_DEPTH: u8 = 20;
const MAX_NODES: usize = 1 << 18;
/// The node above those that no one object holds. For an object, it also stands for no node yet.
const TOP: u32 = 0;

/// Objects of one class, and all that would go with them.
#[derive(Debug)]
pub struct Retainer {
    /// The one that retains the most.
    pub largest: ObjectId,
    /// How the node above holds them.
    pub hold: Hold,
    /// How many they are.
    pub objects: u64,
    /// Their size and that of all they dominate.
    pub retained_bytes: u64,
    /// The largest parts of that, the largest first.
    pub children: Vec<Retainer>,
}

/// How an object's dominator holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hold {
    /// By a reference of its own.
    Link(LinkId),
    /// As the contents of a collection or array.
    Contents,
    /// By way of several others.
    Jointly,
}

/// The nodes at the top of the tree, the largest first.
pub fn retainers(evaluator: &Evaluator<'_>) -> Result<Vec<Retainer>, TryReserveError> {
    let (searcher, dominators) = (&evaluator.searcher, Dominators::new(evaluator)?);
    let tops = dominators.objects().iter().filter(|&&object| dominators.dominator(object).is_none());
    let total = tops.map(|&object| dominators.retained_bytes(object)).sum();
    let mut names = FxHashMap::default();
    let classes = searcher.heap.classes.iter();
    let mut tree = Tree {
        searcher,
        dominators: &dominators,
        total,
        namesakes: classes.map(|(id, class)| *names.entry(&class.name).or_insert(id)).collect(),
        nodes: vec![Node { above: TOP, depth: 0, retainer: Retainer::new(0, Hold::Jointly) }],
        by_label: FxHashMap::default(),
        node_of: filled(searcher.heap.graph.object_count(), TOP)?,
    };
    for &object in dominators.objects() {
        if tree.node_of[object as usize] == TOP {
            tree.place(object, dominators.dominator(object), None);
        }
        searcher.each_edge(object, |edge, rank| {
            if rank <= Rank::Ignored
                && dominators.dominator(edge.to) == Some(object)
                && tree.node_of[edge.to as usize] == TOP
            {
                tree.place(edge.to, Some(object), Some(edge.link));
            }
        });
    }
    Ok(tree.largest())
}

impl Retainer {
    fn new(largest: ObjectId, hold: Hold) -> Self {
        Self { largest, hold, objects: 0, retained_bytes: 0, children: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Instances(ClassId),
    Class(ClassId),
    Single(ObjectId),
}

struct Node {
    above: u32,
    depth: u8,
    retainer: Retainer,
}

struct Tree<'a> {
    searcher: &'a Searcher<'a>,
    dominators: &'a Dominators,
    total: u64,
    /// By class, the first of that name, so that the copies of an application in many loaders are one.
    namesakes: Vec<ClassId>,
    /// Each after the one above it.
    nodes: Vec<Node>,
    by_label: FxHashMap<(u32, Label, HoldName<'a>), u32>,
    node_of: Vec<u32>,
}

/// A [`Hold`], with a field's name in place of its link, which differs from loader to loader. Contents that also
/// refer to each other are held jointly, and share a node with the rest.
type HoldName<'a> = Result<&'a str, Hold>;

impl<'a> Tree<'a> {
    fn place(&mut self, object: ObjectId, dominator: Option<ObjectId>, link: Option<LinkId>) {
        let (heap, collections) = (self.searcher.heap, &self.searcher.collections);
        let (class, retained) = (heap.graph.class(object), self.dominators.retained_bytes(object));
        let above = dominator.map_or(TOP, |dominator| self.node_of[dominator as usize]);
        let slot = link.and_then(|link| collections.slot(link, class));
        let label = match self.searcher.mirrored(object) {
            Some(class) => Label::Class(self.namesakes[class as usize]),
            None if above == TOP && retained >= self.total / SINGLE_PART => Label::Single(object),
            None => Label::Instances(self.namesakes[class as usize]),
        };
        let hold = match (link, slot) {
            (_, Some(_)) => Hold::Contents,
            (Some(link), None) => Hold::Link(link),
            (None, None) => Hold::Jointly,
        };
        self.node_of[object as usize] = above;
        let node = &mut self.nodes[above as usize];
        if let Some(dominator) = dominator {
            let is_next_link = slot.is_none()
                && matches!(label, Label::Instances(_))
                && heap.graph.class(dominator) == class
                && heap.graph.class(node.retainer.largest) == class;
            if slot == Some(Slot::Internal) || collections.is_node(class) || node.depth == MAX_DEPTH {
                return;
            } else if is_next_link {
                node.retainer.objects += 1;
                return;
            }
        }
        let name = match hold {
            Hold::Link(link) => heap.links[link as usize].name.as_deref().ok_or(hold),
            Hold::Contents | Hold::Jointly => Err(Hold::Contents),
        };
        let depth = node.depth + 1;
        let index = match self.by_label.get(&(above, label, name)) {
            Some(&index) => index,
            None if self.nodes.len() >= MAX_NODES && above != TOP => return,
            None => {
                self.by_label.insert((above, label, name), self.nodes.len() as u32);
                self.nodes.push(Node { above, depth, retainer: Retainer::new(object, hold) });
                self.nodes.len() as u32 - 1
            }
        };
        self.node_of[object as usize] = index;
        let retainer = &mut self.nodes[index as usize].retainer;
        if hold == Hold::Contents {
            retainer.hold = hold;
        }
        retainer.objects += 1;
        retainer.retained_bytes += retained;
        if retained > self.dominators.retained_bytes(retainer.largest) {
            retainer.largest = object;
        }
    }

    fn largest(mut self) -> Vec<Retainer> {
        let is_large = |retainer: &Retainer| retainer.retained_bytes * SHOWN_PART >= self.total;
        while let Some(Node { above, mut retainer, .. }) = self.nodes.pop() {
            retainer.children.sort_by_key(|child| Reverse(child.retained_bytes));
            if self.nodes.is_empty() {
                let large = retainer.children.iter().filter(|child| is_large(child)).count();
                retainer.children.truncate(large.max(ALWAYS_SHOWN));
                return retainer.children;
            } else if above == TOP || is_large(&retainer) {
                self.nodes[above as usize].retainer.children.push(retainer);
            }
        }
        Vec::new()
    }
}
