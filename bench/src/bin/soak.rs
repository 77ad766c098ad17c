//! Half an hour in a busy server, with the trace on, and a generation and a dump every three seconds.
//! An argument gives another number of minutes.

use std::time::{Duration, Instant};

use heapsets_bench::{header, jcmd, median, row, target};
use heapsets_java_tests::{Jvm, Lookup, jdks};
use heapsets_os::testing::Memory;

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
    header(&["Minute", "Requests", "Classes unloaded", "Dumps", "Resident MB", "Untracked", "Allocated"]);
    let start = Instant::now();
    let mut rows = Vec::new();
    for part in 0..ROWS {
        let mut samples = Vec::new();
        for round in part * rounds + 1..=(part + 1) * rounds {
            for step in 1..=STEPS_PER_PERIOD {
                // This sets the pace of the load; it waits for nothing.
                let due = PERIOD * (round - 1) + PERIOD * step / STEPS_PER_PERIOD;
                std::thread::sleep(due.saturating_sub(start.elapsed()));
                jvm.ask(&format!("serve {REQUESTS_PER_STEP}"));
            }
            let walker = if round % 10 == 0 { "jvmti" } else { "auto" };
            assert_eq!(jvm.load(&format!("generation={round},dump,walker={walker}")), 0);
            assert!(jvm.report("r.json").counts()[0] <= 2010, "the server keeps 2,000 sessions");
            samples.push(megabytes(&jvm));
        }
        let figures = [0, 1, 2].map(|column| median(samples.iter().map(|sample| sample[column])));
        print(
            &mut jvm,
            &format!("{:.0}", start.elapsed().as_secs_f64() / 60.0),
            (part + 1) * rounds,
            figures,
        );
        rows.push(figures);
    }
    jcmd(&jvm, "GC.run");
    jcmd(&jvm, "System.trim_native_heap");
    let figures = megabytes(&jvm);
    print(&mut jvm, "after a full GC and a trim", ROWS * rounds, figures);
    jvm.finish();
    header(&["Growth in MB since the second row", "Measured", "Target", ""]);
    target("untracked", rows[5][1] - rows[1][1], 2.0);
    target("untracked, after a full GC and a trim", figures[1] - rows[1][1], 2.0);
    target("allocated", rows[5][2] - rows[1][2], 2.0);
}

fn print(jvm: &mut Jvm, when: &str, dumps: u32, megabytes: [f64; 3]) {
    let mut cells = vec![when.to_owned()];
    cells.extend(jvm.ask("serve 0").split(' ').map(str::to_owned));
    cells.push(dumps.to_string());
    cells.extend(megabytes.map(|megabytes| format!("{megabytes:.1}")));
    row(&cells);
}

/// Three figures: the resident set, the part of it that the JVM's Native Memory Tracking does not explain, and the
/// memory that code outside the JVM has from malloc.
fn megabytes(jvm: &Jvm) -> [f64; 3] {
    let resident = jvm.memory(Memory::Resident) as f64;
    let tracked = jcmd(jvm, "VM.native_memory summary scale=1");
    let arenas = jcmd(jvm, "System.native_heap_info");
    let (_, totals) = arenas.rsplit_once("</heap>").expect("malloc describes its arenas");
    let total = |kind: &str| {
        let line = totals.lines().find(|line| line.contains(&format!("type=\"{kind}\"")));
        number_after(line.expect("malloc has that total"), "size=\"")
    };
    let in_use = total("current") + total("mmap") - total("fast") - total("rest");
    [resident, resident - number_after(&tracked, "committed="), in_use - number_after(&tracked, "malloc: ")]
        .map(|bytes| bytes / f64::from(1 << 20))
}

fn number_after(text: &str, label: &str) -> f64 {
    let digits =
        text.split_once(label).and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits.and_then(|digits| digits.parse().ok()).unwrap_or_else(|| panic!("no `{label}` in {text}"))
}
