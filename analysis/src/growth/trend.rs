//! Tells a leak from a pool that fills, a warm-up and a cache that turns over, by the shape of one series.
//!
//! ```text
//! 10  20  30  40  50     rising       evenly
//! 10  20  20  30  30     rising       in bursts: the last pause is no longer than an earlier one
//!  0 900 940 980 1020    rising       after a warm-up
//! 10  20  30  30  30     levelling    a pool that has filled
//!  0  80 120 140 150     levelling    a warm-up
//! 50  20  70  40  60     irregular    it falls too
//! 10  10  10  90  90     irregular    it has risen only once
//! ```
//!
//! A long series may be noisy. It also counts as rising if its lowest points do.

use heapsets_formats::report::{CaptureInfo, Trend};

use super::round_trend::ByRuns;
use super::series::Series;

/// A series may give back this share of its gain.
const MAX_FALLS: f64 = 0.1;
/// A step is a rise if it is at least this share of what the average rate gives.
const MIN_RISE: f64 = 0.25;
/// The second half must grow at least at this share of the first half's rate.
const MIN_LATE_RATE: f64 = 0.5;
/// What remains after a warm-up must be more even, and gain this many times the usual minimum.
const MIN_LATE_RATE_AFTER_WARM_UP: f64 = 0.75;
const MIN_GAIN_FACTOR_AFTER_WARM_UP: f64 = 3.0;
/// A gain below this share of the last figure may be the jitter of a full cache. But an old leak is large too, so it
/// counts from a multiple of the usual minimum: if all steps are alike, if it never falls, and in any case.
const JITTER: f64 = 0.02;
const JITTER_FACTORS: [f64; 3] = [5.0, 12.0, 100.0];
/// A series with pauses could be a few chance events. It must gain this many times the usual minimum, or the smaller
/// multiple and also a good share of its last figure.
const BURST_FACTORS: [f64; 2] = [12.0, 2.0];
const BURST_SHARE: f64 = 0.25;
/// A longer series is also judged in this many blocks, and by as many of its last captures.
const BLOCKS: usize = 6;

/// When the captures were made. A rate may be taken by their number or by the clock, since work does not always
/// follow the clock, and stored reports may be far apart.
pub struct Axis {
    moments: Vec<Moment>,
    /// In a test, how often its scenario had run at each capture.
    runs: Option<Vec<u64>>,
}

#[derive(Clone, Copy)]
struct Moment {
    number: f64,
    seconds: f64,
}

/// One of the two ways to say where a moment is.
type Position = fn(Moment) -> f64;
const POSITIONS: [Position; 2] = [|it| it.number, |it| it.seconds];

#[derive(Clone, Copy)]
struct Point {
    moment: Moment,
    figure: f64,
}

/// What a series must show to count.
#[derive(Clone, Copy)]
pub struct Demands {
    pub min_gain: i64,
    /// The same in a test, whose JVM does little but repeat one scenario.
    pub min_gain_in_test: i64,
    /// Whether it is the size of an array, which stands still for ever longer while it fills.
    pub may_double: bool,
}

impl Axis {
    pub fn new(numbers: &[u32], captures: &[CaptureInfo]) -> Self {
        let seconds = |capture: &CaptureInfo| {
            let time = humantime::parse_rfc3339_weak(&capture.time).ok()?;
            Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64())
        };
        let times: Option<Vec<_>> = captures.iter().map(seconds).collect();
        let times = times.filter(|times| times.is_sorted_by(|earlier, later| earlier < later));
        let moment = |(index, &number): (usize, &u32)| Moment {
            number: number.into(),
            seconds: times.as_ref().map_or(number.into(), |times| times[index]),
        };
        Self { moments: numbers.iter().enumerate().map(moment).collect(), runs: None }
    }

    /// For the captures of a test, whose scenario had run so many times at each.
    pub fn of_runs(runs: Vec<u64>) -> Self {
        Self { moments: Vec::new(), runs: Some(runs) }
    }

    pub fn is_of_test(&self) -> bool {
        self.runs.is_some()
    }

    /// Returns `None` for a series that has gained too little to speak of.
    pub fn trend(&self, series: &Series, demands: Demands) -> Option<Trend> {
        if let Some(runs) = &self.runs {
            return ByRuns { series, runs }.trend(demands.min_gain_in_test, demands.may_double);
        }
        if series.gain() < demands.min_gain {
            return None;
        }
        let point = |(&moment, &figure): (&Moment, &i64)| Point { moment, figure: figure as f64 };
        let points: Vec<_> = self.moments.iter().zip(&series.0).map(point).collect();
        if points.len() <= BLOCKS {
            return Some(if points.len() < 3 { Trend::Unknown } else { judge(&points, demands) });
        }
        let lowest = |block: usize| {
            let block =
                points[block * points.len() / BLOCKS..(block + 1) * points.len() / BLOCKS].iter().copied();
            let figure = block.clone().map(|point| point.figure).fold(f64::INFINITY, f64::min);
            block.map(|point| Point { figure, ..point }).next()
        };
        let floor: Vec<_> = (0..BLOCKS).filter_map(lowest).collect();
        let (earlier, recent) = points.split_at(points.len() - BLOCKS);
        let is_record = earlier.iter().all(|point| point.figure < recent[1].figure);
        let of_late = is_record.then(|| judge(recent, demands)).filter(|&trend| trend == Trend::Rising);
        [judge(&points, demands), judge(&floor, demands)].into_iter().chain(of_late).min()
    }
}

fn judge(points: &[Point], demands: Demands) -> Trend {
    let whole = shape(points, demands, MIN_LATE_RATE);
    let rest = &points[(points.len() / 3).max(1)..];
    let min_gain = (demands.min_gain as f64 * MIN_GAIN_FACTOR_AFTER_WARM_UP) as i64;
    let rises_later = rest.len() >= 3
        && shape(rest, Demands { min_gain, ..demands }, MIN_LATE_RATE_AFTER_WARM_UP) == Trend::Rising;
    // The warm-up must be a rise too. A series that falls and comes back is no leak.
    if rises_later && rest[0].figure >= points[0].figure { Trend::Rising } else { whole }
}

fn shape(points: &[Point], demands: Demands, min_late_rate: f64) -> Trend {
    let steps: Vec<_> = points.windows(2).map(|pair| pair[1].figure - pair[0].figure).collect();
    let (gain, last) = (steps.iter().sum::<f64>(), points[points.len() - 1].figure);
    let average = gain / steps.len() as f64;
    let falls: f64 = steps.iter().map(|step| (-step).max(0.0)).sum();
    let is_even = steps.iter().all(|&step| (step - average).abs() <= average / 3.0);
    let least = JITTER_FACTORS[if is_even {
        0
    } else if falls == 0.0 {
        1
    } else {
        2
    }] * demands.min_gain as f64;
    let is_jitter = gain < least.min(JITTER * last);
    let is_rise = |&index: &usize| {
        let span = |position: Position, from: usize, to: usize| {
            position(points[to].moment) - position(points[from].moment)
        };
        POSITIONS
            .into_iter()
            .any(|it| steps[index] >= MIN_RISE * gain * span(it, index, index + 1) / span(it, 0, steps.len()))
    };
    let rises: Vec<_> = (0..steps.len()).filter(is_rise).collect();
    if gain < demands.min_gain as f64 || falls > MAX_FALLS * gain || is_jitter {
        return Trend::Irregular;
    }
    let [.., _, last_rise] = rises[..] else {
        return if rises == [0] { Trend::Levelling } else { Trend::Irregular };
    };

    let longest_pause = rises.windows(2).map(|pair| pair[1] - pair[0] - 1).max().unwrap_or(0);
    let doubles = demands.may_double && rises.iter().all(|&index| steps[index] >= 0.4 * points[index].figure);
    let allowed_pause = if doubles { 2 * longest_pause + 1 } else { longest_pause.max(steps.len() / BLOCKS) };
    let keeps_pace = |position: Position| {
        let middle = figure_halfway(points, position);
        last - middle >= min_late_rate * (middle - points[0].figure)
    };
    let [large, small] = BURST_FACTORS.map(|factor| gain >= factor * demands.min_gain as f64);
    if rises.len() < steps.len() - steps.len() / BLOCKS && !(large || small && gain >= BURST_SHARE * last) {
        return Trend::Irregular;
    }
    let has_stopped = steps.len() - 1 - last_rise > allowed_pause;
    if !has_stopped && (doubles || POSITIONS.into_iter().any(keeps_pace)) {
        Trend::Rising
    } else {
        Trend::Levelling
    }
}

/// The figure in the middle between the first and the last point, on a straight line between its neighbours.
fn figure_halfway(points: &[Point], position: Position) -> f64 {
    let middle = (position(points[0].moment) + position(points[points.len() - 1].moment)) / 2.0;
    let after = points.partition_point(|point| position(point.moment) < middle).clamp(1, points.len() - 1);
    let (before, after) = (points[after - 1], points[after]);
    let share = (middle - position(before.moment)) / (position(after.moment) - position(before.moment));
    before.figure + share * (after.figure - before.figure)
}
