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
//! never passes for rising, because that takes ten captures without a fall. A collection that goes up and down gets more
//! captures, and is judged by the slope of a line through them.

use heapsets_formats::report::Trend;

use super::series::Series;

/// A series may give back this share of its gain.
const MAX_FALLS: f64 = 0.1;
/// A buffer that is enlarged gains at least this share of its size.
const MIN_ENLARGEMENT: f64 = 0.4;

/// Where a figure goes up and down, its slope must be this many standard errors, from this many captures on.
const MIN_SIGNIFICANCE: f64 = 5.5;
const MIN_NOISY_CAPTURES: usize = 24;
/// The Durbin–Watson statistic below which the errors follow each other, as those of a random walk do.
const MIN_INDEPENDENCE: f64 = 1.2;
/// The share of the whole slope that the second half of such a series must have.
const MIN_LATE_SLOPE: f64 = 0.4;

/// A series, with how often the scenario had run at each of its figures.
pub struct ByRuns<'a> {
    pub series: &'a Series,
    pub runs: &'a [u64],
}

impl ByRuns<'_> {
    pub fn trend(&self, min_gain: i64, may_double: bool) -> Option<Trend> {
        // A test that stops early, because memory runs short, has had few runs. Then a smaller gain must be enough.
        let min_gain = min_gain.min(self.total() as i64 / 2 * (min_gain / 8)).max(2);
        let is_enough = self.gain(1, 32) >= min_gain;
        let rises = self.keeps_pace(min_gain) || may_double && self.keeps_doubling();
        let is_smooth = self.falls_since(1) as f64 <= MAX_FALLS * self.gain(1, 32) as f64;
        if is_enough && rises && is_smooth || !is_smooth && self.rises_amid_noise(min_gain) {
            Some(Trend::Rising)
        } else if self.gain(16, 32) > 0 || self.gain(8, 32) > 0 && (may_double || !is_enough) {
            Some(Trend::Unknown)
        } else {
            (self.series.gain() >= min_gain).then_some(Trend::Levelling)
        }
    }

    /// Whether it has both lost and gained so much that it could hide a leak.
    pub fn fluctuates(&self, min_gain: i64) -> bool {
        let falls = self.falls_since(1);
        falls >= min_gain && falls + self.gain(1, 32) >= min_gain
    }

    /// A cache that gets random keys slows down, but unevenly. So a series that has slowed down must be exact to count.
    fn keeps_pace(&self, min_gain: i64) -> bool {
        let (early, late) = (self.gain(4, 16), self.gain(16, 32));
        let is_like_the_others = |start| 8 * (4 * self.gain(start, start + 4) - late).abs() <= late;
        let is_even_after_warm_up = late >= min_gain && [16, 20, 24, 28].into_iter().all(is_like_the_others);
        self.gain(24, 32) > 0 && (early > 0 && 4 * late >= 3 * early || is_even_after_warm_up)
    }

    fn keeps_doubling(&self) -> bool {
        let is_enlarged = |before: i64, after: i64| {
            after > before && (after - before) as f64 >= MIN_ENLARGEMENT * before as f64
        };
        let enlargements = self.since(1).windows(2).filter(|pair| is_enlarged(pair[0], pair[1]));
        enlargements.count() >= 2 && is_enlarged(self.since(12)[0], self.since(32)[0])
    }

    /// Fits a straight line, and asks whether its slope could be chance.
    fn rises_amid_noise(&self, min_gain: i64) -> bool {
        let points = |share| {
            let runs = self.runs[self.position(share)..].iter();
            Vec::from_iter(runs.zip(self.since(share)).map(|(&runs, &figure)| (runs as f64, figure as f64)))
        };
        let all = points(1);
        if all.len() < MIN_NOISY_CAPTURES {
            return false;
        }
        let line = Line::through(&all);
        let errors = Vec::from_iter(all.iter().map(|&(runs, figure)| figure - line.at(runs)));
        let squares: f64 = errors.iter().map(|error| error * error).sum();
        let differences: f64 = errors.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        let standard_error = (squares / (all.len() - 2) as f64 / line.spread).sqrt();
        line.slope * self.total() as f64 >= min_gain as f64
            && line.slope >= MIN_SIGNIFICANCE * standard_error
            && differences >= MIN_INDEPENDENCE * squares
            && Line::through(&points(16)).slope >= MIN_LATE_SLOPE * line.slope
    }

    fn total(&self) -> u64 {
        self.runs[self.runs.len() - 1]
    }

    /// The position of the last capture within `share` / 32 of the runs. So `gain(16, 32)` is that of the second half.
    fn position(&self, share: u64) -> usize {
        self.runs.partition_point(|&done| 32 * done <= share * self.total()).saturating_sub(1)
    }

    fn since(&self, share: u64) -> &[i64] {
        &self.series.0[self.position(share)..]
    }

    fn gain(&self, from: u64, to: u64) -> i64 {
        self.since(to)[0] - self.since(from)[0]
    }

    fn falls_since(&self, share: u64) -> i64 {
        self.since(share).windows(2).map(|pair| (pair[0] - pair[1]).max(0)).sum()
    }
}

/// The line of least squares.
struct Line {
    mean: (f64, f64),
    slope: f64,
    /// The sum of the squared distances from the mean, along the first axis.
    spread: f64,
}

impl Line {
    fn through(points: &[(f64, f64)]) -> Self {
        let sum = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
        let mean = (sum(&|x, _| x) / points.len() as f64, sum(&|_, y| y) / points.len() as f64);
        let spread = sum(&|x, _| (x - mean.0).powi(2));
        Self { mean, spread, slope: sum(&|x, y| (x - mean.0) * (y - mean.1)) / spread }
    }

    fn at(&self, x: f64) -> f64 {
        self.mean.1 + self.slope * (x - self.mean.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_examples() {
        let runs = &[0, 10, 20, 40, 80, 120, 160, 200, 240, 280, 320];
        let trend = |figures: [i64; 11], may_double| {
            ByRuns { series: &Series(figures.into()), runs }.trend(8, may_double)
        };
        assert_eq!(trend([0, 1, 2, 4, 8, 12, 16, 20, 24, 28, 32], false), Some(Trend::Rising));
        let buffer = [0, 128, 128, 256, 512, 1024, 1024, 1024, 2048, 2048, 2048];
        assert_eq!([trend(buffer, true), trend(buffer, false)], [Some(Trend::Rising), Some(Trend::Unknown)]);
        assert_eq!(trend([0, 10, 20, 40, 80, 100, 100, 100, 100, 100, 100], false), Some(Trend::Levelling));
        assert_eq!(trend([0, 70, 20, 90, 10, 40, 80, 30, 60, 50, 90], true), Some(Trend::Unknown));
        assert_eq!(trend([5; 11], true), None);
        assert_eq!(trend([3, 12, 21, 35, 56, 70, 79, 85, 88, 92, 96], false), Some(Trend::Unknown));
        assert_eq!(trend([0, 11, 22, 44, 88, 112, 116, 120, 124, 128, 132], false), Some(Trend::Rising));
    }

    /// How many of 2,000 series rise. `next` gets the figure before, the runs so far, and a random number below 200.
    fn rising(next: impl Fn(i64, i64, i64) -> i64) -> usize {
        let runs = Vec::from_iter((0..=320).step_by(10));
        let mut seed = 1_u64;
        let mut figure = |before: &mut i64, &runs: &u64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            *before = next(*before, runs as i64, (seed >> 33) as i64 % 200);
            Some(*before)
        };
        let mut series = || Series(runs.iter().scan(500, &mut figure).collect());
        (0..2000)
            .filter(|_| ByRuns { series: &series(), runs: &runs }.trend(8, false) == Some(Trend::Rising))
            .count()
    }

    #[test]
    fn a_leak_shows_amid_noise_that_is_no_leak_by_itself() {
        assert!(rising(|_, runs, noise| runs + noise) > 1900);
        assert_eq!(rising(|_, _, noise| noise), 0);
        assert_eq!(rising(|_, runs, noise| runs.min(100) + noise / 10), 0);
        assert_eq!(rising(|_, runs, _| runs % 130), 0);
        assert!(rising(|before, _, noise| before + noise / 10 - 10) < 20);
    }
}
