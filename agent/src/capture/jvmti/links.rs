//! The table of links, as it grows during a capture.

use heapsets_bindings::Method;
use heapsets_engine::heap::{ClassId, Link, LinkId, LinkKind};
use rustc_hash::FxHashMap;

use crate::hidden::Via;

/// In the pause a field is known only by JVMTI's index, which is recorded under one of these flags.
pub const FIELD: LinkId = 1 << 31;
pub const STATIC_FIELD: LinkId = 1 << 30;

/// The links without a name, with which every table starts.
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

pub fn of_kind(kind: LinkKind) -> LinkId {
    NAMELESS.iter().position(|&nameless| nameless == kind).expect("frames have links of their own") as LinkId
}

pub struct Links {
    pub table: Vec<Link>,
    /// The links of frames, which get their names after the pause.
    pub frames: FxHashMap<(LinkKind, Option<Method>), LinkId>,
    hidden_fields: Vec<LinkId>,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            table: NAMELESS.map(Link::of_kind).to_vec(),
            frames: FxHashMap::default(),
            hidden_fields: Vec::new(),
        }
    }
}

impl Links {
    pub fn add(&mut self, link: Link) -> LinkId {
        self.table.push(link);
        self.table.len() as LinkId - 1
    }

    pub fn frame(&mut self, kind: LinkKind, method: Option<Method>) -> LinkId {
        self.frames.get(&(kind, method)).copied().unwrap_or_else(|| {
            let link = self.add(Link::of_kind(kind));
            self.frames.insert((kind, method), link);
            link
        })
    }

    pub fn hidden(&mut self, via: Via<'_>) -> LinkId {
        match via {
            Via::Other(kind) => of_kind(kind),
            Via::Field(owner, name) => self.hidden_field(owner, name),
        }
    }

    fn hidden_field(&mut self, owner: ClassId, name: &str) -> LinkId {
        let is_it = |link: &Link| link.declared_by == Some(owner) && link.name.as_deref() == Some(name);
        self.hidden_fields.iter().copied().find(|&link| is_it(&self.table[link as usize])).unwrap_or_else(
            || {
                let link = self.add(Link::field(LinkKind::Field, name, owner));
                self.hidden_fields.push(link);
                link
            },
        )
    }
}
