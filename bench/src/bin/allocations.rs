//! What sampling at the usual interval costs a program that does little else than allocate.
//!
//! One JVM runs the same batch again and again, with sampling off and on in turn.

use heapsets_bench::{header, median, row, say, target};
use heapsets_java_tests::{compile, jdks};

/// The frames on the stack at each allocation, besides the few of the work itself. A sample reads up to 64.
const DEPTHS: [usize; 2] = [10, 100];
const WARM_UPS: usize = 5;
const ROUNDS: usize = 61;

fn main() {
    let jdk = jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK");
    say(&format!("\n## Sampling of allocations, JDK {}, G1", jdk.version));
    let classes = compile(jdk, "bench/allocations/Churn.java", "");
    let launch =
        jdk.launch("Churn").flags("-XX:-CheckJNICalls -XX:+UseG1GC -Xms1g -Xmx1g -XX:+AlwaysPreTouch -cp");
    let mut jvm = launch.flag(&classes.path().display().to_string()).start();
    let mut batch = |depth: usize, options: &str| {
        assert_eq!(jvm.load(&format!("{options},log=log")), 0);
        let answer = jvm.ask(&depth.to_string());
        let (time, megabytes) = answer.split_once(' ').expect("there are two figures");
        [time, megabytes].map(|figure| figure.parse::<f64>().expect("it is a number"))
    };
    header(&["Frames", "MB a second", "Batch, ms", "With sampling"]);
    let losses = DEPTHS.map(|depth| {
        let round = |_| [batch(depth, "allocations=off"), batch(depth, "allocations")];
        let rounds = Vec::from_iter((0..WARM_UPS + ROUNDS).map(round)).split_off(WARM_UPS);
        let rate = median(rounds.iter().map(|[[time, megabytes], _]| 1000.0 * megabytes / time));
        let time = |which: usize| format!("{:.1}", median(rounds.iter().map(|round| round[which][0])));
        row(&[depth.to_string(), format!("{rate:.0}"), time(0), time(1)]);
        median(rounds.iter().map(|[off, on]| 100.0 * (1.0 - off[0] / on[0])))
    });
    jvm.finish();
    header(&["Figure", "Measured", "Target", ""]);
    for (depth, loss) in DEPTHS.into_iter().zip(losses) {
        target(&format!("throughput lost, %, below {depth} frames"), loss, 5.0);
    }
}
