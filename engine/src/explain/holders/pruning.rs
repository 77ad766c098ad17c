//! Adds up the subtrees, and leaves out the smallest. What a node that is left out holds still counts for its parent.
//!
//! The limit is a fixed size and not a share of the heap, because a young leak has only a few kilobytes.

use super::tree::{Arrival, HolderTree, Node, NodeId};
use crate::memory;

/// A subtree of this size is kept, unless the tree has too many nodes.
pub const MIN_BYTES: u64 = 1024;
/// The same for the tree of one set. A test repeats its scenario only a few hundred times.
pub const MIN_BYTES_IN_FOCUS: u64 = 128;
/// An entry or an instance weighs this much, so that a list of four is kept however small its elements are.
const ENTRY_WEIGHT: u64 = MIN_BYTES / 4;
/// The most nodes that are kept. In JSON, each takes about 60 bytes.
const MAX_KEPT: usize = 60_000;

/// Takes a tree in which each node has only the figures of its own objects, and the totals of the classes are zero.
/// Its `min_bytes` is the least limit.
pub fn prune(whole: HolderTree) -> HolderTree {
    let HolderTree { mut nodes, mut class_totals, mut threads, mut allocations, thread_patterns, min_bytes } =
        whole;
    for node in nodes.iter().filter(|node| !matches!(node.arrival, Arrival::Shared { .. })) {
        node.target.filter(|it| !it.is_class).inspect(|it| class_totals[it.class as usize] += node.instances);
    }
    // No node weighs more than its parent, so the parent of a kept node is kept too.
    let mut weights = memory::filled(nodes.len(), 0_u64);
    threads.iter().for_each(|group| weights[group.node as usize] += group.count * MIN_BYTES);
    for index in (1..nodes.len()).rev() {
        let Node { parent, instances, entries, figures, .. } = nodes[index];
        let size =
            figures.bytes + figures.native_bytes + (figures.native_handles + figures.loaders) * MIN_BYTES;
        // A field that each instance of the parent has says nothing new by its number of instances.
        let is_counted = !matches!(nodes[index].arrival, Arrival::Link(_)) || nodes[index].chained > 0;
        let count = entries.max(if is_counted { instances } else { 0 });
        weights[index] = weights[index].max(size).max(count * ENTRY_WEIGHT);
        weights[parent as usize] = weights[parent as usize].max(weights[index]);
        nodes[parent as usize].figures.add(figures);
    }
    weights[HolderTree::TOP as usize] = u64::MAX;
    let mut ranking = memory::collect(weights.iter().copied().filter(|&weight| weight >= min_bytes));
    let min_bytes = match ranking.len().checked_sub(MAX_KEPT + 1) {
        Some(too_many) => *ranking.select_nth_unstable(too_many).1 + 1,
        None => min_bytes,
    };

    let is_kept = |node: NodeId| weights[node as usize] >= min_bytes;
    // A list that has the same small object many times shares nothing with the kept node above that object.
    for index in 0..nodes.len() {
        let Node { instances: references, shared_with, .. } = nodes[index];
        if !is_kept(shared_with) && references > 2 * nodes[shared_with as usize].figures.objects {
            nodes[index].shared_with = HolderTree::TOP;
        }
    }
    // A node that is left out gets the new id of the nearest kept node above it.
    let (mut new_ids, mut kept_count) = (memory::with_capacity::<NodeId>(nodes.len()), 0);
    for (node, id) in nodes.iter().zip(0..) {
        new_ids.push(if is_kept(id) { kept_count } else { new_ids[node.parent as usize] });
        kept_count += NodeId::from(is_kept(id));
    }
    let renumbered = |(mut node, _): (Node, NodeId)| {
        node.parent = new_ids[node.parent as usize];
        node.shared_with = new_ids[node.shared_with as usize];
        node
    };
    let nodes = memory::collect(nodes.into_iter().zip(0..).filter(|&(_, id)| is_kept(id)).map(renumbered));
    threads.iter_mut().for_each(|group| group.node = new_ids[group.node as usize]);
    allocations.iter_mut().for_each(|it| it.node = new_ids[it.node as usize]);
    HolderTree { nodes, class_totals, threads, allocations, thread_patterns, min_bytes }
}
