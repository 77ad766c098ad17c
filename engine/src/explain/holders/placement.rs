//! Gives each live object its node. That follows from the node of the object before it on its shortest path.

use fixedbitset::FixedBitSet;

use super::cleanup::CleanupList;
use super::folding::{Nodes, Position, Role};
use super::names::Names;
use super::survey::Survey;
use super::tree::{Arrival, HolderTree, NodeId, Target};
use crate::evaluate::Evaluator;
use crate::evaluate::path_tree::{Parent, Reference};
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::reachability::RootPaths;
use crate::heap::jdk::{self, CollectionPart};
use crate::heap::{ClassId, Edge, LinkId, LinkKind, ObjectId, ObjectSet, RootKind, Strength};
use crate::{Scope, memory};

const RECENT_COUNT: usize = 1 << 14;
const THREAD_LOCAL_ENTRY: &str = "java.lang.ThreadLocal$ThreadLocalMap$Entry";

/// What decides the position of an ordinary object: the node of its holder, the link, and its class.
type Question = (NodeId, LinkId, ClassId);

pub struct Placement<'a> {
    pub nodes: Nodes<'a>,
    pub names: Names<'a>,
    pub paths: &'a RootPaths,
    /// `java.lang.ref.Reference` and its subclasses.
    pub reference_classes: FixedBitSet,
    /// Whether only some objects are placed. The others are no entries of a collection either.
    pub has_focus: bool,
    graph: &'a RankedGraph<'a>,
    /// The node of each object, or zero.
    placed: Vec<NodeId>,
    /// The latest answers. Most objects are held like one shortly before them.
    recent: Vec<Option<(Question, Position)>>,
    loader_classes: FixedBitSet,
    phantom_classes: FixedBitSet,
    /// The lists whose owner has its node already.
    cleanup_lists: Vec<CleanupList>,
}

impl<'a> Placement<'a> {
    /// Places all objects but for those that are only weakly reachable, since any collection takes them. With a
    /// `focus`, it places only those objects and what is on their paths.
    pub fn of(
        evaluator: &'a Evaluator<'a>,
        survey: Survey<'a>,
        max_nodes: usize,
        focus: Option<&ObjectSet>,
    ) -> Self {
        let (graph, heap) = (&evaluator.graph, evaluator.heap());
        let paths = evaluator.root_paths().expect("the tree's own search records paths");
        let mut placement = Self {
            nodes: Nodes::new(heap, max_nodes),
            names: survey.names,
            paths,
            reference_classes: survey.reference_classes,
            has_focus: focus.is_some(),
            graph,
            placed: memory::zeroed(graph.object_count()),
            recent: memory::filled(RECENT_COUNT, None),
            loader_classes: survey.loader_classes,
            phantom_classes: survey.phantom_classes,
            cleanup_lists: Vec::new(),
        };
        for list in survey.cleanup_lists.into_iter().filter(|list| paths.surviving.contains(list.owner)) {
            placement.place(list.owner);
            placement.cleanup_lists.push(list);
        }
        let wanted = focus.unwrap_or(&paths.surviving);
        for Reference { holder, edge } in
            survey.executor_owners.into_iter().filter(|it| wanted.contains(it.holder))
        {
            placement.place_under(holder, edge);
        }
        let finalizable = focus.is_none().then(|| evaluator.scope(Scope::PendingFinalization));
        for objects in std::iter::once(wanted).chain(finalizable) {
            objects.runs().flatten().for_each(|object| placement.place(object));
        }
        placement
    }

    #[inline]
    pub fn node_of(&self, object: ObjectId) -> Option<NodeId> {
        Some(self.placed[object as usize]).filter(|&node| node != HolderTree::TOP)
    }

    /// The node that stands for all JNI global references together.
    pub fn jni_globals(&mut self) -> NodeId {
        self.nodes.child(HolderTree::TOP, Arrival::Root(RootKind::JniGlobal), None).node
    }

    /// The edge to the referent, if the object is a `Reference` that has one.
    pub fn referent(&self, object: ObjectId) -> Option<Edge> {
        let heap = self.graph.heap;
        let is_referent = |&edge: &Edge| {
            heap.link(edge).strength != Strength::Strong
                && heap.link(edge).name.as_deref() == Some(jdk::REFERENT)
        };
        heap.graph.edges(object).iter().copied().find(is_referent)
    }

    /// Climbs from an object to the first ancestor that has a node, and places the objects on the way back.
    ///
    /// Along a linked list, a stack for the way back would be as long as the list. So during the climb, the entry
    /// of each ancestor holds the child from which the climb came.
    #[inline(always)]
    fn place(&mut self, object: ObjectId) {
        if self.node_of(object).is_some() {
            return;
        }
        let mut current = object;
        let mut position = loop {
            let parent = match self.paths.tree.parent(current) {
                Parent::Root(kind) => break self.of_root(current, kind),
                Parent::Object(parent) => parent,
            };
            if let Some(node) = self.node_of(parent) {
                break self.below(node, parent, current);
            }
            self.placed[parent as usize] = current;
            current = parent;
        };
        loop {
            let child = std::mem::replace(&mut self.placed[current as usize], position.node);
            self.count(current, position);
            if current == object {
                return;
            }
            (position, current) = (self.below(position.node, current, child), child);
        }
    }

    /// Places an object under another holder than that of its shortest path, unless that path is needed for the holder.
    fn place_under(&mut self, holder: ObjectId, edge: Edge) {
        let parent = |&object: &ObjectId| match self.paths.tree.parent(object) {
            Parent::Object(parent) if self.node_of(object).is_none() => Some(parent),
            _ => None,
        };
        if self.node_of(edge.to).is_some()
            || std::iter::successors(Some(holder), parent).any(|it| it == edge.to)
        {
            return;
        }
        self.place(holder);
        let arrival = Arrival::Link(self.names.link(edge.link));
        let position = self.nodes.below(self.placed[holder as usize], arrival, self.target(edge.to));
        self.placed[edge.to as usize] = position.node;
        self.count(edge.to, position);
    }

    #[inline(always)]
    fn count(&mut self, object: ObjectId, Position { node, role }: Position) {
        let graph = &self.graph.heap.graph;
        let node = &mut self.nodes.list[node as usize];
        node.figures.objects += 1;
        node.figures.bytes += graph.size(object);
        if role != Role::Part {
            // The samples are spread over the instances: each power of two replaces the oldest of them.
            node.instances += 1;
            if node.instances.is_power_of_two() {
                node.samples[node.instances.ilog2() as usize % node.samples.len()] = Some(object);
            }
            node.chained += u64::from(role == Role::Chained);
            let class = graph.class(object);
            node.figures.classes += u64::from(self.graph.is_class_class(class));
            node.figures.loaders += u64::from(self.loader_classes.contains(class as usize));
        }
    }

    #[cold]
    fn of_root(&mut self, object: ObjectId, kind: RootKind) -> Position {
        let (parent, arrival) = match kind {
            RootKind::Thread => (HolderTree::TOP, Arrival::Thread(self.names.thread_pattern(object))),
            RootKind::Frame { thread, link } => {
                (self.of_root(thread, RootKind::Thread).node, Arrival::Link(self.names.link(link)))
            }
            RootKind::JniGlobal => (self.jni_globals(), Arrival::Contents(CollectionPart::Element)),
            kind => (HolderTree::TOP, Arrival::Root(kind)),
        };
        self.nodes.child(parent, arrival, Some(self.target(object)))
    }

    #[inline(always)]
    fn below(&mut self, node: NodeId, holder: ObjectId, object: ObjectId) -> Position {
        let reference = self.paths.tree.reference(self.graph, holder, object);
        let (link, class) = (reference.edge.link, self.graph.heap.graph.class(object));
        let index = (node as usize * 61 + link as usize * 7 + class as usize) % RECENT_COUNT;
        match self.recent[index] {
            Some((question, position)) if question == (node, link, class) => position,
            _ => self.work_out(node, reference, index),
        }
    }

    #[inline(never)]
    fn work_out(&mut self, node: NodeId, reference: Reference, recent_index: usize) -> Position {
        let (graph, Reference { holder, edge }) = (self.graph, reference);
        let (heap, class) = (graph.heap, graph.heap.graph.class(edge.to));
        if graph.collections.is_weak_entry_value(edge.link) {
            return self.of_weak_entry_value(node, reference);
        }
        if let Some(position) = self.in_cleanup_list(reference) {
            return position;
        }
        let is_text =
            heap.link(edge).kind == LinkKind::Field && heap.class_of(holder).name == "java.lang.String";
        let position = match graph.collections.part(edge.link, class) {
            _ if is_text => Position { node, role: Role::Part },
            // A library's map may keep the entries of one bucket in a further array.
            Some(CollectionPart::Element) if self.is_of_own_array_class(node, class) => {
                Position { node, role: Role::Part }
            }
            Some(CollectionPart::Internal) => Position { node, role: Role::Part },
            Some(part) => self.nodes.below(node, Arrival::Contents(part), self.target(edge.to)),
            None => self.nodes.below(node, Arrival::Link(self.names.link(edge.link)), self.target(edge.to)),
        };
        if !graph.is_class_class(class) && !self.reference_classes.contains(class as usize) {
            self.recent[recent_index] = Some(((node, edge.link, class), position));
        }
        position
    }

    fn is_of_own_array_class(&self, node: NodeId, class: ClassId) -> bool {
        let own = self.nodes.list[node as usize].target;
        own.is_some_and(|own| own.class == self.names.class(class))
            && self.graph.heap.classes[class].name.ends_with("[]")
    }

    /// The position of a record that only its list holds, or that another record leads to.
    fn in_cleanup_list(&mut self, Reference { holder, edge }: Reference) -> Option<Position> {
        let class = |object| self.graph.heap.graph.class(object) as usize;
        let list = self.cleanup_lists.iter().find(|list| list.records.contains(class(edge.to)))?;
        let target = self.target(edge.to);
        if !target.is_garbage && !list.records.contains(class(holder)) {
            return None;
        }
        let position = self.nodes.child(
            self.node_of(list.owner)?,
            Arrival::Link(self.names.link(list.field)),
            Some(target),
        );
        Some(if position.role == Role::Part {
            position
        } else {
            Position { role: Role::Chained, ..position }
        })
    }

    /// The values of one `ThreadLocal` are kept apart, under the name of the field that holds it.
    fn of_weak_entry_value(&mut self, node: NodeId, Reference { holder, edge }: Reference) -> Position {
        let heap = self.graph.heap;
        let key = self.referent(holder).map(|edge| edge.to);
        let living_key = key.filter(|&key| self.paths.surviving.contains(key));
        let thread_local = living_key.filter(|_| heap.class_of(holder).name == THREAD_LOCAL_ENTRY);
        let field = thread_local.and_then(|key| match self.paths.tree.parent(key) {
            Parent::Object(owner) => Some(self.paths.tree.reference(self.graph, owner, key).edge.link),
            Parent::Root(_) => None,
        });
        let arrival = match field.filter(|&link| heap.links[link as usize].declared_by.is_some()) {
            Some(link) => Arrival::ThreadLocal(self.names.link(link)),
            None => Arrival::Contents(CollectionPart::Value),
        };
        let is_garbage = key.is_some() && living_key.is_none();
        self.nodes.below(node, arrival, Target { is_garbage, ..self.target(edge.to) })
    }

    fn target(&self, object: ObjectId) -> Target {
        let (own_class, mirrored) = (self.graph.heap.graph.class(object), self.graph.mirrored(object));
        Target {
            class: self.names.class(mirrored.unwrap_or(own_class)),
            is_class: mirrored.is_some(),
            is_container: self.graph.collections.is_container(own_class),
            is_garbage: self.reference_classes.contains(own_class as usize) && self.awaits_collection(object),
        }
    }

    /// Whether a `Reference` has a dead referent, and somebody will take it away once the collector has noticed.
    ///
    /// One that has no queue does not count. Neither does one that the collector has put in its queue already, as
    /// behind a blocked finalizer. Those do pile up for ever.
    fn awaits_collection(&self, reference: ObjectId) -> bool {
        let heap = self.graph.heap;
        let is_dead = match self.referent(reference) {
            Some(edge) => !self.paths.surviving.contains(edge.to),
            // A source does not record the dead referent of a phantom reference.
            None => self.phantom_classes.contains(heap.graph.class(reference) as usize),
        };
        // In both of those cases, the JDK has a marker in this field.
        let is_queue = |&edge: &Edge| {
            heap.link(edge).name.as_deref() == Some("queue")
                && !heap.class_of(edge.to).name.ends_with("$Null")
        };
        is_dead && heap.graph.edges(reference).iter().any(is_queue)
    }
}
