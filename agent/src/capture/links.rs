//! The table of links as it grows during a capture, and the kinds of root.

use heapsets_bindings::{Env, Jni, Method, Source};
use heapsets_engine::heap::{Link, LinkId, LinkKind, RootKind};
use rustc_hash::FxHashMap;

use crate::limits::Failure;

pub struct Links {
    pub table: Vec<Link>,
    /// The links of frames, which get their names after the pause.
    frames: FxHashMap<(LinkKind, Option<Method>), LinkId>,
}

impl Links {
    pub fn new(table: Vec<Link>) -> Self {
        Self { table, frames: FxHashMap::default() }
    }

    pub fn add(&mut self, link: Link) -> LinkId {
        self.table.push(link);
        self.table.len() as LinkId - 1
    }

    /// From a frame to an object.
    pub fn local(&mut self, method: Option<Method>, is_jni: bool) -> LinkId {
        self.frame(if is_jni { LinkKind::JniLocal } else { LinkKind::Local }, method)
    }

    /// From a frame to its method's class.
    pub fn running(&mut self, method: Method) -> LinkId {
        self.frame(LinkKind::RunningMethod, Some(method))
    }

    fn frame(&mut self, kind: LinkKind, method: Option<Method>) -> LinkId {
        self.frames.get(&(kind, method)).copied().unwrap_or_else(|| {
            let link = self.add(Link::of_kind(kind));
            self.frames.insert((kind, method), link);
            link
        })
    }

    /// Names the methods.
    pub fn finish(mut self, env: &Env, jni: &mut Jni<'_>) -> Result<Vec<Link>, Failure> {
        for ((_, method), link) in self.frames {
            self.table[link as usize].name = jni.frame(|jni| {
                let Some((class, name)) = method.and_then(|method| env.describe_method(jni, method)) else {
                    return Ok(None);
                };
                Ok::<_, Failure>(Some(format!("{}.{name}", env.class_name(class)?)))
            })?;
        }
        Ok(self.table)
    }
}

/// For a root that is not a frame's.
pub fn root_kind(source: Source) -> RootKind {
    match source {
        Source::Thread => RootKind::Thread,
        Source::JniGlobal => RootKind::JniGlobal,
        Source::SystemClass => RootKind::Class,
        Source::Monitor => RootKind::Monitor,
        _ => RootKind::Jvm,
    }
}
