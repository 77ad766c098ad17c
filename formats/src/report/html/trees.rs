//! Trees as lists of rows, which a template can write without recursion.

use super::name::Name;
use crate::report::growth::Figures;
use crate::report::schema::{Growth, Path, Retainer, Retainers, SetReport};
use crate::report::wording;
use crate::text::{count, printable, size};

/// A retainer with at least this percentage of the heap shows its children when the page opens.
const UNFOLDED_PERCENT: f64 = 5.0;

/// One node of a tree.
#[derive(Default)]
pub struct Row {
    /// The reference from the parent node.
    pub reference: String,
    pub name: Name,
    pub figure: String,
    /// The length of the node's bar.
    pub percent: Option<f64>,
    pub ends: Vec<End>,
    /// How many things have accumulated here.
    pub entries: Option<String>,
    pub notes: Vec<String>,
    pub is_folded: bool,
    pub has_children: bool,
    /// The number of ancestors whose last descendant this node is. The template closes their lists after it.
    pub closes: usize,
}

/// A path that ends at a node.
pub struct End {
    pub label: String,
    pub is_leak: bool,
    pub marks: Vec<String>,
    pub signature: String,
}

/// Merges all paths of a set into one tree. Paths that start with the same steps share those nodes.
pub fn holders(set: &SetReport) -> Vec<Row> {
    let mut tree = Tree { nodes: vec![Node::default()] };
    for group in &set.paths {
        let row =
            tree.add(group, format!("{}, {}", count(group.tally.objects, "object"), size(group.tally.bytes)));
        let rule = group.ignored_by.and_then(|index| set.ignored.get(index));
        row.notes.extend(rule.map(|rule| format!("ignored by {}", wording::ignored(rule))));
        row.notes.extend(wording::remarks(group));
        row.notes.extend(group.holders_cut.then(|| wording::SEARCH_CUT_SHORT.to_owned()));
        for other in &group.other_holders {
            tree.add(other, format!("another holder of {}", group.signature));
        }
    }
    tree.into_rows()
}

/// The path of an entry of growth, with its details at the end.
pub fn growth(entry: &Growth) -> Vec<Row> {
    let (mut tree, figures) = (Tree { nodes: vec![Node::default()] }, Figures::new(entry));
    let nodes = tree.add_steps(&entry.path);
    let counted = entry.entries_step.and_then(|index| nodes[1..].get(index)).unwrap_or(&nodes[0]);
    tree.nodes[*counted].row.entries = figures.entries();
    tree.nodes[nodes[nodes.len() - 1]].row.notes.extend(figures.remarks());
    tree.into_rows()
}

pub fn retainers(retainers: &Retainers) -> Vec<Row> {
    let row = |(depth, retainer): (usize, &Retainer)| {
        let (reference, description) = wording::retainer(retainer);
        let percent = wording::percent(retainer.retained_bytes, retainers.tally.bytes);
        let row = Row {
            reference: if depth == 0 { String::new() } else { printable(&reference) },
            name: Name::new(&description, &retainer.class),
            figure: size(retainer.retained_bytes),
            percent: Some(percent),
            notes: wording::retainer_remarks(retainer, percent),
            is_folded: percent < UNFOLDED_PERCENT,
            ..Row::default()
        };
        (depth, row)
    };
    nested(retainers.rows().into_iter().map(row).collect())
}

/// Fills in `has_children` and `closes`. Each row comes with its depth, and a parent comes before its children.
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
    /// The first node is not shown. Its children are the GC roots.
    nodes: Vec<Node>,
}

/// Two steps from the same parent share a node if their keys are equal.
#[derive(Default, PartialEq)]
struct Key {
    reference: String,
    target: String,
    is_stale: bool,
}

#[derive(Default)]
struct Node {
    key: Key,
    row: Row,
    children: Vec<usize>,
}

impl Tree {
    fn into_rows(mut self) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut stack: Vec<_> = self.nodes[0].children.iter().rev().map(|&node| (0, node)).collect();
        while let Some((depth, node)) = stack.pop() {
            let Node { row, children, .. } = std::mem::take(&mut self.nodes[node]);
            rows.push((depth, row));
            stack.extend(children.into_iter().rev().map(|child| (depth + 1, child)));
        }
        nested(rows)
    }

    /// Adds a path, and returns the node of its root and that of each step.
    fn add_steps(&mut self, path: &Path) -> Vec<usize> {
        let root = Key { target: wording::root(&path.root), ..Key::default() };
        let mut node = self.child(0, root, &path.root.class);
        let mut nodes = vec![node];
        for (index, step) in path.steps.iter().enumerate() {
            if step.omitted_before > 0 {
                let target = count(step.omitted_before, "more step");
                node = self.child(node, Key { reference: "…".to_owned(), target, is_stale: false }, "");
            }
            let key = Key {
                reference: wording::reference(step),
                target: wording::target(path, index),
                is_stale: step.stale,
            };
            node = self.child(node, key, &step.target);
            nodes.push(node);
        }
        nodes
    }

    /// Adds a path, and returns the row at which the path ends.
    fn add(&mut self, path: &Path, label: String) -> &mut Row {
        let end = self.add_steps(path)[path.steps.len()];
        let row = &mut self.nodes[end].row;
        row.ends.push(End {
            label,
            is_leak: wording::marks(path).iter().all(|&mark| mark == "stale"),
            marks: wording::marks(path).into_iter().map(printable).collect(),
            signature: printable(&path.signature),
        });
        row
    }

    /// Finds the child that has this key, or adds it.
    fn child(&mut self, parent: usize, key: Key, class: &str) -> usize {
        let known = self.nodes[parent].children.iter().copied().find(|&child| self.nodes[child].key == key);
        known.unwrap_or_else(|| {
            let Key { reference, target, is_stale } = &key;
            let notes = Vec::from_iter(is_stale.then(|| format!("stale: {}", wording::STALE)));
            let row = Row {
                reference: printable(reference),
                name: Name::new(target, class),
                notes,
                ..Row::default()
            };
            self.nodes.push(Node { key, row, children: Vec::new() });
            let child = self.nodes.len() - 1;
            self.nodes[parent].children.push(child);
            child
        })
    }
}
