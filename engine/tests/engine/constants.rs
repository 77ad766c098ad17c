//! `<constants/>`, and `instance-of`.

use crate::explanations::sketch;
use crate::model::summarize;

fn count(heap: &str, expression: &str) -> u64 {
    summarize(&sketch(heap), &format!("<and><objects class='X'/>{expression}</and>")).total.objects
}

#[test]
fn a_constant_is_behind_final_fields_only() {
    for (heap, expected) in [
        ("@A ONE! x:X", 1),
        ("@A ONE! a:A part! x:X", 1),
        ("@A ALL! list:$ImmutableCollections$ListN elements! data:Object[] [] x:X", 1),
        ("@A ALL! list:$ImmutableCollections$List12 e0! data:Object[] [] x:X", 0),
        ("@A ALL! data:Object[] [] x:X", 0),
        ("@A latest x:X", 0),
        ("@A ONE! a:A latest x:X", 0),
        ("@A latest a:A part! x:X", 0),
        ("jni loader:Loader defines @Plugin ONE! x:X", 0),
        ("thread main:java.lang.Thread contextClassLoader loader:Loader defines @Plugin ONE! x:X", 1),
    ] {
        assert_eq!(count(heap, "<constants/>"), expected, "{heap}");
    }
}

#[test]
fn instance_of_takes_subclasses_and_no_null() {
    let heap = "@A a a:X value s:Sub<Base \n @A b b:X value o:Other \n @A c c:X value null";
    assert_eq!(count(heap, "<objects class='X'><where field='value' instance-of='Bas*'/></objects>"), 1);
}
