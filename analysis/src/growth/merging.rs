//! One leak is one entry, however many places it shows in. What has only moved is none.

use std::collections::HashMap;

use heapsets_formats::report::Trend;

use super::holder_path::{self, HolderPath};
use super::node::is_of_jdk;
use super::places::{Measure, Place, Places};
use super::series::{BYTES, INSTANCES, SHARED_ENTRIES, SIZE, Series};
use super::tree::Tree;

/// Two series are alike if their steps differ by less than one part in this many.
const PARTS: i64 = 5;

/// The places of one leak.
pub struct Leak {
    /// The place that holds the most.
    pub main: Found,
    /// Other holders that keep the same things, or things of the same field.
    pub others: Vec<Found>,
    /// Places that grow only because these do, such as a weak map of the same objects.
    pub followers: Vec<usize>,
}

pub struct Found {
    /// An index into the places.
    pub place: usize,
    pub path: HolderPath,
}

pub fn merge(tree: &Tree<'_>, places: &Places) -> Vec<Leak> {
    let losses = losses_by_class(tree);
    let mut order: Vec<_> =
        (0..places.list.len()).filter(|&it| !has_moved(tree, &places.list[it], &losses)).collect();
    order.sort_by_cached_key(|&it| -places.held(tree, &places.list[it].members, SIZE).gain());
    // The places that share their objects come last, so that they find the leak that holds them.
    let leader = |place: usize| leader(tree, places, place);
    order
        .sort_by_cached_key(|&it| std::iter::successors(Some(it), |&it| Some(leader(it)?.0)).take(4).count());

    let (mut leaks, mut leak_of) = (Vec::<Leak>::new(), HashMap::<usize, usize>::new());
    for place in order {
        let found = Found { place, path: holder_path::of(tree, &places.list[place]) };
        let shared = leader(place).and_then(|(leader, is_weak)| Some((*leak_of.get(&leader)?, is_weak)));
        let namesake = || leaks.iter().position(|leak| is_same_field(tree, places, &leak.main, &found));
        let joined = shared.or_else(|| Some((namesake()?, false)));
        leak_of.insert(place, joined.map_or(leaks.len(), |(leak, _)| leak));
        match joined {
            // The JDK's own lists of running threads are nothing to fix.
            Some((leak, is_weak))
                if is_weak || shared.is_some() && is_of_threads(tree, places, &leaks[leak]) =>
            {
                leaks[leak].followers.push(place)
            }
            Some((leak, _)) => leaks[leak].others.push(found),
            None => leaks.push(Leak { main: found, others: Vec::new(), followers: Vec::new() }),
        }
    }
    leaks
}

fn is_of_threads(tree: &Tree<'_>, places: &Places, leak: &Leak) -> bool {
    tree.nodes[places.list[leak.main.place].node].is_thread()
}

/// The place that has the objects of most of a place's new entries, and whether those entries are weak.
fn leader(tree: &Tree<'_>, places: &Places, index: usize) -> Option<(usize, bool)> {
    let place = &places.list[index];
    let sharing = tree.nodes[place.node].sharing.as_ref().filter(|_| place.measure == Measure::Entries)?;
    let shared = tree.gain(place.node, SHARED_ENTRIES);
    let own = places.list.iter().position(|other| other.node == sharing.with);
    let leader =
        own.or_else(|| places.around(tree, sharing.with).filter(|_| tree.gain(sharing.with, BYTES) > 0))?;
    let is_leader = leader != index && places.list[leader].trend <= place.trend;
    (is_leader && 2 * shared >= place.count(tree)?.gain()).then_some((leader, sharing.is_weak))
}

/// One field can be reached on several paths. The JDK's fields, such as an executor's queue, serve many purposes,
/// so they must also grow in step.
fn is_same_field(tree: &Tree<'_>, places: &Places, one: &Found, other: &Found) -> bool {
    let (first, second) = (&places.list[one.place], &places.list[other.place]);
    let is_in_step = || {
        let counts = first.count(tree).zip(second.count(tree));
        counts.is_some_and(|(first, second)| PARTS * (first.clone() - second).movement() <= first.movement())
    };
    (&one.path.holder, &one.path.path.class, first.trend)
        == (&other.path.holder, &other.path.path.class, second.trend)
        && (!is_of_jdk(&one.path.holder) || is_in_step())
}

/// The nodes that have lost instances, also those that are gone.
fn losses_by_class<'a>(tree: &Tree<'a>) -> HashMap<&'a str, Vec<usize>> {
    let mut losses = HashMap::<_, Vec<_>>::new();
    for node in (1..tree.nodes.len()).filter(|&node| tree.has_changed(node) && tree.gain(node, INSTANCES) < 0)
    {
        losses.entry(&*tree.nodes[node].label.class).or_default().push(node);
    }
    losses
}

/// Whether other holders have lost, in each interval, the objects that a place has gained.
///
/// The figures must agree closely, so that a loss somewhere else does not hide a leak of the same class.
fn has_moved(tree: &Tree<'_>, place: &Place, losses: &HashMap<&str, Vec<usize>>) -> bool {
    let node = match place.measure {
        Measure::Entries => tree.fastest_child(place.node, SIZE),
        Measure::Instances | Measure::Size => Some(place.node),
    };
    let Some((node, losers)) =
        node.and_then(|node| Some((node, losses.get(&*tree.nodes[node].label.class)?)))
    else {
        return false;
    };
    let explains = |losers: &[usize]| {
        [INSTANCES, SIZE].into_iter().all(|metric| {
            let gained: Series = tree.series(node, metric);
            let both = tree.sum(losers.iter().map(|&loser| tree.series(loser, metric))) + gained.clone();
            // Where nothing rises, it is enough that the sums agree.
            let rest = if place.trend == Trend::Rising { both.movement() } else { both.gain().abs() };
            PARTS * rest < gained.movement()
        })
    };
    !tree.nodes[node].is_thread() && (explains(losers) || losers.chunks(1).any(explains))
}
