//! Servers with many threads. Each JVM gets only one dump, since the first can change its stacks for good.

use std::time::Duration;

use heapsets_bench::{Timing, condition, header, row, say, target, unmeasured_target};
use heapsets_formats::report::Report;
use heapsets_java_tests::{Jdk, Lookup, jdks, objects};
use heapsets_os::measuring::limit_address_space;
use heapsets_os::testing::Memory;

use crate::memory::Peaks;
use crate::programs::{Program, Size, dump, newest_jdk, place, try_dump};

const SAMPLE_PERIOD: Duration = Duration::from_millis(20);
const MEMORY_COLUMNS: [&str; 3] = ["MB more in the JVM", "MB in the child", "MB more together"];

const POOL_JDKS: [u32; 3] = [17, 21, 25];
const POOL_FLAGS: &str =
    "-Xmx512m -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,BlockedPool::callBackend";
const MAX_POOL_SAFEPOINTS: f64 = 10.0;
const MAX_POOL_MEGABYTES: f64 = 30.0;
const SPARE_MEGABYTES: u64 = 200;

const FRAMES: u32 = 100;
const MAX_MEMORY_MEGABYTES: u32 = 250;

struct PoolRun {
    timing: Timing,
    peaks: Peaks,
    lives_with_little_memory: bool,
}

pub fn blocked_pool(size: Size) {
    let threads = size.pick(2000, 50);
    say(&format!("\n## A pool of {threads} threads, blocked in compiled frames, G1; times in ms"));
    let with_limit = format!("With {SPARE_MEGABYTES} MB to spare");
    header(&[&["JDK", "Safepoints", "Pauses"], &MEMORY_COLUMNS[..], &["Read", &with_limit]].concat());
    let runs = POOL_JDKS.map(|version| {
        (version, jdks().iter().find(|jdk| jdk.version == version).map(|jdk| PoolRun::on(jdk, threads)))
    });
    header(&["Figure", "Measured", "Target", ""]);
    for (version, run) in runs {
        let [safepoints, megabytes] =
            ["safepoints", "MB more in the JVM"].map(|it| format!("{it}, JDK {version}"));
        let Some(run) = run else {
            unmeasured_target(&safepoints, MAX_POOL_SAFEPOINTS);
            unmeasured_target(&megabytes, MAX_POOL_MEGABYTES);
            continue;
        };
        target(&safepoints, run.timing.safepoints as f64, MAX_POOL_SAFEPOINTS);
        target(&megabytes, run.peaks.jvm_growth, MAX_POOL_MEGABYTES);
        let outcome = if run.lives_with_little_memory { "lives" } else { "dies" };
        condition(&format!("the JVM with {SPARE_MEGABYTES} MB to spare, JDK {version}"), outcome, "lives");
    }
}

impl PoolRun {
    /// Also prints the run's row.
    fn on(jdk: &'static Jdk, threads: u32) -> Self {
        let program = Program::compile(jdk, "BlockedPool");
        let mut jvm = program.launch(POOL_FLAGS, &threads.to_string()).start();
        let (peaks, (timing, read)) =
            Peaks::during(jvm.pid(), SAMPLE_PERIOD, || Timing::of(&jvm, || dump(&jvm, &[])));
        jvm.finish();

        // Otherwise the allocator would have reserved addresses for many threads already, and would live on those.
        let mut jvm = program.launch(POOL_FLAGS, &threads.to_string()).env("MALLOC_ARENA_MAX", "1").start();
        let limit = jvm.memory(Memory::AddressSpace) + (SPARE_MEGABYTES << 20);
        limit_address_space(jvm.pid(), limit).expect("the JVM is ours");
        let limited = try_dump(&jvm, &[]);
        let lives_with_little_memory = jvm.wait().status == Some(0);

        let mut cells =
            vec![jdk.version.to_string(), timing.safepoints.to_string(), format!("{:.1}", timing.pause)];
        cells.extend(memory_cells(peaks));
        cells.push(read.to_owned());
        cells.push(if limited.status.success() {
            format!("read {}", place(&limited))
        } else {
            "no report".to_owned()
        });
        row(&cells);
        Self { timing, peaks, lives_with_little_memory }
    }
}

pub fn virtual_threads(size: Size) {
    let (jdk, threads) = (newest_jdk(), size.pick(10_000, 200));
    let limit = format!("{MAX_MEMORY_MEGABYTES}M");
    say(&format!(
        "\n## {threads} virtual threads, parked {FRAMES} frames deep, with `--max-memory {limit}`, JDK {}, G1; times in ms",
        jdk.version
    ));
    let program = Program::compile(jdk, "ParkedSessions");
    let launch = program.launch("-Xmx1g", &format!("{threads} {FRAMES}"));
    let mut jvm = launch.file("sessions.xml", objects("ParkedSessions$Session")).start();
    let flags = ["--sets", "sessions.xml", "--max-memory", &limit, "--json"];
    let (peaks, (timing, output)) =
        Peaks::during(jvm.pid(), SAMPLE_PERIOD, || Timing::of(&jvm, || try_dump(&jvm, &flags)));
    jvm.finish();
    let report = Report::parse(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output:?}"));
    let sessions = report.counts()[0];

    header(&[&["Sessions found", "Safepoints", "Pauses"], &MEMORY_COLUMNS[..], &["Read"]].concat());
    let mut cells = vec![sessions.to_string(), timing.safepoints.to_string(), format!("{:.1}", timing.pause)];
    cells.extend(memory_cells(peaks));
    cells.push(if report.snapshot { "in a forked copy" } else { "in place" }.to_owned());
    row(&cells);
    report.warnings.iter().for_each(|warning| say(&format!("\nThe report warns: {warning}")));
    header(&["Figure", "Measured", "Target", ""]);
    condition("sessions found", &sessions.to_string(), &threads.to_string());
    target("MB more in the JVM", peaks.jvm_growth, MAX_MEMORY_MEGABYTES.into());
}

fn memory_cells(peaks: Peaks) -> [String; 3] {
    [peaks.jvm_growth, peaks.children, peaks.growth_together].map(|megabytes| format!("{megabytes:.0}"))
}
