//! The *shape* of a path is its class and field names, without repetitions and without the insides of collections.
//!
//! Members whose paths have one shape are one leak. These three paths have the shape `A.jobs, Job.*, Job.log`:
//!
//! ```text
//! class A ─ jobs → Job ─ next → Job ─ log → x
//! class A ─ jobs → Job ─ next → Job ─ next → Job ─ log → y         a repeated step counts once
//! class A ─ jobs → Job ─ previous → Job ─ log → z                  all fields from Job to Job are alike
//! ```
//!
//! These two have the shape `A.all, contents`:
//!
//! ```text
//! class A ─ all → ArrayList ─ elementData → Object[] ─ [] → x
//! class A ─ all → HashMap ─ table → Node[] ─ [] → Node ─ next → Node ─ value → y
//! ```
//!
//! The test `examples::shapes` has these paths. Shapes go by name, so the same leak in many loaders has one shape.
//!
//! A shape also knows whether each collection is left through a key or a value. Its checksum does not depend on that.
//!
//! All shapes form a tree, in which each is a shorter shape and one more step. So the shape of an object's path
//! follows from that of its parent with one lookup.

use rustc_hash::FxHashMap;

use super::checksums::{StepName, append};
use super::context::{PathContext, ShapeStep, StepKind};
use super::structure::Structure;
use crate::evaluate::path_tree::{RawPath, Reference};
use crate::heap::RootKind;
use crate::memory;

/// The longest sequence of steps whose repetition is recognised, as in node → entry → node → entry.
const LONGEST_CYCLE: usize = 6;
/// A chain whose nodes are of several classes, in no order, never repeats. Its shape ends after this many steps.
const LONGEST_CHAIN: u8 = 2 * LONGEST_CYCLE as u8;
/// This bounds the memory on a heap without any regularity. Past it, a new path gets the shape of its parent's.
pub const MAX_SHAPES: u32 = 1 << 18;
const RECENT_COUNT: usize = 16;

/// The number of a shape in its [`ShapeTree`], from 1 to [`MAX_SHAPES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(pub u32);

impl Shape {
    /// The shape before the root.
    const EMPTY: Self = Self(0);
}

/// A shape, and a step after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Extension {
    before: Shape,
    step: ShapeStep,
}

/// The shapes that have been met so far.
pub struct ShapeTree<'a> {
    pub context: &'a PathContext<'a>,
    nodes: Vec<Node>,
    /// The shape that each extension gives. After a repetition, that is a shorter one.
    extensions: FxHashMap<Extension, Shape>,
    /// A small cache in front of `extensions`. Neighbours in the heap are mostly held in the same way.
    recent: [Option<(Extension, Shape)>; RECENT_COUNT],
}

#[derive(Clone, Copy)]
struct Node {
    extension: Extension,
    checksum: u32,
    steps: u32,
    structure: Structure,
    /// Whether the path has gone on into a set.
    is_in_set: bool,
}

impl<'a> ShapeTree<'a> {
    pub fn new(context: &'a PathContext<'a>) -> Self {
        Self { context, nodes: Vec::new(), extensions: FxHashMap::default(), recent: [None; RECENT_COUNT] }
    }

    /// The shape of a path that is only a root.
    pub fn of_root(&mut self, kind: RootKind) -> Shape {
        let step = ShapeStep { name: self.context.checksums.root(kind), kind: StepKind::Other };
        self.extend(Extension { before: Shape::EMPTY, step }, None)
    }

    /// The shape after one more reference.
    #[inline]
    pub fn after(&mut self, before: Shape, reference: Reference) -> Shape {
        let step = self.context.step(reference);
        step.map_or(before, |step| self.extend(Extension { before, step }, Some(reference)))
    }

    /// The shape of the first `length` references of a path.
    pub fn of_path(&mut self, path: &RawPath, length: usize) -> Shape {
        let root = self.of_root(path.root.kind);
        path.references().take(length).fold(root, |shape, reference| self.after(shape, reference))
    }

    /// The checksum of the names in a shape. It is the same in every tree.
    #[inline]
    pub fn checksum(&self, shape: Shape) -> u32 {
        self.node(shape).map_or(0, |node| node.checksum)
    }

    #[inline]
    pub fn structure(&self, shape: Shape) -> &Structure {
        self.node(shape).map_or(&Structure::EMPTY, |node| &node.structure)
    }

    /// The number of steps in a shape.
    pub fn step_count(&self, shape: Shape) -> u32 {
        self.node(shape).map_or(0, |node| node.steps)
    }

    fn node(&self, shape: Shape) -> Option<&Node> {
        self.nodes.get((shape.0 as usize).checked_sub(1)?)
    }

    /// `reference` is `None` for the step to a root.
    #[inline(always)]
    fn extend(&mut self, extension: Extension, reference: Option<Reference>) -> Shape {
        let index = extension.before.0 as usize % RECENT_COUNT;
        if let Some((recent, shape)) = self.recent[index]
            && recent == extension
        {
            return shape;
        }
        let shape =
            self.extensions.get(&extension).copied().unwrap_or_else(|| self.add(extension, reference));
        self.recent[index] = Some((extension, shape));
        shape
    }

    #[cold]
    fn add(&mut self, extension: Extension, reference: Option<Reference>) -> Shape {
        let Extension { before, step } = extension;
        if self.extensions.len() >= MAX_SHAPES as usize {
            return before;
        }
        let shape = match (self.node(before).copied(), step.kind) {
            (Some(node), StepKind::IntoSet) if node.is_in_set => before,
            (Some(node), StepKind::IntoSet) => self.push(Node { is_in_set: true, ..node }),
            (Some(node), StepKind::Key) if node.is_in_set => self
                .extend(Extension { before, step: ShapeStep { kind: StepKind::Element, ..step } }, reference),
            (Some(node), StepKind::Chain) if node.structure.chain >= LONGEST_CHAIN => before,
            _ => match self.first_round(extension) {
                Some(before) => self.extend(Extension { before, step }, reference),
                None => self.push(self.new_node(extension, reference)),
            },
        };
        memory::insert(&mut self.extensions, extension, shape);
        shape
    }

    fn new_node(&self, extension: Extension, reference: Option<Reference>) -> Node {
        let Extension { before, step } = extension;
        let after = |reference| self.structure(before).after(self.context, step, reference);
        Node {
            extension,
            checksum: append(append(self.checksum(before), step.name.holder), step.name.link),
            steps: self.step_count(before) + 1,
            structure: reference.map_or_else(|| Structure::of_root(step.name), after),
            is_in_set: false,
        }
    }

    fn push(&mut self, node: Node) -> Shape {
        memory::push(&mut self.nodes, node);
        Shape(self.nodes.len() as u32)
    }

    /// If an extension completes a second round of the same steps, returns the shape before the last step of the
    /// first round.
    fn first_round(&self, last: Extension) -> Option<Shape> {
        let backwards = std::iter::successors(Some(last), |later| Some(self.node(later.before)?.extension));
        let extensions: Vec<_> = backwards.take(2 * LONGEST_CYCLE).collect();
        let steps: Vec<_> = extensions.iter().map(|extension| extension.step.name).collect();
        // A map of lists has another shape than a list. Only a third level of collections is a repetition.
        let is_shallow = steps[0] == StepName::CONTENTS && !steps.starts_with(&[StepName::CONTENTS; 3]);
        let shortest = if is_shallow { 2 } else { 1 };
        let length =
            (shortest..=steps.len() / 2).find(|&length| steps[..length] == steps[length..2 * length])?;
        Some(extensions[length].before)
    }
}
