//! The *structure* of a path is its shape without the way through a linked structure or a library's collection.
//!
//! Where an object sits in a chain is chance, and so is the way by which the search comes to a node. In each of
//! these pairs the shapes differ, and the structure is the same:
//!
//! ```text
//! table[…] → Entry ─ value → x             table[…] → Entry ─ next → Entry ─ value → y
//! List ─ next → Node ─ item → x            List ─ previous → OtherNode ─ next → Node ─ item → y
//! Queue ─ head → Node ─ item → x           Queue ─ tail → Node ─ item → y
//! Cache ─ data[…] → Node ─ value → x       Cache ─ order → Deque ─ first → Node ─ value → y
//! Vector ─ prefix[…] → x                   Vector ─ data[…][…] → y
//! ```
//!
//! The last two hold only if `Cache` and `Vector` are collections by their type. Two fields of any other class are
//! two holders.

use super::checksums::{StepName, append};
use super::context::{PathContext, ShapeStep, StepKind};
use crate::evaluate::path_tree::Reference;
use crate::heap::{ClassId, LinkKind};

/// A shape has this many steps from node to node only if the chain has nodes of several classes.
const MIXED_CHAIN: u8 = 3;

/// A place in the heap's structures, and the parts of maps that the way there goes through.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub checksum: u32,
    /// One bit for each collection on the way, which is set if the way leaves it through a key.
    pub keys: u32,
    /// The same for values.
    pub values: u32,
    collections: u32,
}

impl Place {
    /// The bit of the last collection in `keys` and `values`.
    pub fn last_bit(self) -> u32 {
        self.collections.checked_sub(1).and_then(|index| 1_u32.checked_shl(index)).unwrap_or(0)
    }

    /// A CRC alone is linear, so that it gives `A.a` and `B.b` one checksum. Some signatures are made of this one, so
    /// it may never change.
    fn then(self, name: StepName) -> Self {
        let checksum = append(append(self.checksum, name.holder).wrapping_mul(0x9e37_79b1), name.link);
        Self { checksum: checksum.wrapping_mul(0x9e37_79b1), ..self }
    }
}

/// The structure of a path, with what is needed to extend it.
#[derive(Debug, Clone, Copy)]
pub struct Structure {
    pub place: Place,
    /// How many steps from node to node its shape ends with.
    pub chain: u8,
    /// Whether its shape changes as a collection grows, or with the order of a chain's nodes.
    pub is_by_chance: bool,
    /// Whether it ends at an array that a field holds, or at an array within that.
    is_in_array: bool,
    /// The library's collection that the path has entered and not left, with its place.
    within: Option<(ClassId, Place)>,
}

impl Structure {
    pub const EMPTY: Self = Self {
        place: Place { checksum: 0, keys: 0, values: 0, collections: 0 },
        chain: 0,
        is_by_chance: false,
        is_in_array: false,
        within: None,
    };

    pub fn of_root(name: StepName) -> Self {
        Self { place: Self::EMPTY.place.then(name), ..Self::EMPTY }
    }

    /// The place of the path's last object, which is of this class.
    pub fn place_of(&self, context: &PathContext<'_>, class: ClassId) -> Place {
        self.owner_of_node(context, class).unwrap_or(self.place)
    }

    /// The structure after one more step. `reference` is any of those that take this step.
    pub fn after(self, context: &PathContext<'_>, step: ShapeStep, reference: Reference) -> Self {
        if step.kind == StepKind::Chain {
            let chain = self.chain + 1;
            return Self { chain, is_by_chance: self.is_by_chance || chain >= MIXED_CHAIN, ..self };
        }
        let (nodes, Reference { holder, edge }) = (context.nodes, reference);
        let class = context.graph.heap.graph.class(holder);
        let (mut place, within) = match (self.owner_of_node(context, class), self.within) {
            (Some(owner), _) => (owner, None),
            (None, Some((collection, _))) if nodes.can_be_inside(class, collection) => {
                (self.place, self.within)
            }
            (None, _) => (self.place, nodes.is_collection(class).then_some((class, self.place))),
        };
        // The nodes of one structure are alike, whichever subclass they are of.
        let is_node =
            self.chain > 0 || (self.within.is_some() && within.is_some()) || nodes.is_linked(holder);
        let link = &context.graph.heap.links[edge.link as usize];
        let is_instance_field = link.kind == LinkKind::Field && context.graph.mirrored(holder).is_none();
        let base = link.declared_by.filter(|_| is_node && is_instance_field);
        let name = StepName {
            holder: base.map_or(step.name.holder, |base| context.checksums.class(base)),
            link: nodes
                .other_end(holder, edge.link)
                .map_or(step.name.link, |head| context.checksums.link(head)),
        };
        let (mut is_in_array, mut is_by_chance) = (step.kind == StepKind::ToArray, self.is_by_chance);
        match step.kind {
            StepKind::InnerArray if self.is_in_array => is_in_array = true,
            StepKind::Element | StepKind::InnerArray | StepKind::Key | StepKind::Value => {
                place = Place { collections: place.collections + 1, ..place.then(step.name) };
                place.keys |= if step.kind == StepKind::Key { place.last_bit() } else { 0 };
                place.values |= if step.kind == StepKind::Value { place.last_bit() } else { 0 };
            }
            StepKind::ToArray if nodes.is_sequence(class) => is_by_chance = true,
            _ => place = place.then(name),
        }
        Self { place, chain: 0, is_by_chance, is_in_array, within }
    }

    /// If the path ends at a node of the collection that it is in, the place of that collection.
    fn owner_of_node(&self, context: &PathContext<'_>, class: ClassId) -> Option<Place> {
        let (collection, place) = self.within?;
        context.nodes.is_node_of(class, collection).then_some(place)
    }
}
