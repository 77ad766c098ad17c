//! The shape of a path: its class and field names, without its repetitions and the insides of collections.
//!
//! Shapes go by name, so that the same leak in many loaders is one group.

use rustc_hash::FxHashMap;

use super::Terrain;
use super::names::{CONTENTS, StepName, chain};
use crate::forest::{Forest, Trail};
use crate::heap::{Edge, ObjectId, RootKind};

/// The longest run of steps whose repetition is folded, as in node → entry → node → entry.
const LONGEST_CYCLE: usize = 6;
/// Bounds memory on a heap without any regularity. Past it, a new path joins its holder's shape.
const MAX_SHAPES: usize = 1 << 18;
const RECENT: usize = 16;
/// The rest of a [`Place`] is for the length of the path.
const SHAPE_BITS: u32 = 20;

/// A node of [`Shapes`], counted from one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(u32);

impl Shape {
    const EMPTY: Self = Self(0);
}

/// The shape of an object's path, and its length as far as it fits. Zero stands for unknown.
#[derive(Debug, Clone, Copy)]
pub struct Place(u32);

impl Place {
    fn new(shape: Shape, length: u32) -> Self {
        Self(length.min(u32::MAX >> SHAPE_BITS) << SHAPE_BITS | shape.0)
    }

    pub fn shape(self) -> Shape {
        Shape(self.0 & ((1 << SHAPE_BITS) - 1))
    }

    pub fn length(self) -> u32 {
        self.0 >> SHAPE_BITS
    }
}

/// A tree of shapes, in which each is a shorter one and a step.
pub struct Shapes<'a> {
    terrain: &'a Terrain<'a>,
    nodes: Vec<Node>,
    extensions: FxHashMap<(Shape, StepName), Shape>,
    /// The last extension of a few shapes. Neighbours in the heap are mostly held alike.
    recent: [(Option<(Shape, StepName)>, Shape); RECENT],
}

struct Node {
    before: Shape,
    step: StepName,
    checksum: u32,
}

impl<'a> Shapes<'a> {
    pub fn new(terrain: &'a Terrain<'a>) -> Self {
        Self {
            terrain,
            nodes: Vec::new(),
            extensions: FxHashMap::default(),
            recent: [(None, Shape::EMPTY); RECENT],
        }
    }

    pub fn root(&mut self, kind: RootKind) -> Shape {
        self.extend(Shape::EMPTY, self.terrain.names.root(kind))
    }

    /// The shape after one more reference.
    #[inline]
    pub fn follow(&mut self, before: Shape, (holder, edge): (ObjectId, Edge)) -> Shape {
        self.terrain.step_name(holder, edge).map_or(before, |step| self.extend(before, step))
    }

    /// The shape of the first `length` references of a trail.
    pub fn along(&mut self, trail: &Trail, length: usize) -> Shape {
        let root = self.root(trail.root.kind);
        trail.hops_from(0).take(length).fold(root, |shape, hop| self.follow(shape, hop))
    }

    /// The checksum of a shape that ends at an instance of the class with that name.
    pub fn signature(&self, shape: Shape, class: u32) -> u32 {
        chain(self.checksum(shape), class)
    }

    #[inline]
    pub fn checksum(&self, shape: Shape) -> u32 {
        self.node(shape).map_or(0, |node| node.checksum)
    }

    fn node(&self, shape: Shape) -> Option<&Node> {
        self.nodes.get((shape.0 as usize).checked_sub(1)?)
    }

    #[inline]
    fn extend(&mut self, before: Shape, step: StepName) -> Shape {
        let slot = before.0 as usize % RECENT;
        if self.recent[slot].0 != Some((before, step)) {
            let shape =
                self.extensions.get(&(before, step)).copied().unwrap_or_else(|| self.add(before, step));
            self.recent[slot] = (Some((before, step)), shape);
        }
        self.recent[slot].1
    }

    #[cold]
    fn add(&mut self, before: Shape, step: StepName) -> Shape {
        if self.extensions.len() >= MAX_SHAPES {
            return before;
        }
        let shape = self.without_repetition(before, step).unwrap_or_else(|| {
            let checksum = chain(self.signature(before, step.0), step.1);
            self.nodes.push(Node { before, step, checksum });
            Shape(self.nodes.len() as u32)
        });
        self.extensions.insert((before, step), shape);
        shape
    }

    /// If `step` completes a second round of the same steps, the shape after the first round.
    fn without_repetition(&self, before: Shape, step: StepName) -> Option<Shape> {
        let (mut steps, mut shapes) = (vec![step], vec![before]);
        while let Some(node) = self.node(*shapes.last()?).filter(|_| steps.len() < 2 * LONGEST_CYCLE) {
            steps.push(node.step);
            shapes.push(node.before);
        }
        // A map of lists is not a list; only from there on is deeper nesting more of the same.
        let shortest = if step == CONTENTS && !steps.starts_with(&[CONTENTS; 3]) { 2 } else { 1 };
        let length =
            (shortest..=steps.len() / 2).find(|&length| steps[..length] == steps[length..2 * length])?;
        Some(shapes[length - 1])
    }
}

/// The places of a forest's objects, each worked out once however many paths pass through it.
pub struct Places {
    /// Only for holders, and zeros at first, so that few of its pages ever take memory.
    known: Vec<u32>,
    unknown: Vec<(ObjectId, ObjectId)>,
}

impl Places {
    pub fn new(objects: usize) -> Self {
        Self { known: vec![0; objects], unknown: Vec::new() }
    }

    #[inline]
    pub fn of(&mut self, shapes: &mut Shapes<'_>, forest: &Forest, member: ObjectId) -> Place {
        let mut object = member;
        let mut place = loop {
            match forest.holder(object) {
                Err(kind) => break Place::new(shapes.root(kind), 1),
                Ok(holder) => {
                    self.unknown.push((holder, object));
                    object = holder;
                }
            }
            if self.known[object as usize] != 0 {
                break Place(self.known[object as usize]);
            }
        };
        while let Some((holder, to)) = self.unknown.pop() {
            self.known[holder as usize] = place.0;
            let link = forest.link(shapes.terrain.searcher, holder, to);
            place = Place::new(shapes.follow(place.shape(), (holder, Edge { to, link })), place.length() + 1);
        }
        place
    }
}
