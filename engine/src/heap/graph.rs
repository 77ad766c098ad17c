//! Objects and edges in flat arrays: 20 bytes an object and 8 an edge.

use super::{ClassId, LinkId, ObjectId};

/// A reference to an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    /// The object referred to.
    pub to: ObjectId,
    /// Through what.
    pub link: LinkId,
}

/// The objects of a heap, numbered from zero, each with one contiguous run of edges.
#[derive(Debug, Default)]
pub struct Graph {
    classes: Vec<ClassId>,
    sizes: Vec<u64>,
    runs: Vec<Run>,
    edges: Vec<Edge>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Run {
    start: u32,
    end: u32,
}

impl Run {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Graph {
    /// The number of objects.
    pub fn object_count(&self) -> usize {
        self.classes.len()
    }

    /// All objects.
    pub fn objects(&self) -> std::ops::Range<ObjectId> {
        0..self.classes.len() as ObjectId
    }

    /// An object's class.
    pub fn class(&self, object: ObjectId) -> ClassId {
        self.classes[object as usize]
    }

    /// An object's shallow size.
    pub fn size(&self, object: ObjectId) -> u64 {
        self.sizes[object as usize]
    }

    /// An object's references, but for the one to its class.
    pub fn edges(&self, object: ObjectId) -> &[Edge] {
        &self.edges[self.runs[object as usize].range()]
    }

    /// Lets a walker, which records in the JVM's terms, put each object's class and links in the heap's.
    pub fn translate(&mut self, mut translate: impl FnMut(ObjectId, &mut ClassId, &mut [Edge])) {
        for (object, (class, run)) in (0..).zip(self.classes.iter_mut().zip(&self.runs)) {
            translate(object, class, &mut self.edges[run.range()]);
        }
    }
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

/// Builds a [`Graph`] from objects and edges in any order, at least cost when each object's edges come
/// together. It reports a lack of memory instead of aborting, since it runs inside the JVM's pause.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    graph: Graph,
    /// Edges that came after their object's run was over.
    stragglers: Vec<(ObjectId, Edge)>,
}

impl GraphBuilder {
    /// Adds an object.
    pub fn add_object(&mut self, class: ClassId, size: u64) -> Result<ObjectId, GraphFull> {
        let Graph { classes, sizes, runs, .. } = &mut self.graph;
        let object = index(classes.len())?;
        push(classes, class)?;
        push(sizes, size)?;
        push(runs, Run::default())?;
        Ok(object)
    }

    /// Corrects an object's class.
    pub fn set_class(&mut self, object: ObjectId, class: ClassId) {
        self.graph.classes[object as usize] = class;
    }

    /// Corrects an object's size.
    pub fn set_size(&mut self, object: ObjectId, size: u64) {
        self.graph.sizes[object as usize] = size;
    }

    /// Adds an edge, unless it repeats the object's previous one.
    pub fn add_edge(&mut self, from: ObjectId, edge: Edge) -> Result<(), GraphFull> {
        let Graph { runs, edges, .. } = &mut self.graph;
        let (run, next) = (&mut runs[from as usize], index(edges.len())?);
        if run.start == run.end {
            run.start = next;
        } else if run.end != next {
            return push(&mut self.stragglers, (from, edge));
        } else if edges.last() == Some(&edge) {
            return Ok(());
        }
        run.end = next + 1;
        push(edges, edge)
    }

    /// The number of objects so far.
    pub fn object_count(&self) -> usize {
        self.graph.object_count()
    }

    /// Each object's class so far.
    pub fn classes(&self) -> &[ClassId] {
        &self.graph.classes
    }

    /// The memory in use so far.
    pub fn bytes(&self) -> usize {
        let Graph { classes, sizes, runs, edges } = &self.graph;
        let objects = size_of_val(&classes[..]) + size_of_val(&sizes[..]) + size_of_val(&runs[..]);
        objects + size_of_val(&edges[..]) + size_of_val(&self.stragglers[..])
    }

    /// Moves each run that has stragglers to the end, where they can join it.
    pub fn finish(self) -> Result<Graph, GraphFull> {
        let Self { mut graph, mut stragglers } = self;
        stragglers.sort_by_key(|&(from, _)| from);
        for group in stragglers.chunk_by(|one, other| one.0 == other.0) {
            let run = &mut graph.runs[group[0].0 as usize];
            let start = index(graph.edges.len())?;
            graph.edges.try_reserve(run.range().len() + group.len()).map_err(|_| GraphFull::Memory)?;
            graph.edges.extend_from_within(run.range());
            graph.edges.extend(group.iter().map(|&(_, edge)| edge));
            *run = Run { start, end: index(graph.edges.len())? };
        }
        Ok(graph)
    }
}

/// The top few values are left for walkers and searches to use as markers.
fn index(length: usize) -> Result<u32, GraphFull> {
    u32::try_from(length).ok().filter(|&index| index < u32::MAX - 8).ok_or(GraphFull::Ids)
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), GraphFull> {
    list.try_reserve(1).map_err(|_| GraphFull::Memory)?;
    list.push(item);
    Ok(())
}
