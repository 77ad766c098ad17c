//! Remembers the shape of each parent's path, so that it is worked out once however many paths go through it.

use super::shapes::{MAX_SHAPES, Shape, ShapeTree};
use crate::evaluate::path_tree::{Parent, ShortestPathTree};
use crate::heap::ObjectId;
use crate::memory;

/// What a [`ShapeCache`] takes for each object of the heap.
pub const BYTES_PER_OBJECT: usize = size_of::<ShapeAndLength>();

const SHAPE_BITS: u32 = 20;
const _: () = assert!(MAX_SHAPES < 1 << SHAPE_BITS);

/// How many marks an object can have.
pub const MARKS: usize = (u32::BITS - SHAPE_BITS) as usize;

/// The shape of a path and the number of objects on it, in 32 bits. It is never zero.
#[derive(Debug, Clone, Copy)]
pub struct ShapeAndLength(u32);

impl ShapeAndLength {
    fn new(shape: Shape, length: u32) -> Self {
        Self(length.min(u32::MAX >> SHAPE_BITS) << SHAPE_BITS | shape.0)
    }

    pub fn shape(self) -> Shape {
        Shape(self.0 & ((1 << SHAPE_BITS) - 1))
    }

    /// It stops counting at 4095.
    pub fn length(self) -> u32 {
        self.0 >> SHAPE_BITS
    }
}

/// The shapes of the paths in one [`ShortestPathTree`].
pub struct ShapeCache {
    /// A [`ShapeAndLength`] for each object, or zero. Only parents and members get one, so most pages never take
    /// memory.
    entries: Vec<u32>,
}

impl ShapeCache {
    pub fn new(object_count: usize) -> Self {
        Self { entries: memory::zeroed(object_count) }
    }

    /// Climbs from an object to the first ancestor that has an entry, and fills in the entries on the way back.
    ///
    /// Along a linked list, a stack for the way back would be as long as the list. So during the climb, the entry
    /// of each ancestor holds the child from which the climb came.
    #[inline]
    pub fn path_of(
        &mut self,
        shapes: &mut ShapeTree<'_>,
        tree: &ShortestPathTree,
        object: ObjectId,
    ) -> ShapeAndLength {
        let mut current = object;
        let mut path = loop {
            let parent = match tree.parent(current) {
                Parent::Root(kind) => break ShapeAndLength::new(shapes.of_root(kind), 1),
                Parent::Object(parent) => parent,
            };
            match self.entries[parent as usize] {
                0 => self.entries[parent as usize] = current,
                known => break step(shapes, tree, ShapeAndLength(known), parent, current),
            }
            current = parent;
        };
        while current != object {
            let child = std::mem::replace(&mut self.entries[current as usize], path.0);
            path = step(shapes, tree, path, current, child);
            current = child;
        }
        path
    }

    /// Keeps the result of [`Self::path_of`] for the object itself.
    #[inline]
    pub fn remember(&mut self, object: ObjectId, path: ShapeAndLength) {
        self.entries[object as usize] = path.0;
    }

    /// The shape of an object that was remembered, or of one of its ancestors.
    #[inline]
    pub fn shape(&self, object: ObjectId) -> Shape {
        ShapeAndLength(self.entries[object as usize]).shape()
    }

    /// Gives up the lengths, to use their bits as marks. After that, [`Self::path_of`] must not be called.
    pub fn clear_marks(&mut self) {
        let marked = self.entries.iter_mut().filter(|entry| **entry >> SHAPE_BITS != 0);
        marked.for_each(|entry| *entry = ShapeAndLength(*entry).shape().0);
    }

    /// Sets one of an object's [`MARKS`]. Returns whether it is new.
    #[inline]
    pub fn mark(&mut self, object: ObjectId, mark: usize) -> bool {
        let (entry, bit) = (&mut self.entries[object as usize], 1 << (SHAPE_BITS + mark as u32));
        std::mem::replace(entry, *entry | bit) & bit == 0
    }
}

/// Goes from the path of a parent to that of its child.
#[inline(always)]
fn step(
    shapes: &mut ShapeTree<'_>,
    tree: &ShortestPathTree,
    path: ShapeAndLength,
    parent: ObjectId,
    child: ObjectId,
) -> ShapeAndLength {
    let reference = tree.reference(shapes.context.graph, parent, child);
    ShapeAndLength::new(shapes.after(path.shape(), reference), path.length() + 1)
}
