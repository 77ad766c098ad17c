//! Which references of a caller in the JVM, and of its test runner, are taken out of the heap.

use heapsets_engine::heap::{Caller, Snapshot, SnapshotBuilder};
use heapsets_engine::{Pattern, Scope, evaluate::Evaluator};
use heapsets_sketch::Sketch;

use crate::explanations::explain_set;

/// Only the classes of a loader can be the program's or the runner's. All others stand for the JDK's.
const LOADED: &str = "jni app:Loader defines @junit.Runner \n app defines @shop.Bus";

/// The object `test` is the subject and is released. An object `argument` carries the call.
fn snapshot(text: &str) -> Snapshot {
    let sketch = Sketch::new(&format!("{LOADED} \n test:Test \n argument:Object[] \n {text}"));
    let caller = Caller {
        subjects: vec![sketch.object_id("test")],
        arguments: vec![sketch.object_id("argument")],
        own_classes: vec!["Api".to_owned()],
        method: "Api.call".to_owned(),
        released: vec![sketch.object_id("test")],
        releasers: vec![Pattern::new("junit.*")],
        in_unnamed_locals: Vec::new(),
    };
    SnapshotBuilder { caller: Some(caller), ..sketch.builder() }.build().unwrap()
}

fn is_held(text: &str) -> bool {
    let snapshot = snapshot(text);
    Evaluator::new(&snapshot, false).scope(Scope::Strong).contains(snapshot.heap().subjects[0])
}

/// heap/caller.rs
#[test]
fn the_documented_example() {
    let of_caller = "@Api PENDING test \n @junit.Runner RUNNING one:$ArrayList [] test";
    assert!(!is_held(of_caller));
    let leaking = snapshot(&format!("{of_caller} \n @shop.Bus LISTENERS other:$ArrayList [] test"));
    assert_eq!(explain_set(&leaking, "<objects class='Test'/>"), ["1 loaded-class LISTENERS[element]"]);
    assert!(is_held(&format!("{of_caller} \n @shop.Bus SAME one")));
}

#[test]
fn the_api_holds_nothing() {
    for own in [
        "local(Api.call) test",
        "local(shop.Main.run) argument [] test",
        "local(shop.Main.run) request:Api$Request subject test",
        "@A all requests:Api[] [] test",
        "@Api$Request LAST box:Box value test",
    ] {
        assert!(!is_held(own), "{own}");
    }
}

#[test]
fn what_only_looks_like_the_api_still_holds() {
    for other in ["local(Api.other) test", "local(shop.Main.run) test", "@A x client:ApiClient subject test"]
    {
        assert!(is_held(other), "{other}");
    }
}

#[test]
fn a_subject_stays_even_if_it_is_an_instance_of_the_api() {
    let sketch = Sketch::new("@A kept subject:Api \n @A other other:Api");
    let [subject, other] = ["subject", "other"].map(|name| sketch.object_id(name));
    let caller = Caller { subjects: vec![subject], own_classes: vec!["Api".to_owned()], ..Caller::default() };
    let snapshot = SnapshotBuilder { caller: Some(caller), ..sketch.builder() }.build().unwrap();
    let live = Evaluator::new(&snapshot, false).live_objects();
    assert!(live.contains(subject) && !live.contains(other));
}

#[test]
fn the_runner_does_not_hold_what_it_has_released() {
    for of_runner in [
        "local(junit.Runner.run) test",
        "local(junit.Runner.run) box:Box value test",
        "@shop.Bus RUNNER runner:junit.Runner current test",
        "@junit.Runner BOX box:Box value test \n @shop.Bus SEEN ref:Ref ~ box",
    ] {
        assert!(!is_held(of_runner), "{of_runner}");
    }
}

#[test]
fn the_programs_objects_hold_even_if_only_the_runner_holds_them() {
    assert!(is_held("@junit.Runner BUS bus:shop.Bus listener test"));
    assert!(is_held("@junit.Runner BUS bus:shop.Bus listeners list:$ArrayList [] test"));
}

#[test]
fn the_runner_still_holds_all_other_objects() {
    let snapshot = snapshot("@junit.Runner RESULT result:Leak");
    assert_eq!(explain_set(&snapshot, "<objects class='Leak'/>"), ["1 loaded-class RESULT"]);
}
