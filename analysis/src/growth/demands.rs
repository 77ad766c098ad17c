//! The least gain that counts as growth. A smaller one could be chance. docs/growth.md has the table.

use super::series::{ENTRIES, INSTANCES, LOADERS, NATIVE_HANDLES, SIZE, Series};
use super::tree::Tree;
use super::trend::Demands;

/// The fewest new entries that count. Large things, threads and loaders count sooner, and tiny things later.
pub const ENTRY_DEMANDS: Demands = Demands { min_gain: 8, min_gain_in_test: 8, may_double: false };
pub const COSTLY_DEMANDS: Demands = Demands { min_gain: 3, min_gain_in_test: 8, may_double: false };
const TINY_DEMANDS: Demands = Demands { min_gain: 50, min_gain_in_test: 8, may_double: false };
/// What a node's own objects must gain in size, and what a whole subtree must, whose sum has more noise.
pub const OWN_SIZE_DEMANDS: Demands = Demands { min_gain: 16 << 10, min_gain_in_test: 128, may_double: true };
pub const SUBTREE_SIZE_DEMANDS: Demands =
    Demands { min_gain: 1 << 20, min_gain_in_test: 1024, may_double: false };
/// What a collection must gain in parts that hold no entry, such as empty nodes or wrappers around wrappers.
pub const OWN_OBJECT_DEMANDS: Demands = Demands { min_gain: 100, min_gain_in_test: 8, may_double: false };

/// What a library's data structure must gain in objects, if its parts are rebuilt and so have no steady lengths.
pub const STRUCTURE_DEMANDS: Demands = Demands { min_gain: 100, min_gain_in_test: 8, may_double: false };

/// From this gain in size, things are large.
const COSTLY_SIZE: i64 = 100 << 10;
/// Below this gain in size, things are tiny. A series with equal steps is hardly chance, so its things never count as
/// tiny, and count as large from this size.
const TINY_SIZE: i64 = 2 << 10;
/// Where nothing else comes and goes, things are large from this gain in size.
const QUIET_COSTLY_SIZE: i64 = 16 << 10;
/// The most that one of many collections is taken to vary in length, and one of many objects in size.
pub const LENGTH_VARIATION: i64 = 16;
pub const SIZE_VARIATION: i64 = 16 << 10;
/// The fewest objects whose sum drifts.
const MIN_DRIFTING: i64 = 4;

/// The demands on the entries of a node. Its `members` hold them.
pub fn for_entries(tree: &Tree<'_>, node: usize, members: &[usize]) -> Demands {
    let is_new = |&&child: &&usize| tree.nodes[child].is_entry() && tree.gain(child, INSTANCES) > 0;
    let gain =
        |metric| tree.children[node].iter().filter(is_new).map(|&it| tree.gain(it, metric)).sum::<i64>();
    let size = members.iter().map(|&member| tree.gain(member, SIZE)).sum::<i64>();
    let is_regular = is_regular(&tree.series(node, ENTRIES));
    // Several collections may be those of the requests that are being served, which vary more than one does.
    let is_busy = tree.is_busy(node);
    let are_several = is_busy && tree.nodes[node].figures.latest().instances > 1;
    let costly_size = match (is_regular, is_busy) {
        (true, _) => TINY_SIZE,
        (_, false) => QUIET_COSTLY_SIZE,
        (_, true) => COSTLY_SIZE,
    };
    let handles = gain(NATIVE_HANDLES);
    if gain(SIZE) >= costly_size
        || gain(LOADERS).max(if is_busy { 0 } else { handles }) >= COSTLY_DEMANDS.min_gain
    {
        COSTLY_DEMANDS
    } else if (size < TINY_SIZE || are_several) && !is_regular && handles < ENTRY_DEMANDS.min_gain {
        TINY_DEMANDS
    } else {
        ENTRY_DEMANDS
    }
}

/// Whether the gain of a `series` could be chance. The series is a sum over the objects of a busy node. Such a sum goes
/// up and down as a cache replaces the objects, or as requests begin and end. It does so by about the square root of
/// their number, times what one object varies.
///
/// One object is taken to vary by its average figure, and by `variation` at most. Local variables have no such bound,
/// since they are all new in each capture.
pub fn could_be_drift(tree: &Tree<'_>, node: usize, series: &Series, variation: i64) -> bool {
    let instances = tree.series(node, INSTANCES).0;
    let Some(first) = instances.iter().position(|&count| count > 0) else { return false };
    let is_local = tree.upwards(node).any(|node| tree.nodes[node].is_local());
    let average = (series.0[first] / instances[first]).max(1);
    let variation = if is_local { average.saturating_mul(2) } else { average.min(variation) };
    let gain = series.0[series.0.len() - 1] - series.0[first];
    let is_exact = series.0.len() > 3 && is_regular(series);
    tree.is_busy(node)
        && instances[first] >= MIN_DRIFTING
        && gain < variation.saturating_mul(2 * instances[first].isqrt())
        && !is_exact
}

/// Whether a busy collection could be a list of the running requests, which is a little longer by chance.
pub fn could_be_in_flight(tree: &Tree<'_>, node: usize, entries: &Series) -> bool {
    let drift = (2 * entries.0[0].max(0).isqrt()).min(TINY_DEMANDS.min_gain);
    // Some queues link large arrays. Each array counts as one entry, so the size must be nearly the same too.
    let size = tree.series(node, SIZE);
    tree.is_busy(node) && entries.gain() < drift && 2 * size.gain() < size.0[0] && !is_regular(entries)
}

/// Whether a node's `series` has grown only because the node has more objects of the same size as before, and those
/// objects are no leak.
///
/// They are no leak if they came with the entries of a collection above, since that collection has been judged
/// already. They are none either if only a few have come, as when a pool has lent out some more.
pub fn follows_no_leak(tree: &Tree<'_>, node: usize, series: &Series) -> bool {
    let instances = tree.series(node, INSTANCES).0;
    let Some(first) = instances.iter().position(|&count| count > 0) else { return false };
    let last = instances.len() - 1;
    let explained = (instances[last] - instances[first]).saturating_mul(series.0[first]) / instances[first];
    let rest = (series.0[last] - series.0[first]).abs_diff(explained);
    if explained <= 0 || rest >= explained as u64 / 4 {
        return false;
    }
    let top = tree.upwards(node).take_while(|&it| tree.gain(it, INSTANCES) > 0).last().unwrap_or(node);
    let demands = if tree.gain(top, SIZE) >= COSTLY_SIZE { COSTLY_DEMANDS } else { ENTRY_DEMANDS };
    let is_counted = |it: usize| tree.nodes[it].is_entry() && tree.gain(tree.nodes[it].parent, ENTRIES) > 0;
    tree.upwards(node).take_while(|&it| it != tree.nodes[top].parent).any(is_counted)
        || tree.gain(top, INSTANCES) < demands.min_gain
        || could_be_drift(tree, top, &tree.series(top, INSTANCES), 1)
}

/// Whether each interval has added exactly as many. Two small steps can be equal by chance.
fn is_regular(series: &Series) -> bool {
    let steps: Vec<_> = series.steps().collect();
    steps.iter().all(|&step| step == steps[0]) && (steps.len() > 2 || steps[0] >= ENTRY_DEMANDS.min_gain)
}
