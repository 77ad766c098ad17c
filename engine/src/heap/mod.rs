//! A heap at one moment, as a walker recorded it.

mod builder;
mod classes;
mod graph;
mod links;
mod readings;

use fixedbitset::{Block, FixedBitSet};

pub use builder::GraphBuilder;
pub use classes::{BOOT_LOADER, Class, Classes};
pub use graph::{Edge, Graph, GraphFull, Sizes};
pub use links::{Link, LinkKind, Strength};
pub use readings::{Number, Reading};

/// An object's index in its [`Graph`].
pub type ObjectId = u32;
/// A class's index in its [`Classes`].
pub type ClassId = u32;
/// An index into [`Heap::links`].
pub type LinkId = u32;

/// Everything that evaluation knows. The graph may hold objects that no root reaches.
#[derive(Debug)]
pub struct Heap {
    /// Objects and references.
    pub graph: Graph,
    /// The objects' classes.
    pub classes: Classes,
    /// What the edges stand for. The first is [`Heap::CLASS_LINK`].
    pub links: Vec<Link>,
    /// The GC roots; an object may be listed several times.
    pub roots: Vec<Root>,
    /// The objects' ages.
    pub generations: Generations,
    /// How much of the garbage could be seen.
    pub garbage: GarbageView,
    /// The primitive fields that the sets compare.
    pub readings: Vec<Reading>,
    /// The objects that a caller in the JVM asks about.
    pub subjects: Vec<ObjectId>,
}

impl Heap {
    /// The link from an instance to its class object. Every object has that edge, so none stores it.
    pub const CLASS_LINK: LinkId = 0;

    /// The class of an object.
    pub fn class_of(&self, object: ObjectId) -> &Class {
        &self.classes[self.graph.class(object)]
    }

    /// The instances of these classes, live or not.
    pub fn instances_of(&self, classes: &FixedBitSet) -> FixedBitSet {
        let block = |objects: &[ClassId]| {
            objects.iter().rfold(0, |bits, &class| bits << 1 | Block::from(classes.contains(class as usize)))
        };
        let blocks = self.graph.classes().chunks(Block::BITS as usize).map(block);
        FixedBitSet::with_capacity_and_blocks(self.graph.object_count(), blocks)
    }

    /// What an edge stands for.
    pub fn link(&self, edge: Edge) -> &Link {
        &self.links[edge.link as usize]
    }

    /// The index of an object's generation, unless its class is not tracked.
    pub fn generation_of(&self, object: ObjectId) -> Option<usize> {
        let Generations { names, closed, untracked } = &self.generations;
        if untracked.contains(self.graph.class(object) as usize) {
            return None;
        }
        let number = closed.get(object as usize).copied().filter(|&number| number != 0);
        Some(number.map_or(names.len(), |number| number as usize) - 1)
    }
}

/// A reference from outside the heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Root {
    /// The object held.
    pub object: ObjectId,
    /// Why.
    pub kind: RootKind,
}

/// The reasons for which the collector keeps an object, the most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootKind {
    /// A class that is never unloaded, or data of one.
    Class,
    /// A running thread.
    Thread,
    /// A global reference of native code.
    JniGlobal,
    /// A monitor in use.
    Monitor,
    /// The JVM's own data.
    Jvm,
    /// A frame on a running thread's stack.
    Frame {
        /// The thread's object.
        thread: ObjectId,
        /// A link that names the frame's method.
        link: LinkId,
    },
}

impl RootKind {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Thread => "thread",
            Self::JniGlobal => "jni-global",
            Self::Monitor => "monitor",
            Self::Jvm => "jvm",
            Self::Frame { .. } => "frame",
        }
    }
}

/// When the objects were made.
#[derive(Debug)]
pub struct Generations {
    /// `#N: description`, oldest first. The last is the open one, so there is always one.
    pub names: Vec<String>,
    /// By object, the number of its closed generation. Zero or missing means the open one.
    pub closed: Vec<u32>,
    /// The classes whose instances have no known age.
    pub untracked: FixedBitSet,
}

/// What a capture could see of the unreachable objects that were asked for.
#[derive(Debug)]
pub enum GarbageView {
    /// All of them.
    Complete,
    /// Instances of these classes look like the collector's fillers, and are in the graph only where
    /// another object refers to them.
    Without(Vec<ClassId>),
    /// The collector does not show garbage.
    Hidden,
}
