//! Keeps sampling to a small share of each thread's processor time.
//!
//! Reading a deep stack takes ten microseconds, and a thread that does nothing but allocate can have a sample every
//! sixty. Such a thread keeps only a random part of its samples, and each of those stands for more objects. The part
//! depends only on earlier samples, so it favours no site.

use std::cell::Cell;
use std::time::{Duration, Instant};

use heapsets_os::process::thread_cpu_time;

/// The share of a thread's time that its samples may take.
const SHARE: f64 = 0.01;
/// A thread keeps at least this part of its samples.
const MIN_PART: f64 = 1.0 / 32.0;
/// The part is worked out again after so many samples have been kept.
const WINDOW: u32 = 16;
/// A sample that seems to take longer has waited, as for a collection.
const MAX_COST: Duration = Duration::from_micros(50);

#[derive(Clone, Copy)]
struct Budget {
    part: f64,
    /// The thread's processor time at the start of the window, and what the samples have cost since.
    start: Duration,
    cost: Duration,
    samples: u32,
}

thread_local! {
    static BUDGET: Cell<Budget> =
        const { Cell::new(Budget { part: 1.0, start: Duration::ZERO, cost: Duration::ZERO, samples: 0 }) };
}

/// Runs `record` unless the sample is to be dropped, and tells it the chance that it had of being kept.
pub fn within_budget(record: impl FnOnce(f64)) {
    let budget = BUDGET.get();
    if fastrand::f64() < budget.part {
        let start = Instant::now();
        record(budget.part);
        BUDGET.set(budget.after(start.elapsed(), thread_cpu_time));
    }
}

impl Budget {
    fn after(self, cost: Duration, clock: impl FnOnce() -> Duration) -> Self {
        let (cost, samples) = (self.cost + cost.min(MAX_COST), self.samples + 1);
        if samples < WINDOW {
            return Self { cost, samples, ..self };
        }
        let now = clock();
        let allowed = now.saturating_sub(self.start).as_secs_f64() * SHARE;
        let part = (self.part * allowed / cost.as_secs_f64().max(1e-9)).clamp(MIN_PART, 1.0);
        Self { part, start: now, cost: Duration::ZERO, samples: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The part that is kept in the end, if a sample costs 10 µs and the JVM offers one every `gap` µs.
    fn settled_part(gap: f64) -> f64 {
        let (mut budget, mut now) = (BUDGET.get(), Duration::ZERO);
        for _ in 0..10 * WINDOW {
            now += Duration::from_secs_f64(gap / budget.part / 1e6);
            budget = budget.after(Duration::from_micros(10), || now);
        }
        budget.part
    }

    #[test]
    fn only_a_thread_that_allocates_very_fast_drops_samples() {
        assert_eq!([settled_part(2000.0), settled_part(1.0)], [1.0, MIN_PART]);
        assert!((settled_part(100.0) - 0.1).abs() < 0.001);
    }
}
