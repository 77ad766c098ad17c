//! Generations for all classes of 10 million objects, beside a full collection and a plain report in the same JVM.

use heapsets_bench::{SAFEPOINT_LOG, Timing, header, jcmd, median, row, say, target};
use heapsets_java_tests::{Jdk, Jvm, jdks};
use heapsets_os::testing::Memory;

const SHAPES: [&str; 3] = ["customers", "chain", "arrays"];
const ROUNDS: usize = 3;
const ORDERS: &str = "<retained-objects><objects class='Heaps$Order'/></retained-objects>";
/// With the Java heap resident from the start, the resident set grows only by native memory.
const FLAGS: &str = "-XX:-CheckJNICalls -XX:+UseG1GC -Xms2g -Xmx2g -Xmn256m -XX:+AlwaysPreTouch";

/// Times are in milliseconds. Each pair is without generations, and then with them.
struct Round {
    full_collection: f64,
    first_advance: Timing,
    next_advance: Timing,
    bytes_for_each: f64,
    in_place: [f64; 2],
    forked: [f64; 2],
    young_collection: [f64; 2],
}

type Figure = (&'static str, fn(&Round) -> f64);

const COLUMNS: [Figure; 12] = [
    ("Full GC", |it| it.full_collection),
    ("First advance, pauses", |it| it.first_advance.pause),
    ("First advance, total", |it| it.first_advance.total),
    ("Next advance, pauses", |it| it.next_advance.pause),
    ("Next advance, total", |it| it.next_advance.total),
    ("Bytes an object", |it| it.bytes_for_each),
    ("Report in place", |it| it.in_place[0]),
    ("With generations", |it| it.in_place[1]),
    ("Forked report", |it| it.forked[0]),
    ("With generations", |it| it.forked[1]),
    ("Young GC", |it| it.young_collection[0]),
    ("With generations", |it| it.young_collection[1]),
];
const TARGETS: [(Figure, f64); 5] = [
    (("first advance's pauses / full GC", |it| it.first_advance.pause / it.full_collection), 2.0),
    (("next advance's pauses / full GC", |it| it.next_advance.pause / it.full_collection), 2.0),
    (("bytes kept for an object", |it| it.bytes_for_each), 24.0),
    (("report in place / plain one", |it| it.in_place[1] / it.in_place[0]), 1.5),
    (("forked report / plain one", |it| it.forked[1] / it.forked[0]), 1.5),
];

fn main() {
    let jdk = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
    say(&format!("\n## Generations, JDK {}, G1; times in ms", jdk.version));
    // Each round has a JVM of its own, since malloc keeps the memory of slots that have been freed.
    let runs = SHAPES.map(|shape| (shape, Vec::from_iter((0..ROUNDS).map(|_| Round::of(jdk, shape)))));
    header(&[&["Heap"][..], &COLUMNS.map(|(name, _)| name)].concat());
    for (shape, rounds) in &runs {
        let cells = COLUMNS.map(|(_, figure)| format!("{:.0}", median(rounds.iter().map(figure))));
        row(&[&[shape.to_string()][..], &cells].concat());
    }
    header(&["Figure", "Measured", "Target", ""]);
    for (shape, rounds) in &runs {
        for ((name, figure), at_most) in TARGETS {
            target(&format!("{name}, {shape}"), median(rounds.iter().map(figure)), at_most);
        }
    }
}

impl Round {
    fn of(jdk: &'static Jdk, shape: &str) -> Self {
        let launch = jdk.launch(&format!("Heaps {shape} 10000000")).flags(FLAGS).flag(SAFEPOINT_LOG);
        let mut jvm = launch.file("s.xml", ORDERS).start();
        let young = |jvm: &mut Jvm| jvm.ask("young").parse().expect("it is a time");
        let time = |jvm: &Jvm, options: &str| Timing::of(jvm, || assert_eq!(jvm.load(options), 0)).0;
        let reports = |jvm: &Jvm| {
            ["off", "on"].map(|mode| time(jvm, &format!("dump,sets=s.xml,out=r.json,snapshot={mode}")).total)
        };
        let young_before = young(&mut jvm);
        // The first reports are slower, as they use memory that the machine has never touched.
        let [_, plain] = [reports(&jvm), reports(&jvm)];
        let full_collection = Timing::of(&jvm, || jcmd(&jvm, "GC.run")).0.pause;
        let resident = jvm.memory(Memory::Resident);
        let first_advance = time(&jvm, "generation=second");
        let kept = jvm.memory(Memory::Resident) - resident;
        let next_advance = time(&jvm, "generation=third");
        let [_, aged] = [reports(&jvm), reports(&jvm)];
        let report = jvm.report("r.json");
        assert_eq!(
            report.sets[0].generations[0].tally, report.sets[0].tally,
            "all orders are of the first generation"
        );
        let young_collection = [young_before, young(&mut jvm)];
        jvm.finish();
        Self {
            full_collection,
            first_advance,
            next_advance,
            bytes_for_each: kept as f64 / report.live.expect("the capture is whole").objects as f64,
            in_place: [plain[0], aged[0]],
            forked: [plain[1], aged[1]],
            young_collection,
        }
    }
}
