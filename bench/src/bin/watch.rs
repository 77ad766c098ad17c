//! What `heapsets watch` costs: each capture beside the overview, and memory over many captures.
//!
//! With the argument `small`, it only tries that out at toy sizes, which say nothing about the targets.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use heapsets_bench::{SAFEPOINT_LOG, Timing, header, median, row, say, target};
use heapsets_java_tests::{Jvm, Service, agent_library, command, jdks_since};
use heapsets_os::testing::{Memory, memory};

const MAX_TIME_IN_OVERVIEWS: f64 = 1.0;
const MAX_REPORT_MB: f64 = 5.0;
const MAX_MEMORY_GROWTH_MB: f64 = 10.0;
/// With three captures, `watch` also judges the series.
const CAPTURES_IN_A_ROUND: usize = 3;
/// The whole Java heap is resident from the start, so only native memory can make the process grow.
const FIXED_HEAP: &str = "-XX:+UseG1GC -Xms512m -XX:+AlwaysPreTouch";

struct Size {
    objects: u64,
    rounds: usize,
    warm_up_customers: u32,
    captures: usize,
}

const FULL: Size = Size { objects: 10_000_000, rounds: 3, warm_up_customers: 3000, captures: 100 };
const SMALL: Size = Size { objects: 100_000, rounds: 1, warm_up_customers: 50, captures: 5 };

/// The same number of captures with each command.
struct Round {
    overviews: Timing,
    watch: Timing,
}

/// Resident sets in megabytes, just after a capture.
struct Resident {
    jvm: f64,
    command: f64,
}

fn main() {
    let size = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => FULL,
        [word] if word == "small" => SMALL,
        _ => {
            eprintln!("the only argument is small");
            std::process::exit(2);
        }
    };
    // The first use builds the command, which must not count as its time.
    drop(command());
    say(&format!("Library: {}", agent_library().display()));
    if size.objects < FULL.objects {
        say("These are toy sizes. The targets are not meant for them.");
    }

    let jdk = jdks_since(17).into_iter().max_by_key(|jdk| jdk.version).expect("it needs JDK 17 or later");
    let flags = format!("-XX:-CheckJNICalls -XX:+UseG1GC -Xmx2g {SAFEPOINT_LOG}");
    let mut jvm = jdk.launch(&format!("Heaps customers {}", size.objects)).flags(&flags).start();
    let synthetic = rounds(&jvm, size.rounds);
    jvm.finish();

    let mut service = Service::start(true, &format!("{FIXED_HEAP} {SAFEPOINT_LOG}")).expect("it needs Maven");
    service.serve(size.warm_up_customers);
    let spring = rounds(&service.jvm, size.rounds);
    run(heapsets(&service.jvm, "dump").args(["--out", "plain.json"]));
    let report_size = megabytes(service.jvm.read("plain.json").len() as u64);
    let resident = long_watch(&mut service, size.captures);
    service.finish();

    let customers = format!("customers, {} million objects", size.objects as f64 / 1e6);
    let heaps = [(customers, synthetic), ("Spring Boot".to_owned(), spring)];
    say(&format!("\n## One capture, JDK {}, G1; times in ms", jdk.version));
    print_costs(&heaps);
    say("\n## Resident memory while the Spring Boot service is watched, in MB");
    let fifths = print_memory(&resident);

    header(&["Figure", "Measured", "Target", ""]);
    for (heap, rounds) in &heaps {
        let time = median(rounds.iter().map(|round| round.watch.total / round.overviews.total));
        target(&format!("time of a capture / the overview's, {heap}"), time, MAX_TIME_IN_OVERVIEWS);
    }
    target("MB of a plain report, Spring Boot", report_size, MAX_REPORT_MB);
    // The first fifth is the warm-up.
    let (early, late) = (&fifths[1], &fifths[4]);
    target("MB that the JVM has grown", late.jvm - early.jvm, MAX_MEMORY_GROWTH_MB);
    target("MB that the command has grown", late.command - early.command, MAX_MEMORY_GROWTH_MB);
}

fn rounds(jvm: &Jvm, count: usize) -> Vec<Round> {
    // This loads the agent, which is a part of neither figure.
    run(&mut heapsets(jvm, "dump"));
    let round = |_| Round {
        overviews: Timing::of(jvm, || (0..CAPTURES_IN_A_ROUND).for_each(|_| run(&mut heapsets(jvm, "dump"))))
            .0,
        watch: Timing::of(jvm, || run(&mut watch(jvm, CAPTURES_IN_A_ROUND, "1ms"))).0,
    };
    (0..count).map(round).collect()
}

/// Samples the memory after each capture. A few customers come each time, so the leaks grow.
fn long_watch(service: &mut Service, captures: usize) -> Vec<Resident> {
    // The command ends too soon after its last capture to be sampled. So it makes one more.
    let mut watch = watch(&service.jvm, captures + 1, "200ms");
    let mut watch = watch.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("the command starts");
    let resident = |pid| megabytes(memory(pid, Memory::Resident).expect("the process runs"));
    let mut samples = Vec::new();
    for line in BufReader::new(watch.stderr.take().expect("it is piped")).lines().map_while(Result::ok) {
        if line.contains(" live, paused ") && samples.len() < captures {
            samples.push(Resident { jvm: resident(service.jvm.pid()), command: resident(watch.id()) });
            service.serve(10);
        }
    }
    assert!(watch.wait().expect("it is our child").success() && samples.len() == captures);
    samples
}

fn print_costs(heaps: &[(String, Vec<Round>)]) {
    header(&["Heap", "Overview's pauses", "Overview's time", "`watch`'s pauses", "`watch`'s time"]);
    for (heap, rounds) in heaps {
        let each = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure)) / CAPTURES_IN_A_ROUND as f64;
        row(&[
            heap.clone(),
            format!("{:.1}", each(|round| round.overviews.pause)),
            format!("{:.0}", each(|round| round.overviews.total)),
            format!("{:.1}", each(|round| round.watch.pause)),
            format!("{:.0}", each(|round| round.watch.total)),
        ]);
    }
}

/// Prints and returns the medians of each fifth of the samples.
fn print_memory(samples: &[Resident]) -> Vec<Resident> {
    header(&["Captures", "JVM", "Command"]);
    let length = samples.len() / 5;
    let fifth = |(number, samples): (usize, &[Resident])| {
        let jvm = median(samples.iter().map(|sample| sample.jvm));
        let command = median(samples.iter().map(|sample| sample.command));
        let captures = format!("{} to {}", number * length + 1, (number + 1) * length);
        row(&[captures, format!("{jvm:.1}"), format!("{command:.1}")]);
        Resident { jvm, command }
    };
    samples.chunks(length).enumerate().map(fifth).collect()
}

fn heapsets(jvm: &Jvm, verb: &str) -> Command {
    let mut command = command();
    command.current_dir(jvm.path("")).args([verb, &jvm.pid().to_string()]);
    command
}

fn watch(jvm: &Jvm, captures: usize, every: &str) -> Command {
    let mut watch = heapsets(jvm, "watch");
    watch.args(["--count", &captures.to_string(), "--every", every]);
    watch
}

fn run(command: &mut Command) {
    let output = command.output().expect("the command starts");
    assert!(output.status.success(), "{output:?}");
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
