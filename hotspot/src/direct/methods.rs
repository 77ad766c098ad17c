//! The methods that have frames. They are named during the pause, since their classes may be unloaded after it.

use heapsets_engine::heap::{Link, LinkId, LinkKind};
use rustc_hash::FxHashMap;

use super::classes::Classes;
use super::record::{Record, Target};
use super::stop::{Stop, try_push};
use crate::frames::{self, MethodId};
use crate::layout::Layout;
use crate::memory::Memory;

pub struct FrameMethod {
    /// The class object of its class.
    pub mirror: Target,
    pub name: String,
}

/// Methods of one class that have the same name count as one, as they do in a report.
#[derive(Default)]
pub struct FrameMethods {
    pub list: Vec<FrameMethod>,
    /// The links that were made during the pause, by the index of their method. They get their names after it.
    pub links: FxHashMap<(LinkKind, u32), LinkId>,
    /// These three give an index into `list`.
    by_name: FxHashMap<(usize, String), u32>,
    by_jvmti_id: FxHashMap<usize, Option<u32>>,
    by_decoded_id: FxHashMap<MethodId, u32>,
}

impl FrameMethods {
    /// The index of a method that the JVM has reported, given its `jmethodID` or zero.
    pub fn reported(
        &mut self,
        memory: &impl Memory,
        layout: &Layout,
        record: &mut Record,
        id: usize,
    ) -> Result<Option<u32>, Stop> {
        if id == 0 {
            return Ok(None);
        }
        if let Some(&index) = self.by_jvmti_id.get(&id) {
            return Ok(index);
        }
        let index = layout.method(memory, id).map(|method| self.named(record, method)).transpose()?;
        self.by_jvmti_id.try_reserve(1)?;
        self.by_jvmti_id.insert(id, index);
        Ok(index)
    }

    pub fn has_decoded(&self, id: MethodId) -> bool {
        self.by_decoded_id.contains_key(&id)
    }

    /// The index of a method that was found in a frame.
    pub fn decoded(
        &mut self,
        record: &mut Record,
        id: MethodId,
        method: &frames::Method,
    ) -> Result<u32, Stop> {
        if let Some(&index) = self.by_decoded_id.get(&id) {
            return Ok(index);
        }
        let index = self.named(record, (method.mirror, method.name.clone()))?;
        self.by_decoded_id.try_reserve(1)?;
        self.by_decoded_id.insert(id, index);
        Ok(index)
    }

    pub fn link(&mut self, classes: &mut Classes<'_>, kind: LinkKind, index: u32) -> Result<LinkId, Stop> {
        if let Some(&link) = self.links.get(&(kind, index)) {
            return Ok(link);
        }
        let link = classes.add_link(Link::of_kind(kind))?;
        self.links.try_reserve(1)?;
        self.links.insert((kind, index), link);
        Ok(link)
    }

    /// Takes the address of a class object, and a name.
    fn named(&mut self, record: &mut Record, method: (usize, String)) -> Result<u32, Stop> {
        if let Some(&index) = self.by_name.get(&method) {
            return Ok(index);
        }
        let index = self.list.len() as u32;
        try_push(
            &mut self.list,
            FrameMethod { mirror: record.find_later(method.0)?, name: method.1.clone() },
        )?;
        self.by_name.try_reserve(1)?;
        self.by_name.insert(method, index);
        Ok(index)
    }
}
