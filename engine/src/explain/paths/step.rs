//! One step of a path as it is shown.

use crate::heap::jdk::CollectionPart;
use crate::heap::{LinkId, ObjectId};

/// One reference. If that leads to a collection or array, the step goes on through it.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// The object that has the reference.
    pub holder: ObjectId,
    /// The field or other link. It is `None` if the holder is itself the collection.
    pub link: Option<LinkId>,
    /// The collection that the step goes through.
    pub contents: Option<Contents>,
    /// The object at which the step ends.
    pub target: ObjectId,
    /// Whether the target is the value of a weak map's or thread-local's entry whose key is dead.
    pub is_stale: bool,
    /// How many times in a row this step is taken, as along a linked list.
    pub repeats: u64,
    /// How many steps before this one were left out to shorten the path.
    pub omitted_before: u64,
}

/// Where the target of a step is in a collection or array.
#[derive(Debug, Clone, Copy)]
pub struct Contents {
    /// The collection or array.
    pub collection: ObjectId,
    /// What the target is to it.
    pub part: CollectionPart,
}

impl Step {
    pub(super) fn new(holder: ObjectId, link: Option<LinkId>, target: ObjectId) -> Self {
        Self { holder, link, contents: None, target, is_stale: false, repeats: 1, omitted_before: 0 }
    }
}
