//! Objects and edges in flat arrays: 10 bytes an object and 8 an edge.

use std::collections::TryReserveError;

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
    /// By object; `u16::MAX` for those in `large`.
    pub small: Vec<u16>,
    /// The few that do not fit.
    pub large: FxHashMap<ObjectId, u64>,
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
    /// Takes over a walker's arrays; `starts` has one entry more than there are objects. The `late_edges` are
    /// further edges in any order, for which the others make room in place.
    pub fn new(
        classes: Vec<ClassId>,
        sizes: Sizes,
        mut starts: Vec<u32>,
        mut edges: Vec<Edge>,
        mut late_edges: Vec<(ObjectId, Edge)>,
    ) -> Result<Self, GraphFull> {
        assert!(starts.len() == classes.len() + 1 && sizes.small.len() == classes.len());
        index(edges.len() + late_edges.len())?;
        edges.try_reserve_exact(late_edges.len())?;
        late_edges.sort_by_key(|&(from, _)| from);
        let (mut unmoved_edges, mut unmoved_starts) = (edges.len(), starts.len());
        edges.extend(late_edges.iter().map(|&(_, edge)| edge));
        while let Some((from, edge)) = late_edges.pop() {
            let (next, shift) = (from as usize + 1, late_edges.len() + 1);
            let end = if next < unmoved_starts { starts[next] as usize } else { unmoved_edges };
            edges.copy_within(end..unmoved_edges, end + shift);
            edges[end + shift - 1] = edge;
            starts[next..unmoved_starts].iter_mut().for_each(|start| *start += shift as u32);
            (unmoved_edges, unmoved_starts) = (end, next);
        }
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

    /// The memory that it takes.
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

    /// An object's references, but for the one to its class.
    #[inline]
    pub fn edges(&self, object: ObjectId) -> &[Edge] {
        &self.edges[self.starts[object as usize] as usize..self.starts[object as usize + 1] as usize]
    }

    /// Lets a walker, which records in the JVM's terms, put each object's class and links in the heap's.
    pub fn translate(&mut self, mut translate: impl FnMut(ObjectId, &mut ClassId, &mut [Edge])) {
        for (object, (class, run)) in (0..).zip(self.classes.iter_mut().zip(self.starts.windows(2))) {
            translate(object, class, &mut self.edges[run[0] as usize..run[1] as usize]);
        }
    }
}

impl Sizes {
    /// Corrects the size of an object that has one.
    pub fn set(&mut self, object: ObjectId, size: u64) {
        let small = u16::try_from(size).unwrap_or(u16::MAX);
        self.small[object as usize] = small;
        if small == u16::MAX {
            self.large.insert(object, size);
        }
    }
}

/// The top few values are left for walkers and searches to use as markers.
pub(super) fn index(length: usize) -> Result<u32, GraphFull> {
    u32::try_from(length).ok().filter(|&index| index < u32::MAX - 8).ok_or(GraphFull::Ids)
}
