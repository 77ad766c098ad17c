//! Links as this walker records them.

use heapsets_engine::heap::{ClassId, Link, LinkId, LinkKind};

use crate::capture::links::Links;
use crate::hidden::Via;

/// In the pause a field is known only by JVMTI's index, which is recorded under one of these flags.
pub const FIELD: LinkId = 1 << 31;
pub const STATIC_FIELD: LinkId = 1 << 30;

/// The links without a name, with which the table starts.
const NAMELESS: [LinkKind; 11] = [
    LinkKind::Class,
    LinkKind::Element,
    LinkKind::Field,
    LinkKind::StaticField,
    LinkKind::Supertype,
    LinkKind::Loader,
    LinkKind::LoadedClass,
    LinkKind::ArrayClass,
    LinkKind::ClassData,
    LinkKind::ConstantPool,
    LinkKind::CallSites,
];

pub fn new_table() -> Links {
    Links::new(NAMELESS.map(Link::of_kind).to_vec())
}

#[inline]
pub fn of_kind(kind: LinkKind) -> LinkId {
    NAMELESS.iter().position(|&nameless| nameless == kind).expect("frames have links of their own") as LinkId
}

/// The links of hidden references.
#[derive(Default)]
pub struct HiddenLinks(Vec<(ClassId, String, LinkId)>);

impl HiddenLinks {
    pub fn of(&mut self, links: &mut Links, via: Via<'_>) -> LinkId {
        let (owner, name) = match via {
            Via::Other(kind) => return of_kind(kind),
            Via::Field(owner, name) => (owner, name),
        };
        self.0.iter().find(|known| known.0 == owner && known.1 == name).map(|known| known.2).unwrap_or_else(
            || {
                let link = links.add(Link::field(LinkKind::Field, name, owner));
                self.0.push((owner, name.to_owned(), link));
                link
            },
        )
    }
}
