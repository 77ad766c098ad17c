//! `heapsets dump PID` with no flags, on the heaps of the benchmark `heap`.

use heapsets_bench::{Timing, header, jcmd, median, row, say, target};
use heapsets_java_tests::Jvm;

use crate::programs::{Size, common_flags, dump, heap_dump, newest_jdk, remove_heap_dump};

const MAX_PAUSE_IN_FULL_GCS: f64 = 0.1;
const MAX_TIME_IN_HEAP_DUMPS: f64 = 1.0;

/// The shapes, each with its number of rounds. A round on `javac` takes the longest.
const SHAPES: [(&str, usize); 4] = [("customers", 3), ("chain", 3), ("arrays", 3), ("javac", 1)];

struct Round {
    collection: Timing,
    heap_dump: Timing,
    dump: Timing,
    place: &'static str,
}

pub fn ten_million(size: Size) {
    let millions = size.pick(10.0, 0.1);
    say(&format!(
        "\n## The overview of {millions} million objects, JDK {}, G1; times in ms",
        newest_jdk().version
    ));
    header(&[
        "Heap",
        "Full GC",
        "Heap dump's pause",
        "Heap dump's time",
        "Pauses",
        "Safepoints",
        "Time",
        "Read",
    ]);
    let runs = SHAPES.map(|(shape, count)| {
        let mut jvm = start(shape, millions);
        let rounds: Vec<_> = (0..count).map(|_| Round::on(&jvm)).collect();
        jvm.finish();
        let of = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
        row(&[
            shape.to_owned(),
            format!("{:.0}", of(|round| round.collection.pause)),
            format!("{:.0}", of(|round| round.heap_dump.pause)),
            format!("{:.0}", of(|round| round.heap_dump.total)),
            format!("{:.1}", of(|round| round.dump.pause)),
            format!("{:.0}", of(|round| round.dump.safepoints as f64)),
            format!("{:.0}", of(|round| round.dump.total)),
            rounds[0].place.to_owned(),
        ]);
        (shape, rounds)
    });
    header(&["Figure", "Measured", "Target", ""]);
    for (shape, rounds) in runs {
        let pause = median(rounds.iter().map(|round| round.dump.pause / round.collection.pause));
        let time = median(rounds.iter().map(|round| round.dump.total / round.heap_dump.total));
        target(&format!("all pauses / full GC, {shape}"), pause, MAX_PAUSE_IN_FULL_GCS);
        target(&format!("time / heap dump's time, {shape}"), time, MAX_TIME_IN_HEAP_DUMPS);
    }
}

pub fn fifty_million(size: Size) {
    let millions = size.pick(50.0, 0.5);
    say(&format!(
        "\n## The overview of {millions} million objects, JDK {}, G1; times in ms",
        newest_jdk().version
    ));
    let mut jvm = start("customers", millions);
    let (collection, _) = Timing::of(&jvm, || jcmd(&jvm, "GC.run"));
    let (timing, place) = Timing::of(&jvm, || dump(&jvm, &[]));
    jvm.finish();
    header(&["Heap", "Full GC", "Pauses", "Safepoints", "Time", "Read"]);
    row(&[
        "customers".to_owned(),
        format!("{:.0}", collection.pause),
        format!("{:.1}", timing.pause),
        timing.safepoints.to_string(),
        format!("{:.0}", timing.total),
        place.to_owned(),
    ]);
    header(&["Figure", "Measured", "Target", ""]);
    target("all pauses / full GC", timing.pause / collection.pause, MAX_PAUSE_IN_FULL_GCS);
}

fn start(shape: &str, millions: f64) -> Jvm {
    let flags = format!("{} -Xmx{}m", common_flags(), 512.0 + 160.0 * millions);
    newest_jdk().launch(&format!("Heaps {shape} {}", millions * 1e6)).flags(&flags).start()
}

impl Round {
    fn on(jvm: &Jvm) -> Self {
        let (collection, _) = Timing::of(jvm, || jcmd(jvm, "GC.run"));
        let (dump, place) = Timing::of(jvm, || dump(jvm, &[]));
        let (heap_dump, ()) = Timing::of(jvm, || heap_dump(jvm));
        remove_heap_dump(jvm);
        Self { collection, heap_dump, dump, place }
    }
}
