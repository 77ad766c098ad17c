//! Counts and sizes, with the JVM's class histogram as the oracle.

use std::collections::BTreeMap;

use heapsets_engine::heap::jdk::from_internal_name;
use heapsets_formats::report::{Code, Report};
use heapsets_java_tests::*;

use crate::command::*;

type Histogram = BTreeMap<String, (u64, u64)>;

/// The program has all arrays of these types.
const OWN_ARRAYS: [&str; 4] = ["boolean[]", "short[]", "float[]", "double[]"];

fn of_jvm(jvm: &Jvm) -> Histogram {
    let row = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [rank, objects, bytes, name, ..] if rank.ends_with(':') => Some((
            from_internal_name(&name.replace('.', "/"), None),
            (objects.parse().ok()?, bytes.parse().ok()?),
        )),
        _ => None,
    };
    jvm.attach("jcmd", ["GC.class_histogram", "", ""]).lines().filter_map(row).collect()
}

fn of_report(report: &Report) -> Histogram {
    report
        .only()
        .classes
        .iter()
        .map(|class| (class.name.clone(), (class.tally.objects, class.tally.bytes)))
        .collect()
}

/// `layout` is the expected header, reference and alignment.
fn check(jdk: &'static Jdk, flags: &str, layout: (u32, u32, u32)) {
    let mut jvm = jdk.launch("Layouts").flags("-Xmx256m -Xshare:off").flags(flags).start();
    let (dump, expected) = (jvm.heap_dump("heap.hprof", ""), of_jvm(&jvm));
    let report = analyze(&dump, "--class * --paths 0");
    let (found, named) = (of_report(&report), report.heap_dump.unwrap().layout);
    assert_eq!(((named.header, named.reference, named.alignment), named.confirmed), (layout, true));

    let own = |all: &Histogram| {
        let is_own = |name: &str| name.starts_with("Layouts$") || OWN_ARRAYS.contains(&name);
        all.iter()
            .filter(|(name, _)| is_own(name))
            .map(|(name, &row)| (name.clone(), row))
            .collect::<Vec<_>>()
    };
    assert_eq!((own(&found), own(&expected).len()), (own(&expected), 21));
    // The JDK's own objects come and go, so only the size of an instance is compared. ZGC and Shenandoah leave holes,
    // which can be taken for the hidden fields of a class with few instances.
    let is_compared =
        |name: &str| !jvm.moves_concurrently && !name.ends_with(']') && name != "java.lang.Class";
    for (name, (objects, bytes)) in found.iter().filter(|(name, _)| is_compared(name)) {
        let sizes = expected.get(name).map(|(objects, bytes)| bytes / objects);
        assert!(
            sizes.is_none_or(|size| size == bytes / objects),
            "{name} has {sizes:?} bytes, not {}",
            bytes / objects
        );
    }
    jvm.finish();
}

#[test]
fn on_each_collector() {
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let is_zgc = collector.contains("ZGC");
            check(
                jdk,
                collector,
                (if is_zgc && jdk.version < 15 { 16 } else { 12 }, if is_zgc { 8 } else { 4 }, 8),
            );
        }
    }
}

#[test]
fn with_plain_pointers() {
    for jdk in jdks() {
        // Before JDK 15 the class pointers are compressed only together with the others.
        check(jdk, "-XX:-UseCompressedOops", (if jdk.version < 15 { 16 } else { 12 }, 8, 8));
        if jdk.version < 25 {
            check(jdk, "-XX:-UseCompressedClassPointers", (16, 4, 8));
        }
    }
}

#[test]
fn with_an_alignment_of_16() {
    jdks().iter().for_each(|jdk| check(jdk, "-XX:ObjectAlignmentInBytes=16", (12, 4, 16)));
}

#[test]
fn with_compact_headers() {
    for jdk in jdks_since(25) {
        check(jdk, "-XX:+UseCompactObjectHeaders", (8, 4, 8));
        check(jdk, "-XX:+UseCompactObjectHeaders -XX:+UseZGC", (8, 8, 8));
    }
}

#[test]
fn the_stack_of_a_virtual_thread() {
    const CHUNK: &str = "jdk.internal.vm.StackChunk";
    for jdk in jdks_since(21) {
        let mut jvm = jdk.launch("Leaks virtual-thread").start();
        let report = analyze(&jvm.heap_dump("heap.hprof", ""), &format!("--class {CHUNK}"));
        assert_eq!(of_report(&report)[CHUNK], of_jvm(&jvm)[CHUNK]);
        jvm.finish();
    }
}

#[test]
fn a_flag_overrides_the_layout_and_a_wrong_one_gets_a_warning() {
    let mut jvm = jdks()[0].launch("Layouts").flags("-Xmx256m -XX:+UseSerialGC").start();
    let dump = jvm.heap_dump("heap.hprof", "");
    let size_and_warning = |layout: &str| {
        let report = analyze(&dump, &format!("--class Layouts$LongAndReference --layout {layout}"));
        (
            report.only().tally.bytes / 20,
            report.diagnostics.iter().any(|it| it.code == Code::LayoutUnconfirmed),
        )
    };
    assert_eq!(size_and_warning("header=12,reference=4"), (24, false));
    assert_eq!(size_and_warning("header=16,reference=8"), (32, true));
    assert_eq!(size_and_warning("alignment=64"), (64, true));
    let (status, _, error) = run("analyze", &[&dump], "--layout header=10");
    assert!(status == 2 && error.contains("header must be one of [8, 12, 16]"), "{error}");
    jvm.finish();
}
