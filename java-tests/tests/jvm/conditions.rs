//! `<where>` and `loader`, with both walkers.

use heapsets_java_tests::*;

fn doors(condition: &str) -> String {
    format!("<objects class='Doors$Door'><where {condition}/></objects>")
}

#[test]
fn each_type_of_field_is_compared() {
    let cases = [
        (doors("field='closed' equals='true'"), 4),
        (doors("field='closed' equals='FALSE'"), 6),
        ("<objects class='Doors$Gate'><where field='closed' equals='true'/></objects>".to_owned(), 0),
        (doors("field='floor' at-most='-7'"), 3),
        (doors("field='wing' at-least='65528'"), 2),
        (doors("field='width' equals='-2000'"), 1),
        (doors("field='number' at-least='2' at-most='6.5'"), 5),
        (doors("field='number' not-equals='4'"), 9),
        (doors("field='opened' equals='9223372036854775806'"), 1),
        (doors("field='weight' equals='0.1'"), 1),
        (doors("field='height' at-most='0.3'"), 4),
        (doors("field='state' equals='null'"), 2),
        (doors("field='state' not-equals='null'"), 8),
        (doors("field='state' equals='SHUT'"), 4),
        (doors("field='state' not-equals='OPEN'"), 6),
        (doors("field='visitors.value' at-least='7000021'"), 3),
        (doors("field='next.next.state' equals='OPEN'"), 4),
        (doors("field='next.closed' not-equals='true'"), 6),
        (doors("field='closed' equals='true'/><where field='state' equals='null'"), 2),
        ("<objects class='*' loader='PluginLoader'/>".to_owned(), 2),
        ("<objects class='Plain' loader='java.net.URLClassLoader'/>".to_owned(), 2),
        ("<objects class='Doors$Door' loader='bootstrap'/>".to_owned(), 0),
        ("<objects class='Doors$Door' loader='*AppClassLoader'/>".to_owned(), 10),
    ];
    for jdk in jdks() {
        let mut jvm = jdk.launch("Doors").start();
        for report in jvm.dump_twice(&sets(cases.iter().map(|(xml, _)| xml))) {
            assert_eq!(report.counts(), cases.clone().map(|(_, count)| count));
            assert_eq!(report.warnings, [""; 0]);
        }
        for format in ["dump.json", "dump.txt"] {
            assert!(!jvm.read(format).contains("9000027"), "a value is in the report");
        }
        jvm.finish();
    }
}

#[test]
fn a_condition_that_cannot_be_met_gets_a_warning_with_its_fix() {
    let cases = [
        (doors("field='close' equals='true'"), "no instance field \"close\"; did you mean \"closed\"?"),
        (doors("field='visitors.valeu' equals='1'"), "did you mean \"value\"?"),
        (doors("field='visitors' equals='1'"), "write \"visitors.value\""),
        (doors("field='state' equals='AJAR'"), "Doors$State has no constant \"AJAR\""),
        (doors("field='state' equals='TERMINATED'"), "Doors$State has no constant \"TERMINATED\""),
        (doors("field='next.next.clsed' equals='true'"), "did you mean \"closed\"?"),
        (doors("field='number' equals='null'"), "compare it with a number"),
        ("<objects class='*' loader='PluginLoadr'/>".to_owned(), "did you mean \"PluginLoader\"?"),
    ];
    for jdk in jdks() {
        let mut jvm = jdk.launch("Doors").start();
        for report in jvm.dump_twice(&sets(cases.iter().map(|(xml, _)| xml))) {
            assert_eq!((report.counts(), report.warnings.len()), (vec![0; cases.len()], cases.len()));
            for (warning, (_, words)) in report.warnings.iter().zip(&cases) {
                assert!(warning.contains(words), "{warning}");
            }
        }
        jvm.finish();
    }
}
