//! The nodes while the tree is built, and the rules that keep a long structure from making a node for each object.
//!
//! The rules go by the shape of the references, so they work for any library's lists, maps and trees.
//!
//! ```text
//! Queue ─ head → Job ─ next → Job ─ next → UrgentJob       a chain: each is placed as if `head` held it
//! Map ─ root → Trie ─ slots → Object[] ─ [] → Trie         the same through an array
//! A ─ b → B ─ a → A ─ b → B ─ a → A ─ b → B                a cycle: its third round is placed with the second
//! ```

use rustc_hash::FxHashMap;

use super::tree::{Arrival, Figures, HolderTree, Node, NodeId, Target};
use crate::heap::{ClassId, Heap, LinkId, LinkKind, RootKind, Strength};
use crate::memory;

/// The longest cycle of steps that is recognised.
const LONGEST_CYCLE: usize = 8;

/// Where an object belongs.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub node: NodeId,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is one of the node's own objects.
    Instance,
    /// The same, and another object of its kind holds it.
    Chained,
    /// It is a part of one of the node's objects, such as a map's table.
    Part,
}

pub struct Nodes<'a> {
    heap: &'a Heap,
    pub list: Vec<Node>,
    max_nodes: usize,
    children: FxHashMap<(NodeId, Arrival, Option<Target>), NodeId>,
}

impl<'a> Nodes<'a> {
    pub fn new(heap: &'a Heap, max_nodes: usize) -> Self {
        let top = new_node(HolderTree::TOP, Arrival::Root(RootKind::Jvm), None);
        Self { heap, list: vec![top], max_nodes, children: FxHashMap::default() }
    }

    /// The child of a node, without any folding.
    pub fn child(&mut self, parent: NodeId, arrival: Arrival, target: Option<Target>) -> Position {
        let node = match self.children.get(&(parent, arrival, target)) {
            Some(&node) => node,
            None if self.list.len() >= self.max_nodes => return Position { node: parent, role: Role::Part },
            None => {
                let node = self.list.len() as NodeId;
                memory::push(&mut self.list, new_node(parent, arrival, target));
                memory::insert(&mut self.children, (parent, arrival, target), node);
                node
            }
        };
        Position { node, role: Role::Instance }
    }

    /// The position of an object that an object of the node `holder` refers to.
    pub fn below(&mut self, holder: NodeId, arrival: Arrival, target: Target) -> Position {
        let (position, link) = if let Some((first, link)) = self.start_of_chain(holder, arrival, target) {
            let Node { parent, arrival, .. } = self.list[first as usize];
            (self.child(parent, arrival, Some(target)), Some(link))
        } else if let Some(node) = self.second_round(holder, arrival, target) {
            (Position { node, role: Role::Instance }, None)
        } else {
            return self.child(holder, arrival, Some(target));
        };
        if position.role == Role::Part {
            return position;
        }
        let chain_link = &mut self.list[position.node as usize].chain_link;
        *chain_link = chain_link.or(link);
        Position { role: Role::Chained, ..position }
    }

    /// If a reference continues a chain, returns the node of the object before it, and the field that links them.
    fn start_of_chain(&self, holder: NodeId, arrival: Arrival, target: Target) -> Option<(NodeId, LinkId)> {
        let (heap, node) = (self.heap, &self.list[holder as usize]);
        let lineage = heap.classes.lineage(target.class);
        let is_a =
            |class: ClassId| lineage.iter().any(|&it| heap.classes[it].name == heap.classes[class].name);
        let (before, link, is_kin) = match (arrival, node.arrival) {
            (Arrival::Link(link), _) => (holder, link, is_a(self.declaring_class(link)?)),
            (Arrival::Contents(_), Arrival::Link(link))
                if heap.classes[node.target?.class].name.ends_with("[]") =>
            {
                self.declaring_class(link)?;
                let mut supertypes =
                    heap.classes.lineage(self.list[node.parent as usize].target?.class).iter();
                (
                    node.parent,
                    link,
                    supertypes.any(|&it| !heap.classes[it].name.starts_with("java.") && is_a(it)),
                )
            }
            _ => return None,
        };
        let Node { arrival, target: own, .. } = self.list[before as usize];
        let can_chain = !target.is_class && !own?.is_class && !matches!(arrival, Arrival::Thread(_));
        (is_kin && can_chain).then_some((before, link))
    }

    /// The class that declares a link, if that is a strong instance field.
    fn declaring_class(&self, link: LinkId) -> Option<ClassId> {
        let link = &self.heap.links[link as usize];
        // A slice of a buffer refers to the whole buffer, and that is no list.
        let is_buffer = |&class: &ClassId| self.heap.classes[class].name.starts_with("java.nio.");
        link.declared_by.filter(|class| {
            link.kind == LinkKind::Field && link.strength == Strength::Strong && !is_buffer(class)
        })
    }

    /// If the path has the same step twice already, returns the node of the later one.
    fn second_round(&self, holder: NodeId, arrival: Arrival, target: Target) -> Option<NodeId> {
        let parent = |&node: &NodeId| (node != HolderTree::TOP).then(|| self.list[node as usize].parent);
        let mut alike = std::iter::successors(Some(holder), parent)
            .take(2 * LONGEST_CYCLE)
            .enumerate()
            .filter(|&(_, node)| {
                (self.list[node as usize].arrival, self.list[node as usize].target) == (arrival, Some(target))
            });
        let ((distance, second), _) = (alike.next()?, alike.next()?);
        // Three maps of maps on one path are no cycle, unless the same classes lie between them.
        let steps = |from| {
            let nodes = std::iter::successors(Some(from), parent).take(distance + 1);
            nodes.map(|node| (self.list[node as usize].arrival, self.list[node as usize].target))
        };
        let is_cycle = steps(holder).eq(steps(self.list[second as usize].parent));
        (is_cycle || alike.next().is_some()).then_some(second)
    }
}

fn new_node(parent: NodeId, arrival: Arrival, target: Option<Target>) -> Node {
    Node {
        parent,
        arrival,
        target,
        instances: 0,
        chained: 0,
        chain_link: None,
        entries: 0,
        figures: Figures::default(),
        shared_with: HolderTree::TOP,
        samples: [None; 3],
    }
}
