//! What a snapshot has of objects besides their references.

use heapsets_engine::heap::*;
use heapsets_sketch::Sketch;

#[test]
fn the_edges_and_the_repeats_of_an_array_are_its_length() {
    let sketch =
        Sketch::new("@Bus ALL all:Object[] [] a:Listener\nall [] a\nall [] a\nall [] b:Listener\nall [] a");
    let all = sketch.object_id("all");
    let snapshot = sketch.builder().build().unwrap();
    assert_eq!((snapshot.heap().graph.edges(all).len(), snapshot.repeated_elements()[&all]), (3, 2));
}

#[test]
fn an_unknown_object_is_refused() {
    let fault = |damage: fn(&mut SnapshotBuilder)| {
        let mut builder = Sketch::new("jni only:Object").builder();
        damage(&mut builder);
        builder.build().unwrap_err().to_string()
    };
    assert!(
        fault(|it| it.repeated_elements.extend([(1, 1)])).contains("a repeated element refers to object 1")
    );
    let resource = fault(|it| it.native_resources.push(NativeResource { owner: 1, bytes: 1, handles: 0 }));
    assert!(resource.contains("a native resource refers to object 1"));
    let reading = fault(|it| {
        let rule = jdk::NativeRule::of_class("java.io.FileDescriptor").next().unwrap();
        it.native_readings.push(jdk::NativeReading { object: 1, rule, values: [3, 0] });
    });
    assert!(reading.contains("a native field refers to object 1"));
    let value = fault(|it| {
        it.values.add(1, Value { encoding: Encoding::Latin1, bytes: b"a", is_cut: false }).unwrap()
    });
    assert!(value.contains("a value refers to object 1"));
}
