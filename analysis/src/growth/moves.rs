//! A gain that is only another holder's loss is no growth.
//!
//! The figures must agree closely, so that a loss somewhere else does not hide a leak of the same class.

use std::collections::HashMap;

use heapsets_formats::report::Trend;

use super::places::{Measure, Place, Places};
use super::series::{INSTANCES, SIZE};
use super::tree::Tree;

/// Two series cancel out if less than one part in this many remains.
const PARTS: i64 = 5;

/// The indices of the places that have really grown.
pub fn without_moves(tree: &Tree<'_>, places: &Places) -> Vec<usize> {
    let mut losses = HashMap::<_, Vec<_>>::new();
    for (index, node) in tree.nodes.iter().enumerate().skip(1) {
        if tree.has_changed(index) && !node.label.is_shared && tree.gain(index, INSTANCES) < 0 {
            losses.entry(&*node.label.class).or_default().push(index);
        }
    }
    let losers: Vec<_> = places.list.iter().map(|place| losers(tree, place, &losses)).collect();
    let mut claims = HashMap::<usize, usize>::new();
    losers.iter().copied().flatten().for_each(|&loser| *claims.entry(loser).or_default() += 1);
    // If one loss would explain two gains, one of them is a leak, and nothing tells which.
    let is_explained =
        |place: usize| !losers[place].is_empty() && losers[place].iter().all(|it| claims[it] == 1);
    (0..places.list.len())
        .filter(|&it| !is_explained(it) && !existed_before(tree, &places.list[it]))
        .collect()
}

/// The node of the objects that make up most of a place's gain.
fn gainer(tree: &Tree<'_>, place: &Place) -> Option<usize> {
    let node = match place.measure {
        Measure::Entries => tree.fastest_child(place.node, SIZE)?,
        Measure::Instances | Measure::Size => place.node,
    };
    // A collection that gets old objects still grows if it gets them again and again, or by its own nodes.
    let has_repeats = place
        .count(tree)
        .is_some_and(|count| PARTS * tree.gain(node, INSTANCES) < (PARTS - 1) * count.gain());
    let is_mostly_new = 4 * tree.gain(node, SIZE) < tree.gain(place.node, SIZE);
    let grows_anyway = tree.nodes[place.node].is_container && (has_repeats || is_mostly_new);
    (!tree.nodes[node].is_thread() && !grows_anyway).then_some(node)
}

/// The holders that have lost, in each interval, what a place has gained. It is empty if there are none.
fn losers<'a>(tree: &Tree<'_>, place: &Place, losses: &'a HashMap<&str, Vec<usize>>) -> &'a [usize] {
    let Some(node) = gainer(tree, place) else { return &[] };
    let all = losses.get(&*tree.nodes[node].label.class).map_or(&[][..], Vec::as_slice);
    let explain = |losers: &&[usize]| {
        [INSTANCES, SIZE].into_iter().all(|metric| {
            let gained = tree.series(node, metric);
            let both = tree.sum(losers.iter().map(|&loser| tree.series(loser, metric))) + gained.clone();
            // Where nothing rises, it is enough that the sums agree.
            let rest = if place.trend == Trend::Rising { both.movement() } else { both.gain().abs() };
            PARTS * rest < gained.movement()
        })
    };
    all.chunks(1).chain([all]).find(explain).unwrap_or_default()
}

/// Whether a place has gained objects of a class of which the heap has as many as before. Their old holders may be
/// too small to have nodes.
fn existed_before(tree: &Tree<'_>, place: &Place) -> bool {
    // In a test, a string or a buffer counts while it is still small, so it often gets its node only as it grows.
    if tree.axis.is_of_test() && place.measure == Measure::Size {
        return false;
    }
    let is_old = |node: usize| {
        let (label, gain) = (&tree.nodes[node].label, tree.gain(node, INSTANCES));
        let total = tree.totals[&label.class].series(tree.numbers, |&total| total).0;
        let known = || total.iter().filter(|&&total| total > 0);
        let range = known().max().zip(known().min()).map(|(most, least)| most - least);
        !label.is_class
            && known().count() >= 2
            && range.is_some_and(|range| PARTS * range < gain - unknown_gain(tree, node, &total))
    };
    // Objects above the place explain its gain only if some have arrived whenever it has grown.
    let grown = place.count(tree).unwrap_or_else(|| tree.series(place.node, SIZE));
    let has_arrived = |&node: &usize| {
        tree.series(node, INSTANCES)
            .steps()
            .zip(grown.steps())
            .all(|(arrived, step)| arrived > 0 || step <= 0)
    };
    let arrived = tree.upwards(place.node).take_while(has_arrived);
    gainer(tree, place).into_iter().chain(arrived).filter(|&node| !tree.nodes[node].is_thread()).any(is_old)
}

/// What a node had gained before the first capture that gives the total of its class.
fn unknown_gain(tree: &Tree<'_>, node: usize, total: &[i64]) -> i64 {
    let instances = tree.series(node, INSTANCES).0;
    total.iter().position(|&total| total > 0).map_or(0, |first| instances[first] - instances[0])
}
