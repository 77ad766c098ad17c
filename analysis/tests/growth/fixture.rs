//! Makes series of captures, and writes their growth in one line for each entry.

use std::time::{Duration, UNIX_EPOCH};

use heapsets_analysis::growth::History;
use heapsets_analysis::{Origin, Query};
use heapsets_engine::heap::Snapshot;
use heapsets_formats::options::Format;
use heapsets_formats::report::{CaptureInfo, Growth, Holders, Path, Report, Trigger};
use heapsets_sketch::sketch;

/// The sizes of an even leak in four captures.
pub const SIZES: [usize; 4] = [20, 40, 60, 80];

/// The holders of a sketched heap, after they have been stored and read again.
pub fn holders(text: &str) -> Holders {
    holders_of(&sketch(text))
}

pub fn holders_of(snapshot: &Snapshot) -> Holders {
    let origin = Origin {
        trigger: Trigger::Dump,
        walker: "direct",
        fallback_reason: None,
        is_forked: false,
        in_place_reason: None,
        sampling: None,
        heap_dump: None,
        pid: 4711,
        time: UNIX_EPOCH,
        jvm: String::new(),
    };
    let query = Query { holders: true, values: true, ..Query::new(&[]) };
    let report = heapsets_analysis::report(&origin, snapshot, &query).unwrap().report;
    let stored = Report::parse(report.render(Format::Json).as_bytes()).unwrap();
    assert_eq!(stored, report);
    stored.holders.unwrap()
}

pub fn at(seconds: u64) -> CaptureInfo {
    let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string();
    CaptureInfo { time, ..CaptureInfo::default() }
}

/// The growth over one heap for each of these sizes, a minute apart.
pub fn growth(sizes: &[usize], heap: impl Fn(usize) -> String) -> Vec<Growth> {
    let mut history = History::new(sizes.len());
    (0..).zip(sizes).for_each(|(minute, &size)| history.add(at(60 * minute), &holders(&heap(size))));
    history.growth()
}

/// The lines of a sketch once for each number, which takes the place of `#`. A `%` becomes the number before it.
pub fn each(numbers: std::ops::Range<usize>, lines: &str) -> String {
    let line =
        |it: usize| lines.replace('#', &it.to_string()).replace('%', &it.saturating_sub(1).to_string());
    numbers.map(|number| format!("\n{}\n", line(number))).collect()
}

/// A static list of the class `shop.Shop`. Its array has the name of the field in lower case.
pub fn list(field: &str) -> String {
    format!("@shop.Shop {field} {field}:$ArrayList elementData {}:Object[]\n", field.to_lowercase())
}

/// The steady entries, as `holder [entries]: path`.
pub fn steady(growth: &[Growth]) -> Vec<String> {
    let line = |entry: &Growth| format!("{} {:?}: {}", entry.holder, entry.entries, path(&entry.path));
    growth.iter().filter(|entry| entry.steady).map(line).collect()
}

pub fn path(path: &Path) -> String {
    let steps = path.steps.iter().map(|step| {
        let slot = step.slot.as_ref().map(|slot| format!("[{slot}]")).unwrap_or_default();
        format!("{}{slot} ", step.field.as_deref().unwrap_or_default())
    });
    steps.chain([path.class.clone()]).collect()
}
