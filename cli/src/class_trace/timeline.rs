//! How many classes were loaded and unloaded over time.

use std::time::Duration;

use heapsets_formats::text::{number, size};
use serde::Serialize;

use super::table::table;
use super::trace::Trace;
use super::view::View;

/// Without `--step`, the timeline has at most about this many steps.
const DEFAULT_STEPS: u64 = 25;
const MAX_STEPS: u64 = 100_000;
const MAX_BAR_WIDTH: u64 = 40;

#[derive(Serialize)]
pub struct Timeline {
    step_ms: u64,
    /// The steps from the first event to the last, including steps without events.
    timeline: Vec<Step>,
}

#[derive(Default, Serialize)]
struct Step {
    start_ms: u64,
    classes: u64,
    bytes: u64,
    unloaded_classes: u64,
}

pub fn parse_step(text: &str) -> Result<Duration, &'static str> {
    let step = humantime::parse_duration(&text.to_ascii_lowercase()).ok().filter(|&step| whole_ms(step) > 0);
    step.ok_or("write a time of at least 1ms with its unit, such as 100ms or 5s")
}

impl Timeline {
    pub fn new(trace: &Trace, step: Option<Duration>) -> Result<Self, String> {
        let loads = trace.classes.iter().map(|loaded| (loaded.decorations.uptime, Some(loaded.class.bytes)));
        let events = loads.chain(trace.unloads.iter().map(|&time| (time, None)));
        let events: Option<Vec<_>> = events.map(|(time, bytes)| Some((whole_ms(time?), bytes))).collect();
        let events = events.ok_or("the trace does not tell the time; record it with decorate=uptime")?;
        let times = || events.iter().map(|&(time, _)| time);
        let (first, last) = (times().min().unwrap_or(0), times().max().unwrap_or(0));
        let step_ms = step.map_or_else(|| round_step((last - first) / DEFAULT_STEPS), whole_ms);
        let (first, last) = (first / step_ms, last / step_ms);
        if last - first >= MAX_STEPS {
            return Err(format!(
                "the timeline would have over {} steps; give a longer --step",
                number(MAX_STEPS)
            ));
        }
        let mut timeline: Vec<_> =
            (first..=last).map(|index| Step { start_ms: index * step_ms, ..Step::default() }).collect();
        for (time, bytes) in events {
            let step = &mut timeline[(time / step_ms - first) as usize];
            step.classes += u64::from(bytes.is_some());
            step.bytes += u64::from(bytes.unwrap_or(0));
            step.unloaded_classes += u64::from(bytes.is_none());
        }
        Ok(Self { step_ms, timeline })
    }
}

fn whole_ms(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

/// The first of 1, 2, 5, 10, 20 and so on that is greater than `least`.
fn round_step(least: u64) -> u64 {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    steps.find(|&step| step > least).unwrap_or(least)
}

impl View for Timeline {
    fn text(&self) -> String {
        let most = self.timeline.iter().map(|step| step.classes).max().unwrap_or(0).max(1);
        let mut rows = vec![["from", "classes", "bytes", "unloaded", ""].map(str::to_owned).to_vec()];
        rows.extend(self.timeline.iter().map(|step| {
            vec![
                format!("{:.3}s", step.start_ms as f64 / 1000.0),
                number(step.classes),
                size(step.bytes),
                number(step.unloaded_classes),
                "#".repeat((step.classes * MAX_BAR_WIDTH).div_ceil(most) as usize),
            ]
        }));
        table(&rows)
    }
}
