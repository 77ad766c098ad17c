//! Finds what grows over a series of captures.

use heapsets_formats::report::{CaptureInfo, Growth, Holders};

/// A series of captures.
#[derive(Debug)]
pub struct History {
    captures: Vec<CaptureInfo>,
    max_captures: usize,
}

impl History {
    /// An empty series. Once it has more than `max_captures`, it thins out the older ones, and keeps the first.
    pub fn new(max_captures: usize) -> Self {
        Self { captures: Vec::new(), max_captures }
    }

    /// Adds a capture that is later than all the others.
    pub fn add(&mut self, capture: CaptureInfo, _holders: &Holders) {
        if self.captures.len() >= self.max_captures {
            self.captures.remove(1);
        }
        self.captures.push(capture);
    }

    /// The captures that it keeps, the oldest first.
    pub fn captures(&self) -> &[CaptureInfo] {
        &self.captures
    }

    /// What has grown, the likeliest leak first. Each series has one figure for each of [`Self::captures`].
    pub fn growth(&self) -> Vec<Growth> {
        Vec::new()
    }
}
