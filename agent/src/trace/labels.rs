//! Texts that many classes share and that never change: a loader's type, a protection domain's URL, a
//! module's name. Each takes many calls into the JVM to read, so it is remembered under its object's id.

use heapsets_formats::trace::Id;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// When there are this many labels, all are forgotten. That also drops those of objects that were collected.
const CAPACITY: usize = 1 << 10;

#[derive(Default)]
pub struct Labels(Mutex<FxHashMap<Id, String>>);

impl Labels {
    /// The label of the object `id`. `read` runs without the lock, since it enters the JVM.
    pub fn get<E>(&self, id: Id, read: impl FnOnce() -> Result<String, E>) -> Result<String, E> {
        if let Some(label) = self.0.lock().get(&id) {
            return Ok(label.clone());
        }
        let label = read()?;
        let mut labels = self.0.lock();
        if labels.len() >= CAPACITY {
            labels.clear();
        }
        labels.insert(id, label.clone());
        Ok(label)
    }
}
