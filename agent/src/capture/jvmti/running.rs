//! The methods that threads run, in the order of their frames.

use std::collections::TryReserveError;

use heapsets_bindings::Method;
use heapsets_engine::heap::ObjectId;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct RunningMethods {
    list: Vec<(ObjectId, Method)>,
    known: FxHashSet<(ObjectId, Method)>,
}

impl RunningMethods {
    /// Adds a method after the thread's others, unless it is among them.
    pub fn add(&mut self, thread: ObjectId, method: Method) -> Result<(), TryReserveError> {
        self.list.try_reserve(1).and(self.known.try_reserve(1))?;
        self.list.extend(self.known.insert((thread, method)).then_some((thread, method)));
        Ok(())
    }

    /// Takes out all threads with their methods.
    pub fn take(&mut self) -> Vec<(ObjectId, Method)> {
        std::mem::take(self).list
    }
}
