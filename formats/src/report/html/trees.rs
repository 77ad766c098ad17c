//! Trees as lists of rows, which a template can write without recursion.

use super::Name;
use crate::report::{Path, Retainer, Retainers, SetReport, wording};
use crate::text::{count, printable, size};

/// A retainer starts unfolded from this percentage on.
const UNFOLDED: f64 = 5.0;

/// One node of a tree.
#[derive(Default)]
pub struct Row {
    /// How the node above holds it.
    pub held: String,
    pub name: Name,
    pub figure: String,
    /// The length of its bar.
    pub percent: Option<f64>,
    pub ends: Vec<End>,
    pub notes: Vec<String>,
    pub is_folded: bool,
    pub has_children: bool,
    /// How many of the nodes above end with it.
    pub closes: usize,
}

/// A path that ends at a node.
pub struct End {
    pub label: String,
    pub is_leak: bool,
    pub marks: Vec<String>,
    pub signature: String,
}

/// All of a set's paths, merged where they start alike.
pub fn holders(set: &SetReport) -> Vec<Row> {
    let mut tree = Tree { nodes: vec![Node::default()] };
    for group in &set.paths {
        let row =
            tree.add(group, format!("{}, {}", count(group.tally.objects, "object"), size(group.tally.bytes)));
        let rule = group.ignored_by.and_then(|index| set.ignored.get(index));
        row.notes.extend(rule.map(|rule| format!("ignored by {}", wording::ignored(rule))));
        row.notes.extend(wording::loaders(group));
        row.notes.extend(group.holders_cut.then(|| wording::CUT.to_owned()));
        for other in &group.other_holders {
            tree.add(other, format!("another holder of {}", group.signature));
        }
    }
    let mut rows = Vec::new();
    let mut stack: Vec<_> = tree.nodes[0].children.iter().rev().map(|&node| (0, node)).collect();
    while let Some((depth, node)) = stack.pop() {
        let Node { row, children, .. } = std::mem::take(&mut tree.nodes[node]);
        rows.push((depth, row));
        stack.extend(children.into_iter().rev().map(|child| (depth + 1, child)));
    }
    nested(rows)
}

pub fn retainers(retainers: &Retainers) -> Vec<Row> {
    let row = |(depth, retainer): (usize, &Retainer)| {
        let (held, what) = wording::retainer(retainer);
        let percent = wording::percent(retainer.retained_bytes, retainers.tally.bytes);
        let row = Row {
            held: if depth == 0 { String::new() } else { printable(&held) },
            name: Name::new(&what, &retainer.class),
            figure: size(retainer.retained_bytes),
            percent: Some(percent),
            notes: Vec::from_iter(
                retainer
                    .path
                    .iter()
                    .filter(|_| percent >= wording::NOTABLE)
                    .map(|path| format!("reached from {}", wording::way(path))),
            ),
            is_folded: percent < UNFOLDED,
            ..Row::default()
        };
        (depth, row)
    };
    nested(retainers.rows().into_iter().map(row).collect())
}

/// Takes rows with their depths, each before its children.
fn nested(rows: Vec<(usize, Row)>) -> Vec<Row> {
    let next: Vec<_> = rows.iter().skip(1).map(|&(depth, _)| depth).chain([0]).collect();
    let link = |((depth, row), next): ((usize, Row), usize)| Row {
        has_children: next > depth,
        closes: depth.saturating_sub(next),
        ..row
    };
    rows.into_iter().zip(next).map(link).collect()
}

struct Tree {
    /// The first stands above all roots.
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    key: (String, String, bool),
    row: Row,
    children: Vec<usize>,
}

impl Tree {
    /// Returns the row at which the path ends.
    fn add(&mut self, path: &Path, label: String) -> &mut Row {
        let mut node = self.child(0, (String::new(), wording::root(&path.root), false), &path.root.class);
        for (index, step) in path.steps.iter().enumerate() {
            if step.omitted_before > 0 {
                node = self.child(node, ("…".to_owned(), count(step.omitted_before, "more step"), false), "");
            }
            node = self.child(
                node,
                (wording::reference(step), wording::target(path, index), step.stale),
                &step.target,
            );
        }
        let row = &mut self.nodes[node].row;
        row.ends.push(End {
            label,
            is_leak: wording::marks(path).iter().all(|&mark| mark == "stale"),
            marks: wording::marks(path).into_iter().map(printable).collect(),
            signature: printable(&path.signature),
        });
        row
    }

    fn child(&mut self, above: usize, key: (String, String, bool), class: &str) -> usize {
        let known = self.nodes[above].children.iter().copied().find(|&child| self.nodes[child].key == key);
        known.unwrap_or_else(|| {
            let (held, what, is_stale) = &key;
            let notes = Vec::from_iter(is_stale.then(|| format!("stale: {}", wording::STALE)));
            let row = Row { held: printable(held), name: Name::new(what, class), notes, ..Row::default() };
            self.nodes.push(Node { key, row, children: Vec::new() });
            let child = self.nodes.len() - 1;
            self.nodes[above].children.push(child);
            child
        })
    }
}
