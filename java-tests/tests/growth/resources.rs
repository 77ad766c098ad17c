//! The program `GrowingResources`, whose leaks cost more than their size on the heap.

use std::path::PathBuf;
use std::sync::LazyLock;

use heapsets_formats::report::{Growth, Held};
use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;

use crate::series::{Findings, Series, gains, has_field};

const PER_ROUND: i64 = 5;
const BUFFER_BYTES: i64 = 1 << 20;
/// No collection runs between the captures, as on a quiet server. So garbage and soft references stay.
const NO_COLLECTION: &str = "-XX:+UseSerialGC -Xmn256m -Xmx512m";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(file_name("global_references"));
    let mut compiler = jdks()[0].cc();
    compiler.args(["-shared", "-fPIC", "-o"]).arg(&library);
    compiler.arg(repository().join("java-tests/programs/native/global_references.c"));
    assert!(compiler.status().unwrap().success());
    library
});

static LEAKING: LazyLock<Vec<(&Jdk, Findings)>> =
    LazyLock::new(|| jdks().iter().map(|jdk| (jdk, findings(jdk, "leaking"))).collect());

fn findings(jdk: &'static Jdk, mode: &str) -> Findings {
    let launch = jdk.launch(&format!("Growing resources {mode}")).flags(NO_COLLECTION);
    Series::of_rounds(launch.flag(&format!("-Dlibrary={}", LIBRARY.display())), 4).diff(4)
}

fn leaking() -> impl Iterator<Item = &'static Findings> {
    LEAKING.iter().map(|(_, findings)| findings)
}

#[test]
fn class_loaders_are_counted_under_their_holder() {
    for entry in leaking().map(|findings| findings.through("GrowingResources.plugins")) {
        assert_eq!((entry.steady, gains(&entry.loaders)), (true, vec![PER_ROUND; 3]));
        assert_eq!(gains(&entry.classes), [PER_ROUND; 3]);
    }
}

#[test]
fn the_classes_of_one_loader_are_one_entry() {
    for findings in leaking() {
        let entry =
            findings.only("classes alone", |entry| !entry.classes.is_empty() && entry.loaders.is_empty());
        assert_eq!((entry.steady, gains(&entry.classes)), (true, vec![PER_ROUND; 3]));
        assert!(has_field(&entry.path, "GrowingResources.proxies"));
    }
}

#[test]
fn softly_held_loaders_are_shown_apart_and_are_not_steady() {
    for entry in leaking().map(|findings| findings.through("GrowingResources.introspected")) {
        assert_eq!(
            (entry.held, entry.steady, gains(&entry.loaders)),
            (Held::Soft, false, vec![PER_ROUND; 3])
        );
    }
}

/// Checks that the threads that wait in a method of the program are one group of one entry.
#[track_caller]
fn assert_threads(findings: &Findings, method: &str, name: &str, is_virtual: bool) {
    let frame = format!("GrowingResources.{method}");
    let group = |entry: &Growth| {
        entry
            .threads
            .iter()
            .find(|group| group.frame.as_ref().is_some_and(|it| it.starts_with(&frame)))
            .cloned()
    };
    let entry = findings.only(&frame, |entry| group(entry).is_some());
    let group = group(entry).unwrap();
    assert_eq!((entry.steady, group.is_virtual, group.count), (true, is_virtual, vec![5, 10, 15, 20]));
    assert!(group.name.starts_with(name) && !group.name.contains(|it: char| it.is_ascii_digit()));
    assert!(findings.text.contains(&frame));
}

#[test]
fn platform_threads_are_grouped_by_name_and_frame() {
    leaking().for_each(|findings| assert_threads(findings, "poll", "poller-", false));
}

#[test]
fn virtual_threads_are_grouped_by_frame() {
    for jdk in jdks_since(21) {
        let (_, findings) = LEAKING.iter().find(|(other, _)| other.home() == jdk.home()).unwrap();
        assert_threads(findings, "awaitReply", "", true);
    }
}

#[test]
fn direct_buffers_show_their_native_bytes_and_two_slices_count_once() {
    for findings in leaking() {
        let entry = findings.through("GrowingResources.frames");
        assert_eq!((entry.steady, gains(&entry.native_bytes)), (true, vec![PER_ROUND * BUFFER_BYTES; 3]));
        assert_eq!(findings.only("native bytes", |it| it.native_bytes[3] > it.native_bytes[0]), entry);
        assert!(findings.text.contains("15.0 MB"));
    }
}

#[test]
fn a_slice_is_one_entry_of_its_list() {
    for entry in leaking().map(|findings| findings.through("GrowingResources.frames")) {
        assert_eq!(gains(&entry.entries), [2 * PER_ROUND; 3]);
    }
}

#[test]
fn open_files_are_counted_under_their_holder() {
    for entry in leaking().map(|findings| findings.through("GrowingResources.uploads")) {
        assert_eq!((entry.steady, gains(&entry.native_handles)), (true, vec![PER_ROUND; 3]));
    }
}

#[test]
fn the_inflaters_of_dead_owners_are_shown_as_garbage() {
    for findings in leaking() {
        let entry = findings.only("garbage", |it| it.held == Held::Garbage && !it.native_handles.is_empty());
        assert_eq!((entry.steady, gains(&entry.native_handles)), (false, vec![PER_ROUND; 3]));
    }
}

#[test]
fn jni_global_references_are_counted() {
    for findings in leaking() {
        let entry = findings.only("callbacks", |entry| entry.path.root.class == "GrowingResources$Callback");
        assert_eq!((entry.steady, entry.path.root.kind.as_str()), (true, "jni-global"));
        assert_eq!(gains(&entry.entries), [PER_ROUND; 3]);
    }
}

#[test]
fn each_leak_is_steady_once() {
    for (jdk, findings) in LEAKING.iter() {
        // Plugins, proxies, platform threads, buffers, files and callbacks, and where they exist virtual threads.
        assert_eq!(findings.steady().len(), 6 + usize::from(jdk.version >= 21));
    }
}

#[test]
fn nothing_is_steady_once_all_is_released() {
    for jdk in jdks() {
        assert_eq!(findings(jdk, "fixed").steady(), [""; 0]);
    }
}
