//! `assertNoGrowth`, and the wait before an assertion fails, in a fresh JVM of each JDK.

use heapsets_java_tests::*;

use crate::api::newest;

/// Compiles a sample, and gives `test` a way to start it with some arguments.
fn on_each_jdk(sample: &str, test: impl Fn(&'static Jdk, &dyn Fn(&str) -> Jvm)) {
    let Some(dist) = dist() else { return };
    let jar = dist.join("heapsets.jar").display().to_string();
    let oldest = jdks().iter().min_by_key(|jdk| jdk.version).unwrap();
    let classes = compile(oldest, &format!("java-tests/samples/api/{sample}.java"), &jar);
    let flags = format!("-Xmx64m -cp {}", class_path(&classes, &jar));
    for jdk in jdks() {
        test(jdk, &|arguments| jdk.launch(format!("{sample} {arguments}").trim()).flags(&flags).spawn());
    }
}

#[test]
fn each_leak_fails_the_first_call_of_a_jvm_with_its_holder() {
    on_each_jdk("Growth", |jdk, start| {
        for (leak, holder) in [
            ("every-1", "MAP"),
            ("every-2", "MAP"),
            ("every-10", "MAP"),
            ("every-20", "MAP"),
            ("same-listener", "LIST"),
            ("copy-on-write", "COPIED"),
            ("weak-references", "LIST"),
            ("builder", "BUILDER"),
            ("string", "text"),
        ] {
            assert_eq!(start(leak).line(), format!("Growth.{holder}"), "{leak} on JDK {}", jdk.version);
        }
    });
}

#[test]
fn what_is_made_once_replaced_evicted_or_weakly_held_passes_every_time() {
    on_each_jdk("Growth", |jdk, start| {
        let times = if jdk.version == newest().version { "100" } else { "10" };
        let mut jvm = start(times);
        assert_eq!(jvm.line(), times, "{}", jvm.wait().stderr);
    });
}

#[test]
fn what_the_jvm_lets_go_by_itself_passes_and_what_it_keeps_fails() {
    on_each_jdk("Settling", |jdk, start| {
        let mut jvm = start("");
        let expected =
            "compiled=true finished=true out-of-scope=true out-of-scope-and-kept=false in-scope=false";
        assert_eq!(jvm.line(), expected, "{}", jvm.wait().stderr);
        if jdk.version > 8 {
            assert_eq!(jvm.line(), "dead-owner=true live-owner=false", "{}", jvm.wait().stderr);
        }
    });
}
