//! All figures for one heap, from one JVM.

use heapsets_bench::{SAFEPOINT_LOG, Timing, jcmd, median};
use heapsets_java_tests::{Jdk, Jvm};
use heapsets_os::testing::{Memory, reset_peak_memory};

use crate::shark;

const ORDERS: &str = "<retained-objects><objects class='Heaps$Order'/></retained-objects>";

#[derive(Clone, Copy)]
pub struct Figures {
    pub objects: f64,
    pub collection: Cost,
    pub histogram: Cost,
    pub dump: Cost,
    pub direct: Cost,
    pub jvmti: Cost,
    /// Milliseconds from the finished dump to the answer.
    pub shark: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    /// Milliseconds in safepoints, by the JVM's own log.
    pub pause: f64,
    /// Milliseconds from the request to the answer.
    pub total: f64,
    /// How much the resident set had grown at its highest.
    pub peak_bytes: f64,
    /// How much larger the resident set was afterwards.
    pub kept_bytes: f64,
}

impl Figures {
    /// The operations take turns, round after round, so that a busy machine slows all of them alike.
    pub fn measure(jdk: &'static Jdk, shape: &str, millions: f64, with_shark: bool) -> Self {
        let flags =
            format!("-XX:-CheckJNICalls -XX:+UseG1GC -Xmx{:.0}m {SAFEPOINT_LOG}", 512.0 + 160.0 * millions);
        let mut jvm = jdk
            .launch(&format!("Heaps {shape} {}", millions * 1e6))
            .flags(&flags)
            .file("s.xml", ORDERS)
            .start();
        let peer = |command: &str| drop(jcmd(&jvm, command));
        // The walkers are measured in place. An earlier release does not know the option, and never forks.
        let in_place = if jvm.load("snapshot=off") == 0 { ",snapshot=off" } else { "" };
        let capture = |walker: &str| {
            let options = format!("dump,sets=s.xml,out=r.json,walker={walker},max-memory=16G{in_place}");
            assert_eq!(jvm.load(&options), 0)
        };
        let operations: [&dyn Fn(); 5] = [
            &|| peer("GC.run"),
            &|| capture("direct"),
            &|| peer("GC.class_histogram"),
            &|| peer("GC.heap_dump heap.hprof"),
            &|| capture("jvmti"),
        ];
        let round = |_| {
            let _ = std::fs::remove_file(jvm.path("heap.hprof"));
            operations.map(|operation| Cost::of(&jvm, operation))
        };
        let count = match millions {
            ..1.0 => 15,
            ..=10.0 => 3,
            _ => 1,
        };
        let rounds: Vec<_> = (0..count).map(round).collect();
        let [collection, direct, histogram, dump, jvmti] =
            [0, 1, 2, 3, 4].map(|index| Cost::median(rounds.iter().map(|round| round[index])));
        let objects = jvm.report("r.json").live.expect("the capture is whole").objects as f64;
        jvm.finish();
        let shark = with_shark.then(|| shark::analyse(jdk, &jvm.path("heap.hprof")));
        Self { objects, collection, histogram, dump, direct, jvmti, shark }
    }
}

impl Cost {
    fn of(jvm: &Jvm, operation: &dyn Fn()) -> Self {
        reset_peak_memory(jvm.pid()).expect("the JVM is ours");
        let resident = jvm.memory(Memory::Resident) as f64;
        let (Timing { pause, total, .. }, ()) = Timing::of(jvm, operation);
        Self {
            pause,
            total,
            peak_bytes: jvm.memory(Memory::PeakResident) as f64 - resident,
            kept_bytes: jvm.memory(Memory::Resident) as f64 - resident,
        }
    }

    fn median(costs: impl Iterator<Item = Self> + Clone) -> Self {
        let of = |figure: fn(Self) -> f64| median(costs.clone().map(figure));
        Self {
            pause: of(|cost| cost.pause),
            total: of(|cost| cost.total),
            peak_bytes: of(|cost| cost.peak_bytes),
            kept_bytes: of(|cost| cost.kept_bytes),
        }
    }
}
