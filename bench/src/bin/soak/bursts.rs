//! The same load, in one burst before each report. So nearly every marking cycle of G1 meets a capture.
//!
//! A second server gets the same requests, and has no agent. Both should unload as many classes.

use std::time::Instant;

use heapsets_bench::{condition, header, row, target};
use heapsets_java_tests::{Jdk, Jvm};
use heapsets_os::testing::Memory;

use crate::load::{OPTIONS, PERIOD, REQUESTS_PER_STEP, ROWS, STEPS_PER_PERIOD, server, wait_until};

/// `rounds` is the number for each row.
pub fn run(jdk: &'static Jdk, rounds: u32) {
    let logged = || server(jdk).flag("-Xlog:gc:gc.log::filecount=0");
    let (mut with_agent, mut plain) = (logged().agent(OPTIONS).start(), logged().start());
    let burst = format!("serve {}", REQUESTS_PER_STEP * STEPS_PER_PERIOD);
    header(&[
        "Minute",
        "Classes unloaded, no agent",
        "With the agent",
        "Resident MB, no agent",
        "With the agent",
    ]);
    let start = Instant::now();
    for round in 1..=ROWS * rounds {
        wait_until(start, PERIOD * (round - 1));
        with_agent.ask(&burst);
        assert_eq!(with_agent.load(&format!("generation={round},dump")), 0);
        wait_until(start, PERIOD * (round - 1) + PERIOD / 2);
        plain.ask(&burst);
        if round % rounds == 0 {
            let resident =
                |jvm: &Jvm| format!("{:.1}", jvm.memory(Memory::Resident) as f64 / f64::from(1 << 20));
            let minute = format!("{:.0}", start.elapsed().as_secs_f64() / 60.0);
            let [without, with] = [&mut plain, &mut with_agent].map(|jvm| unloaded(jvm).to_string());
            row(&[minute, without, with, resident(&plain), resident(&with_agent)]);
        }
    }
    header(&["Figure", "Measured", "Target", ""]);
    target(
        "classes unloaded with no agent / with the agent",
        unloaded(&mut plain) / unloaded(&mut with_agent),
        1.2,
    );
    let full_collections =
        with_agent.read("gc.log").lines().filter(|line| line.contains("Pause Full")).count();
    condition("full collections with the agent", &full_collections.to_string(), "0");
    with_agent.finish();
    plain.finish();
}

fn unloaded(jvm: &mut Jvm) -> f64 {
    jvm.ask("serve 0").split(' ').nth(1).and_then(|count| count.parse().ok()).expect("it is a number")
}
