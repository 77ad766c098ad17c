//! The path and the name of a place.
//!
//! The path starts at the last static field above the place, and ends at the things that accumulate. It goes on
//! where the cause lies deeper: to a view such as a `subList`, to native memory, or to a class loader.

use heapsets_formats::report::{Path, Tally};

use super::holder_name::{name, qualified};
use super::node::{Field, Node, is_of_jdk, is_structure};
use super::path_steps::PathBuilder;
use super::places::{Measure, Place};
use super::series::{BYTES, INSTANCES, LOADERS, Metric, NATIVE_BYTES, NATIVE_HANDLES, SIZE};
use super::tree::Tree;

/// Less native memory than this does not make a path longer.
const MIN_NATIVE_BYTES: i64 = 1 << 20;
/// The most nodes by which a path goes on.
const MAX_EXTENSION: usize = 12;
/// The most of the JDK's objects that a path passes to get to one of the program's.
const MAX_WRAPPERS: usize = 3;

pub struct HolderPath {
    pub holder: String,
    pub path: Path,
    pub entries_step: Option<usize>,
}

pub fn of(tree: &Tree<'_>, place: &Place) -> HolderPath {
    let mut nodes: Vec<_> = tree.upwards(place.node).collect();
    let last_static = nodes.iter().position(|&node| &*tree.nodes[node].label.kind == "static-field");
    let element = element(tree, place);
    // The chain of a class hangs on a static field of its own.
    let is_class = tree.nodes[place.node].label.is_class && element.is_some();
    nodes.truncate(if is_class { 1 } else { last_static.map_or(usize::MAX, |index| index + 2) });
    nodes.reverse();
    nodes.extend(element);
    let counted = nodes.len();
    let deeper = extension(tree, place, nodes[counted - 1]);
    let cause = deeper.iter().rev().map(|&node| &tree.nodes[node]).find(|node| is_cause(tree, place, node));
    let holder = cause.map_or_else(|| name(tree, &nodes), |node| qualified(&node.label.field));
    nodes.extend(deeper);

    let mut builder = PathBuilder::new(tree, &nodes);
    let start = nodes.iter().position(|&node| !tree.nodes[node].label.class.is_empty()).unwrap_or(0) + 1;
    nodes.iter().take(counted).skip(start).for_each(|&node| builder.add(&tree.nodes[node]));
    if element.is_none() && place.measure == Measure::Entries {
        builder.add_unknown_contents(tree.nodes[place.node].lists_classes());
    }
    let entries_step = builder.path.steps.len().checked_sub(1).filter(|_| place.measure != Measure::Size);
    nodes.iter().skip(counted.max(start)).for_each(|&node| builder.add(&tree.nodes[node]));

    let last = tree.nodes[nodes[nodes.len() - 1]].figures.latest();
    let keys = tree.children[place.node].iter().filter(|&&child| &*tree.nodes[child].label.kind == "key");
    let described = tree.fastest(keys.copied(), INSTANCES).into_iter().chain(element);
    let values = described.map(|node| &tree.nodes[node].values).find(|values| !values.is_empty());
    let path = Path {
        tally: Tally { objects: last.instances.into(), bytes: last.bytes },
        values: values.cloned().unwrap_or_default(),
        ..builder.path
    };
    HolderPath { holder, path, entries_step }
}

/// The node of the things that accumulate, unless they are the place's own objects.
///
/// Of a map it is that of the values, unless the keys are larger and the values say nothing. There is none if the
/// things are of many classes.
fn element(tree: &Tree<'_>, place: &Place) -> Option<usize> {
    let count = place.count(tree).filter(|_| place.measure == Measure::Entries)?.gain();
    let entries = tree.children[place.node].iter().copied().filter(|&child| tree.nodes[child].is_entry());
    let is_common =
        |&child: &usize| !tree.nodes[place.node].is_container || 8 * tree.gain(child, INSTANCES) > count;
    entries.filter(is_common).max_by_key(|&child| {
        let (label, gain) = (&tree.nodes[child].label, tree.gain(child, INSTANCES));
        let says_nothing = ["java.lang.Object", "java.lang.Boolean"].contains(&&*label.class);
        let is_telling = !says_nothing && (label.is_shared || !is_of_jdk(&label.class));
        (2 * gain >= count && &*label.kind != "key" && is_telling, tree.gain(child, SIZE), gain)
    })
}

/// The nodes below `from` that lead to the cause.
fn extension(tree: &Tree<'_>, place: &Place, from: usize) -> Vec<usize> {
    if from == place.node && place.measure == Measure::Entries {
        return Vec::new();
    }
    let descend = |metric: Metric| {
        let has_most =
            |&child: &usize| 2 * tree.gain(child, metric) > tree.gain(tree.nodes[child].parent, metric);
        let below =
            std::iter::successors(Some(from), |&node| tree.fastest_child(node, metric).filter(has_most));
        below.skip(1).take(MAX_EXTENSION).collect::<Vec<_>>()
    };
    let mut heaviest = descend(BYTES);
    let count = place.count(tree).map_or(1, |count| count.gain());
    if tree.gain(from, NATIVE_BYTES) >= MIN_NATIVE_BYTES.max(tree.gain(from, BYTES)) {
        descend(NATIVE_BYTES)
    } else if 2 * tree.gain(from, LOADERS) >= count {
        descend(LOADERS)
    } else if let Some(view) = heaviest.iter().position(|&node| is_view(&tree.nodes[node].label.field)) {
        heaviest.truncate(view + 2);
        heaviest
    } else if tree.nodes[from].is_thread() {
        // A field of a subclass of Thread shows what the thread works for, unless it is only a queue or a map.
        let is_purpose = |node: &Node| is_cause(tree, place, node) && !is_structure(&node.label.class);
        let fields = tree.children[from].iter().copied().filter(|&node| is_purpose(&tree.nodes[node]));
        Vec::from_iter(tree.fastest(fields, BYTES))
    } else if 2 * tree.gain(from, NATIVE_HANDLES) >= count {
        descend(NATIVE_HANDLES)
    } else if place.measure == Measure::Size {
        heaviest
    } else {
        to_program(tree, from, count)
    }
}

/// If the things are the JDK's wrappers, as an executor's tasks are, returns the nodes down to what they wrap.
fn to_program(tree: &Tree<'_>, from: usize, count: i64) -> Vec<usize> {
    let is_wrapper = |node: usize| {
        let node = &tree.nodes[node];
        is_of_jdk(&node.label.class) && !node.is_container && !node.label.is_class
    };
    let mut routes = vec![Vec::new()];
    for _ in 0..MAX_WRAPPERS {
        let mut longer = Vec::new();
        for route in routes {
            let last = route.last().copied().unwrap_or(from);
            let fields = tree.children[last].iter().copied().filter(|_| is_wrapper(last));
            for child in
                fields.filter(|&it| tree.nodes[it].is_field() && 2 * tree.gain(it, INSTANCES) >= count)
            {
                let route = [&route[..], &[child]].concat();
                if !is_of_jdk(&tree.nodes[child].label.class) && !tree.nodes[child].is_array() {
                    return route;
                }
                longer.push(route);
            }
        }
        routes = longer;
    }
    Vec::new()
}

/// Whether a field is that by which a view holds the whole of a collection.
fn is_view(field: &Field) -> bool {
    field.owner.contains("Sub")
        && ["List", "Map", "Set"].iter().any(|it| field.owner.ends_with(it))
        && !field.name.is_empty()
}

/// Whether a field below a place names it better than anything above.
fn is_cause(tree: &Tree<'_>, place: &Place, node: &Node) -> bool {
    let field = &node.label.field;
    let is_of_thread_itself = field.owner.starts_with("java.lang.") || field.owner.starts_with("java.nio.");
    node.is_field() && (is_view(field) || tree.nodes[place.node].is_thread() && !is_of_thread_itself)
}
