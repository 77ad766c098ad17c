//! Half an hour in a busy server, with the trace and sampling on, and a generation and a dump every three seconds.
//! An argument gives another number of minutes. With `bursts` before it, the soak of that file runs instead.

mod bursts;
mod load;

use std::time::Instant;

use heapsets_bench::{header, jcmd, median, row, target};
use heapsets_java_tests::{Jdk, Jvm, Lookup, jdks};
use heapsets_os::testing::Memory;
use load::{OPTIONS, PERIOD, REQUESTS_PER_STEP, ROWS, STEPS_PER_PERIOD, server, wait_until};

fn main() {
    let mut arguments = std::env::args().skip(1).peekable();
    let in_bursts = arguments.next_if_eq("bursts").is_some();
    let minutes = arguments.next().map(|minutes| minutes.parse::<u32>().expect("a number of minutes"));
    let rounds = |usual| minutes.unwrap_or(usual) * 60 / PERIOD.as_secs() as u32 / ROWS;
    let jdk = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
    if in_bursts { bursts::run(jdk, rounds(6)) } else { steady(jdk, rounds(30)) }
}

/// `rounds` is the number for each row.
fn steady(jdk: &'static Jdk, rounds: u32) {
    let mut jvm = server(jdk).agent(OPTIONS).start();
    header(&["Minute", "Requests", "Classes unloaded", "Dumps", "Resident MB", "Untracked", "Allocated"]);
    let start = Instant::now();
    let mut rows = Vec::new();
    for part in 0..ROWS {
        let mut samples = Vec::new();
        for round in part * rounds + 1..=(part + 1) * rounds {
            for step in 1..=STEPS_PER_PERIOD {
                wait_until(start, PERIOD * (round - 1) + PERIOD * step / STEPS_PER_PERIOD);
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
