//! Captures beside the JVM's own ways to look at its heap, and beside Shark.
//!
//! Arguments narrow the run: shapes, sizes in millions of objects, and `no-shark`.

mod measure;
mod shark;

use heapsets_bench::{header, row, say, target};
use heapsets_java_tests::jdks;
use measure::Figures;

const SHAPES: [&str; 4] = ["customers", "chain", "arrays", "javac"];
const MILLIONS: [f64; 4] = [0.1, 1.0, 10.0, 50.0];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let given = |word: &str| arguments.iter().any(|argument| argument == word);
    let shapes: Vec<_> =
        SHAPES.into_iter().filter(|shape| given(shape) || !SHAPES.into_iter().any(given)).collect();
    let sizes: Vec<f64> = arguments.iter().filter_map(|argument| argument.parse().ok()).collect();
    let sizes = if sizes.is_empty() { &MILLIONS[..] } else { &sizes };
    for jdk in jdks().iter().filter(|jdk| jdk.version >= 17) {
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
        let mut customers = Vec::new();
        for (&shape, &millions) in shapes.iter().flat_map(|shape| sizes.iter().map(move |size| (shape, size)))
        {
            let with_shark = (shape, millions) == ("customers", 10.0) && !given("no-shark");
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
            customers.extend((shape == "customers").then_some((millions, figures)));
        }
        targets(&customers);
    }
}

fn targets(customers: &[(f64, Figures)]) {
    let at =
        |wanted: f64| customers.iter().find(|(millions, _)| *millions == wanted).map(|(_, figures)| figures);
    header(&["Figure", "Measured", "Target", ""]);
    if let Some(Figures { collection, dump, direct, jvmti, objects, shark, .. }) = at(10.0) {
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
        target("peak native bytes an object", direct.peak_bytes / objects, 32.0);
        target("bytes an object not given back", direct.kept_bytes / objects, 1.0);
        target("`jvmti` pause / dump's pause", jvmti.pause / dump.pause, 2.0);
    }
    if let Some(small) = at(0.1) {
        target("total / full GC, at 0.1 million", small.direct.total / small.collection.pause, 2.0);
    }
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
