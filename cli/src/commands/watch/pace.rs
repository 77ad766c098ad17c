//! How long `watch` waits between two captures.

use std::time::Duration;

use heapsets_formats::report::Report;

const DEFAULT_REST: Duration = Duration::from_secs(60);
/// By default, the program is paused for at most a hundredth of the time.
const REST_PER_PAUSE: f64 = 100.0;
/// By default, a capture is running for at most a quarter of the time.
const REST_PER_CAPTURE: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Pace {
    /// The user's choice, which is followed whatever a capture costs.
    every: Option<Duration>,
}

impl Pace {
    pub fn new(every: Option<Duration>) -> Self {
        Self { every }
    }

    pub fn usual_rest(self) -> Duration {
        self.every.unwrap_or(DEFAULT_REST)
    }

    /// The time to wait after the capture of this report.
    pub fn rest_after(self, report: &Report) -> Duration {
        let milliseconds = (report.pause_ms * REST_PER_PAUSE).max(report.total_ms * REST_PER_CAPTURE);
        self.every.unwrap_or(DEFAULT_REST.max(Duration::from_millis(milliseconds as u64)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_backs_off() {
        let rest = |every: Option<u64>, pause_ms, total_ms| {
            let report = Report { pause_ms, total_ms, ..Report::default() };
            Pace::new(every.map(Duration::from_secs)).rest_after(&report).as_secs()
        };
        assert_eq!(rest(None, 20.0, 3000.0), 60);
        assert_eq!(rest(None, 2000.0, 3000.0), 200);
        assert_eq!(rest(None, 20.0, 40_000.0), 120);
        assert_eq!(rest(Some(5), 2000.0, 40_000.0), 5);
    }
}
