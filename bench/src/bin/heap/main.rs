//! Captures beside the JVM's own ways to look at its heap, and beside Shark.
//!
//! Arguments narrow the run: shapes, sizes in millions of objects, and `no-shark`.

mod measure;
mod shark;

use heapsets_bench::{header, row, say, target, unmeasured_target};
use heapsets_java_tests::{agent_library, jdks_since};
use measure::Figures;

const SHAPES: [&str; 4] = ["customers", "chain", "arrays", "javac"];
/// The shapes that are made of small objects in a fixed pattern. The memory target applies to each of them.
const SYNTHETIC_SHAPES: [&str; 3] = ["customers", "chain", "arrays"];
/// The size of the heap for which the targets are set, in millions of objects.
const TARGET_MILLIONS: f64 = 10.0;
const MAX_NATIVE_BYTES_PER_OBJECT: f64 = 32.0;
const MILLIONS: [f64; 4] = [0.1, 1.0, 10.0, 50.0];

/// The figures of one heap.
struct Run {
    shape: &'static str,
    millions: f64,
    figures: Figures,
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_known = |word: &str| SHAPES.contains(&word) || word == "no-shark" || word.parse::<f64>().is_ok();
    if let Some(unknown) = arguments.iter().find(|word| !is_known(word)) {
        eprintln!("unknown argument `{unknown}`; give sizes in millions, no-shark, or {}", SHAPES.join(", "));
        std::process::exit(2);
    }
    let given = |word: &str| arguments.iter().any(|argument| argument == word);
    let shapes: Vec<_> =
        SHAPES.into_iter().filter(|shape| given(shape) || !SHAPES.into_iter().any(given)).collect();
    let sizes: Vec<f64> = arguments.iter().filter_map(|argument| argument.parse().ok()).collect();
    let sizes = if sizes.is_empty() { &MILLIONS[..] } else { &sizes };
    say(&format!("Library: {}", agent_library().display()));
    for jdk in jdks_since(17) {
        say(&format!("\n## JDK {}, G1; times in ms", jdk.version));
        header(&[
            "Heap",
            "Million objects",
            "Full GC",
            "Histogram",
            "Dump pause",
            "Dump total",
            "`direct` pause",
            "`direct` total",
            "`direct` bytes an object",
            "`jvmti` pause",
            "`jvmti` total",
        ]);
        let mut runs = Vec::new();
        for (&shape, &millions) in shapes.iter().flat_map(|shape| sizes.iter().map(move |size| (shape, size)))
        {
            let with_shark = (shape, millions) == ("customers", TARGET_MILLIONS) && !given("no-shark");
            let figures = Figures::measure(jdk, shape, millions, with_shark);
            let Figures { collection, histogram, dump, direct, jvmti, objects, .. } = figures;
            let time = |ms: f64| format!("{ms:.*}", usize::from(ms < 100.0));
            let mut cells = vec![shape.to_owned(), format!("{:.2}", objects / 1e6)];
            cells.extend(
                [collection.pause, histogram.pause, dump.pause, dump.total, direct.pause, direct.total]
                    .map(time),
            );
            cells.extend([
                format!("{:.0}", direct.peak_bytes / objects),
                time(jvmti.pause),
                time(jvmti.total),
            ]);
            row(&cells);
            runs.push(Run { shape, millions, figures });
        }
        header(&["Figure", "Measured", "Target", ""]);
        memory_targets(&runs);
        customers_targets(&runs);
    }
}

fn find<'a>(runs: &'a [Run], shape: &str, millions: f64) -> Option<&'a Figures> {
    runs.iter().find(|run| (run.shape, run.millions) == (shape, millions)).map(|run| &run.figures)
}

/// Judges the direct walker's peak growth of the resident set. A shape that was not run at the target's size
/// gets a row too, so that a short run does not look as if it had met the target.
fn memory_targets(runs: &[Run]) {
    for shape in SYNTHETIC_SHAPES {
        let figure = format!("peak native bytes an object, {shape} at {TARGET_MILLIONS} million");
        let measured = find(runs, shape, TARGET_MILLIONS).map(|it| it.direct.peak_bytes / it.objects);
        match measured {
            Some(bytes) => target(&figure, bytes, MAX_NATIVE_BYTES_PER_OBJECT),
            None => unmeasured_target(&figure, MAX_NATIVE_BYTES_PER_OBJECT),
        }
    }
}

/// The other targets, which are all set for the shape `customers`.
fn customers_targets(runs: &[Run]) {
    let at = |millions| find(runs, "customers", millions);
    if let Some(Figures { collection, dump, direct, jvmti, objects, shark, .. }) = at(TARGET_MILLIONS) {
        target("pause / dump's pause", direct.pause / dump.pause, 0.35);
        target("pause / full GC (an aim)", direct.pause / collection.pause, 1.0);
        target("total / dump's total", direct.total / dump.total, 1.0);
        if let Some(shark) = shark {
            target(
                &format!("total / dump and Shark ({:.0} s)", shark / 1000.0),
                direct.total / (dump.total + shark),
                0.1,
            );
        }
        target("bytes an object not given back", direct.kept_bytes / objects, 1.0);
        target("`jvmti` pause / dump's pause", jvmti.pause / dump.pause, 2.0);
    }
    if let Some(small) = at(0.1) {
        target("total / full GC, at 0.1 million", small.direct.total / small.collection.pause, 2.0);
    }
    // The highest cost for one object, divided by the lowest, over the sizes that were run.
    let spread = |cost: fn(&Figures) -> f64| {
        let costs =
            || [1.0, 10.0, 50.0].into_iter().filter_map(at).map(|figures| cost(figures) / figures.objects);
        (costs().count() > 1).then(|| costs().fold(0.0, f64::max) / costs().fold(f64::MAX, f64::min))
    };
    for (name, spread) in [
        ("`direct` time", spread(|figures| figures.direct.total)),
        ("`direct` memory", spread(|figures| figures.direct.peak_bytes)),
        ("`jvmti` time", spread(|figures| figures.jvmti.total)),
        ("`jvmti` memory", spread(|figures| figures.jvmti.peak_bytes)),
    ] {
        spread.into_iter().for_each(|spread| {
            target(&format!("{name} an object, most / least from 1 million up"), spread, 2.0)
        });
    }
}
