//! Builds a graph for a walker that cannot choose the order in which it finds objects and references.

use std::ops::Range;

use super::graph::{Edge, Graph, GraphFull, Sizes, next_id};
use super::ids::{ClassId, ObjectId};

/// Takes objects and edges in any order. It is cheapest when each object's edges come together. It reports
/// a lack of memory instead of aborting, since it ranges inside the JVM's pause.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    classes: Vec<ClassId>,
    sizes: Sizes,
    /// For each object, where its edges are in `edges`.
    ranges: Vec<Range<u32>>,
    edges: Vec<Edge>,
    /// Edges that came apart from the other edges of their holder.
    late_edges: Vec<(ObjectId, Edge)>,
}

impl GraphBuilder {
    /// Adds an object.
    #[inline]
    pub fn add_object(&mut self, class: ClassId, size: u64) -> Result<ObjectId, GraphFull> {
        let object = next_id(self.classes.len())?;
        push(&mut self.classes, class)?;
        push(&mut self.sizes.small, 0)?;
        push(&mut self.ranges, 0..0)?;
        self.set_size(object, size);
        Ok(object)
    }

    /// Corrects an object's class.
    pub fn set_class(&mut self, object: ObjectId, class: ClassId) {
        self.classes[object as usize] = class;
    }

    /// Corrects an object's size.
    pub fn set_size(&mut self, object: ObjectId, size: u64) {
        self.sizes.set(object, size);
    }

    /// Adds an edge, unless it repeats the object's previous one.
    #[inline]
    pub fn add_edge(&mut self, from: ObjectId, edge: Edge) -> Result<(), GraphFull> {
        let (range, next) = (&mut self.ranges[from as usize], next_id(self.edges.len())?);
        if range.start == range.end {
            range.start = next;
        } else if range.end != next {
            return push(&mut self.late_edges, (from, edge));
        } else if self.edges.last() == Some(&edge) {
            return Ok(());
        }
        range.end = next + 1;
        push(&mut self.edges, edge)
    }

    /// Whether [`Self::add_edge`] would drop this edge.
    #[inline]
    pub fn is_repeat(&self, from: ObjectId, edge: Edge) -> bool {
        let range = &self.ranges[from as usize];
        !range.is_empty() && range.end as usize == self.edges.len() && self.edges.last() == Some(&edge)
    }

    /// Each object's class so far.
    pub fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    /// The most memory that it will have used, if it is finished now.
    pub fn bytes(&self) -> usize {
        let objects = 2 * size_of_val(&self.classes[..])
            + size_of_val(&self.sizes.small[..])
            + size_of_val(&self.ranges[..]);
        objects + 2 * (size_of_val(&self.edges[..]) + size_of_val(&self.late_edges[..]))
    }

    /// Puts the edges in the order of their objects.
    pub fn finish(self) -> Result<Graph, GraphFull> {
        let (mut starts, mut edges) = (Vec::new(), Vec::new());
        starts.try_reserve_exact(self.ranges.len() + 1)?;
        edges.try_reserve_exact(self.edges.len())?;
        starts.push(0);
        for range in self.ranges {
            edges.extend_from_slice(&self.edges[range.start as usize..range.end as usize]);
            starts.push(edges.len() as u32);
        }
        drop(self.edges);
        Graph::new(self.classes, self.sizes, starts, edges, self.late_edges)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), GraphFull> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}
