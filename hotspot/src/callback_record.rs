//! The addresses of objects, which HotSpot gives away in its heap callbacks.
//!
//! Its pointers to tags lead into a record on its own stack. Two words of that record are known from the
//! callback's arguments, so they show whether it has the expected form:
//!
//! ```text
//! … | object's address | size | object's tag | class tag | … | holder's address | holder's tag | …
//!                                    ↑                                                ↑
//! ```

use heapsets_bindings::{Reference, TagAddresses};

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
        let object = memory.word(tag - 16);
        let holder =
            (holder_tag != 0).then(|| if holder_tag == tag { object } else { memory.word(holder_tag - 8) });
        let has_form = memory.word(tag - 8) as u64 == reference.size
            && memory.word(tag + 8) as i64 == reference.class_tag;
        has_form.then_some(Self { object, holder })
    }
}
