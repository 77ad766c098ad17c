//! Reads the contents of the objects that FollowReferences reports.
//!
//! JVMTI has callbacks for primitive fields and for strings. But the JVM would make them for every field of every
//! object, and would copy each string in full. So the few that are wanted are read at the object's address.
//!
//! No reference is read from memory, so it works with any collector. A string's array is read when the JVM reports
//! the reference to it.

use std::collections::TryReserveError;

use heapsets_bindings::Env;
use heapsets_engine::heap::ObjectId;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::wanted::{Contents, Wanted};
use crate::heap_walk::{Addresses, Visit};
use crate::jvm::HotSpot;
use crate::layout::{ClassLayout, LayoutHelper, ObjectLayout};
use crate::memory::{Memory, Raw};
use crate::self_check::guarded_memory;

/// It serves one capture, during which the classes that it has met must stay loaded.
///
/// No check has seen each class, so classes are read in the way that cannot crash. That is opened for each class
/// anew, so that a forked copy reads its own memory.
#[derive(Debug)]
pub struct ContentReader {
    objects: ObjectLayout,
    classes: ClassLayout,
    layout_helper: usize,
    wanted: Wanted,
    /// By HotSpot's record of a class.
    plans: FxHashMap<usize, Option<Plan>>,
    /// The same for arrays of `byte` and `char`: the size of the header and that of an element.
    arrays: FxHashMap<usize, Option<(usize, usize)>>,
}

impl ContentReader {
    /// Gives `None` if nothing is wanted, or the layout of this JVM is not known.
    pub fn of(env: &Env, wanted: Wanted) -> Option<Self> {
        let hotspot = HotSpot::of(env).filter(|it| it.is_known() && (wanted.holders || wanted.values))?;
        Some(Self {
            objects: ObjectLayout::of(hotspot)?,
            classes: ClassLayout::of(hotspot)?,
            layout_helper: hotspot.offset("Klass", "_layout_helper", &["jint"])?,
            wanted,
            plans: FxHashMap::default(),
            arrays: FxHashMap::default(),
        })
    }

    /// Reads the primitive fields of the object that is reported, which has the id `object`.
    #[inline(never)]
    pub fn read_object(
        &mut self,
        visit: &Visit<'_>,
        object: ObjectId,
        contents: &mut Contents,
    ) -> Result<(), TryReserveError> {
        let Some(Addresses { object: address, .. }) = visit.addresses else { return Ok(()) };
        // SAFETY: it reads only within the reported object.
        let memory = unsafe { Raw::new(visit.reference.safepoint) };
        let plan = self.plan(self.objects.klass(&memory, address));
        let plan = plan.filter(|plan| plan.min_size as u64 <= visit.reference.size);
        plan.map_or(Ok(()), |plan| plan.read_fields(&memory, (object, address), contents))
    }

    /// Reads the text of the object with the id `holder`, if the reported reference leads from it to its array.
    #[inline(never)]
    pub fn read_text(
        &mut self,
        visit: &Visit<'_>,
        holder: ObjectId,
        contents: &mut Contents,
    ) -> Result<(), TryReserveError> {
        let Some(Addresses { object: array, holder: Some(address) }) = visit.addresses else { return Ok(()) };
        if !self.wanted.values {
            return Ok(());
        }
        // SAFETY: it reads within the reported array, and in the holder a field that its class declares.
        let memory = unsafe { Raw::new(visit.reference.safepoint) };
        let Some(text) = self.plan(self.objects.klass(&memory, address)).and_then(|plan| plan.text) else {
            return Ok(());
        };
        let Some((header, width)) = self.array(self.objects.klass(&memory, array)) else { return Ok(()) };
        let end = header + width * memory.u32(array + self.objects.array_length);
        if end as u64 > visit.reference.size {
            return Ok(());
        }
        text.read(&memory, (holder, address), array + header..array + end, contents)
    }

    fn plan(&mut self, klass: usize) -> Option<&Plan> {
        let read = || Plan::of(&guarded_memory()?, &self.classes, klass, self.wanted);
        self.plans.entry(klass).or_insert_with(read).as_ref()
    }

    fn array(&mut self, klass: usize) -> Option<(usize, usize)> {
        *self.arrays.entry(klass).or_insert_with(|| {
            let memory = guarded_memory()?;
            let mut widths = [("[B", 1), ("[C", 2)].into_iter();
            let (_, width) = widths.find(|(name, _)| self.classes.has_name(&memory, klass, name))?;
            // The layout helper of an array class has the size of the header.
            let header = LayoutHelper::at(&memory, klass + self.layout_helper).size();
            (!memory.has_failed()).then_some((header, width))
        })
    }
}
