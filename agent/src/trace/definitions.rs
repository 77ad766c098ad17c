//! Class files that the JVM has been given, and has not yet made classes of.
//!
//! The JVM announces a class file first, and its class only if the definition succeeds. No event tells of a
//! failure, so the oldest entries are dropped when there are too many.

use std::cell::Cell;
use std::ffi::CString;
use std::time::{Duration, Instant};

use heapsets_formats::trace::Id;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::class_file::Digest;

/// Far more definitions than can be under way at once. When it is reached, the older half is dropped.
const CAPACITY: usize = 1 << 14;

thread_local! {
    /// The time that this thread has spent on definitions that are complete.
    static SPENT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// A loader and a binary name.
pub type Key = (Id, String);

/// Threads may race to define one name, each with bytes of its own.
#[derive(Default)]
pub struct Definitions(Mutex<FxHashMap<Key, Vec<Definition>>>);

pub struct Definition {
    pub digest: Digest,
    pub interfaces: Vec<CString>,
    thread: usize,
    started: Instant,
    spent_before: Duration,
}

impl Definitions {
    pub fn begin(&self, key: Key, digest: Digest, interfaces: Vec<CString>) {
        let (thread, started) = (current_thread(), Instant::now());
        let mut all = self.0.lock();
        if all.len() >= CAPACITY {
            let latest = |rivals: &Vec<Definition>| rivals.last().map(|definition| definition.started);
            let mut times: Vec<_> = all.values().map(latest).collect();
            let median = *times.select_nth_unstable(CAPACITY / 2).1;
            all.retain(|_, rivals| latest(rivals) > median);
        }
        let rivals = all.entry(key).or_default();
        rivals.retain(|rival| rival.thread != thread);
        rivals.push(Definition { digest, interfaces, thread, started, spent_before: SPENT.get() });
    }

    /// Whether only other threads are defining this class. One of them is then about to report it.
    pub fn is_left_to_others(&self, key: &Key) -> bool {
        self.0.lock().get(key).is_some_and(|rivals| rivals.iter().all(|rival| !rival.is_ours()))
    }

    /// This thread's definition, or else the latest.
    pub fn take(&self, key: &Key) -> Option<Definition> {
        self.0.lock().remove(key)?.into_iter().max_by_key(Definition::is_ours)
    }
}

impl Definition {
    /// The time that it has taken, less that of the definitions within it, such as its supertypes'.
    pub fn finish(&self) -> Duration {
        if !self.is_ours() {
            return Duration::ZERO;
        }
        let own = self.started.elapsed().saturating_sub(SPENT.get().saturating_sub(self.spent_before));
        SPENT.set(SPENT.get() + own);
        own
    }

    fn is_ours(&self) -> bool {
        self.thread == current_thread()
    }
}

/// Differs between running threads. A virtual thread stays on its carrier while the JVM defines a class.
fn current_thread() -> usize {
    SPENT.with(|spent| spent.as_ptr().addr())
}
