//! Finds each node of a new tree among the nodes of the trees before it.
//!
//! Most have the same path. But a shortest path can change while its objects stay: one new reference to a service
//! moves all that the service holds. So a node that is new takes over one of its class that has just gone.
//!
//! ```text
//! before                                   now
//! Context ─ beans[…] → Prices              Thread ─ task → Prices         takes over the node that has gone
//!                      └ listeners                         └ listeners    has the same path from there
//! ```

use heapsets_formats::report::HolderNode;
use rustc_hash::FxHashMap;

use super::node::{Label, Node, is_of_jdk};
use super::series::Direction;

/// Any program has many lists and strings. Such a node is taken for one that has moved only if it has at least this
/// many objects, and has grown by no more than [`MAX_GROWTH_FACTOR`].
const MIN_COMMON_OBJECTS: u64 = 16;
const MAX_GROWTH_FACTOR: u64 = 4;

/// For each `new` node, the index of its `old` one. The first `present` of those were in the capture before.
/// `rows` have the figures of the new ones.
pub fn match_nodes(old: &[Node], present: usize, new: &[Node], rows: &[HolderNode]) -> Vec<Option<usize>> {
    // Of two nodes with one path, the one that was there last comes first, and wins.
    let paths = old.iter().enumerate().skip(1).rev().map(|(index, node)| ((node.parent, &node.label), index));
    let by_path: FxHashMap<(usize, &Label), usize> = paths.collect();
    let top = (!old.is_empty()).then_some(0);
    let follow =
        |matches: &[Option<usize>], node: &Node| by_path.get(&(matches[node.parent]?, &node.label)).copied();

    let mut is_taken = vec![false; old.len()];
    let mut matches = vec![top];
    for node in new.iter().skip(1) {
        let same = follow(&matches, node).filter(|&it| it < present && !is_taken[it]);
        same.inspect(|&it| is_taken[it] = true);
        matches.push(same);
    }
    let mut gone = FxHashMap::<_, Vec<usize>>::default();
    let mut gone_fields = FxHashMap::default();
    for index in (1..present).filter(|&index| !is_taken[index]) {
        if old[index].is_field() && old[index].figures.latest().instances == 1 {
            gone_fields.insert((old[index].parent, &old[index].label.field), index);
        }
        gone.entry(kind_of(&old[index])).or_default().push(index);
    }

    // A class of the program tells better which node has moved than a list or an array does. So the first round
    // matches those nodes and the paths below them, and the second round matches the rest.
    for takes_common in [false, true] {
        for (index, (node, row)) in new.iter().zip(rows).enumerate().skip(1) {
            if matches[index].is_some() {
                continue;
            }
            let same = follow(&matches, node).filter(|&it| !is_taken[it]);
            let has_turn = takes_common || !is_common(node);
            let moved = || {
                let candidates = gone.get(&kind_of(node)).filter(|_| has_turn)?;
                let objects = |it: usize| u64::from(old[it].figures.latest().objects);
                let is_likely = |&it: &usize| !is_taken[it] && could_be(node, row.objects, objects(it));
                let difference = |&it: &usize| {
                    (old[it].label.field != node.label.field, objects(it).abs_diff(row.objects))
                };
                candidates.iter().copied().filter(is_likely).min_by_key(difference)
            };
            // A field may hold an object of another class now, as when an empty list gives way to a real one.
            let replaced = || {
                let it = *gone_fields.get(&(matches[node.parent]?, &node.label.field))?;
                (takes_common && node.is_field() && row.instances == 1 && !is_taken[it]).then_some(it)
            };
            // A node that was gone in the capture before can come back at its old path.
            let back = same.filter(|_| has_turn);
            matches[index] = same.filter(|&it| it < present).or_else(moved).or_else(replaced).or(back);
            matches[index].inspect(|&it| is_taken[it] = true);
        }
    }
    matches.truncate(new.len());
    matches
}

/// Hands the figures of the `old` nodes to the `new` ones that match them. Returns the new index of each old node.
///
/// The past of a node that has moved goes with it, so that neither its new nor its old ancestors seem to change.
pub fn take_over(old: &mut [Node], new: &mut [Node], matches: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut new_indices = vec![None; old.len()];
    let pairs = || matches.iter().enumerate().filter_map(|(index, &old)| Some((index, old?)));
    pairs().for_each(|(index, old)| new_indices[old] = Some(index));
    let moved: Vec<_> =
        pairs().filter(|&(index, it)| matches[new[index].parent] != Some(old[it].parent)).collect();
    let mut children_first: Vec<_> = moved.iter().map(|&(_, old)| old).collect();
    children_first.sort_unstable();
    children_first.into_iter().rev().for_each(|node| shift_ancestors(old, node, Direction::Out));
    pairs().for_each(|(index, it)| new[index].figures = std::mem::take(&mut old[it].figures));
    moved.into_iter().for_each(|(node, _)| shift_ancestors(new, node, Direction::In));
    new_indices
}

fn shift_ancestors(nodes: &mut [Node], node: usize, direction: Direction) {
    let (past, mut ancestor) = (nodes[node].figures.clone(), nodes[node].parent);
    while ancestor != 0 {
        nodes[ancestor].figures.shift(&past, direction);
        ancestor = nodes[ancestor].parent;
    }
}

fn kind_of(node: &Node) -> (&str, bool, bool) {
    (&node.label.class, node.label.is_class, node.label.is_garbage)
}

fn is_common(node: &Node) -> bool {
    !node.label.is_class && (node.is_array() || is_of_jdk(&node.label.class))
}

/// Whether a node that has `now` objects can be one that had `before` objects at another place.
fn could_be(node: &Node, now: u64, before: u64) -> bool {
    let is_alike = before >= MIN_COMMON_OBJECTS
        && before <= now.saturating_add(now / 4)
        && now <= before * MAX_GROWTH_FACTOR;
    !node.is_thread() && !node.label.is_shared && before > 0 && (!is_common(node) || is_alike)
}
