//! Both walkers give the same graph of a quiet heap, and `auto` picks the one that can run.

use std::collections::BTreeMap;

use heapsets_formats::report::{SetReport, Verdict};
use heapsets_java_tests::*;

/// The classes of what only the direct walker reaches: docs/walkers.md lists the edges.
const ONLY_DIRECT: [&str; 4] = ["int[]", "java.lang.Object[]", "java.lang.String", "byte[]"];
/// The position of the first set of retained objects.
const FIRST_RETAINED: usize = 8;

fn by_class(set: &SetReport) -> BTreeMap<String, (u64, u64)> {
    let mut classes = BTreeMap::<_, (u64, u64)>::new();
    for class in &set.classes {
        // Before JDK 15 the walkers give an anonymous class different suffixes.
        let sum = classes.entry(class.name.split('/').next().unwrap().to_owned()).or_default();
        *sum = (sum.0 + class.tally.objects, sum.1 + class.tally.bytes);
    }
    classes
}

#[test]
fn the_whole_heap_and_each_fields_share_of_it_are_the_same() {
    let without = |class: &str, field: &str| {
        format!(
            "<reachable-objects><from><roots/></from><field-filter><class name='java.lang.ref.Reference'>
             <forbidden field='referent'/></class><class name='{class}'><forbidden field='{field}'/></class>
             </field-filter></reachable-objects>"
        )
    };
    let retained = |class: &str| format!("<retained-objects>{}</retained-objects>", objects(class));
    let xml = sets([
        objects("*"),
        "<strong-reachable/>".to_owned(),
        "<roots/>".to_owned(),
        without("RandomHeap$Base", "first"),
        without("RandomHeap$Node", "second"),
        without("RandomHeap", "root"),
        without("java.lang.Thread", "threadLocals"),
        without("java.lang.Class", "classValueMap"),
        retained("PluginLoader"),
        // Only the direct walker sees that a loader holds its modules too.
        format!("<and>{}<not>{}</not></and>", retained("java.util.Map"), retained("java.lang.Module")),
        retained("java.lang.Thread"),
        retained("java.lang.invoke.*"),
    ]);
    for jdk in jdks() {
        // Without CDS and the JIT, no class lies unused in the heap and nothing changes between the captures.
        let mut jvm = jdk.launch("RandomHeap").flags("-Xshare:off -Xint").start();
        jvm.order("1");
        jvm.ask("oracle");
        // The JDK's own threads tidy up after a collection. The heap is quiet once a walker agrees with itself.
        let round =
            |_| ["jvmti", "direct", "jvmti"].map(|walker| jvm.dump_with(&xml, &format!("walker={walker}")));
        let quiet = (0..10).map(round).find(|[before, _, after]| before.live == after.live);
        let [jvmti, direct, _] = quiet.expect("the heap becomes quiet");
        for (position, (jvmti, direct)) in jvmti.sets.iter().zip(&direct.sets).enumerate() {
            let (mut fewer, mut more) = (by_class(jvmti), by_class(direct));
            // JDK 8 has strings of chars, and a loader's dependencies there include dead anonymous classes.
            let on_jdk_8 = ["char[]", "java.lang.Class"].into_iter().filter(|_| jdk.version == 8);
            for class in ONLY_DIRECT.into_iter().chain(on_jdk_8) {
                // A further edge can only add to what is reached, but can also take from what is retained.
                let is_no_less = fewer.remove(class) <= more.remove(class);
                assert!(is_no_less || position >= FIRST_RETAINED, "{class} in set {}", direct.name);
            }
            let differing: Vec<_> = fewer
                .keys()
                .chain(more.keys())
                .filter(|&class| fewer.get(class) != more.get(class))
                .map(|class| (class, fewer.get(class), more.get(class)))
                .collect();
            assert_eq!(differing, [], "set {}", direct.name);
            assert!(
                jvmti.tally.objects > 20 && direct.tally.objects < jvmti.tally.objects * 12 / 10,
                "set {}",
                direct.name
            );
        }
        jvm.finish();
    }
}

#[test]
fn a_stack_chunk_has_the_size_that_the_jvm_gives_it() {
    for jdk in jdks().iter().filter(|jdk| jdk.version >= 21) {
        let mut jvm = jdk.launch("Leaks virtual-thread").start();
        assert!(jvm.dump(&objects("jdk.internal.vm.StackChunk")).only().tally.bytes > 100);
        jvm.finish();
    }
}

#[test]
fn where_direct_cannot_run_auto_says_why_and_direct_is_an_error() {
    for jdk in jdks().iter().filter(|jdk| jdk.collectors().contains(&"-XX:+UseZGC")) {
        let mut jvm = jdk.launch("Shop").flags("-XX:+UseZGC").start();
        let report = jvm.dump(&objects("Shop$Session"));
        assert!(
            report.counts() == [3] && report.notes[0].contains("needs the Serial, Parallel or G1 collector")
        );
        assert_eq!(jvm.load("dump,sets=set.xml,out=r.json,walker=direct"), 2);
        assert_eq!(jvm.report("r.json").only().verdict, Verdict::Inconclusive);
        assert!(jvm.finish().contains("use walker=auto"));
    }
}
