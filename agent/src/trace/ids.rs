//! The ids of classes and loaders, and of the objects that have labels. They are tags, so they keep nothing
//! alive.
//!
//! An object can be mentioned before it has a record: one thread may extend a class that another has defined
//! and not yet reported. Until then its tag is the negative of its id.

use heapsets_bindings::{Env, Object, Result, Tag};
use heapsets_formats::trace::{Id, NO_ID};
use parking_lot::Mutex;

/// Each method takes the trace's environment, whose tags these are.
#[derive(Default)]
pub struct Ids {
    /// Tags change only under this lock.
    last: Mutex<Tag>,
}

impl Ids {
    /// The id of an object that has one.
    pub fn known(&self, env: &Env, object: Object<'_>) -> Option<Id> {
        env.tag(object).ok().map(Tag::unsigned_abs).filter(|&id| id != NO_ID)
    }

    /// The id of an object, which gets one now if need be.
    pub fn mention(&self, env: &Env, object: Object<'_>) -> Result<Id> {
        if let Some(id) = self.known(env, object) {
            return Ok(id);
        }
        let mut last = self.last.lock();
        let tag = env.tag(object)?;
        if tag != 0 {
            return Ok(tag.unsigned_abs());
        }
        *last += 1;
        env.set_tag(object, -*last).map(|()| last.unsigned_abs())
    }

    /// The id of an object that has a record.
    pub fn claimed(&self, env: &Env, object: Object<'_>) -> Result<Option<Id>> {
        env.tag(object).map(claimed_id)
    }

    /// Gives the id to one caller only, who must send the object's record.
    pub fn claim(&self, env: &Env, object: Object<'_>) -> Result<Option<Id>> {
        let mut last = self.last.lock();
        let tag = match env.tag(object)? {
            1.. => return Ok(None),
            0 => {
                *last += 1;
                *last
            }
            mentioned => -mentioned,
        };
        env.set_tag(object, tag).map(|()| claimed_id(tag))
    }
}

/// The id in a tag, if the object has a record.
pub fn claimed_id(tag: Tag) -> Option<Id> {
    (tag > 0).then_some(tag as Id)
}
