//! The newest tree of a history, with the series of each node.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::node::{Name, Node};
use super::series::{Changes, ENTRIES, INSTANCES, Metric, SIZE, Series};
use super::trend::Axis;

/// The subtrees of so many ancestors count as near a node.
const NEAR: usize = 3;

/// What the threads of a group have in common.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ThreadKey {
    pub name: String,
    pub frame: Option<String>,
    pub is_virtual: bool,
}

#[derive(Debug)]
pub struct ThreadGroup {
    /// The node of most of the threads, or zero if none is left.
    pub node: usize,
    pub counts: Changes<u64>,
}

pub struct Tree<'a> {
    /// The nodes of the newest tree, and then those that are gone.
    pub nodes: &'a [Node],
    pub threads: &'a BTreeMap<ThreadKey, ThreadGroup>,
    /// The objects of each class in the whole heap. They are zero in a capture whose tree has no node of the class.
    pub totals: &'a FxHashMap<Name, Changes<u64>>,
    pub numbers: &'a [u32],
    pub axis: Axis,
    /// For each node of the newest tree, its children in that tree.
    pub children: Vec<Vec<usize>>,
    /// For each node, whether anything in its subtree has ever got fewer or smaller.
    has_fallen: Vec<bool>,
}

impl<'a> Tree<'a> {
    pub fn new(
        nodes: &'a [Node],
        present: usize,
        threads: &'a BTreeMap<ThreadKey, ThreadGroup>,
        totals: &'a FxHashMap<Name, Changes<u64>>,
        numbers: &'a [u32],
        axis: Axis,
    ) -> Self {
        let mut children = vec![Vec::new(); present];
        (1..present).for_each(|index| children[nodes[index].parent].push(index));
        let has_fallen = vec![false; nodes.len()];
        let mut tree = Self { nodes, threads, totals, numbers, axis, children, has_fallen };
        for node in (1..nodes.len()).rev() {
            let falls = |metric| tree.series(node, metric).steps().any(|step| step < 0);
            if tree.has_fallen[node]
                || tree.has_changed(node) && [INSTANCES, ENTRIES, SIZE].into_iter().any(falls)
            {
                (tree.has_fallen[node], tree.has_fallen[nodes[node].parent]) = (true, true);
            }
        }
        tree
    }

    /// Whether things come and go near a node. Then it may also gain by chance. A test has enough captures to
    /// rule that out.
    pub fn is_busy(&self, node: usize) -> bool {
        !self.axis.is_of_test() && self.upwards(node).take(NEAR + 1).any(|node| self.has_fallen[node])
    }

    /// The nodes of the newest tree whose figures have ever changed, the parents first.
    pub fn changed(&self) -> impl DoubleEndedIterator<Item = usize> {
        (1..self.children.len()).filter(|&node| self.has_changed(node))
    }

    pub fn has_changed(&self, node: usize) -> bool {
        self.nodes[node].figures.last_change() > self.numbers[0]
    }

    pub fn series(&self, node: usize, metric: Metric) -> Series {
        self.nodes[node].figures.series(self.numbers, metric)
    }

    pub fn gain(&self, node: usize, metric: Metric) -> i64 {
        let ends = [self.numbers[0], self.numbers[self.numbers.len() - 1]];
        self.nodes[node].figures.series(&ends, metric).gain()
    }

    pub fn sum(&self, series: impl IntoIterator<Item = Series>) -> Series {
        series.into_iter().fold(Series(vec![0; self.numbers.len()]), |sum, next| sum + next)
    }

    /// A node, its parent and so on, without the top.
    pub fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent)).take_while(|&node| node != 0)
    }

    /// Whether a node's objects are the JVM's records of linked code, or the literals and method handles in those.
    /// They fill as the code first runs, and no further.
    pub fn is_of_linked_code(&self, node: usize) -> bool {
        let mut nodes = self.upwards(node).map(|node| &self.nodes[node]);
        nodes.find(|node| node.is_of_jvm() || !node.could_be_constant()).is_some_and(Node::is_of_jvm)
    }

    /// The child that has gained the most, if any has gained.
    pub fn fastest_child(&self, node: usize, metric: Metric) -> Option<usize> {
        self.fastest(self.children[node].iter().copied(), metric)
    }

    pub fn fastest(&self, nodes: impl Iterator<Item = usize>, metric: Metric) -> Option<usize> {
        let gains = nodes.map(|node| (self.gain(node, metric), node));
        gains.max().filter(|&(gain, _)| gain > 0).map(|(_, node)| node)
    }
}
