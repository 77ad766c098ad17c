//! The table of links as it grows during a capture.

use heapsets_bindings::{Env, Jni, Method};
use heapsets_engine::heap::{ClassId, Link, LinkId, LinkKind};
use rustc_hash::FxHashMap;

use crate::capture::failure::Failure;
use crate::capture::unreported::Via;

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

/// The link without a name for any kind but those of frames.
#[inline]
pub fn nameless(kind: LinkKind) -> LinkId {
    NAMELESS.iter().position(|&nameless| nameless == kind).expect("frames have links of their own") as LinkId
}

pub struct Links {
    pub table: Vec<Link>,
    /// The links of frames, which get their names after the pause.
    frames: FxHashMap<(LinkKind, Option<Method>), LinkId>,
    /// The few fields that JVMTI does not report, each with the class that declares it.
    unreported: Vec<(ClassId, String, LinkId)>,
}

impl Links {
    pub fn new() -> Self {
        Self {
            table: NAMELESS.map(Link::of_kind).into(),
            frames: FxHashMap::default(),
            unreported: Vec::new(),
        }
    }

    pub fn add(&mut self, link: Link) -> LinkId {
        self.table.push(link);
        self.table.len() as LinkId - 1
    }

    /// The link from a frame of this method.
    pub fn frame(&mut self, kind: LinkKind, method: Option<Method>) -> LinkId {
        self.frames.get(&(kind, method)).copied().unwrap_or_else(|| {
            let link = self.add(Link::of_kind(kind));
            self.frames.insert((kind, method), link);
            link
        })
    }

    pub fn unreported(&mut self, via: Via<'_>) -> LinkId {
        let (owner, name) = match via {
            Via::Other(kind) => return nameless(kind),
            Via::Field(owner, name) => (owner, name),
        };
        let known = self.unreported.iter().find(|known| known.0 == owner && known.1 == name);
        known.map(|known| known.2).unwrap_or_else(|| {
            let link = self.add(Link::field(LinkKind::Field, name, owner));
            self.unreported.push((owner, name.to_owned(), link));
            link
        })
    }

    /// Gives names to the links of frames that have none yet.
    pub fn name_frames(
        &mut self,
        mut name_of: impl FnMut(Method) -> Result<Option<String>, Failure>,
    ) -> Result<(), Failure> {
        for ((_, method), link) in self.frames.drain() {
            self.table[link as usize].name = method.map(&mut name_of).transpose()?.flatten();
        }
        Ok(())
    }

    /// Has the JVM name the methods. Their classes must still be pinned.
    pub fn finish(mut self, env: &Env, jni: &mut Jni<'_>) -> Result<Vec<Link>, Failure> {
        self.name_frames(|method| {
            jni.frame(|jni| {
                let Some((class, name)) = env.describe_method(jni, method) else { return Ok(None) };
                Ok(Some(format!("{}.{name}", env.class_name(class)?)))
            })
        })?;
        Ok(self.table)
    }
}
