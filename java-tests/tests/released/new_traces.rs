//! Today's class trace of the recorded program has the released lines.

use std::collections::BTreeSet;

use heapsets_java_tests::classes;

use crate::recording::{newest_jdk, program, recorded_text};

/// The lines of the program's classes and loaders, with `#` for each number.
fn line_patterns(trace: &str) -> BTreeSet<String> {
    // The name of a lambda's class depends on the JDK.
    let lines = trace.lines().filter(|line| line.contains("Released") && !line.contains("$$Lambda"));
    let folder = classes().join("app").canonicalize().unwrap();
    let same_on_any_machine = |line: &str| {
        line.replace(&format!("file:{}/", folder.display()), "file:/srv/app/classes/")
            .replace("sun.misc.Launcher$", "jdk.internal.loader.ClassLoaders$")
    };
    lines.map(|line| mask_numbers(&same_on_any_machine(line))).collect()
}

/// Turns `[0.042s] klass: 0x1f4` into `[#.#s] klass: 0x#`.
fn mask_numbers(line: &str) -> String {
    let mut masked = String::new();
    let mut rest = line;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        masked.push_str(&rest[..start]);
        let (mask, after) = match rest[start..].strip_prefix("0x") {
            Some(digits) => ("0x#", digits.trim_start_matches(|c: char| c.is_ascii_hexdigit())),
            None => ("#", rest[start..].trim_start_matches(|c: char| c.is_ascii_digit())),
        };
        masked.push_str(mask);
        rest = after;
    }
    masked + rest
}

#[test]
fn each_form_of_the_trace_has_the_released_lines() {
    let cases: [(_, _, &[_]); 3] = [
        ("before.log", "", &[]),
        ("after.log", "classloaderdata,decorate=uptime+tid+duration", &["grow", "gc"]),
        ("debug.log", "classload-level=debug", &["grow"]),
    ];
    for (name, options, orders) in cases {
        let mut jvm = program(newest_jdk()).agent(&format!("classload=t.log,{options}")).start();
        for order in orders {
            jvm.order(order);
            if *order == "grow" && options.contains("classloaderdata") {
                // The trace holds a loader until it has asked for its `toString()`.
                jvm.follow("t.log", "no-toString");
            }
        }
        jvm.finish();
        let released = line_patterns(&recorded_text(&format!("traces/{name}")));
        assert!(released.len() >= 6, "{released:#?}");
        assert_eq!(line_patterns(&jvm.read("t.log")), released, "{name}");
    }
}
