//! A series of captures, in bounded memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use heapsets_formats::report::{CaptureInfo, Growth, HeldAllocations, Holders};
use rustc_hash::FxHashMap;

use super::demands::ENTRY_DEMANDS;
use super::matching::{match_nodes, take_over};
use super::node::{Name, Node};
use super::round_trend::ByRuns;
use super::series::{Changes, ENTRIES, Figures};
use super::tree::{ThreadGroup, ThreadKey, Tree};
use super::trend::Axis;
use super::{entry, merging, places};

/// A node that is gone is remembered for this many captures. A queue that was empty for a moment is no new one.
const CAPTURES_REMEMBERED: u32 = 6;

/// The trees of holders of one JVM over time.
///
/// It keeps one tree, and for each node the captures in which its figures changed.
#[derive(Debug)]
pub struct History {
    max_captures: usize,
    captures: Vec<CaptureInfo>,
    /// For each of the `captures`, how many were added before it.
    numbers: Vec<u32>,
    /// The nodes of the newest tree in its order, and then those that are gone.
    nodes: Vec<Node>,
    /// How many nodes the newest tree has.
    present: usize,
    threads: BTreeMap<ThreadKey, ThreadGroup>,
    /// The names in use, each with the number of objects of that class in the whole heap.
    names: FxHashMap<Name, Changes<u64>>,
    /// Those of the newest tree.
    allocations: Option<HeldAllocations>,
}

impl History {
    /// An empty series. Once it has more than `max_captures`, it thins them out evenly. The first and the last
    /// always stay.
    pub fn new(max_captures: usize) -> Self {
        Self {
            max_captures: max_captures.max(2),
            captures: Vec::new(),
            numbers: Vec::new(),
            nodes: Vec::new(),
            present: 0,
            threads: BTreeMap::new(),
            names: FxHashMap::default(),
            allocations: None,
        }
    }

    /// Adds a capture that is later than all the others.
    pub fn add(&mut self, capture: CaptureInfo, holders: &Holders) {
        let number = self.numbers.last().map_or(0, |last| last + 1);
        self.captures.push(capture);
        self.numbers.push(number);
        self.add_nodes(number, holders);
        self.add_threads(number, holders);
        self.allocations.clone_from(&holders.allocations);
        self.names.retain(|name, _| Arc::strong_count(name) > 1);
        if self.captures.len() > self.max_captures {
            self.thin_out();
        }
    }

    /// The captures that it keeps, the oldest first.
    pub fn captures(&self) -> &[CaptureInfo] {
        &self.captures
    }

    /// The number of nodes in the newest tree. The memory that [`Self::growth`] takes is proportional to it.
    pub fn newest_nodes(&self) -> usize {
        self.present
    }

    /// What has grown, the likeliest leak first. Each series has one figure for each of [`Self::captures`].
    pub fn growth(&self) -> Vec<Growth> {
        self.growth_along(Axis::new(&self.numbers, &self.captures))
    }

    /// The same for a test. `runs` says how often its scenario had run, for each capture that was ever added.
    pub(super) fn growth_by_runs(&self, runs: &[u64]) -> Vec<Growth> {
        self.growth_along(Axis::of_runs(self.kept(runs)))
    }

    /// Whether the length of some collection goes up and down in such a test.
    pub(super) fn has_fluctuation(&self, runs: &[u64]) -> bool {
        let runs = &self.kept(runs);
        let changed =
            self.nodes[..self.present].iter().filter(|node| node.figures.last_change() > self.numbers[0]);
        let mut lengths = changed.map(|node| node.figures.series(&self.numbers, ENTRIES));
        lengths.any(|series| ByRuns { series: &series, runs }.fluctuates(ENTRY_DEMANDS.min_gain_in_test))
    }

    fn kept(&self, runs: &[u64]) -> Vec<u64> {
        self.numbers.iter().map(|&number| runs[number as usize]).collect()
    }

    fn growth_along(&self, axis: Axis) -> Vec<Growth> {
        if self.captures.len() < 2 || self.present == 0 {
            return Vec::new();
        }
        let tree = Tree::new(&self.nodes, self.present, &self.threads, &self.names, &self.numbers, axis);
        let places = places::find(&tree);
        entry::describe_all(&tree, &places, &merging::merge(&tree, &places), self.allocations.as_ref())
    }

    fn add_nodes(&mut self, number: u32, holders: &Holders) {
        let names: Vec<_> = holders.names.iter().map(|name| self.intern(name)).collect();
        for (name, &total) in names.iter().zip(&holders.totals) {
            self.names.entry(Arc::clone(name)).or_default().set(number, total.min(u32::MAX.into()));
        }
        let mut nodes: Vec<_> = holders.nodes.iter().map(|row| Node::new(row, &names)).collect();
        holders.values.iter().for_each(|held| nodes[held.node].values.clone_from(&held.values));
        let matches = match_nodes(&self.nodes, self.present, &nodes, &holders.nodes);
        let mut new_indices = take_over(&mut self.nodes, &mut nodes, &matches);
        nodes
            .iter_mut()
            .zip(&holders.nodes)
            .for_each(|(node, row)| node.figures.set(number, Figures::of(row)));
        self.present = nodes.len();
        // A parent comes before its children, here too.
        for (old, mut node) in std::mem::take(&mut self.nodes).into_iter().enumerate() {
            let (None, Some(parent)) = (new_indices[old], new_indices[node.parent]) else { continue };
            node.figures.set(number, Figures::default());
            if number - node.figures.last_change() < CAPTURES_REMEMBERED {
                new_indices[old] = Some(nodes.len());
                nodes.push(Node { parent, shared_with: 0, values: Vec::new(), ..node });
            }
        }
        nodes.shrink_to_fit();
        self.nodes = nodes;
    }

    /// A group of threads may be spread over several nodes. It belongs to the one that has the most.
    fn add_threads(&mut self, number: u32, holders: &Holders) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for it in &holders.threads {
            let key = ThreadKey { name: it.name.clone(), frame: it.frame.clone(), is_virtual: it.is_virtual };
            groups.entry(key).or_default().push((u32::try_from(it.count).unwrap_or(u32::MAX), it.node));
        }
        self.threads.retain(|key, group| {
            if !groups.contains_key(key) {
                group.node = 0;
                group.counts.set(number, 0);
            }
            group.counts.latest() > 0 || number - group.counts.last_change() < CAPTURES_REMEMBERED
        });
        for (key, parts) in groups {
            let group =
                self.threads.entry(key).or_insert(ThreadGroup { node: 0, counts: Changes::default() });
            group.node = parts.iter().max().map_or(0, |&(_, node)| node);
            group.counts.set(number, parts.iter().map(|&(count, _)| u64::from(count)).sum());
        }
    }

    /// Drops the capture whose neighbours are nearest to each other. Among equals it is the oldest.
    fn thin_out(&mut self) {
        let numbers = &self.numbers;
        let Some(index) = (1..numbers.len() - 1).min_by_key(|&index| numbers[index + 1] - numbers[index - 1])
        else {
            return;
        };
        let (number, next) = (numbers[index], numbers[index + 1]);
        self.nodes.iter_mut().for_each(|node| node.figures.forget(number, next));
        self.threads.values_mut().for_each(|group| group.counts.forget(number, next));
        self.names.values_mut().for_each(|totals| totals.forget(number, next));
        self.numbers.remove(index);
        self.captures.remove(index);
    }

    fn intern(&mut self, name: &str) -> Name {
        self.names.get_key_value(name).map(|(name, _)| Arc::clone(name)).unwrap_or_else(|| {
            let name = Name::from(name);
            self.names.insert(Arc::clone(&name), Changes::default());
            name
        })
    }
}
