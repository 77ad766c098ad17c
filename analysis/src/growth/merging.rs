//! One leak is one entry, however many places it shows in.

use std::collections::HashMap;

use heapsets_formats::report::Trend;

use super::holder_path::{self, HolderPath};
use super::moves;
use super::node::is_of_jdk;
use super::places::{Measure, Place, Places};
use super::series::{INSTANCES, OBJECTS, SIZE};
use super::tree::Tree;

/// Each place gets a whole path, in the JVM's own memory too. So only this many are described, the likeliest.
const MAX_PLACES: usize = 200;
/// Two series are alike if their steps differ by less than one part in this many.
const PARTS: i64 = 5;

/// The places of one leak.
pub struct Leak {
    /// The place that is shown first.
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
    let mut order = moves::without_moves(tree, places);
    let loss = |place: usize| -places.held(tree, &places.list[place].members, SIZE).gain();
    let is_soft = |place: usize| tree.upwards(places.list[place].node).any(|it| tree.nodes[it].label.is_soft);
    order.sort_by_cached_key(|&it| (places.list[it].trend != Trend::Rising, is_soft(it), loss(it)));
    order.truncate(MAX_PLACES);
    order.sort_by_cached_key(|&it| loss(it));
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
            Some((leak, true)) => leaks[leak].followers.push(place),
            Some((leak, _)) => leaks[leak].others.push(found),
            None => leaks.push(Leak { main: found, others: Vec::new(), followers: Vec::new() }),
        }
    }
    leaks.iter_mut().for_each(|leak| put_program_first(tree, places, leak));
    leaks
}

/// The JDK keeps lists of its own, as of running threads and their timeouts. They are nothing to fix. So a holder
/// that the program leads to is shown first, and beside threads only such holders are shown.
fn put_program_first(tree: &Tree<'_>, places: &Places, leak: &mut Leak) {
    let is_of_program = |found: &Found| {
        let path = &found.path.path;
        path.steps.iter().map(|step| &step.class).any(|class| !is_of_jdk(class) && !class.ends_with("[]"))
    };
    if tree.nodes[places.list[leak.main.place].node].is_thread() {
        let (shown, hidden): (Vec<_>, Vec<_>) =
            std::mem::take(&mut leak.others).into_iter().partition(is_of_program);
        leak.others = shown;
        leak.followers.extend(hidden.iter().map(|found| found.place));
    } else if !is_of_program(&leak.main)
        && let Some(other) = leak.others.iter_mut().find(|other| is_of_program(other))
    {
        std::mem::swap(&mut leak.main, other);
    }
}

/// The place that has the objects of most of a place's new entries, and whether the entries only follow them.
fn leader(tree: &Tree<'_>, places: &Places, index: usize) -> Option<(usize, bool)> {
    let place = &places.list[index];
    let count = place.count(tree).filter(|_| place.measure == Measure::Entries)?.gain();
    let shared =
        || tree.children[place.node].iter().copied().filter(|&child| tree.nodes[child].label.is_shared);
    let fastest = &tree.nodes[tree.fastest(shared(), INSTANCES)?];
    let alike = shared().filter(|&child| tree.nodes[child].is_followed() == fastest.is_followed());
    let gain: i64 = alike.map(|child| tree.gain(child, INSTANCES)).sum();
    let own = places.list.iter().position(|other| other.node == fastest.shared_with);
    let leader = own.or_else(|| places.around(tree, fastest.shared_with))?;
    // The same object again and again is a leak of its own, wherever that object is.
    let is_their_own_node = tree.nodes[fastest.shared_with].label.class == fastest.label.class;
    let are_new =
        2 * tree.gain(fastest.shared_with, if is_their_own_node { INSTANCES } else { OBJECTS }) >= gain;
    let is_leader = leader != index && places.list[leader].trend <= place.trend;
    let is_soft = tree.upwards(place.node).any(|node| tree.nodes[node].label.is_soft);
    (is_leader && are_new && 2 * gain >= count)
        .then_some((leader, is_soft || fastest.is_followed() || fastest.label.is_garbage))
}

/// One field can be reached on several paths. But two single collections are two leaks, even in one field. The JDK's
/// fields, such as an executor's queue, serve many purposes, so they must grow in step.
fn is_same_field(tree: &Tree<'_>, places: &Places, one: &Found, other: &Found) -> bool {
    let (first, second) = (&places.list[one.place], &places.list[other.place]);
    let is_in_step = || {
        let counts = first.count(tree).zip(second.count(tree));
        counts.is_some_and(|(first, second)| PARTS * (first.clone() - second).movement() <= first.movement())
    };
    let is_single = |place: &Place| {
        tree.nodes[place.node].figures.latest().instances == 1 && !tree.nodes[place.node].is_contents()
    };
    let is_one_use =
        || one.path.path.class == other.path.path.class && !(is_single(first) && is_single(second));
    one.path.holder == other.path.holder
        && first.trend == second.trend
        && if is_of_jdk(&one.path.holder) { is_in_step() } else { is_one_use() }
}
