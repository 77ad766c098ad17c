//! The tree of holders, as a report stores it for a later comparison.
//!
//! It has tens of thousands of nodes. So each name is stored once, and each node is one row of numbers.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// The shortest paths to all live objects of one capture, merged by their names.
///
/// Every index in it is in range: reading checks that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Holders {
    /// Smaller subtrees are left out, and count for their parents.
    pub min_bytes: u64,
    /// The names to which the nodes refer. The first is empty.
    pub names: Vec<String>,
    /// For each name, how many objects of that class all nodes have, also the nodes that are left out.
    #[serde(serialize_with = "on_one_line")]
    pub totals: Vec<u64>,
    /// A parent comes before its children. The first node stands above all GC roots.
    pub nodes: Vec<HolderNode>,
    /// The running threads.
    pub threads: Vec<HeldThreads>,
    /// Samples of the contents of collections, if values were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<HeldValues>,
    /// Where the objects were made, if allocations were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<HeldAllocations>,
}

/// Reads a row without allocating.
struct RowVisitor;

/// Declares the fields of a node, in the order of the numbers in its row.
macro_rules! columns {
    ($($(#[$doc:meta])* $column:ident,)*) => {
        /// Objects of one class that are held in the same way. Names and nodes are given by their index.
        ///
        /// A row leaves out the zeros at its end, and a later release may add columns.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub struct HolderNode {
            $($(#[$doc])* pub $column: u64,)*
        }

        impl HolderNode {
            fn row(&self) -> Vec<u64> {
                vec![$(self.$column),*]
            }
        }

        impl<'de> Visitor<'de> for RowVisitor {
            type Value = HolderNode;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a row of numbers")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut row: A) -> Result<HolderNode, A::Error> {
                let mut node = HolderNode::default();
                $(match row.next_element()? {
                    Some(number) => node.$column = number,
                    None => return Ok(node),
                })*
                while row.next_element::<u64>()?.is_some() {}
                Ok(node)
            }
        }
    };
}

columns! {
    /// The node of the holders.
    parent,
    /// The name of a kind of GC root or reference, or `element`, `key`, `value`, `thread-local` or `followed`.
    kind,
    /// The name of the class that declares the field.
    owner,
    /// The name of the field or method, or the pattern of the threads' names.
    name,
    /// The name of the objects' class.
    class,
    /// A sum of the constants of this type.
    marks,
    /// The number of the objects themselves.
    instances,
    /// The number of objects in the subtree.
    objects,
    /// Their size.
    bytes,
    /// The lengths of the objects together, with the objects that are chained to what they hold.
    entries,
    /// For a shared node, the node that has most of its objects.
    shared_with,
    /// The classes in the subtree.
    classes,
    /// The class loaders in the subtree.
    loaders,
    /// The native handles in the subtree.
    native_handles,
    /// The native memory in the subtree.
    native_bytes,
    /// How many of the objects hang on another of their kind.
    chained,
    /// The name of the class that declares the field of that chain.
    chain_owner,
    /// The name of that field.
    chain_name,
}

impl HolderNode {
    /// The objects are the `java.lang.Class` of `class`.
    pub const IS_CLASS: u64 = 1;
    /// They are arrays or collections.
    pub const IS_CONTAINER: u64 = 2;
    /// They are kept for the sake of a dead object, until the next collection.
    pub const IS_GARBAGE: u64 = 4;
    /// They are the referents of soft references.
    pub const IS_SOFT: u64 = 8;
    /// They are counted in another subtree, where they have a shorter path. `instances` counts the references.
    pub const IS_SHARED: u64 = 16;
}

impl<'de> Deserialize<'de> for HolderNode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(RowVisitor)
    }
}

impl Serialize for HolderNode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = self.row();
        row.truncate(row.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1));
        on_one_line(&row, serializer)
    }
}

/// Keeps numbers on one line, also in indented JSON.
fn on_one_line<S: Serializer>(numbers: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    let line: Box<RawValue> = serde_json::value::to_raw_value(numbers).map_err(S::Error::custom)?;
    line.serialize(serializer)
}

/// Running threads of one node that have one pattern of name, and wait in one method.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldThreads {
    /// The index of the node.
    pub node: usize,
    /// The pattern.
    pub name: String,
    /// The method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// Whether they are virtual threads.
    #[serde(rename = "virtual", skip_serializing_if = "std::ops::Not::not")]
    pub is_virtual: bool,
    /// Their number.
    pub count: u64,
}

/// A few objects of one node, as text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldValues {
    /// The index of the node.
    pub node: usize,
    /// One line for each object.
    pub values: Vec<String>,
}

/// The allocation sites of all nodes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldAllocations {
    /// The frames to which the sites refer.
    pub frames: Vec<String>,
    /// The most frequent ones of each node.
    pub sites: Vec<HeldSite>,
}

/// An [`Allocation`](super::allocations::Allocation) of one node's own objects.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldSite {
    /// The index of the node.
    pub node: usize,
    /// An estimate of the objects.
    pub objects: u64,
    /// How many of them were sampled.
    pub samples: u64,
    /// The indices of the frames.
    #[serde(serialize_with = "on_one_line")]
    pub frames: Vec<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unchecked {
    min_bytes: u64,
    names: Vec<String>,
    totals: Vec<u64>,
    nodes: Vec<HolderNode>,
    threads: Vec<HeldThreads>,
    values: Vec<HeldValues>,
    allocations: Option<HeldAllocations>,
}

impl TryFrom<Unchecked> for Holders {
    type Error = String;

    fn try_from(
        Unchecked { min_bytes, names, totals, nodes, threads, values, allocations }: Unchecked,
    ) -> Result<Self, String> {
        let is_whole = |(index, node): &(usize, &HolderNode)| {
            let used = [node.kind, node.owner, node.name, node.class, node.chain_owner, node.chain_name];
            used.into_iter().all(|name| name < names.len() as u64)
                && node.parent < (*index as u64).max(1)
                && node.shared_with < nodes.len() as u64
        };
        if let Some((index, _)) = nodes.iter().enumerate().find(|node| !is_whole(node)) {
            return Err(format!("node {index} of the holders refers to a name or a node that is not there"));
        }
        let (frames, sites) = allocations.as_ref().map_or((0, &[][..]), |it| (it.frames.len(), &it.sites));
        if let Some(frame) = sites.iter().flat_map(|site| &site.frames).find(|&&frame| frame >= frames as u64)
        {
            return Err(format!("the allocations of the holders have no frame {frame}"));
        }
        let used = threads.iter().map(|it| it.node).chain(values.iter().map(|it| it.node));
        match used.chain(sites.iter().map(|it| it.node)).find(|&node| node >= nodes.len()) {
            Some(node) => Err(format!("the holders have no node {node}")),
            None => Ok(Self { min_bytes, names, totals, nodes, threads, values, allocations }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_may_have_fewer_or_more_columns() {
        let read = |numbers: &[u64]| serde_json::from_str::<HolderNode>(&format!("{numbers:?}")).unwrap();
        assert_eq!(read(&[]), HolderNode::default());
        assert_eq!(read(&[7, 8]), HolderNode { parent: 7, kind: 8, ..HolderNode::default() });
        let long = Vec::from_iter(1..=25);
        assert_eq!(read(&long).row(), long[..18]);
    }
}
