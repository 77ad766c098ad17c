//! Tells which callback of FollowReferences is the last. The JVM does not say, and a forked copy must never
//! return from it: the JVM would go on to end the safepoint, among threads that do not exist.
//!
//! The JVM keeps the objects that it has to visit on a stack. The first that was pushed is at the *bottom*, and is
//! visited when all others are done. Its references are counted in memory. If the walk follows one of them, that
//! object is the new bottom. If not, the last of them ends the walk.
//!
//! The JVM reports no more references than there are, so the end is never announced early. It can be missed, if
//! the bottom is a class object or has a field that JVMTI hides. The copy then stalls, and is ended from outside.

use std::iter::successors;

use heapsets_bindings::{Flow, Source};

use crate::callback_record::Addresses;
use crate::jvm::HotSpot;
use crate::layout::{ClassLayout, LayoutHelper, ObjectLayout};
use crate::memory::Memory;

pub struct WalkEnd {
    objects: ObjectLayout,
    classes: ClassLayout,
    layout_helper: usize,
    bottom: Option<usize>,
    /// While the last bottom is being visited, the number of its references that are still to come.
    references_left: Option<usize>,
    /// The first object pushed by the frames that have just been reported. Those of a virtual thread come before
    /// its other references, when it has left the stack already.
    first_from_frames: Option<usize>,
}

impl WalkEnd {
    /// Gives `None` if the tables lack an entry.
    pub fn of(hotspot: &HotSpot) -> Option<Self> {
        Some(Self {
            objects: ObjectLayout::of(hotspot)?,
            classes: ClassLayout::of(hotspot)?,
            layout_helper: hotspot.offset("Klass", "_layout_helper", &["jint"])?,
            bottom: None,
            references_left: None,
            first_from_frames: None,
        })
    }

    /// Takes a callback and its answer. Returns the answer to give, which is [`Flow::Stop`] for the last callback.
    #[inline(always)]
    pub fn step(&mut self, memory: &impl Memory, source: Source, at: Addresses, mut flow: Flow) -> Flow {
        let from_frames = self.first_from_frames.take();
        if source == Source::Class
            && let Some(bottom) = self.bottom.filter(|&bottom| at.holder == Some(bottom))
        {
            (self.bottom, self.references_left) = (from_frames, Some(self.count_references(memory, bottom)));
        }
        if flow == Flow::Follow && self.bottom == Some(at.object) {
            // A second push would have it visited early.
            flow = Flow::Skip;
        }
        let pushed = (flow == Flow::Follow).then_some(at.object);
        self.bottom = self.bottom.or(pushed);
        if source.frame().is_some() {
            self.first_from_frames = from_frames.or(pushed);
        }
        let Some(left) = self.references_left.take() else { return flow };
        if left > 1 {
            self.references_left = Some(left - 1);
        } else if self.bottom.is_none() {
            return Flow::Stop;
        }
        flow
    }

    /// With the one to its class.
    #[cold]
    fn count_references(&self, memory: &impl Memory, object: usize) -> usize {
        let Self { objects, classes, .. } = self;
        let klass = objects.klass(memory, object);
        let name = classes.text_of(memory.word(klass + classes.name));
        let is_set = |&address: &usize| !objects.is_null(memory, address);
        let is_reference = |letter| b"L[".contains(&letter);
        1 + if memory.u8(name) != b'[' {
            let superclass =
                |&klass: &usize| Some(memory.word(klass + classes.superclass)).filter(|&it| it != 0);
            let fields = successors(Some(klass), superclass).flat_map(|klass| classes.fields(memory, klass));
            let fields = fields.filter(|field| !field.is_static && is_reference(field.letter));
            fields.map(|field| object + field.offset).filter(is_set).count()
        } else if is_reference(memory.u8(name + 1)) {
            // The layout helper of an array class has the size of the header.
            let first = object + LayoutHelper::at(memory, klass + self.layout_helper).size();
            let slots =
                (0..memory.u32(object + objects.array_length)).map(|index| first + index * objects.width());
            slots.filter(is_set).count()
        } else {
            0
        }
    }
}
