//! The samples, in bounded memory.

use std::time::Duration;

use heapsets_bindings::Jni;
use parking_lot::{Mutex, MutexGuard};

use super::stacks::Stacks;
use crate::capture::Sample;

/// What the kept samples may take with their stacks. Beyond that, they are thinned out.
const MAX_BYTES: usize = 16 << 20;
/// A sample, and the JVM's slot for its object.
const SAMPLE_BYTES: usize = size_of::<Sample>() + 10;
/// The samples of collected objects are dropped when so many new ones have come, or a quarter of those that are kept.
const MIN_BATCH: usize = 1024;
/// While a capture reads the kept samples, the new ones wait. Any beyond this number are lost.
const MAX_NEW: usize = 1 << 14;
/// How long a capture waits for a thread that is tidying the table.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Table {
    stacks: Stacks,
    /// Nobody calls the JVM with this lock. Dropping a sample is such a call.
    new: Mutex<Vec<Sample>>,
    /// The program's threads only try this lock.
    kept: Mutex<Vec<Sample>>,
}

impl Table {
    /// Adds the sample that `make` gives. If too many are waiting, it is not made, since its stack would take room too.
    pub fn add(&self, jni: &mut Jni<'_>, make: impl FnOnce(&mut Jni<'_>, &Stacks) -> Option<Sample>) {
        let waiting = self.new.lock().len();
        if let Some(sample) = (waiting < MAX_NEW).then(|| make(jni, &self.stacks)).flatten() {
            self.new.lock().push(sample);
        }
        if waiting < MIN_BATCH {
            return;
        }
        if let Some(mut kept) = self.kept.try_lock()
            && self.new.lock().len() >= (kept.len() / 4).min(MAX_NEW)
        {
            self.tidy(jni, &mut kept);
        }
    }

    /// The samples so far. They do not change until the guard is dropped.
    pub fn samples(&self, jni: &Jni<'_>) -> Option<MutexGuard<'_, Vec<Sample>>> {
        let mut kept = self.kept.try_lock_for(PATIENCE)?;
        self.tidy(jni, &mut kept);
        Some(kept)
    }

    pub fn clear(&self) {
        let new = std::mem::take(&mut *self.new.lock());
        drop(new);
        drop(self.kept.try_lock_for(PATIENCE).map(|mut kept| std::mem::take(&mut *kept)));
        self.stacks.clear();
    }

    /// Moves the new samples to the kept ones, drops those of collected objects, and keeps the bound.
    fn tidy(&self, jni: &Jni<'_>, kept: &mut Vec<Sample>) {
        let mut new = std::mem::take(&mut *self.new.lock());
        kept.retain(|sample| !jni.is_cleared(&sample.object));
        new.retain(|sample| !jni.is_cleared(&sample.object));
        if kept.try_reserve_exact(new.len()).is_ok() {
            kept.append(&mut new);
        }
        drop(new);
        while kept.len() * SAMPLE_BYTES + self.stacks.sweep() > MAX_BYTES && !kept.is_empty() {
            // Each sample that stays stands for one that goes as well, so the estimates stay right on average.
            kept.retain(|_| fastrand::bool());
            kept.iter_mut().for_each(|sample| sample.origin.weight *= 2.0);
        }
        kept.shrink_to_fit();
    }
}
