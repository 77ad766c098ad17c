//! HotSpot's own walk crashes on a virtual thread that is still being constructed.

use heapsets_java_tests::*;

#[test]
fn a_virtual_thread_without_a_continuation_is_counted_and_harms_nothing() {
    for jdk in jdks_since(21) {
        let layout =
            if jdk.version >= 25 { "-XX:+UseCompactObjectHeaders" } else { "-XX:+UseZGC -XX:+ZGenerational" };
        // Under Wine, generational ZGC cannot reserve its addresses.
        let layout = Some(layout).filter(|flags| !(cfg!(windows) && flags.contains("ZGenerational")));
        for flags in jdk.collectors().into_iter().chain(["-XX:-UseCompressedOops"]).chain(layout) {
            let mut jvm = jdk.launch("HalfBuilt").flags(flags).start();
            assert_eq!(jvm.load("generation=next"), 0);
            assert_eq!(jvm.dump(&objects("java.lang.VirtualThread")).scopes(), [2, 0, 0, 0], "{flags}");
            jvm.finish();
        }
    }
}
