//! Turns the engine's tree of holders, which has ids, into the report's, which has names.

use std::cmp::Reverse;
use std::sync::Arc;

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::explain::holders::{Arrival, HolderTree, Node, Target};
use heapsets_engine::explain::values::describe;
use heapsets_engine::heap::jdk::CollectionPart;
use heapsets_engine::heap::{AllocationOrigin, Heap, LinkId, LinkKind, ObjectId, Snapshot, Strength, jdk};
use heapsets_engine::memory;
use heapsets_formats::report::{HeldAllocations, HeldSite, HeldThreads, HeldValues, HolderNode, Holders};
use rustc_hash::FxHashMap;

use crate::allocation_sites::{Samples, by_site};
use crate::memory::max_holder_nodes;
use crate::query::Query;

/// Only the contents of a collection with at least this many entries get values.
const MIN_ENTRIES_FOR_VALUES: u64 = 8;
/// The most allocation sites of one node, and of the whole tree.
const MAX_SITES_OF_NODE: usize = 5;
const MAX_SITES: usize = 5000;

/// Returns the holders, and the evaluator that has found their paths.
pub fn search<'a>(snapshot: &'a Snapshot, query: &Query<'_>) -> (Holders, Evaluator<'a>) {
    let heap = snapshot.heap();
    let (tree, evaluator) =
        HolderTree::search(snapshot, max_holder_nodes(&heap.graph, query.memory_limit), query.holders_within);
    let mut table = NameTable {
        heap,
        indices: FxHashMap::from_iter([(String::new(), 0)]),
        patterns: FxHashMap::default(),
    };
    let nodes = memory::collect(tree.nodes.iter().map(|node| table.node(&tree, node)));
    let mut totals = vec![0; table.indices.len()];
    for (node, row) in tree.nodes.iter().zip(&nodes) {
        totals[row.class as usize] = node.target.map_or(0, |target| tree.class_totals[target.class as usize]);
    }
    let mut names = Vec::from_iter(table.indices);
    names.sort_unstable_by_key(|&(_, index)| index);
    let threads = tree.threads.iter().map(|group| HeldThreads {
        node: group.node as usize,
        name: tree.thread_patterns[group.pattern as usize].clone(),
        frame: group.waits_in.and_then(|link| heap.links[link as usize].name.clone()),
        is_virtual: group.is_virtual,
        count: group.count,
    });
    let holders = Holders {
        min_bytes: tree.min_bytes,
        names: names.into_iter().map(|(name, _)| name).collect(),
        totals,
        nodes,
        threads: memory::collect(threads),
        values: if query.values { values(snapshot, &tree) } else { Vec::new() },
        allocations: snapshot.allocations().map(|all| allocations(all, &tree)),
    };
    (holders, evaluator)
}

fn allocations(all: &[(ObjectId, AllocationOrigin)], tree: &HolderTree) -> HeldAllocations {
    let mut placed = memory::collect(tree.allocations.iter());
    placed.sort_unstable_by_key(|it| (it.node, it.number));
    let mut sites =
        memory::collect(placed.chunk_by(|one, other| one.node == other.node).flat_map(|of_node| {
            let samples = of_node.iter().map(|it| Samples {
                frames: &all[it.number].1.stack,
                count: 1,
                objects: it.objects,
            });
            by_site(samples).into_iter().take(MAX_SITES_OF_NODE).map(|site| (of_node[0].node, site))
        }));
    sites.sort_by_key(|(_, site)| Reverse(site.count));
    sites.truncate(MAX_SITES);
    let (mut frames, mut indices) = (Vec::new(), FxHashMap::default());
    let mut index = |frame| {
        *indices.entry(frame).or_insert_with_key(|frame: &&Arc<str>| {
            frames.push(frame.to_string());
            frames.len() as u64 - 1
        })
    };
    let sites = memory::collect(sites.iter().map(|(node, site)| HeldSite {
        node: *node as usize,
        objects: site.rounded_objects(),
        samples: site.count,
        frames: site.frames.iter().map(&mut index).collect(),
    }));
    HeldAllocations { frames, sites }
}

fn values(snapshot: &Snapshot, tree: &HolderTree) -> Vec<HeldValues> {
    let is_entry = |(_, node): &(usize, &Node)| {
        (matches!(node.arrival, Arrival::Contents(_)) || node.chained > 0)
            && tree.nodes[node.parent as usize].entries >= MIN_ENTRIES_FOR_VALUES
    };
    let described = tree.nodes.iter().enumerate().filter(is_entry).map(|(index, node)| {
        let mut values =
            Vec::from_iter(node.samples.iter().filter_map(|&sample| describe(snapshot, sample?)));
        values.sort_unstable();
        values.dedup();
        HeldValues { node: index, values }
    });
    memory::collect(described.filter(|held| !held.values.is_empty()))
}

struct NameTable<'a> {
    heap: &'a Heap,
    indices: FxHashMap<String, u64>,
    /// For the name of a class or a field, the index of its pattern.
    patterns: FxHashMap<&'a str, u64>,
}

/// The indices of the names of a link.
#[derive(Default)]
struct LinkNames {
    kind: u64,
    owner: u64,
    name: u64,
}

impl<'a> NameTable<'a> {
    fn node(&mut self, tree: &HolderTree, node: &Node) -> HolderNode {
        let LinkNames { kind, owner, name } = match node.arrival {
            Arrival::Root(kind) => LinkNames { kind: self.index(kind.name()), ..LinkNames::default() },
            Arrival::Thread(pattern) => {
                let name = self.index(&tree.thread_patterns[pattern as usize]);
                LinkNames { kind: self.index("thread"), owner: 0, name }
            }
            Arrival::Link(link) => self.link(link),
            Arrival::Contents(part) => LinkNames { kind: self.index(part.name()), ..LinkNames::default() },
            Arrival::Shared { part, field } => LinkNames {
                kind: self.index(part.map_or("followed", CollectionPart::name)),
                ..field.map(|link| self.link(link)).unwrap_or_default()
            },
            Arrival::ThreadLocal(link) => LinkNames { kind: self.index("thread-local"), ..self.link(link) },
        };
        let chain = node.chain_link.map(|link| self.link(link)).unwrap_or_default();
        let is_soft = matches!(node.arrival, Arrival::Link(link) if self.heap.links[link as usize].strength == Strength::Soft);
        let marks = [
            (HolderNode::IS_CLASS, node.target.is_some_and(|it| it.is_class)),
            (HolderNode::IS_CONTAINER, node.target.is_none_or(|it| it.is_container)),
            (HolderNode::IS_GARBAGE, node.target.is_some_and(|it| it.is_garbage)),
            (HolderNode::IS_SOFT, is_soft),
            (HolderNode::IS_SHARED, matches!(node.arrival, Arrival::Shared { .. })),
        ];
        HolderNode {
            parent: node.parent.into(),
            kind,
            owner,
            name,
            class: self.class(node.target),
            marks: marks.into_iter().filter(|&(_, is_set)| is_set).map(|(mark, _)| mark).sum(),
            instances: node.instances,
            objects: node.figures.objects,
            bytes: node.figures.bytes,
            entries: node.entries,
            shared_with: node.shared_with.into(),
            classes: node.figures.classes,
            loaders: node.figures.loaders,
            native_handles: node.figures.native_handles,
            native_bytes: node.figures.native_bytes,
            chained: node.chained,
            chain_owner: chain.owner,
            chain_name: chain.name,
        }
    }

    fn link(&mut self, link: LinkId) -> LinkNames {
        let (heap, link) = (self.heap, &self.heap.links[link as usize]);
        let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
        let name = link.name.as_deref().unwrap_or_default();
        if jdk::is_loader_field(owner, name) {
            return LinkNames { kind: self.index(LinkKind::Loader.name()), ..LinkNames::default() };
        }
        // A method's name starts with that of its class. Scala has `$$` in the names of ordinary fields.
        let name = if link.declared_by.is_some() { self.index(name) } else { self.pattern(name) };
        LinkNames { kind: self.index(link.kind.name()), owner: self.pattern(owner), name }
    }

    fn class(&mut self, target: Option<Target>) -> u64 {
        let heap = self.heap;
        target.map_or(0, |target| self.pattern(&heap.classes[target.class].name))
    }

    fn pattern(&mut self, name: &'a str) -> u64 {
        self.patterns.get(name).copied().unwrap_or_else(|| {
            let index = self.index(&jdk::class_pattern(name));
            self.patterns.insert(name, index);
            index
        })
    }

    fn index(&mut self, name: &str) -> u64 {
        self.indices.get(name).copied().unwrap_or_else(|| {
            let index = self.indices.len() as u64;
            self.indices.insert(name.to_owned(), index);
            index
        })
    }
}
