//! A server under a steady load, whose heap is looked at every ten seconds.

use std::time::{Duration, Instant};

use heapsets_bench::{header, row, say, target};
use heapsets_java_tests::Jvm;

use crate::memory::Peaks;
use crate::programs::{Program, Size, dump, heap_dump, newest_jdk, remove_heap_dump};

/// The heap is resident from the start, so any growth is the tool's.
const FLAGS: &str = "-Xms512m -Xmx512m -XX:+AlwaysPreTouch";
const OBJECTS_PER_SESSION: u32 = 10;
const LOOKS: u32 = 3;
/// Every run is sampled, so all bear the same cost.
const SAMPLE_PERIOD: Duration = Duration::from_millis(50);

/// Looks at the heap once, and returns how it was read.
type Look = fn(&Jvm) -> &'static str;

const TOOLS: [(&str, Look); 4] = [
    ("no agent", |_| ""),
    ("`heapsets dump`", |jvm| dump(jvm, &[])),
    ("`heapsets dump --snapshot off`", |jvm| dump(jvm, &["--snapshot", "off"])),
    ("`GC.heap_dump`", |jvm| {
        heap_dump(jvm);
        remove_heap_dump(jvm);
        "in place"
    }),
];

struct Run {
    requests_per_second: f64,
    /// The 99.9th percentile of the latency, in milliseconds.
    tail_latency: f64,
    megabytes: f64,
}

pub fn steady_load(size: Size) {
    let (jdk, sessions, period) = (newest_jdk(), size.pick(300_000, 10_000), size.pick(10, 1));
    say(&format!(
        "\n## A server with {} million objects and a dump every {period} s, JDK {}, G1; latency in ms",
        f64::from(sessions * OBJECTS_PER_SESSION) / 1e6,
        jdk.version
    ));
    header(&[
        "Tool",
        "Requests a second",
        "Of those, within 10 ms",
        "Median",
        "p99",
        "p99.9",
        "Longest",
        "Peak MB with the child",
        "Read",
    ]);
    let program = Program::compile(jdk, "SteadyServer");
    let [alone, forked, in_place, heap_dump] = TOOLS.map(|(name, look)| {
        Run::of(program.launch(FLAGS, &sessions.to_string()).start(), period, name, look)
    });
    header(&["`heapsets dump` divided by", "p99.9", "Requests a second", "Peak memory"]);
    for (peer, (name, _)) in [(&alone, TOOLS[0]), (&in_place, TOOLS[2]), (&heap_dump, TOOLS[3])] {
        row(&[
            name.to_owned(),
            format!("{:.2}", forked.tail_latency / peer.tail_latency),
            format!("{:.2}", forked.requests_per_second / peer.requests_per_second),
            format!("{:.2}", forked.megabytes / peer.megabytes),
        ]);
    }
    header(&["Figure", "Measured", "Target", ""]);
    target("p99.9 / that with heap dumps (an aim)", forked.tail_latency / heap_dump.tail_latency, 0.1);
    let lost = 100.0 * (1.0 - forked.requests_per_second / alone.requests_per_second);
    target("percent of the throughput lost (an aim)", lost.max(0.0), 1.0);
}

impl Run {
    /// Also prints the run's row. `period` is in seconds.
    fn of(mut jvm: Jvm, period: u32, name: &str, look: Look) -> Self {
        jvm.ask(&period.div_ceil(3).to_string());
        let (peaks, (place, answer)) = Peaks::during(jvm.pid(), SAMPLE_PERIOD, || {
            jvm.tell(&(LOOKS * period).to_string());
            let (start, period) = (Instant::now(), Duration::from_secs(period.into()));
            let mut place = "";
            for number in 0..LOOKS {
                // This sets the pace of the dumps; it waits for nothing.
                std::thread::sleep((period * number + period / 5).saturating_sub(start.elapsed()));
                place = look(&jvm);
            }
            (place, jvm.line())
        });
        jvm.finish();
        let figures: Vec<f64> = answer.split(' ').map(|figure| figure.parse().expect("a number")).collect();
        let [requests_per_second, prompt, median, p99, tail_latency, longest] = figures[..] else {
            panic!("the server answers with six figures: {answer}")
        };
        let mut cells = vec![name.to_owned(), format!("{requests_per_second:.0}"), format!("{prompt:.0}")];
        cells.extend([median, p99, tail_latency, longest].map(|latency| format!("{latency:.1}")));
        cells.extend([format!("{:.0}", peaks.together), place.to_owned()]);
        row(&cells);
        Self { requests_per_second, tail_latency, megabytes: peaks.together }
    }
}
