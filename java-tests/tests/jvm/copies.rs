//! A JVM has one agent, however the library comes in.

use heapsets_formats::protocol::REQUEST_FILE_NAME;
use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;

use crate::triggers::shop;

#[test]
fn a_second_copy_of_the_library_speaks_to_the_first() {
    for jdk in jdks() {
        let copy = std::fs::read(agent_library()).unwrap();
        let [early, late] = ["early", "late"].map(file_name);
        let launch = shop(jdk).file(&early, &copy).file(&late, &copy);
        let mut jvm = launch.agent("sets=s.xml").flags(&format!("-agentpath:./{early}=out=r%n.json")).start();
        assert_eq!(jvm.load("generation=second"), 0);
        let answer = jvm.attach("load", [&jvm.path(&late).to_string_lossy(), "true", "dump"]);
        assert!(answer.trim_end().ends_with('0'), "{answer}");
        jvm.finish();
        for report in ["r1.json", "r2.json"].map(|name| jvm.report(name)) {
            assert_eq!((report.counts(), report.generations.len()), (vec![3], 2));
        }
        assert!(!jvm.path("r3.json").exists());
    }
}

#[test]
fn a_request_file_holds_options_of_any_length() {
    for jdk in jdks() {
        let long = format!("heapsets-request 1\ndump,out=r.json,{}", "sets=s.xml,".repeat(500));
        let mut jvm = shop(jdk).file("long", long).file("later", "heapsets-request 2\ndump").start();
        assert_eq!(
            ["long", "later", "none", "long,dump"].map(|it| jvm.load(&format!("request={it}"))),
            [0, 1, 1, 1]
        );
        assert_eq!(jvm.report("r.json").counts(), [3]);
        // That is how a request looks when the command has taken it back.
        assert_eq!(jvm.load(&format!("request={REQUEST_FILE_NAME}")), 2);
        let messages = jvm.finish();
        assert!(!messages.contains(REQUEST_FILE_NAME), "{messages}");
        for words in ["does not start with the line", "cannot read the request none", "stands alone"] {
            assert!(messages.contains(words), "{messages}");
        }
    }
}
