//! A thousand captures on each collector, while threads allocate, classes come and go and the collector runs.

use heapsets_java_tests::*;
use heapsets_os::testing::Memory;

use crate::COLLECTORS;

const CAPTURES: usize = 1000;
/// Only the newest JDK gets all of them, and the check of memory. The agent allocates the same on each JDK.
const CAPTURES_ON_OLDER_JDKS: usize = 200;
const MODES: [&str; 4] = ["off", "off", "off", "on"];
/// During this many captures, the JIT and the allocator may still take more memory.
const WARM_UP: usize = 400;

/// The captures take these values of `snapshot` in turn.
fn check(collector: &str, captures: usize, modes: &[&str]) {
    let newest = jdks().iter().map(|jdk| jdk.version).max();
    for jdk in jdks() {
        let is_long = Some(jdk.version) == newest || captures > CAPTURES;
        let (captures, warm_up) = if is_long { (captures, WARM_UP) } else { (CAPTURES_ON_OLDER_JDKS, 0) };
        // With these flags G1 unloads classes in concurrent cycles. A walker that touches dead classes prevents that.
        let flags =
            "-Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:+ExplicitGCInvokesConcurrent -XX:TieredStopAtLevel=1";
        let launch =
            jdk.launch("Bustle").flags(collector).flags(flags).file("s.xml", objects("Bustle$Steady"));
        let mut jvm = launch.agent("sets=s.xml,out=r.json,on=signal").start();
        let (mut warm, mut direct, mut retries) = ((0, 0), 0, 0);
        let state =
            |jvm: &mut Jvm| (jvm.ask("unloaded").parse::<u64>().unwrap(), jvm.memory(Memory::Resident));
        for capture in 0..captures {
            let mode = modes[capture % modes.len()];
            jvm.order("work");
            assert_eq!(jvm.load(&format!("dump,snapshot={mode}")), 0);
            let report = jvm.report("r.json");
            assert_eq!((report.scopes(), &report.warnings), (vec![100, 0, 0, 0], &vec![]));
            assert_eq!(report.snapshot, mode == "on");
            retries += usize::from(mode == "on" && report.total_ms > 1000.0);
            direct += usize::from(report.walker == "direct");
            if capture == warm_up {
                warm = state(&mut jvm);
            }
        }
        let (unloaded, resident) = state(&mut jvm);
        eprintln!("JDK {}: {retries} forked captures took over a second, as after a hang", jdk.version);
        assert_eq!(direct, captures);
        assert!(
            unloaded > warm.0 + 100,
            "{unloaded} classes were unloaded, {} of them in the warm-up",
            warm.0
        );
        assert!(
            !is_long || resident < warm.1 + (12 << 20),
            "the process grew from {} to {resident} bytes",
            warm.1
        );
        jvm.finish();
    }
}

#[test]
fn serial() {
    check(COLLECTORS[0], CAPTURES, &MODES);
}

#[test]
fn parallel() {
    check(COLLECTORS[1], CAPTURES, &MODES);
}

#[test]
fn g1() {
    check(COLLECTORS[2], CAPTURES, &MODES);
}

#[test]
#[ignore = "it takes too long for CI; run `scripts/test ten_thousand -- --ignored`"]
fn ten_thousand_forked_captures() {
    check(COLLECTORS[2], 10_000, &["on"]);
}
