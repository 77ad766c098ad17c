//! The overview of a heap dump, beside hprof-analyzer, and beside hprof-slurp, which only counts objects.
//!
//! `scripts/bench` puts the two in the PATH. Each dump is in the file cache when it is read.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use heapsets_bench::{header, median, row, say, target};
use heapsets_formats::report::Report;
use heapsets_java_tests::{Jdk, command, jdks_since};
use heapsets_os::measuring::run_for_peak_memory;

const ROUNDS: usize = 3;
const MB: f64 = (1 << 20) as f64;
/// The heaps over which the cost of an object must stay alike, in millions of objects. The first is the one that the
/// peers read too. `javac` is a real program.
const SCALE: [(&str, u32); 5] =
    [("customers", 10), ("customers", 5), ("customers", 20), ("customers", 50), ("javac", 8)];
const OTHER_SHAPES: [&str; 2] = ["chain", "arrays"];

/// The medians of some runs of one command.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    peak_bytes: f64,
}

impl Cost {
    fn of(command: &mut Command) -> Self {
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let run = |_| {
            let start = Instant::now();
            let peak = run_for_peak_memory(command).unwrap_or_else(|error| panic!("{command:?}: {error}"));
            (start.elapsed().as_secs_f64(), peak as f64)
        };
        let runs: Vec<_> = (0..ROUNDS).map(run).collect();
        Self {
            seconds: median(runs.iter().map(|run| run.0)),
            peak_bytes: median(runs.iter().map(|run| run.1)),
        }
    }

    /// Prints a row for a reading of this dump.
    fn show(self, heap: &str, tool: &str, dump: &Path, objects: f64) {
        let file = dump.metadata().expect("the dump is there").len() as f64;
        row(&[
            heap.to_owned(),
            format!("{:.1}", objects / 1e6),
            format!("{:.0}", file / MB),
            tool.to_owned(),
            format!("{:.2}", self.seconds),
            format!("{:.0}", self.peak_bytes / MB),
            format!("{:.0}", self.seconds * 1e9 / objects),
            format!("{:.0}", self.peak_bytes / objects),
        ]);
    }
}

/// The dumps of one heap. Their JVM has ended, so that it takes no processor time or memory.
struct Dumps {
    folder: tempfile::TempDir,
    /// How long the JVM took to write the first.
    seconds: f64,
}

impl Dumps {
    /// Each dump is a file name with the flags for `GC.heap_dump`.
    fn write(jdk: &'static Jdk, shape: &str, millions: u32, dumps: &[(&str, &str)]) -> Self {
        let mut jvm =
            jdk.launch(&format!("Heaps {shape} {millions}000000")).flags("-Xmx8g -XX:+UseG1GC").start();
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let write = |&(name, flags): &(&str, &str)| {
            let start = Instant::now();
            let file = jvm.heap_dump(name, flags);
            let seconds = start.elapsed().as_secs_f64();
            // Writing to the disk would otherwise go on during the measurement.
            std::fs::File::open(&file).and_then(|file| file.sync_all()).expect("the dump is there");
            std::fs::rename(file, folder.path().join(name)).expect("both are temporary files");
            seconds
        };
        let seconds = dumps.iter().map(write).collect::<Vec<_>>()[0];
        jvm.finish();
        Self { folder, seconds }
    }

    /// Prints the row of `heapsets analyze`, and returns its cost and the number of objects.
    fn analyze(&self, heap: &str, name: &str) -> (Cost, f64) {
        let dump = self.folder.path().join(name);
        let output = command().arg("analyze").arg(&dump).args(["--json", "--class", "Heaps$Order"]).output();
        let report = Report::parse(&output.expect("the command starts").stdout).expect("it prints a report");
        let objects = report.live.expect("the dump is read").objects as f64;
        let cost = Cost::of(command().arg("analyze").arg(&dump));
        cost.show(heap, "`heapsets analyze`", &dump, objects);
        (cost, objects)
    }
}

fn main() {
    const PLAIN: (&str, &str) = ("heap.hprof", "");
    let jdk = jdks_since(17).into_iter().max_by_key(|jdk| jdk.version).expect("there is a recent JDK");
    say(&format!("## Heap dumps of JDK {}, G1", jdk.version));
    header(&[
        "Heap",
        "Million objects",
        "File MB",
        "Tool",
        "Seconds",
        "Peak MB",
        "ns an object",
        "Bytes an object",
    ]);

    let (shape, millions) = SCALE[0];
    let dumps = Dumps::write(jdk, shape, millions, &[PLAIN, ("heap.hprof.gz", "-gz=1")]);
    let (own, objects) = dumps.analyze(shape, PLAIN.0);
    let plain = dumps.folder.path().join(PLAIN.0);
    let [analyzer, _] = ["hprof-analyzer", "hprof-slurp"].map(|peer| {
        let cost = Cost::of(Command::new(peer).arg(&plain));
        cost.show(shape, peer, &plain, objects);
        cost
    });
    dumps.analyze(&format!("{shape}, `jcmd -gz=1`"), "heap.hprof.gz");
    let gzip = Command::new("gzip").args(["--fast", "--force"]).arg(&plain).status();
    assert!(gzip.is_ok_and(|status| status.success()));
    dumps.analyze(&format!("{shape}, `gzip -1`"), "heap.hprof.gz");

    let measure = |shape, millions| Dumps::write(jdk, shape, millions, &[PLAIN]).analyze(shape, PLAIN.0);
    let mut scale = vec![(own, objects)];
    scale.extend(SCALE[1..].iter().map(|&(shape, millions)| measure(shape, millions)));
    for shape in OTHER_SHAPES {
        measure(shape, millions);
    }
    let spread = |figure: fn(&Cost) -> f64| {
        let each = || scale.iter().map(|(cost, objects)| figure(cost) / objects);
        each().fold(0.0, f64::max) / each().fold(f64::MAX, f64::min)
    };
    say(&format!("\nThe JVM wrote the first dump in {:.2} s, with its collection.", dumps.seconds));
    header(&["Figure", "Measured", "Target", "Verdict"]);
    target("Time / hprof-analyzer's", own.seconds / analyzer.seconds, 0.2);
    target("Memory / hprof-analyzer's", own.peak_bytes / analyzer.peak_bytes, 1.0);
    target("Time an object, most / least", spread(|cost| cost.seconds), 2.0);
    target("Memory an object, most / least", spread(|cost| cost.peak_bytes), 2.0);
}
