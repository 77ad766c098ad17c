//! What an assertion and the JUnit extension cost, beside a full collection in the same JVM.
//!
//! Arguments are numbers of customers, each of nine objects, to add to the heap of a bare JUnit run.
//!
//! The jar uses its own copy of the library, unless `HEAPSETS_LIBRARY` names another. That one is loaded as an agent.

use std::process::Command;

use heapsets_bench::{header, median, row, say, target};
use heapsets_java_tests::{Jdk, compile, dist, jdks, other_library};
use tempfile::TempDir;

const JUNIT: &str = "junit-platform-console-standalone";
const JUNIT_VERSION: &str = "1.14.5";
const ROUNDS: usize = 9;

fn main() {
    let dist = dist().expect("this benchmark needs Maven and Gradle");
    let asked: Vec<_> = std::env::args().skip(1).collect();
    let sizes = if asked.is_empty() { ["0", "100000", "1000000"].map(str::to_owned).to_vec() } else { asked };
    let folder = TempDir::new().expect("there is a temporary folder");
    let fetched = Command::new("mvn")
        .args(["--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"])
        .arg(format!("-Dartifact=org.junit.platform:{JUNIT}:{JUNIT_VERSION}"))
        .arg(format!("-DoutputDirectory={}", folder.path().display()))
        .output()
        .expect("Maven starts");
    assert!(fetched.status.success(), "{fetched:?}");
    let jars =
        format!("{}/heapsets.jar:{}/{JUNIT}-{JUNIT_VERSION}.jar", dist.display(), folder.path().display());

    for jdk in jdks() {
        say(&format!("\n## Assertions, JDK {}, G1", jdk.version));
        let classes = compile(jdk, "bench/assertions/Assertions.java", &jars);
        let class_path = format!("{jars}:{}", classes.path().display());
        let runs: Vec<_> = sizes.iter().map(|customers| Run::of(jdk, &class_path, customers)).collect();
        header(&["live objects", "full GC", "assertCollectable", "assertEmpty", "@NoLeaks"]);
        for Run { objects, rounds } in &runs {
            let time = |column: usize| format!("{:.1} ms", median(rounds.iter().map(|round| round[column])));
            row(&[objects.clone(), time(0), time(1), time(2), time(3)]);
        }
        header(&["figure", "measured", "target", "verdict"]);
        for Run { objects, rounds } in &runs {
            for (column, name, at_most) in
                [(1, "assertCollectable", 2.0), (2, "assertEmpty", 2.0), (3, "@NoLeaks", 4.0)]
            {
                let ratio = median(rounds.iter().map(|round| round[column] / round[0]));
                target(&format!("{name} in full GCs, {objects} objects"), ratio, at_most);
            }
        }
    }
}

struct Run {
    objects: String,
    /// Milliseconds, in the order of the table.
    rounds: Vec<[f64; 4]>,
}

impl Run {
    fn of(jdk: &'static Jdk, class_path: &str, customers: &str) -> Self {
        let output = Command::new(jdk.tool("java"))
            .args(other_library().map(|library| format!("-agentpath:{}", library.display())))
            .args(["-XX:+UseG1GC", "-Xmx2g", "-cp", class_path, "Assertions", customers, &ROUNDS.to_string()])
            .output()
            .expect("java starts");
        assert!(output.status.success(), "{output:?}");
        let text = String::from_utf8_lossy(&output.stdout);
        let (objects, rounds) = text.split_once('\n').expect("there are rounds");
        let round = |line: &str| {
            let times: Vec<f64> = line.split(' ').map(|time| time.parse().expect("it is a time")).collect();
            // The extension costs what its test takes beyond the same test without it.
            [times[0], times[1], times[2], times[4] - times[3]]
        };
        Self { objects: objects.to_owned(), rounds: rounds.lines().map(round).collect() }
    }
}
