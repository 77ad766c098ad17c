//! `heapsets diff` on heap dumps.

use std::path::{Path, PathBuf};

use heapsets_java_tests::*;
use serde_json::Value;

use crate::command::*;

/// The exit status of `diff --fail`, and the holders that grow steadily.
fn diff(files: &[PathBuf]) -> (i32, Vec<String>) {
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let (status, text, errors) = run("diff", &files, "--fail --out growth.json");
    eprintln!("{text}{errors}");
    let json: Value =
        serde_json::from_slice(&std::fs::read(files[0].with_file_name("growth.json")).unwrap()).unwrap();
    let steady = json["growth"].as_array().unwrap().iter().filter(|entry| entry["steady"] == true);
    let mut holders: Vec<_> = steady.map(|entry| entry["holder"].as_str().unwrap().to_owned()).collect();
    holders.sort();
    (status, holders)
}

fn dumps_of(service: &mut Service) -> [PathBuf; 4] {
    service.serve(200);
    let dump = |number: u32| {
        service.serve(150);
        service.jvm.heap_dump(&format!("{number}.hprof.gz"), "-gz=1")
    };
    [1, 2, 3, 4].map(dump)
}

#[test]
fn dumps_show_the_growth_that_live_reports_show() {
    let jdk = jdks().iter().max_by_key(|jdk| jdk.version).unwrap();
    for main in ["collections leaking", "collections fixed"] {
        let mut jvm = jdk.launch(&format!("Growing {main}")).start();
        let (mut dumps, mut reports) = (Vec::new(), Vec::new());
        for round in 0..4 {
            jvm.order("round");
            dumps.push(jvm.heap_dump(&format!("{round}.hprof"), ""));
            assert_eq!(jvm.load(&format!("dump,retainers,out={round}.json")), 0);
            reports.push(jvm.path(&format!("{round}.json")));
        }
        let expected = diff(&reports);
        assert_eq!((diff(&dumps), expected.1.is_empty()), (expected.clone(), main.ends_with("fixed")));
        jvm.finish();
    }
}

#[test]
fn a_repeated_or_partial_dump_cannot_show_that_nothing_grows() {
    let mut jvm = jdks()[0].launch("Shop").start();
    let mut dumps = [1, 2, 3, 4].map(|number| jvm.heap_dump(&format!("heap-{number}.hprof"), ""));
    assert_eq!(diff(&dumps).0, 0);
    let last = std::fs::File::options().write(true).open(&dumps[3]).unwrap();
    last.set_len(last.metadata().unwrap().len() - 10).unwrap();
    assert_eq!(diff(&dumps).0, 1);
    dumps[3] = dumps[2].clone();
    assert_eq!(diff(&dumps).0, 1);
    jvm.finish();
}

#[test]
fn growth_in_a_class_value_is_steady_and_garbage_is_not() {
    let mut jvm = jdks()[0].launch("Shop").flags("-XX:+UseSerialGC -Xmn256m").start();
    for (order, flags, expected) in [("drop 500", "-all", (0, 0)), ("hide 500", "", (4, 1))] {
        let dump = |number| {
            jvm.order(order);
            jvm.heap_dump(&format!("heap-{number}.hprof"), flags)
        };
        let (status, steady) = diff(&[1, 2, 3].map(dump));
        assert_eq!((status, steady.len()), expected, "{order}");
    }
    jvm.finish();
}

#[test]
fn the_healthy_spring_boot_service_has_no_growth() {
    let Some(mut service) = Service::start(false, "-XX:TieredStopAtLevel=1") else { return };
    assert_eq!(diff(&dumps_of(&mut service)), (0, Vec::new()));
    service.finish();
}

#[test]
fn the_seven_leaks_of_a_spring_boot_service() {
    let Some(mut service) = Service::start(true, "-XX:TieredStopAtLevel=1") else { return };
    let dumps = dumps_of(&mut service);
    let (status, holders) = diff(&dumps);
    assert_eq!((status, holders.len()), (4, 7), "{holders:?}");
    for holder in ["shop.Checkout.IDEMPOTENCY", "shop.Prices.listeners", "java.io.DeleteOnExitHook.files"] {
        assert!(holders.iter().any(|found| found == holder), "{holders:?}");
    }
    let report = analyze(&dumps[3], "--sets leaks");
    assert_eq!((report.failures().count(), report.heap_dump.as_ref().unwrap().has_garbage), (0, false));
    service.finish();
}
