//! Lengths, native resources and values, against the JVM's buffer pools and the system's list of descriptors.

use heapsets_formats::report::{HolderNode, Holders};
use heapsets_java_tests::*;

const IN_PLACE: [&str; 2] = ["walker=auto,snapshot=off", "walker=jvmti,snapshot=off"];

/// Each walker in place, and in a copy if this JVM can be forked.
fn ways(jvm: &Jvm) -> Vec<String> {
    let modes = snapshot_modes().iter().filter(|&&mode| !(jvm.moves_concurrently && mode == "on"));
    modes.flat_map(|mode| IN_PLACE.map(|way| way.replace("off", mode))).collect()
}

fn start(jdk: &'static Jdk) -> Jvm {
    let exports =
        "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED";
    // The young generation is so large that no collection clears the garbage.
    jdk.launch("Resources").flags("-Xmn100m").flags(if jdk.version > 8 { exports } else { "" }).start()
}

/// The bytes of direct buffers, those of mapped buffers, and the number of descriptors.
fn figures(jvm: &mut Jvm, order: &str) -> [u64; 3] {
    let figures: Vec<_> = jvm.ask(order).split(' ').map(|figure| figure.parse().unwrap()).collect();
    figures.try_into().unwrap()
}

fn capture(jvm: &Jvm, options: &str) -> Holders {
    assert_eq!(jvm.load(&format!("dump,holders,out=dump.json,{options}")), 0);
    let report = jvm.report("dump.json");
    report.holders.unwrap_or_else(|| panic!("{:?}", report.notes))
}

/// The node of one of the program's static fields.
fn node(holders: &Holders, field: &str) -> HolderNode {
    let is_it = |node: &&HolderNode| {
        [node.owner, node.name].map(|it| &holders.names[it as usize]) == ["Resources", field]
    };
    holders.nodes.iter().find(is_it).copied().unwrap_or_default()
}

fn resources(node: HolderNode) -> (u64, u64) {
    (node.native_bytes, node.native_handles)
}

#[test]
fn every_walker_counts_each_element_byte_and_handle_once() {
    for jdk in jdks() {
        let mut jvm = start(jdk);
        let before = figures(&mut jvm, "more");
        let after = figures(&mut jvm, "more");
        let [direct, mapped, descriptors] = [0, 1, 2].map(|it| 2 * (after[it] - before[it]));
        assert_eq!(
            [direct, mapped, descriptors],
            [600_000, 6 * 8192, 12],
            "the program is as the test expects"
        );
        for way in &ways(&jvm) {
            let holders = capture(&jvm, way);
            assert_eq!(node(&holders, "LISTENERS").entries, 10_000, "{way}");
            let found =
                ["SLICES", "MAPPED", "ZIPPERS", "FILES", "RELEASED"].map(|it| resources(node(&holders, it)));
            // On Windows, each mapped buffer keeps a handle of its file.
            let of_mapped = if cfg!(windows) { 6 } else { 0 };
            assert_eq!(found, [(direct, 0), (mapped, of_mapped), (0, 12), (0, descriptors), (0, 0)], "{way}");
            // The pools lack the buffers around performance counters, and on JDK 25 a thread's 8 KB for its I/O.
            assert!((0..9 << 10).contains(&(holders.nodes[0].native_bytes - after[0] - after[1])), "{way}");
        }
        let total = resources(capture(&jvm, IN_PLACE[0]).nodes[0]);
        assert_eq!(figures(&mut jvm, "drop")[..2], after[..2], "the garbage is still there");
        for way in IN_PLACE {
            let holders = capture(&jvm, way);
            assert_eq!(["SLICES", "ZIPPERS"].map(|it| resources(node(&holders, it))), [(0, 0); 2], "{way}");
            assert_eq!(resources(holders.nodes[0]), total, "{way}");
        }
        jvm.finish();
    }
}

#[test]
fn every_walker_reads_values_only_when_it_is_asked_to() {
    let receipt = r#"Resources$Receipt{id="r-9\n\u202e漢\ud800", amount=-12345678901, unit=DAYS}"#;
    let attachment = format!(
        r#"Resources$Attachment{{key=00000000-0000-0001-0000-000000000002, path=Path "/a/b", text="{}…"}}"#,
        "é".repeat(32)
    );
    for jdk in jdks() {
        let mut jvm = start(jdk);
        figures(&mut jvm, "more");
        for way in IN_PLACE {
            assert_eq!(capture(&jvm, way).values, []);
            assert!(!jvm.read("dump.json").contains("r-9"));
        }
        for way in &ways(&jvm) {
            let holders = capture(&jvm, &format!("values,{way}"));
            let values: Vec<_> = holders.values.iter().flat_map(|held| &held.values).collect();
            // A path of Windows is shown by its fields.
            for expected in [receipt].into_iter().chain(cfg!(unix).then_some(&*attachment)) {
                assert!(values.iter().any(|value| *value == expected), "{way}: {expected}");
            }
        }
        jvm.finish();
    }
}
