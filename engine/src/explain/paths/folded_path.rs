//! A path as it is shown. A collection is one step with the field that holds it, and repeated steps are counted.

use super::checksums::append;
use super::context::PathContext;
use super::shapes::ShapeTree;
use super::shortening::ShortSteps;
use super::step::{Contents, Step};
use crate::evaluate::path_tree::{RawPath, Reference};
use crate::heap::jdk::CollectionPart;
use crate::heap::{ObjectId, Root, RootKind};

/// A path from a GC root to an object, shortened for the reader.
#[derive(Debug)]
pub struct FoldedPath {
    /// A checksum of its shape and of its last object's class. It is the same from run to run.
    pub signature: u32,
    /// Where it starts. For a stack frame, the first step leads from the thread to this root's object.
    pub root: Root,
    /// The steps from the root down.
    pub steps: Vec<Step>,
    /// Whether it goes through a stale entry, even in a step that is left out.
    pub is_stale: bool,
    /// The index of the first `<ignore>` whose field it goes through.
    pub ignored_by: Option<usize>,
}

impl FoldedPath {
    pub(super) fn new(context: &PathContext<'_>, path: &RawPath) -> Self {
        let mut folder = StepFolder { context, steps: ShortSteps::new(context.graph.heap), unfinished: None };
        if let RootKind::Frame { thread, link } = path.root.kind {
            folder.unfinished = Some(Step::new(thread, Some(link), path.root.object));
        }
        path.references().for_each(|reference| folder.add(reference));
        folder.finish_step();
        let mut shapes = ShapeTree::new(context);
        let shape = shapes.of_path(path, path.edges.len());
        let class = context.graph.heap.graph.class(path.last_object());
        Self {
            signature: append(shapes.checksum(shape), context.checksums.class(class)),
            root: path.root,
            steps: folder.steps.steps,
            is_stale: path.references().any(|reference| context.is_stale(reference)),
            ignored_by: path.references().find_map(|it| context.graph.ignoring_rule(it.holder, it.edge.link)),
        }
    }

    /// The object that is shown first. For a stack frame, that is the thread.
    pub fn start(&self) -> ObjectId {
        self.steps.first().map_or(self.root.object, |step| step.holder)
    }
}

/// Turns references into steps.
struct StepFolder<'a> {
    context: &'a PathContext<'a>,
    steps: ShortSteps<'a>,
    /// The latest step. If the next reference is inside a collection, it becomes part of this step.
    unfinished: Option<Step>,
}

impl StepFolder<'_> {
    fn add(&mut self, reference: Reference) {
        let (graph, Reference { holder, edge }) = (self.context.graph, reference);
        let Some(mut part) = self.context.collection_part(edge) else {
            self.finish_step();
            self.unfinished = Some(Step::new(holder, Some(edge.link), edge.to));
            return;
        };
        let step = self.unfinished.get_or_insert(Step::new(holder, None, holder));
        let collection = step.contents.map_or(holder, |contents| contents.collection);
        // A set keeps its elements as the keys of a map.
        if part == CollectionPart::Key && graph.collections.is_set(graph.heap.graph.class(collection)) {
            part = CollectionPart::Element;
        }
        step.contents = Some(Contents { collection, part });
        step.target = edge.to;
        step.is_stale = self.context.is_stale(reference);
        if part != CollectionPart::Internal {
            self.finish_step();
        }
    }

    fn finish_step(&mut self) {
        if let Some(step) = self.unfinished.take() {
            self.steps.push(step);
        }
    }
}
