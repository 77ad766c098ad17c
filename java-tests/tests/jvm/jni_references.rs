//! The agent releases the JNI references that it makes. Each one that it forgot would use native memory for ever.

use heapsets_java_tests::*;

use crate::native_method::with_java_api;

const ROUNDS: usize = 10;
/// The JIT holds references of its own while a method waits to be compiled, and they would change the counts.
const NO_JIT: &str = "-Xint";

/// The JVM's own counts, as in "JNI global refs: 7, weak refs: 2".
fn reference_counts(jvm: &Jvm) -> String {
    let threads = jvm.attach("jcmd", ["Thread.print", "", ""]);
    let line =
        threads.lines().find(|line| line.starts_with("JNI global refs: ") && line.contains("weak refs: "));
    line.unwrap_or_else(|| panic!("no counts in {threads}")).to_owned()
}

/// Checks that more rounds add no references, once the first two have made those that are kept on purpose.
fn assert_flat(mut jvm: Jvm, round: impl Fn(&mut Jvm)) {
    (0..2).for_each(|_| round(&mut jvm));
    let before = reference_counts(&jvm);
    (0..ROUNDS).for_each(|_| round(&mut jvm));
    assert_eq!(reference_counts(&jvm), before, "after {ROUNDS} more rounds");
    jvm.finish();
}

/// JDK 8 does not count weak references.
fn jdks_that_count() -> Vec<&'static Jdk> {
    jdks_since(11)
}

#[test]
fn calls_of_the_java_api_leave_none_behind() {
    for jdk in jdks_that_count() {
        assert_flat(with_java_api(jdk, "ApiCalls").flags(NO_JIT).start(), |jvm| jvm.order("call"));
    }
}

#[test]
fn captures_and_generations_leave_none_behind() {
    let garbage = within("Definer", "<unreachable/>");
    for jdk in jdks_that_count() {
        let mut jvm = jdk.launch("Loading").flags(NO_JIT).agent("classload=t.log").start();
        jvm.order("keep-plugin");
        assert_flat(jvm, |jvm| {
            assert_eq!(jvm.load("generation=next,generations=PluginLoader"), 0);
            assert_eq!(jvm.dump(&sets([&objects("PluginLoader"), &garbage])).counts()[0], 1);
            assert_eq!(jvm.load("dump,sets=set.xml,out=r.json,max-memory=1K"), 2);
            assert_eq!(jvm.load("generation-reset"), 0);
        });
    }
}
