//! The series of captures behind the option `growth`.

use heapsets_analysis::changes::Series;
use heapsets_analysis::memory::{self, MemoryLimit};
use heapsets_formats::report::{Report, Trigger};

/// The series lives in the JVM's process, so a longer one is thinned out.
const MAX_CAPTURES: usize = 32;

pub struct GrowthSeries(Series);

impl Default for GrowthSeries {
    fn default() -> Self {
        Self(Series::new(MAX_CAPTURES))
    }
}

impl GrowthSeries {
    /// Adds the capture of a report to the series, and the growth since the first capture to the report.
    ///
    /// A failed allocation in the series would end the JVM. So the memory limit is checked before a capture is added,
    /// and again before the captures are compared. A step that does not fit is left out with a warning.
    pub fn extend(&mut self, report: &mut Report, limit: MemoryLimit) {
        if report.trigger == Trigger::Exit {
            return self.finish(report, limit);
        }
        self.add(report, limit);
        self.0.fill_in_within(report, limit);
    }

    /// Like [`Self::extend`], for the report at exit. `fail` judges the whole run by that report.
    fn finish(&mut self, report: &mut Report, limit: MemoryLimit) {
        let mut earlier = Report { has_values: report.has_values, ..Report::default() };
        self.0.fill_in_within(&mut earlier, limit);
        let is_added = earlier.growth.is_some() && self.add(report, limit);
        self.0.fill_in_within(report, limit);
        if loses_steady_growth(&earlier, report) {
            // The end of main and the shutdown hooks can let go of a leak. That must not hide it.
            (report.captures, report.growth) = (earlier.captures, earlier.growth);
        } else if !is_added && report.steady_growth().next().is_none() {
            // A leak that began after the last good capture may be the very reason why this one has failed.
            (report.captures, report.growth) = (Vec::new(), None);
        }
    }

    /// Returns whether the capture is now in the series.
    fn add(&mut self, report: &Report, limit: MemoryLimit) -> bool {
        let needed = report.holders.as_ref().map(|holders| memory::for_growth(holders.nodes.len()));
        if let Some(Err(shortage)) = needed.map(|bytes| limit.check(bytes)) {
            self.0.add_failure(&shortage.to_string());
            return false;
        }
        let is_added = self.0.add(report, None);
        if !is_added {
            self.0.add_failure(report.warnings.first().map_or("it had no holders", String::as_str));
        }
        is_added
    }
}

fn loses_steady_growth(earlier: &Report, later: &Report) -> bool {
    earlier.steady_growth().any(|entry| later.steady_growth().all(|still| still.holder != entry.holder))
}

/// Why `fail` cannot pass this report. Call it only if the option `growth` is on.
pub fn failure(report: &Report) -> Option<&'static str> {
    match report.steady_growth().next() {
        Some(_) => Some("there is steady growth"),
        None if report.can_tell_steady_growth() => None,
        None if report.growth.is_none() => Some("the growth is not known"),
        None => Some("there are too few captures to tell steady growth"),
    }
}
