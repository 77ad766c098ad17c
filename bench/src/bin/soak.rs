//! Half an hour in a busy server, with the trace on, and a generation and a dump every three seconds.
//! An argument gives another number of minutes.

use std::time::{Duration, Instant};

use heapsets_bench::{header, median, row, target};
use heapsets_java_tests::{Jvm, Lookup, jdks};

const PERIOD: Duration = Duration::from_secs(3);
/// The load is steady. One burst before each dump would make every marking cycle meet a dump, and unload nothing.
const STEPS_PER_PERIOD: u32 = 30;
const REQUESTS_PER_STEP: u32 = 20;
const ROWS: u32 = 6;
const SETS: &str = "<sets>
    <set name='sessions'><and><objects class='Soak$Session'/><strong-reachable/></and></set>
    <set name='first'><and><objects class='Soak$Session'/><generation name='#1:*'/></and></set>
    <set name='loaders'><objects class='PluginLoader'><where field='ucp.closed' equals='true'/></objects></set>
</sets>";

fn main() {
    let minutes = std::env::args().nth(1).map_or(30, |minutes| minutes.parse().expect("a number of minutes"));
    let rounds = minutes * 60 / PERIOD.as_secs() as u32 / ROWS;
    let jdk = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
    // With the heap resident from the start, and one compiler, little else of the JVM's grows.
    let flags = "-XX:-CheckJNICalls -XX:+UseG1GC -Xms128m -Xmx128m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1 \
                 -XX:NativeMemoryTracking=summary";
    let options = "sets=s.xml,out=r.json,out=r.html,log=log,classload=classes.log,classloaderdata";
    let mut jvm = jdk.launch("Soak").flags(flags).file("s.xml", SETS).agent(options).start();
    header(&["Minute", "Requests", "Classes unloaded", "Dumps", "Resident MB", "Of that, not the JVM's own"]);
    let start = Instant::now();
    let mut untracked = Vec::new();
    for part in 0..ROWS {
        let (mut totals, mut samples) = (String::new(), Vec::new());
        for round in part * rounds + 1..=(part + 1) * rounds {
            for step in 1..=STEPS_PER_PERIOD {
                // This sets the pace of the load; it waits for nothing.
                let due = PERIOD * (round - 1) + PERIOD * step / STEPS_PER_PERIOD;
                std::thread::sleep(due.saturating_sub(start.elapsed()));
                totals = jvm.ask(&format!("serve {REQUESTS_PER_STEP}"));
            }
            let walker = if round % 10 == 0 { "jvmti" } else { "auto" };
            assert_eq!(jvm.load(&format!("generation={round},dump,walker={walker}")), 0);
            assert!(jvm.report("r.json").counts()[0] <= 2010, "the server keeps 2,000 sessions");
            let resident = jvm.memory("VmRSS") as f64 / f64::from(1 << 20);
            samples.push((resident, resident - tracked_megabytes(&jvm)));
        }
        untracked.push(median(samples.iter().map(|sample| sample.1)));
        let mut cells = vec![format!("{:.0}", start.elapsed().as_secs_f64() / 60.0)];
        cells.extend(totals.split(' ').map(str::to_owned));
        cells.push(((part + 1) * rounds).to_string());
        let figures = [median(samples.iter().map(|sample| sample.0)), untracked[part as usize]];
        cells.extend(figures.map(|megabytes| format!("{megabytes:.1}")));
        row(&cells);
    }
    jvm.finish();
    header(&["Figure", "Measured", "Target", ""]);
    target(
        "growth in MB that is not the JVM's own, from the second row to the last",
        untracked[5] - untracked[1],
        2.0,
    );
}

/// What the JVM has committed, by its own account.
fn tracked_megabytes(jvm: &Jvm) -> f64 {
    let summary = jvm.attach("jcmd", ["VM.native_memory summary scale=KB", "", ""]);
    let total =
        summary.split_once("committed=").and_then(|(_, rest)| rest.split_once("KB")?.0.parse::<f64>().ok());
    total.expect("the JVM tracks its memory") / 1024.0
}
