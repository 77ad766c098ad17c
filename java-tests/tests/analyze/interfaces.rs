//! The table that makes up for the interfaces of the JDK's classes.

use std::collections::BTreeSet;

use heapsets_java_tests::*;

#[test]
fn the_table_has_all_that_each_jdk_declares() {
    let table = std::fs::read_to_string(repository().join("hprof/src/classes/interfaces.txt")).unwrap();
    let interfaces: BTreeSet<_> = table.lines().map(|line| line.split(' ').next().unwrap()).collect();
    let main = format!("Implementers {}", Vec::from_iter(interfaces).join(" "));
    for jdk in jdks() {
        let declared = jdk.launch(&main).flags(QUICK_JVM).flags("-XX:-CheckJNICalls").spawn().wait().stdout;
        let missing: Vec<_> =
            declared.iter().filter(|line| !table.lines().any(|known| known == *line)).collect();
        assert!(declared.len() > 100 && missing.is_empty(), "JDK {} has {missing:#?}", jdk.version);
    }
}
