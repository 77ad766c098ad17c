//! Whether the user has interrupted the command.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The number of the signal that has interrupted the command, or zero.
#[derive(Clone)]
pub struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// Takes the place to which the signal handlers write.
    pub(super) fn new(signal: Arc<AtomicUsize>) -> Self {
        Self(signal)
    }

    /// The signal that has arrived since the last call.
    pub fn take(&self) -> Option<i32> {
        Some(self.0.swap(0, Ordering::Relaxed) as i32).filter(|&signal| signal != 0)
    }
}
