//! What a capture keeps in an object's tag.

use heapsets_bindings::Tag;
use heapsets_engine::heap::ObjectId;

use crate::capture::tagging;

/// The low 32 bits are the id plus one; the generation's number follows, and then these flags.
const AGE_SHIFT: u32 = 32;
/// It has no id yet. The low 32 bits are the index of its allocation's sample.
const SAMPLED: Tag = 1 << 56;
/// On a class: something is read in its instances besides their references.
const CONTENTS: Tag = 1 << 57;
/// On a class: its instances are stack chunks.
const STACK_CHUNKS: Tag = 1 << 58;
/// On a class: its instances are arrays of references.
const OBJECT_ARRAYS: Tag = 1 << 59;
/// The JVM has been asked for its references.
const QUEUED: Tag = 1 << 60;
/// One of the JNI global references to it is ours, and has not been discounted yet.
const PINNED: Tag = 1 << 61;
/// On a class: its instances need no tag if their address is known.
const UNTAGGED_INSTANCES: Tag = 1 << 62;

#[derive(Debug, Clone, Copy)]
pub struct Mark(pub Tag);

impl Mark {
    pub fn aged(age: Tag) -> Self {
        Self(age << AGE_SHIFT)
    }

    pub fn pinned(id: ObjectId, age: u32) -> Self {
        Self(Self::aged(age.into()).0 | Tag::from(id + 1) | PINNED)
    }

    /// The mark that a walk leaves on the object with this id. `ages` has the age of every object.
    pub fn walked(id: ObjectId, ages: &[u32]) -> Self {
        Self::pinned(id, ages.get(id as usize).copied().unwrap_or(0)).unpinned().queued()
    }

    /// For a mark that has nothing but an age.
    pub fn with_sample(self, index: usize) -> Self {
        Self(self.0 | SAMPLED | Tag::from(index as u32))
    }

    pub fn sample(self) -> Option<usize> {
        (self.0 & SAMPLED != 0).then_some(self.0 as u32 as usize)
    }

    pub fn with_untagged_instances(self) -> Self {
        Self(self.0 | UNTAGGED_INSTANCES)
    }

    pub fn with_object_arrays(self) -> Self {
        Self(self.0 | OBJECT_ARRAYS)
    }

    pub fn has_object_arrays(self) -> bool {
        self.0 & OBJECT_ARRAYS != 0
    }

    pub fn with_stack_chunks(self) -> Self {
        Self(self.0 | STACK_CHUNKS)
    }

    pub fn has_stack_chunks(self) -> bool {
        self.0 & STACK_CHUNKS != 0
    }

    pub fn with_contents(self) -> Self {
        Self(self.0 | CONTENTS)
    }

    pub fn has_contents(self) -> bool {
        self.0 & CONTENTS != 0
    }

    pub fn queued(self) -> Self {
        Self(self.0 | QUEUED)
    }

    pub fn unpinned(self) -> Self {
        Self(self.0 & !PINNED)
    }

    pub fn id(self) -> Option<ObjectId> {
        (self.0 as u32).checked_sub(1).filter(|_| self.0 & SAMPLED == 0)
    }

    /// Zero for the open generation.
    pub fn age(self) -> u32 {
        (self.0 >> AGE_SHIFT & tagging::NUMBER) as u32
    }

    pub fn is_queued(self) -> bool {
        self.0 & QUEUED != 0
    }

    pub fn has_untagged_instances(self) -> bool {
        self.0 & UNTAGGED_INSTANCES != 0
    }

    pub fn is_pinned(self) -> bool {
        self.0 & PINNED != 0
    }
}
