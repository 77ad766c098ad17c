//! The shape of a path: its class and field names, without its repetitions.
//!
//! Shapes go by name, so that the same leak in many loaders is one group.

use rustc_hash::FxHashMap;

use crate::heap::{ClassId, Heap, LinkId, LinkKind, RootKind};

/// The longest run of steps whose repetition is folded, as in node → entry → node → entry.
const LONGEST_CYCLE: usize = 6;
/// Bounds memory on a heap without any regularity. Past it, a new path joins its holder's shape.
const MAX_SHAPES: usize = 1 << 18;

/// The checksums of a holder's name and a link's.
type StepName = (u32, u32);

/// An index into [`Shapes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(u32);

impl Shape {
    pub const EMPTY: Self = Self(u32::MAX - 1);
    pub const UNKNOWN: Self = Self(u32::MAX);
}

/// A tree of shapes, in which each is a shorter one and a step.
#[derive(Default)]
pub struct Shapes {
    nodes: Vec<Node>,
    extensions: FxHashMap<(Shape, StepName), Shape>,
}

struct Node {
    before: Shape,
    step: StepName,
    checksum: u32,
}

impl Shapes {
    pub fn extend(&mut self, before: Shape, step: StepName) -> Shape {
        if let Some(&known) = self.extensions.get(&(before, step)) {
            return known;
        }
        if self.extensions.len() >= MAX_SHAPES {
            return before;
        }
        let shape = self.without_repetition(before, step).unwrap_or_else(|| {
            let checksum = chain(self.signature(before, step.0), step.1);
            self.nodes.push(Node { before, step, checksum });
            Shape(self.nodes.len() as u32 - 1)
        });
        self.extensions.insert((before, step), shape);
        shape
    }

    /// The checksum of a shape that ends at an instance of the class with that name.
    pub fn signature(&self, shape: Shape, class: u32) -> u32 {
        chain(self.nodes.get(shape.0 as usize).map_or(0, |node| node.checksum), class)
    }

    /// If `step` completes a second round of the same steps, the shape after the first round.
    fn without_repetition(&self, before: Shape, step: StepName) -> Option<Shape> {
        let (mut steps, mut shapes) = (vec![step], vec![before]);
        while let Some(node) =
            self.nodes.get(shapes.last()?.0 as usize).filter(|_| steps.len() < 2 * LONGEST_CYCLE)
        {
            steps.push(node.step);
            shapes.push(node.before);
        }
        let length = (1..=steps.len() / 2).find(|&length| steps[..length] == steps[length..2 * length])?;
        Some(shapes[length - 1])
    }
}

/// Checksums of the heap's class and link names.
pub struct Names {
    classes: Vec<u32>,
    links: Vec<u32>,
}

impl Names {
    pub fn new(heap: &Heap) -> Self {
        let link = |kind: LinkKind, name: &str| chain(checksum(kind.name()), checksum(name));
        Self {
            classes: heap.classes.iter().map(|(_, class)| checksum(&class.name)).collect(),
            links: heap
                .links
                .iter()
                .map(|each| link(each.kind, each.name.as_deref().unwrap_or_default()))
                .collect(),
        }
    }

    pub fn class(&self, class: ClassId) -> u32 {
        self.classes[class as usize]
    }

    pub fn root(&self, kind: RootKind) -> StepName {
        match kind {
            RootKind::Frame { link, .. } => (checksum(kind.name()), self.links[link as usize]),
            _ => (checksum(kind.name()), 0),
        }
    }

    /// Steps between instances of one class are all alike, whether left or right. Within the JDK's
    /// collections they are no steps at all: a hash collision is not another way of being held.
    pub fn step(&self, heap: &Heap, holder: ClassId, link: LinkId, target: ClassId) -> Option<StepName> {
        let name = self.class(holder);
        if name != self.class(target) || heap.links[link as usize].kind != LinkKind::Field {
            Some((name, self.links[link as usize]))
        } else if heap.classes[holder].name.starts_with("java.util.") {
            None
        } else {
            Some((name, 0))
        }
    }
}

/// Leaves out the address and serial number that the JVM gives to generated classes.
fn checksum(name: &str) -> u32 {
    let name = name.split('/').next().unwrap_or(name);
    let generated = name.contains("$$Lambda") || name.contains("$Proxy");
    let stable =
        if generated { name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '$') } else { name };
    crc32fast::hash(stable.as_bytes())
}

fn chain(checksum: u32, next: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
    hasher.update(&next.to_le_bytes());
    hasher.finalize()
}
