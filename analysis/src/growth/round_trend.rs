//! The trend of a series in a test, where it is known how often the scenario had run at each capture.
//!
//! ```text
//! runs   10   20   40   80  120  160  200  240  280  320
//!         1    2    4    8   12   16   20   24   28   32     rising      a leak on every tenth run
//!       128  128  256  512 1024 1024 1024 2048 2048 2048     rising      a buffer that doubles
//!        10   20   40   80  100  100  100  100  100  100     levelling   a cache that has filled
//!        70   20   90   10   40   80   30   60   50   90     unknown     it is replaced, and happens to be large now
//! ```
//!
//! `unknown` means that it has grown lately, so that more runs may show a leak. A figure that varies by chance almost
//! never passes for rising, because that takes ten captures without a fall.

use heapsets_formats::report::Trend;

use super::series::Series;

/// A series may give back this share of its gain.
const MAX_FALLS: f64 = 0.1;
/// A buffer that is enlarged gains at least this share of its size.
const MIN_ENLARGEMENT: f64 = 0.4;

/// `runs` has one number for each figure of the series.
pub fn judge(series: &Series, runs: &[u64], min_gain: i64, may_double: bool) -> Option<Trend> {
    let total = *runs.last()?;
    // The position of the last capture within so many thirty-seconds of the runs.
    let position = |share: u64| runs.partition_point(|&done| 32 * done <= share * total).saturating_sub(1);
    let gain = |from: u64, to: u64| series.0[position(to)] - series.0[position(from)];
    // A test stops early if it is about to run out of memory.
    let min_gain = min_gain.min(total as i64 / 2 * (min_gain / 8)).max(2);
    let steps = || series.0[position(1)..].windows(2).map(|pair| (pair[0], pair[1] - pair[0]));
    let falls: i64 = steps().map(|(_, step)| (-step).max(0)).sum();

    let keeps_pace = gain(4, 16) > 0 && 2 * gain(16, 32) >= gain(4, 16);
    let is_even_after_warm_up =
        gain(16, 32) >= min_gain && 4 * gain(24, 32) >= 3 * gain(16, 24) && gain(16, 24) > 0;
    let enlargements =
        steps().filter(|&(size, step)| step > 0 && step as f64 >= MIN_ENLARGEMENT * size as f64);
    let keeps_doubling = may_double
        && enlargements.count() >= 2
        && gain(12, 32) as f64 >= MIN_ENLARGEMENT * series.0[position(12)] as f64;
    let goes_on = gain(24, 32) > 0 && (keeps_pace || is_even_after_warm_up) || keeps_doubling;

    let is_enough = series.gain() >= min_gain;
    if is_enough && goes_on && falls as f64 <= MAX_FALLS * gain(1, 32) as f64 {
        Some(Trend::Rising)
    } else if gain(16, 32) > 0 || gain(8, 32) > 0 && (may_double || !is_enough) {
        Some(Trend::Unknown)
    } else {
        is_enough.then_some(Trend::Levelling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_examples() {
        let runs = [0, 10, 20, 40, 80, 120, 160, 200, 240, 280, 320];
        let trend = |figures: [i64; 11], may_double| judge(&Series(figures.into()), &runs, 8, may_double);
        assert_eq!(trend([0, 1, 2, 4, 8, 12, 16, 20, 24, 28, 32], false), Some(Trend::Rising));
        let buffer = [0, 128, 128, 256, 512, 1024, 1024, 1024, 2048, 2048, 2048];
        assert_eq!([trend(buffer, true), trend(buffer, false)], [Some(Trend::Rising), Some(Trend::Unknown)]);
        assert_eq!(trend([0, 10, 20, 40, 80, 100, 100, 100, 100, 100, 100], false), Some(Trend::Levelling));
        assert_eq!(trend([0, 70, 20, 90, 10, 40, 80, 30, 60, 50, 90], true), Some(Trend::Unknown));
        assert_eq!(trend([5; 11], true), None);
    }
}
