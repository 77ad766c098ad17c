//! No report holds a program's data.

use heapsets_java_tests::*;

#[test]
fn a_string_in_a_leaked_field_and_in_a_key_is_in_no_format() {
    const MARKER: &str = "hunter2marker";
    for jdk in jdks() {
        let mut jvm = jdk.launch("Holders").start();
        jvm.order(&format!("secret {MARKER}"));
        let with_strings = format!("<retained-objects>{}</retained-objects>", objects("Holders$Item"));
        for walker in ["jvmti", "auto"] {
            let xml = sets([objects("Holders$Item"), with_strings.clone(), objects("java.lang.String")]);
            jvm.dump_with(&xml, &format!("walker={walker},retainers,paths=1000,out=dump.html"));
            for text in ["dump.json", "dump.txt", "dump.html"].map(|name| jvm.read(name)) {
                assert!(text.contains("CACHE") && !text.contains(MARKER));
            }
        }
        assert!(!jvm.finish().contains(MARKER));
    }
}
