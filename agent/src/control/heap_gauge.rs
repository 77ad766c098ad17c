//! Decides when `on=heap:N%` captures the heap.
//!
//! The JVM does not say which kind of collection has ended, and a young one leaves the garbage of the old generation
//! in place. So a heap that looks full is only a suspicion, which the capture confirms if its live objects fill the
//! heap. If they do not, the next capture waits, each time twice as long, so that a healthy server sees few of them.

use std::time::{Duration, Instant};

/// After a report, the heap must fall below this percentage of the threshold before there is another.
const WELL_BELOW: u64 = 80;
/// The live objects confirm a full heap at this percentage of the threshold. No collection frees all the rest.
const CONFIRMING: u64 = 90;
const FIRST_DELAY: Duration = Duration::from_secs(10);
const LONGEST_DELAY: Duration = Duration::from_secs(600);
/// So many collections in a row that leave the heap so full end a delay, because the JVM may not live to its end.
const URGENT_COLLECTIONS: u64 = 3;
const URGENT_PERCENT: u64 = 90;

pub struct HeapGauge {
    threshold: u64,
    urgent: u64,
    has_reported: bool,
    /// Whether the last collection has left the heap full, and no capture has looked at it since.
    is_suspect: bool,
    urgent_collections: u64,
    /// When a capture has last found garbage, and how long the next one waits.
    delay: Option<(Instant, Duration)>,
}

impl HeapGauge {
    /// `limit` is the size to which the heap may grow.
    pub fn new(percent: u8, limit: u64) -> Self {
        let threshold = share(limit, percent.into());
        let urgent = threshold.max(share(limit, URGENT_PERCENT));
        Self { threshold, urgent, has_reported: false, is_suspect: false, urgent_collections: 0, delay: None }
    }

    /// Below this, it does not matter how much less of the heap is in use.
    pub fn low_mark(&self) -> u64 {
        if self.has_reported { share(self.threshold, WELL_BELOW) } else { self.threshold }
    }

    /// The least room that the live objects take in a heap that is really full.
    pub fn confirming_bytes(&self) -> u64 {
        share(self.threshold, CONFIRMING)
    }

    /// Takes the bytes that a collection has left in use.
    pub fn observe(&mut self, used: u64) {
        self.has_reported &= used >= self.low_mark();
        self.is_suspect = !self.has_reported && used >= self.threshold;
        self.urgent_collections = if used >= self.urgent { self.urgent_collections + 1 } else { 0 };
    }

    /// How long it is until a capture is due, if one is.
    pub fn time_to_capture(&self, now: Instant) -> Option<Duration> {
        let delay = self.delay.filter(|_| self.urgent_collections != URGENT_COLLECTIONS);
        let left = delay.map(|(start, delay)| (start + delay).saturating_duration_since(now));
        self.is_suspect.then(|| left.unwrap_or_default())
    }

    /// Takes the result of a capture.
    pub fn captured(&mut self, was_full: bool, now: Instant) {
        let delay = self.delay.map_or(FIRST_DELAY, |(_, delay)| LONGEST_DELAY.min(2 * delay));
        self.delay = (!was_full).then_some((now, delay));
        (self.has_reported, self.is_suspect) = (was_full, false);
    }
}

fn share(whole: u64, percent: u64) -> u64 {
    (u128::from(whole) * u128::from(percent) / 100) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each collection is its second, the percentage in use, and the live percentage. Returns the seconds at which
    /// there is a capture, and those at which there is a report.
    fn check(collections: impl IntoIterator<Item = (u64, u64, u64)>) -> (Vec<u64>, Vec<u64>) {
        let (mut gauge, start) = (HeapGauge::new(70, 100), Instant::now());
        let (mut captures, mut reports) = (Vec::new(), Vec::new());
        for (second, used, live) in collections {
            let now = start + Duration::from_secs(second);
            gauge.observe(used);
            if gauge.time_to_capture(now) == Some(Duration::ZERO) {
                let is_full = live >= gauge.confirming_bytes();
                gauge.captured(is_full, now);
                captures.push(second);
                reports.extend(is_full.then_some(second));
            }
        }
        (captures, reports)
    }

    #[test]
    fn it_reports_again_only_after_the_heap_was_well_below() {
        let used = [50, 69, 70, 99, 60, 75, 55, 69, 71, 72];
        let (captures, reports) = check((0..).zip(used).map(|(second, used)| (second, used, used)));
        assert_eq!((captures, reports), (vec![2, 8], vec![2, 8]));
    }

    #[test]
    fn old_garbage_gives_no_report_and_ever_fewer_captures() {
        let sawtooth = (0..2500).map(|second| (second, if second % 7 == 6 { 20 } else { 80 }, 20));
        assert_eq!(check(sawtooth), (vec![0, 10, 30, 70, 150, 310, 630, 1230, 1830, 2430], vec![]));
    }

    #[test]
    fn a_heap_that_is_about_to_overflow_does_not_wait() {
        let leak = [(0, 80, 20), (1, 85, 80), (2, 95, 95), (3, 96, 96), (4, 97, 97), (5, 98, 98)];
        assert_eq!(check(leak), (vec![0, 4], vec![4]));
        assert_eq!(check((0..9).map(|second| (second, 95, 20))).0, [0, 2]);
    }
}
