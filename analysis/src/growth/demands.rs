//! How much a place must gain before chance is no explanation. docs/growth.md has the table.

use super::series::{ENTRIES, INSTANCES, LOADERS, NATIVE_HANDLES, SIZE, Series};
use super::tree::Tree;
use super::trend::Demands;

/// The fewest new entries that count. Large things, threads and loaders count sooner, and tiny things later.
pub const ENTRY_DEMANDS: Demands = Demands { min_gain: 8, may_double: false };
pub const COSTLY_DEMANDS: Demands = Demands { min_gain: 3, may_double: false };
const TINY_DEMANDS: Demands = Demands { min_gain: 50, may_double: false };
/// What a node's own objects must gain in size, and what a whole subtree must, whose sum has more noise.
pub const OWN_SIZE_DEMANDS: Demands = Demands { min_gain: 16 << 10, may_double: true };
pub const SUBTREE_SIZE_DEMANDS: Demands = Demands { min_gain: 1 << 20, may_double: false };
/// What a collection must gain in parts that hold no entry, such as empty nodes or wrappers around wrappers.
pub const OWN_OBJECT_DEMANDS: Demands = Demands { min_gain: 100, may_double: false };

/// From this gain in size, things are large.
const COSTLY_SIZE: i64 = 100 << 10;
/// Below this gain in size they are tiny. If each interval has added exactly as many, chance is no explanation: then
/// they are not tiny, and are large from this size.
const TINY_SIZE: i64 = 2 << 10;
/// The most that one of many collections is taken to vary in length.
const MAX_VARIATION: i64 = 16;

/// The demands on the entries of a node. Its `members` hold them.
pub fn for_entries(tree: &Tree<'_>, node: usize, members: &[usize]) -> Demands {
    let is_new = |&&child: &&usize| tree.nodes[child].is_entry() && tree.gain(child, INSTANCES) > 0;
    let gain =
        |metric| tree.children[node].iter().filter(is_new).map(|&it| tree.gain(it, metric)).sum::<i64>();
    let size = members.iter().map(|&member| tree.gain(member, SIZE)).sum::<i64>();
    let is_regular = is_regular(&tree.series(node, ENTRIES));
    // Several collections may be those of the requests that are being served, which vary more than one does.
    let are_several = tree.nodes[node].figures.latest().instances > 1;
    let costly_size = if is_regular { TINY_SIZE } else { COSTLY_SIZE };
    if gain(SIZE) >= costly_size || gain(LOADERS) >= COSTLY_DEMANDS.min_gain {
        COSTLY_DEMANDS
    } else if (size < TINY_SIZE || are_several)
        && !is_regular
        && gain(NATIVE_HANDLES) < ENTRY_DEMANDS.min_gain
    {
        TINY_DEMANDS
    } else {
        ENTRY_DEMANDS
    }
}

/// Whether a node's entries have gained no more than the lengths of so many collections drift by chance, as when a
/// cache replaces them. That drift goes with the square root of their number.
pub fn could_be_drift(tree: &Tree<'_>, node: usize) -> bool {
    let (entries, collections) = (tree.series(node, ENTRIES), tree.series(node, INSTANCES).0[0]);
    let variation = entries.0[0].checked_div(collections).unwrap_or(0).clamp(1, MAX_VARIATION);
    let is_exact = entries.0.len() > 3 && is_regular(&entries);
    collections >= 4 && entries.gain() < 2 * variation * collections.isqrt() && !is_exact
}

/// Whether a node's `series` has grown only because the node has a few more objects, each like those before. Then
/// those objects are what accumulates, and they are too few: a pool lends out and takes back as many.
pub fn are_only_a_few_more(tree: &Tree<'_>, node: usize, series: &Series) -> bool {
    let instances = tree.series(node, INSTANCES);
    let Some(first) = instances.0.iter().position(|&count| count > 0) else { return false };
    let last = series.0.len() - 1;
    let explained =
        (instances.0[last] - instances.0[first]).saturating_mul(series.0[first]) / instances.0[first];
    let rest = (series.0[last] - series.0[first]).abs_diff(explained);
    let demands = if tree.gain(node, SIZE) >= COSTLY_SIZE { COSTLY_DEMANDS } else { ENTRY_DEMANDS };
    explained > 0 && rest < explained as u64 / 4 && instances.gain() < demands.min_gain
}

/// Whether each interval has added exactly as many. Two small steps can be equal by chance.
fn is_regular(series: &Series) -> bool {
    let steps: Vec<_> = series.steps().collect();
    steps.iter().all(|&step| step == steps[0]) && (steps.len() > 2 || steps[0] >= ENTRY_DEMANDS.min_gain)
}
