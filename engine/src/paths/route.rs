//! A path as it is shown: each collection one step with the field that holds it, and repetitions counted.

use super::Terrain;
use super::shapes::Shapes;
use crate::collections::Slot;
use crate::forest::Trail;
use crate::heap::{Edge, LinkId, LinkKind, ObjectId, Root, RootKind};

/// How many steps are kept at each end of a long path.
const STEPS_AT_EACH_END: usize = 24;

/// One way from a root to an object.
#[derive(Debug)]
pub struct Route {
    /// A checksum of the names along it, the same from run to run.
    pub signature: u32,
    /// Where it starts. For a frame, the first step leads from the thread to this root's object.
    pub root: Root,
    /// From the root down.
    pub steps: Vec<Step>,
    /// Whether it takes a stale entry, be it in a step that is left out.
    pub is_stale: bool,
    /// The first `<ignore>` whose field it takes.
    pub ignored_by: Option<usize>,
}

/// One reference, and the way through the collection or array that it leads to.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// The object that refers.
    pub holder: ObjectId,
    /// Through what; `None` if the holder is itself the collection.
    pub link: Option<LinkId>,
    /// The collection, and where in it the target sits.
    pub contents: Option<(ObjectId, Slot)>,
    /// The object reached.
    pub target: ObjectId,
    /// Whether the target is the value of a weak map's or thread-local's entry whose key is dead.
    pub is_stale: bool,
    /// How many times in a row this step is taken, as along a linked list.
    pub repeats: u64,
    /// How many steps before this one were left out to shorten the path.
    pub omitted_before: u64,
}

impl Step {
    fn new(holder: ObjectId, link: Option<LinkId>, target: ObjectId) -> Self {
        Self { holder, link, contents: None, target, is_stale: false, repeats: 1, omitted_before: 0 }
    }
}

impl Route {
    pub(super) fn new(terrain: &Terrain<'_>, trail: &Trail) -> Self {
        let (searcher, graph) = (terrain.searcher, &terrain.searcher.heap.graph);
        let mut folder = Folder { terrain, steps: Vec::new(), open: None, omitted: 0 };
        if let RootKind::Frame { thread, link } = trail.root.kind {
            folder.open = Some(Step::new(thread, Some(link), trail.root.object));
        }
        trail.hops_from(0).for_each(|(holder, edge)| folder.add(holder, edge));
        folder.close();
        if let Some(step) = folder.steps.get_mut(STEPS_AT_EACH_END) {
            step.omitted_before = folder.omitted;
        }
        let mut shapes = Shapes::new(terrain);
        let shape = shapes.along(trail, trail.edges.len());
        let class = terrain.names.class(graph.class(trail.object(trail.edges.len())));
        let rule = |(holder, edge): (ObjectId, Edge)| searcher.ignored.rule(graph.class(holder), edge.link);
        Self {
            signature: shapes.signature(shape, class),
            root: trail.root,
            steps: folder.steps,
            is_stale: trail.hops_from(0).any(|(holder, edge)| terrain.is_stale(holder, edge)),
            ignored_by: trail.hops_from(0).find_map(rule),
        }
    }

    /// The object that it is shown to start at.
    pub fn start(&self) -> ObjectId {
        self.steps.first().map_or(self.root.object, |step| step.holder)
    }
}

struct Folder<'a> {
    terrain: &'a Terrain<'a>,
    steps: Vec<Step>,
    /// The step that a collection's references would become part of.
    open: Option<Step>,
    omitted: u64,
}

impl Folder<'_> {
    fn add(&mut self, holder: ObjectId, edge: Edge) {
        let (collections, graph) = (&self.terrain.searcher.collections, &self.terrain.searcher.heap.graph);
        let Some(slot) = collections.slot(edge.link, graph.class(edge.to)) else {
            self.close();
            self.open = Some(Step::new(holder, Some(edge.link), edge.to));
            return;
        };
        let step = self.open.get_or_insert(Step::new(holder, None, holder));
        let collection = step.contents.map_or(holder, |(collection, _)| collection);
        let slot = if slot == Slot::Key && collections.is_set(graph.class(collection)) {
            Slot::Element
        } else {
            slot
        };
        (step.contents, step.target) = (Some((collection, slot)), edge.to);
        step.is_stale = self.terrain.is_stale(holder, edge);
        if slot != Slot::Internal {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(step) = self.open.take() else { return };
        let heap = self.terrain.searcher.heap;
        let look = |step: &Step| {
            let contents = step.contents.map(|(collection, slot)| (heap.graph.class(collection), slot));
            (heap.graph.class(step.holder), step.link, contents, step.is_stale)
        };
        let can_repeat = step.link.is_none_or(|link| heap.links[link as usize].kind == LinkKind::Field);
        match self.steps.last_mut() {
            Some(last) if can_repeat && look(last) == look(&step) => {
                last.target = step.target;
                last.repeats += 1;
            }
            _ => self.steps.push(step),
        }
        if self.steps.len() > 2 * STEPS_AT_EACH_END {
            self.omitted += self.steps.remove(STEPS_AT_EACH_END).repeats;
        }
    }
}
