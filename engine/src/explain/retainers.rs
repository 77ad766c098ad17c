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
use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dominators::Dominators;
use super::threads::{ThreadSummary, running_threads};
use crate::evaluate::Evaluator;
use crate::evaluate::ranked_graph::{NO_OBJECT, RankedGraph};
use crate::heap::jdk::{self, CollectionPart};
use crate::heap::{ClassId, Heap, LinkId, ObjectId, ObjectSet, Snapshot};
use crate::memory;

/// A node is shown if it retains at least the strongly held memory divided by this.
const SHOWN_DIVISOR: u64 = 200;
/// This many nodes at the top of the tree are shown, however small they are.
const ALWAYS_SHOWN: usize = 10;
/// An object at the top gets a node of its own if it retains at least the strongly held memory divided by this.
const OWN_NODE_DIVISOR: u64 = 20;
/// An object below this depth is counted in the node above it.
pub const MAX_DEPTH: u8 = 20;
/// Once there are this many nodes, an object that needs a new one is counted in the node above it.
const MAX_NODES: usize = 1 << 18;
/// How many decisions on where an object is counted are kept for the next object like it.
const SHORTCUTS: usize = 1 << 10;

type NodeId = u32;

/// The node above the objects that have no dominator.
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
    /// Whether their classes are generated ones that have different names.
    pub has_several_classes: bool,
    /// What they have in common, if they are threads.
    pub threads: Option<Box<ThreadSummary>>,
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
pub fn retainers(evaluator: &Evaluator<'_>, dominators: &Dominators) -> Vec<Retainer> {
    let mut tree = RetainerTree::new(&evaluator.graph, dominators);
    dominators.each_run(|run| tree.add_run(run));
    tree.sum_up_threads(evaluator.snapshot());
    tree.into_largest()
}

/// What the objects of one node have in common. It goes by stable names, so that the copies of an application
/// in many loaders share their nodes, and so do the classes of one generator.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodeKey {
    parent: NodeId,
    label: Label,
    /// The first link that has the name of theirs. It is `None` for [`HeldBy::Collection`] and [`HeldBy::Several`].
    /// Elements that also refer to each other are held in the second way, and should share a node with the other
    /// elements.
    link: Option<LinkId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    InstancesOf(ClassId),
    ClassObject(ClassId),
    Single(ObjectId),
}

struct Node {
    parent: NodeId,
    depth: u8,
    /// The class of the retainer's largest object, and what that object retains.
    largest_class: ClassId,
    largest_bytes: u64,
    retainer: Retainer,
}

impl Node {
    fn new(parent: NodeId, depth: u8, largest: ObjectId, largest_class: ClassId, held_by: HeldBy) -> Self {
        let retainer = Retainer {
            largest,
            held_by,
            objects: 0,
            retained_bytes: 0,
            has_several_classes: false,
            threads: None,
            children: Vec::new(),
        };
        Self { parent, depth, largest_class, largest_bytes: 0, retainer }
    }
}

/// What decides where an object is counted, unless it is a class object or has no dominator.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Case {
    /// The node of its dominator.
    parent: NodeId,
    class: ClassId,
    /// The dominator's own reference to it, or [`NO_LINK`].
    link: LinkId,
    /// Whether its dominator, and the largest object of the dominator's node, are of its own class.
    is_like_holder: bool,
}

const NO_LINK: LinkId = LinkId::MAX;

impl Case {
    #[inline(always)]
    fn shortcut(self) -> usize {
        let mixed = (self.parent << 20 ^ self.class << 10 ^ self.link).wrapping_mul(0x9e37_79b1);
        (mixed >> (u32::BITS - SHORTCUTS.ilog2())) as usize
    }
}

/// Where an object is counted. The node of its dominator has its bytes already.
#[derive(Clone, Copy)]
enum Place {
    /// In the node of its dominator, as a part of that.
    Inside,
    /// In the node of its dominator, as one more object of a linked list.
    InList,
    Own(NodeId),
}

struct RetainerTree<'a> {
    graph: &'a RankedGraph<'a>,
    dominators: &'a Dominators,
    strong_links: Vec<bool>,
    /// The class object of each class if that has a dominator, or else [`NO_OBJECT`].
    class_objects: Vec<ObjectId>,
    /// For each class, the first class that has its name.
    first_class_of_name: Vec<ClassId>,
    /// The same for links. A link without a name stands for itself.
    first_link_of_name: Vec<LinkId>,
    /// Each node comes after its parent.
    nodes: Vec<Node>,
    by_key: FxHashMap<NodeKey, NodeId>,
    /// Recent decisions, each at the index that [`Case::shortcut`] gives.
    shortcuts: Vec<(Case, Place)>,
    added: ObjectSet,
    /// The node in which each added object is counted.
    node_of: Vec<NodeId>,
}

impl<'a> RetainerTree<'a> {
    fn new(graph: &'a RankedGraph<'a>, dominators: &'a Dominators) -> Self {
        let heap = graph.heap;
        let dominated = |&object: &ObjectId| {
            if object != NO_OBJECT && dominators.dominator(object).is_some() { object } else { NO_OBJECT }
        };
        // No object is in this case, since only one with a dominator looks for a shortcut.
        let unused = Case { parent: TOP, class: 0, link: NO_LINK, is_like_holder: false };
        Self {
            graph,
            dominators,
            strong_links: graph.strong_links(),
            class_objects: graph.class_objects().iter().map(dominated).collect(),
            first_class_of_name: first_of_name(
                heap.classes.iter().map(|(_, class)| Some(jdk::stable_name(&class.name))),
            ),
            first_link_of_name: first_of_name(heap.links.iter().map(|link| link.name.as_ref())),
            nodes: vec![Node::new(TOP, 0, 0, 0, HeldBy::Several)],
            by_key: FxHashMap::default(),
            shortcuts: memory::filled(SHORTCUTS, (unused, Place::Inside)),
            added: ObjectSet::new(graph.object_count()),
            node_of: memory::zeroed(graph.object_count()),
        }
    }

    /// Adds some objects whose dominators have been added, and the objects that they refer to and dominate.
    #[inline(never)]
    fn add_run(&mut self, run: Range<ObjectId>) {
        let (graph, dominators) = (&self.graph.heap.graph, self.dominators.by_object());
        let classes = graph.classes();
        for (object, class, edges) in graph.objects(run) {
            if !self.added.contains(object) {
                self.add_without_edge(object, dominators[object as usize], NO_LINK);
            }
            for edge in edges {
                if !self.added.contains(edge.to)
                    && dominators[edge.to as usize] == object
                    && self.strong_links[edge.link as usize]
                {
                    self.add(edge.to, classes[edge.to as usize], object, class, edge.link);
                }
            }
            let class_object = self.class_objects[class as usize];
            if class_object != NO_OBJECT
                && dominators[class_object as usize] == object
                && !self.added.contains(class_object)
            {
                self.add_without_edge(class_object, object, Heap::CLASS_LINK);
            }
        }
    }

    /// Adds an object to which no stored edge leads from its `dominator`. That may be [`NO_OBJECT`].
    #[inline(never)]
    fn add_without_edge(&mut self, object: ObjectId, dominator: ObjectId, link: LinkId) {
        let graph = &self.graph.heap.graph;
        let class = graph.class(object);
        if dominator == NO_OBJECT {
            let case = Case { parent: TOP, class, link, is_like_holder: false };
            let place = self.decide(object, case);
            self.count(object, case, place);
        } else {
            self.add(object, class, dominator, graph.class(dominator), link);
        }
    }

    /// Adds an object after its dominator, the `holder`.
    #[inline(always)]
    fn add(
        &mut self,
        object: ObjectId,
        class: ClassId,
        holder: ObjectId,
        holder_class: ClassId,
        link: LinkId,
    ) {
        let parent = self.node_of[holder as usize];
        let is_like_holder = holder_class == class && self.nodes[parent as usize].largest_class == class;
        let case = Case { parent, class, link, is_like_holder };
        let place = match self.shortcuts[case.shortcut()] {
            (known, place) if known == case => place,
            _ => self.decide_and_remember(object, parent, class, link, is_like_holder),
        };
        self.count(object, case, place);
    }

    #[inline(always)]
    fn count(&mut self, object: ObjectId, case: Case, place: Place) {
        self.added.insert(object);
        self.node_of[object as usize] = if let Place::Own(node) = place { node } else { case.parent };
        match place {
            Place::Inside => {}
            Place::InList => self.nodes[case.parent as usize].retainer.objects += 1,
            Place::Own(node) => {
                let (node, retained) =
                    (&mut self.nodes[node as usize], self.dominators.retained_bytes(object));
                node.retainer.objects += 1;
                node.retainer.retained_bytes += retained;
                if retained > node.largest_bytes {
                    (node.retainer.largest, node.largest_class, node.largest_bytes) =
                        (object, case.class, retained);
                }
            }
        }
    }

    /// It takes the parts of the case one by one, so that the caller can keep them in registers.
    #[cold]
    fn decide_and_remember(
        &mut self,
        object: ObjectId,
        parent: NodeId,
        class: ClassId,
        link: LinkId,
        is_like_holder: bool,
    ) -> Place {
        let case = Case { parent, class, link, is_like_holder };
        let place = self.decide(object, case);
        if !self.graph.is_class_class(class) {
            self.shortcuts[case.shortcut()] = (case, place);
        }
        place
    }

    /// Finds the place of an object, and makes a node for it if it needs a new one.
    fn decide(&mut self, object: ObjectId, Case { parent, class, link, is_like_holder }: Case) -> Place {
        let (collections, dominators) = (&self.graph.collections, self.dominators);
        let link = Some(link).filter(|&link| link != NO_LINK);
        let part = link.and_then(|link| collections.part(link, class));
        let has_own_node =
            || dominators.retained_bytes(object) >= dominators.total_bytes() / OWN_NODE_DIVISOR;
        let label = match self.graph.mirrored(object) {
            Some(class) => Label::ClassObject(self.first_class_of_name[class as usize]),
            None if parent == TOP && has_own_node() => Label::Single(object),
            None => Label::InstancesOf(self.first_class_of_name[class as usize]),
        };
        let held_by = match (link, part) {
            (_, Some(_)) => HeldBy::Collection,
            (Some(link), None) => HeldBy::Link(link),
            (None, None) => HeldBy::Several,
        };
        let depth = self.nodes[parent as usize].depth;
        if parent != TOP
            && (part == Some(CollectionPart::Internal) || collections.is_node(class) || depth == MAX_DEPTH)
        {
            return Place::Inside;
        }
        if is_like_holder && part.is_none() && matches!(label, Label::InstancesOf(_)) {
            return Place::InList;
        }
        let link = link.filter(|_| part.is_none()).map(|link| self.first_link_of_name[link as usize]);
        let key = NodeKey { parent, label, link };
        let node = match self.by_key.get(&key) {
            Some(&node) => node,
            None if self.nodes.len() >= MAX_NODES && parent != TOP => return Place::Inside,
            None => {
                let node = self.nodes.len() as NodeId;
                memory::insert(&mut self.by_key, key, node);
                memory::push(&mut self.nodes, Node::new(parent, depth + 1, object, class, held_by));
                node
            }
        };
        let (heap, retainer) = (self.graph.heap, &mut self.nodes[node as usize].retainer);
        if held_by == HeldBy::Collection {
            retainer.held_by = held_by;
        }
        let name =
            |object| &heap.classes[self.graph.mirrored(object).unwrap_or(heap.graph.class(object))].name;
        retainer.has_several_classes |= name(object) != name(retainer.largest);
        Place::Own(node)
    }

    fn sum_up_threads(&mut self, snapshot: &Snapshot) {
        let heap = snapshot.heap();
        let classes = jdk::thread_classes(&heap.classes);
        let threads = (0..).zip(heap.graph.classes()).filter(|&(_, &class)| classes.contains(class as usize));
        let counted = threads.filter(|&(thread, _)| self.added.contains(thread));
        let mut by_node = memory::collect(counted.map(|(thread, _)| (self.node_of[thread as usize], thread)));
        by_node.sort_unstable();
        let running = running_threads(heap);
        for threads in by_node.chunk_by(|one, other| one.0 == other.0) {
            let node = &mut self.nodes[threads[0].0 as usize];
            if classes.contains(node.largest_class as usize) {
                let threads = threads.iter().map(|&(_, thread)| thread);
                node.retainer.threads = Some(Box::new(ThreadSummary::of(snapshot, &running, threads)));
            }
        }
    }

    /// Drops the small nodes, and moves each other one into its parent.
    fn into_largest(mut self) -> Vec<Retainer> {
        let total_bytes = self.dominators.total_bytes();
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

/// For each entry of a table, the index of the first entry that has its name. One without a name gets its own index.
fn first_of_name(names: impl Iterator<Item = Option<impl Eq + Hash>>) -> Vec<u32> {
    let mut by_name = FxHashMap::default();
    let first =
        |(index, name): (u32, Option<_>)| name.map_or(index, |name| *by_name.entry(name).or_insert(index));
    (0..).zip(names).map(first).collect()
}
