//! Builds a graph for a walker that cannot choose the order in which it learns of things.

use std::ops::Range;

use super::graph::{Edge, Graph, GraphFull, Sizes, index};
use super::ids::{ClassId, ObjectId};

/// Takes objects and edges in any order, at least cost when each object's edges come together. It reports
/// a lack of memory instead of aborting, since it runs inside the JVM's pause.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    classes: Vec<ClassId>,
    sizes: Sizes,
    runs: Vec<Range<u32>>,
    edges: Vec<Edge>,
    /// Edges that came after their object's run was over.
    late_edges: Vec<(ObjectId, Edge)>,
}

impl GraphBuilder {
    /// Adds an object.
    #[inline]
    pub fn add_object(&mut self, class: ClassId, size: u64) -> Result<ObjectId, GraphFull> {
        let object = index(self.classes.len())?;
        push(&mut self.classes, class)?;
        push(&mut self.sizes.small, 0)?;
        push(&mut self.runs, 0..0)?;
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
        let (run, next) = (&mut self.runs[from as usize], index(self.edges.len())?);
        if run.start == run.end {
            run.start = next;
        } else if run.end != next {
            return push(&mut self.late_edges, (from, edge));
        } else if self.edges.last() == Some(&edge) {
            return Ok(());
        }
        run.end = next + 1;
        push(&mut self.edges, edge)
    }

    /// Each object's class so far.
    pub fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    /// The most memory that it will have used, if it is finished now.
    pub fn bytes(&self) -> usize {
        let objects = 2 * size_of_val(&self.classes[..])
            + size_of_val(&self.sizes.small[..])
            + size_of_val(&self.runs[..]);
        objects + 2 * (size_of_val(&self.edges[..]) + size_of_val(&self.late_edges[..]))
    }

    /// Puts the edges in the order of their objects.
    pub fn finish(self) -> Result<Graph, GraphFull> {
        let (mut starts, mut edges) = (Vec::new(), Vec::new());
        let reserved =
            starts.try_reserve_exact(self.runs.len() + 1).and(edges.try_reserve_exact(self.edges.len()));
        reserved?;
        starts.push(0);
        for run in self.runs {
            edges.extend_from_slice(&self.edges[run.start as usize..run.end as usize]);
            starts.push(edges.len() as u32);
        }
        Graph::new(self.classes, self.sizes, starts, edges, self.late_edges)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), GraphFull> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}
