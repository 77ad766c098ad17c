//! Picks the nodes where things accumulate.
//!
//! ```text
//!                                 instances     entries
//! static SESSIONS  HashMap        1  1  1       10 20 30     a place: one map, ever longer
//! └ value          Session        10 20 30
//!   └ attributes   HashMap        10 20 30      50 100 150   no place: more maps, each as long as before
//! static TRAILS    Trail[]        1  1  1        8  8  8
//! └ element        Trail          8  8  8
//!   └ events       ArrayList      8  8  8       80 160 240   a place
//! ```
//!
//! Numbers of entries are tried first, since they are exact. Then sizes are tried, for what has no entries, such as
//! a `StringBuilder`.

use heapsets_formats::report::Trend;

use super::demands::{
    self, COSTLY_DEMANDS, ENTRY_DEMANDS, LENGTH_VARIATION, OWN_OBJECT_DEMANDS, OWN_SIZE_DEMANDS,
    SIZE_VARIATION, STRUCTURE_DEMANDS, SUBTREE_SIZE_DEMANDS,
};
use super::node::{is_of_jdk, is_structure};
use super::series::{ENTRIES, INSTANCES, Metric, NATIVE_HANDLES, OBJECTS, SIZE, Series};
use super::tree::Tree;
use super::trend::Demands;

pub struct Place {
    pub node: usize,
    pub trend: Trend,
    pub measure: Measure,
    /// The nodes whose subtrees it holds: its own, or those of its chains.
    pub members: Vec<usize>,
}

/// What has grown at a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Entries,
    /// The objects themselves, which are threads or classes.
    Instances,
    Size,
}

impl Place {
    /// The number of the things that accumulate, if they are counted.
    pub fn count(&self, tree: &Tree<'_>) -> Option<Series> {
        match self.measure {
            Measure::Entries => Some(tree.series(self.node, ENTRIES)),
            Measure::Instances => Some(tree.series(self.node, INSTANCES)),
            Measure::Size => None,
        }
    }
}

/// All places, and which of them each node belongs to.
pub struct Places {
    pub list: Vec<Place>,
    /// For each node that is a member of a place, the index of that.
    by_member: Vec<Option<usize>>,
}

impl Places {
    /// The nearest place that holds a node.
    pub fn around(&self, tree: &Tree<'_>, node: usize) -> Option<usize> {
        tree.upwards(node).find_map(|node| self.by_member[node])
    }

    /// Whether the nearest place that holds a node is one of these.
    pub fn is_within(&self, tree: &Tree<'_>, node: usize, places: &[usize]) -> bool {
        self.around(tree, node).is_some_and(|place| places.contains(&place))
    }

    /// The sum of a metric over these subtrees, without the places inside them.
    pub fn held(&self, tree: &Tree<'_>, members: &[usize], metric: Metric) -> Series {
        let mut held = tree.sum(members.iter().map(|&member| tree.series(member, metric)));
        let mut stack: Vec<_> = members.iter().flat_map(|&member| &tree.children[member]).collect();
        while let Some(&node) = stack.pop() {
            match self.by_member[node] {
                Some(_) => held = held - tree.series(node, metric),
                None if tree.has_changed(node) => stack.extend(&tree.children[node]),
                None => {}
            }
        }
        held
    }

    fn add(&mut self, place: Place) {
        place.members.iter().for_each(|&member| self.by_member[member] = Some(self.list.len()));
        self.list.push(place);
    }
}

/// What rises is found first, so that it is never taken for a part of something that does not.
pub fn find(tree: &Tree<'_>) -> Places {
    let mut places = Places { list: Vec::new(), by_member: vec![None; tree.children.len()] };
    for is_rising in [true, false] {
        let is_wanted = |place: &Place, places: &Places| {
            (place.trend == Trend::Rising) == is_rising
                && place.members.iter().all(|&it| places.by_member[it].is_none())
        };
        for node in tree.changed() {
            if let Some(place) = by_count(tree, &places, node).filter(|place| is_wanted(place, &places)) {
                places.add(place);
            }
        }
        for node in tree.changed().rev() {
            if let Some(place) = by_size(tree, &places, node).filter(|place| is_wanted(place, &places)) {
                places.add(place);
            }
        }
    }
    places
}

fn by_count(tree: &Tree<'_>, places: &Places, index: usize) -> Option<Place> {
    let node = &tree.nodes[index];
    if tree.is_of_linked_code(index) {
        return None;
    }
    let is_inside = places.around(tree, node.parent).is_some();
    let are_more = tree.gain(index, INSTANCES) > 0;
    if are_more && (node.is_thread() || node.label.is_class) && !is_inside {
        let demands = if node.is_thread() { COSTLY_DEMANDS } else { ENTRY_DEMANDS };
        let instances = tree.series(index, INSTANCES);
        if let Some(trend) = tree.axis.trend(&instances, demands) {
            let trend = unless_chance(trend, demands::could_be_drift(tree, index, &instances, 1));
            return Some(Place { node: index, trend, measure: Measure::Instances, members: vec![index] });
        }
    }
    if tree.gain(index, ENTRIES) <= 0 {
        return None;
    }
    let is_growing_chain =
        |&child: &usize| tree.nodes[child].chain.is_some() && tree.gain(child, INSTANCES) > 0;
    let members: Vec<_> = if node.is_container {
        vec![index]
    } else {
        tree.children[index].iter().copied().filter(is_growing_chain).collect()
    };
    let entries = tree.series(index, ENTRIES);
    let trend = if is_inside && are_more {
        // The average length must grow too. It starts with the first of the collections.
        let pairs = entries.0.iter().zip(tree.series(index, INSTANCES).0);
        let lengths: Vec<_> = pairs.map(|(entries, instances)| entries.checked_div(instances)).collect();
        let first = lengths.iter().find_map(|&length| length)?;
        let lengths = Series(lengths.into_iter().map(|length| length.unwrap_or(first)).collect());
        tree.axis
            .trend(&lengths, ENTRY_DEMANDS)
            .filter(|&trend| matches!(trend, Trend::Rising | Trend::Unknown))?
    } else {
        let trend = tree.axis.trend(&entries, demands::for_entries(tree, index, &members))?;
        let is_chance = demands::could_be_drift(tree, index, &entries, LENGTH_VARIATION)
            || demands::could_be_in_flight(tree, index, &entries)
            || demands::follows_no_leak(tree, index, &entries);
        unless_chance(trend, is_chance)
    };
    (!members.is_empty()).then_some(Place { node: index, trend, measure: Measure::Entries, members })
}

fn by_size(tree: &Tree<'_>, places: &Places, node: usize) -> Option<Place> {
    if tree.is_of_linked_code(node) {
        return None;
    }
    if !tree.axis.is_of_test()
        && tree.gain(node, SIZE) < OWN_SIZE_DEMANDS.min_gain
        && tree.gain(node, OBJECTS) < OWN_OBJECT_DEMANDS.min_gain
        && tree.gain(node, NATIVE_HANDLES) < ENTRY_DEMANDS.min_gain
    {
        return None;
    }
    // Inside a place, the objects that accumulate are that place's. Only something that was there before can be new.
    let mut inside = tree.upwards(node).take_while(|&it| places.by_member[it].is_none());
    if places.around(tree, node).is_some() && inside.any(|it| tree.gain(it, INSTANCES) > 0) {
        return None;
    }
    // The length of a collection tells more than its size, which rises in jumps.
    let is_counted_in_test =
        tree.axis.is_of_test() && tree.gain(node, ENTRIES) >= ENTRY_DEMANDS.min_gain_in_test;
    if is_counted_in_test
        || tree.axis.trend(&tree.series(node, ENTRIES), ENTRY_DEMANDS) == Some(Trend::Levelling)
    {
        return None;
    }
    let own = |metric| {
        tree.series(node, metric) - tree.sum(tree.children[node].iter().map(|&it| tree.series(it, metric)))
    };
    // One array keeps its size while it fills, so a pause in its series is normal. That is not so for a collection
    // whose entries are counted, or for many objects.
    let may_double = tree.gain(node, INSTANCES) <= 1 && tree.gain(node, ENTRIES) <= 0;
    let class = &tree.nodes[node].label.class;
    let is_structure =
        is_structure(class) && !is_of_jdk(class) && !tree.is_busy(node) && tree.gain(node, INSTANCES) <= 1;
    let trends = [
        tree.axis.trend(&own(SIZE), Demands { may_double, ..OWN_SIZE_DEMANDS }),
        tree.axis.trend(&own(OBJECTS), OWN_OBJECT_DEMANDS).filter(|_| tree.nodes[node].is_container),
        tree.axis.trend(&own(NATIVE_HANDLES), ENTRY_DEMANDS),
        tree.axis.trend(&places.held(tree, &[node], SIZE), SUBTREE_SIZE_DEMANDS),
        is_structure
            .then(|| tree.axis.trend(&places.held(tree, &[node], OBJECTS), STRUCTURE_DEMANDS))
            .flatten(),
    ];
    let trend = trends.into_iter().flatten().min()?;
    let size = tree.series(node, SIZE);
    let is_chance = demands::follows_no_leak(tree, node, &size)
        || size.gain() < SUBTREE_SIZE_DEMANDS.min_gain
            && demands::could_be_drift(tree, node, &size, SIZE_VARIATION);
    Some(Place { node, trend: unless_chance(trend, is_chance), measure: Measure::Size, members: vec![node] })
}

fn unless_chance(trend: Trend, is_chance: bool) -> Trend {
    if is_chance { trend.max(Trend::Irregular) } else { trend }
}
