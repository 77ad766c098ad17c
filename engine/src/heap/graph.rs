//! Objects and edges in flat arrays: 10 bytes an object and 8 an edge.

use std::collections::TryReserveError;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::ids::{ClassId, LinkId, ObjectId};

/// A reference to an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    /// The object referred to.
    pub to: ObjectId,
    /// The field or other link that refers to it.
    pub link: LinkId,
}

/// The objects of a heap, numbered from zero, and their edges in the same order.
#[derive(Debug)]
pub struct Graph {
    pub(super) classes: Vec<ClassId>,
    pub(super) sizes: Sizes,
    /// Where each object's edges start, and then where the last one's end.
    pub(super) starts: Vec<u32>,
    pub(super) edges: Vec<Edge>,
}

/// The shallow size of each object.
#[derive(Debug, Default)]
pub struct Sizes {
    /// The size of each object in bytes, or `u16::MAX` if it is in `large`.
    pub small: Vec<u16>,
    /// The sizes that do not fit in 16 bits.
    pub large: FxHashMap<ObjectId, u64>,
    /// Whether [`Sizes::set`] had no memory for an entry of `large`. Then [`Graph::new`] fails.
    pub ran_out_of_memory: bool,
}

/// The graph cannot grow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum GraphFull {
    /// The allocator refused.
    #[error("the process ran out of native memory")]
    Memory,
    /// The ids ran out.
    #[error("the heap has more than 4 billion objects or references")]
    Ids,
}

impl From<TryReserveError> for GraphFull {
    fn from(_: TryReserveError) -> Self {
        Self::Memory
    }
}

impl Graph {
    /// Takes over a walker's arrays. `starts` has one entry more than there are objects.
    ///
    /// The `late_edges` are further edges with their holders, in any order. Each is put after the other edges of
    /// its holder, without a second array of edges.
    pub fn new(
        classes: Vec<ClassId>,
        sizes: Sizes,
        mut starts: Vec<u32>,
        mut edges: Vec<Edge>,
        late_edges: Vec<(ObjectId, Edge)>,
    ) -> Result<Self, GraphFull> {
        assert!(starts.len() == classes.len() + 1 && sizes.small.len() == classes.len());
        if sizes.ran_out_of_memory {
            return Err(GraphFull::Memory);
        }
        next_id(edges.len() + late_edges.len())?;
        insert_late_edges(&mut starts, &mut edges, &late_edges)?;
        Ok(Self { classes, sizes, starts, edges })
    }

    /// The number of objects.
    pub fn object_count(&self) -> usize {
        self.classes.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The bytes of native memory that the graph takes.
    pub fn bytes(&self) -> usize {
        let objects = size_of_val(&self.classes[..])
            + size_of_val(&self.sizes.small[..])
            + size_of_val(&self.starts[..]);
        objects + size_of_val(&self.edges[..])
    }

    /// Each object's class.
    pub fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    /// An object's class.
    #[inline]
    pub fn class(&self, object: ObjectId) -> ClassId {
        self.classes[object as usize]
    }

    /// An object's shallow size.
    #[inline]
    pub fn size(&self, object: ObjectId) -> u64 {
        match self.sizes.small[object as usize] {
            u16::MAX => self.sizes.large[&object],
            small => small.into(),
        }
    }

    /// The shallow size of some objects together.
    #[inline]
    pub(crate) fn size_of_all(&self, objects: Range<ObjectId>) -> u64 {
        let small = &self.sizes.small[objects.start as usize..objects.end as usize];
        if small.contains(&u16::MAX) {
            objects.map(|object| self.size(object)).sum()
        } else {
            small.iter().map(|&size| u64::from(size)).sum()
        }
    }

    /// An object's references, except the one to its class.
    #[inline]
    pub fn edges(&self, object: ObjectId) -> &[Edge] {
        &self.edges[self.starts[object as usize] as usize..self.starts[object as usize + 1] as usize]
    }

    /// The class and the references of each of some objects.
    #[inline(always)]
    pub(crate) fn objects(&self, ids: Range<ObjectId>) -> impl Iterator<Item = (ObjectId, ClassId, &[Edge])> {
        let (first, end, edges) = (ids.start as usize, ids.end as usize, &self.edges[..]);
        let bounds = self.starts[first..end].iter().zip(&self.starts[first + 1..end + 1]);
        let objects = ids.zip(&self.classes[first..end]).zip(bounds);
        objects.map(move |((id, &class), (&start, &end))| (id, class, &edges[start as usize..end as usize]))
    }

    /// Lets a walker replace the numbers that it has recorded for classes and links by their final ids.
    pub fn translate(&mut self, mut translate: impl FnMut(ObjectId, &mut ClassId, &mut [Edge])) {
        for (object, (class, range)) in (0..).zip(self.classes.iter_mut().zip(self.starts.windows(2))) {
            translate(object, class, &mut self.edges[range[0] as usize..range[1] as usize]);
        }
    }
}

impl Sizes {
    /// Sets the size of an object that already has an entry in `small`.
    pub fn set(&mut self, object: ObjectId, size: u64) {
        let small = u16::try_from(size).unwrap_or(u16::MAX);
        self.small[object as usize] = small;
        if small == u16::MAX {
            match self.large.try_reserve(1) {
                Ok(()) => drop(self.large.insert(object, size)),
                Err(_) => self.ran_out_of_memory = true,
            }
        }
    }
}

/// The id of the next entry in a table of this length. The largest few are reserved for use as markers.
pub(super) fn next_id(length: usize) -> Result<u32, GraphFull> {
    u32::try_from(length).ok().filter(|&index| index < u32::MAX - 8).ok_or(GraphFull::Ids)
}

/// Works from the last holder to the first, so that each edge moves only once: by the number of late edges that
/// belong before it.
fn insert_late_edges(
    starts: &mut [u32],
    edges: &mut Vec<Edge>,
    late_edges: &[(ObjectId, Edge)],
) -> Result<(), TryReserveError> {
    // A stable sort would abort if it got no buffer. Sorting by holder and then by index gives the same order.
    let mut order = Vec::new();
    order.try_reserve_exact(late_edges.len())?;
    order.extend(late_edges.iter().zip(0_u32..).map(|(&(holder, _), index)| (holder, index)));
    order.sort_unstable();
    let (mut unmoved_edges, mut unmoved_starts) = (edges.len(), starts.len());
    edges.try_reserve_exact(late_edges.len())?;
    edges.extend(late_edges.iter().map(|&(_, edge)| edge));
    while let Some((holder, index)) = order.pop() {
        let (next_holder, shift) = (holder as usize + 1, order.len() + 1);
        let end = if next_holder < unmoved_starts { starts[next_holder] as usize } else { unmoved_edges };
        edges.copy_within(end..unmoved_edges, end + shift);
        edges[end + shift - 1] = late_edges[index as usize].1;
        starts[next_holder..unmoved_starts].iter_mut().for_each(|start| *start += shift as u32);
        (unmoved_edges, unmoved_starts) = (end, next_holder);
    }
    Ok(())
}
