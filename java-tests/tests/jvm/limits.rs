//! Large heaps, and captures that are cut short.

use heapsets_formats::report::Verdict;
use heapsets_java_tests::*;
#[cfg(target_os = "linux")]
use heapsets_os::testing::Memory;
#[cfg(target_os = "linux")]
use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::triggers::{NO_SESSIONS, shop};

#[test]
fn a_list_of_five_million_nodes() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").start();
        jvm.order("chain 5000000");
        let report = jvm.dump(&objects("Shop$Link"));
        let set = report.only();
        assert_eq!((set.tally.objects, set.retained_bytes), (5_000_000, set.tally.bytes));
        let groups: Vec<_> = set.paths.iter().map(|path| (path.tally.objects, holders(path))).collect();
        assert_eq!(groups, [(4_999_999, "held next".to_owned()), (1, "held".to_owned())]);
        jvm.finish();
    }
}

#[test]
fn an_array_of_fifty_million_slots() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-Xmx1g").start();
        jvm.order("array 50000000");
        let report = jvm.dump(&sets([objects("Shop$Link[]"), objects("Shop$Link")]));
        assert_eq!(report.counts(), [1, 1000]);
        assert_eq!(report.sets[0].retained_bytes, 16 + 4 * 50_000_000 + report.sets[1].tally.bytes);
        jvm.finish();
    }
}

#[test]
fn a_capture_past_a_limit_is_abandoned_and_never_passes() {
    for jdk in jdks() {
        for limit in ["max-pause=1ms", "max-memory=8.0MB"] {
            let mut jvm = shop(jdk).agent(&format!("sets=s.xml,out=r.json,fail,{limit}")).start();
            jvm.order("clear");
            jvm.order("chain 2000000");
            assert_eq!(
                ["dump", "dump,walker=jvmti", "generation=next,generations=*"]
                    .map(|options| jvm.load(options)),
                [2; 3]
            );
            let generous = jvm.dump_with(NO_SESSIONS, "max-pause=1h,max-memory=1G");
            assert_eq!((generous.only().verdict, generous.generations.len()), (Verdict::Pass, 1));
            assert_eq!(jvm.wait().status, Some(4));
            let report = jvm.report("r.json");
            assert_eq!(report.only().verdict, Verdict::Inconclusive);
            assert!(report.only().reason.as_ref().unwrap().contains(limit), "{report:#?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_the_data_segment_is_respected_and_the_program_goes_on() {
    let mut jvm = shop(&jdks()[0]).flags("-Xms256m -Xmx256m").start();
    jvm.order("clear");
    jvm.order("chain 3000000");
    // The last one is too little even for what the JVM itself allocates at the start of a walk.
    for spare in [48 << 20, 2 << 20] {
        let limit = Rlimit { current: Some(jvm.memory(Memory::Data) + spare), maximum: None };
        prlimit(Pid::from_raw(jvm.pid() as i32), Resource::Data, limit).unwrap();
        for walker in ["auto", "jvmti"] {
            assert_eq!(jvm.load(&format!("dump,sets=s.xml,out=r.json,max-memory=1G,walker={walker}")), 2);
            let report = jvm.report("r.json");
            assert!(report.only().reason.as_ref().unwrap().contains("the process has only"), "{report:#?}");
        }
    }
    jvm.order("add 1");
    jvm.finish();
}
