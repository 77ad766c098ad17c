//! The addresses of objects, which HotSpot gives away in its heap callbacks.
//!
//! Its pointers to tags lead into a record on its own stack. Two words of that record are known from the
//! callback's arguments, so they show whether it has the expected form:
//!
//! ```text
//! … | object's address | size | object's tag | class tag | … | holder's address | holder's tag | …
//!                                    ↑                                                ↑
//! ```

use std::ptr::with_exposed_provenance_mut;

use heapsets_bindings::{Reference, ScannedObject, Tag, TagAddresses};

use crate::memory::Memory;

/// Where the two ends of a reference are. An address means nothing once its walk is over.
#[derive(Debug, Clone, Copy)]
pub struct Addresses {
    /// The object held.
    pub object: usize,
    /// The holder, unless it is a root.
    pub holder: Option<usize>,
}

impl Addresses {
    /// Gives `None` if the record has another form.
    #[inline(always)]
    pub(crate) fn of(memory: &impl Memory, reference: &Reference<'_>) -> Option<Self> {
        let TagAddresses { object: tag, holder: holder_tag } = reference.tag_addresses;
        let object = object_address(memory, tag, reference.size, reference.class_tag)?;
        let holder =
            (holder_tag != 0).then(|| if holder_tag == tag { object } else { memory.word(holder_tag - 8) });
        Some(Self { object, holder })
    }
}

/// The address of an object that a scan reports. Gives `None` if the record has another form.
#[inline(always)]
pub fn scanned_address(memory: &impl Memory, object: &ScannedObject<'_>) -> Option<usize> {
    object_address(memory, object.tag_address, object.size, object.class_tag)
}

/// Puts another object into the record.
///
/// After each callback, JDK 20 and later remove the record's object from their table of tags, even if it has no tag.
/// For that they give it an identity hash, which writes to its header for good, and makes full collections slower.
///
/// # Safety
/// [`scanned_address`] has confirmed the record's form, and an object starts at the address `other`.
#[inline(always)]
pub unsafe fn replace_scanned(object: &ScannedObject<'_>, other: usize) {
    // SAFETY: the record is on this thread's stack, and belongs to our own call.
    unsafe { with_exposed_provenance_mut::<usize>(object.tag_address - 16).write_volatile(other) }
}

#[inline(always)]
fn object_address(memory: &impl Memory, tag: usize, size: u64, class_tag: Tag) -> Option<usize> {
    let has_form = memory.word(tag - 8) as u64 == size && memory.word(tag + 8) as Tag == class_tag;
    has_form.then(|| memory.word(tag - 16))
}
