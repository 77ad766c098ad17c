//! Both walkers give the same graph of a quiet heap, and `auto` picks the one that can run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use heapsets_formats::report::{SetReport, Verdict};
use heapsets_java_tests::*;

/// The position of the set of what `java.lang.invoke` retains, which is the last one.
const RETAINED_BY_INVOKE: usize = 11;
const EMPTY_ARRAY_BYTES: u64 = 16;

/// How many more objects of a class the direct walker may find in a set. It follows a few references that
/// JVMTI cannot see, which docs/walkers.md lists. `classes` is the number of class objects in the set.
fn allowed_surplus(jdk: &Jdk, set: usize, class: &str, classes: i64) -> RangeInclusive<i64> {
    match class {
        // A class that is not initialised yet has an empty array as its lock.
        "int[]" => 0..=classes,
        // JDK 8 keeps a loader's dependencies in arrays, and they include a few dead anonymous classes.
        "java.lang.Object[]" if jdk.version == 8 => 0..=classes,
        "java.lang.Class" if jdk.version == 8 => 0..=5,
        // The further references give a few objects a second holder, so method handles no longer retain them.
        "java.lang.Object[]" | "java.lang.String" | "byte[]" if set == RETAINED_BY_INVOKE => -25..=5,
        // A few strings are held only by fields that the JVM injects.
        "java.lang.String" => 0..=5,
        "char[]" if jdk.version == 8 => 0..=5,
        "byte[]" if jdk.version > 8 => 0..=5,
        _ => 0..=0,
    }
}

/// Checks that each class has the same objects and bytes in both sets, apart from the [`allowed_surplus`].
fn assert_same_classes(jdk: &Jdk, position: usize, jvmti: &SetReport, direct: &SetReport) {
    assert!(jvmti.tally.objects > 20, "JDK {}: set {position} is nearly empty", jdk.version);
    let (jvmti, direct) = (by_class(jvmti), by_class(direct));
    let classes = direct.get("java.lang.Class").map_or(0, |&(objects, _)| objects as i64);
    for class in jvmti.keys().chain(direct.keys()).collect::<BTreeSet<_>>() {
        let [(objects, bytes), (direct_objects, direct_bytes)] =
            [&jvmti, &direct].map(|set| set.get(class).copied().unwrap_or_default());
        let surplus = direct_objects as i64 - objects as i64;
        let has_right_bytes = match surplus {
            0 => direct_bytes == bytes,
            1.. if class == "int[]" => direct_bytes == bytes + surplus as u64 * EMPTY_ARRAY_BYTES,
            _ => (direct_bytes > bytes) == (surplus > 0),
        };
        assert!(
            allowed_surplus(jdk, position, class, classes).contains(&surplus) && has_right_bytes,
            "JDK {}, set {position}, {class}: jvmti has {objects} objects of {bytes} bytes, and direct has \
             {direct_objects} of {direct_bytes}",
            jdk.version
        );
    }
}

/// The objects and the bytes of each class.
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
        assert_eq!(direct.sets.len(), RETAINED_BY_INVOKE + 1);
        for position in 0..=RETAINED_BY_INVOKE {
            assert_same_classes(jdk, position, &jvmti.sets[position], &direct.sets[position]);
        }
        jvm.finish();
    }
}

#[test]
fn a_stack_chunk_has_the_size_that_the_jvm_gives_it() {
    for jdk in jdks_since(21) {
        let mut jvm = jdk.launch("Leaks virtual-thread").start();
        assert!(jvm.dump(&objects("jdk.internal.vm.StackChunk")).only().tally.bytes > 100);
        jvm.finish();
    }
}

#[test]
fn where_direct_cannot_run_auto_says_why_and_direct_is_an_error() {
    for jdk in jdks_where("a JDK with ZGC", |jdk| jdk.collectors().contains(&"-XX:+UseZGC")) {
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
