//! What the class trace costs beside the bare JVM and the JVM's own log, and what its class list gains.
//!
//! Arguments choose among `hello`, `javac` and `cds`; the default is all three. `quick` runs half the rounds.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use heapsets_bench::{header, median, row, say, target};
use heapsets_java_tests::{agent_library, command, jdks_since, repository};
use tempfile::TempDir;

const HELLO: &str = r#"class Hello { public static void main(String[] a) { System.out.println("hello"); } }"#;
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>\
                   <groupId>bench</groupId><artifactId>empty</artifactId><version>1</version></project>";
const JVM_LOG: &str = "-Xlog:class+load=debug:file=jvm.log::filecount=0";

/// Makes the command that runs a program with more JVM flags.
type Program<'a> = &'a dyn Fn(&[&str]) -> Command;

fn main() {
    let (quick, parts): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "quick");
    if let Some(unknown) = parts.iter().find(|part| !["hello", "javac", "cds"].contains(&part.as_str())) {
        eprintln!("unknown argument `{unknown}`; choose among hello, javac, cds and quick");
        std::process::exit(2);
    }
    let rounds = |half: usize| if quick.is_empty() { 2 * half + 1 } else { half };
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|asked| asked == part);
    for jdk in jdks_since(9) {
        say(&format!("\n## Class trace, JDK {}", jdk.version));
        let folder = TempDir::new().expect("there is a temporary folder");
        let folder = folder.path();
        for (name, content) in [("Hello.java", HELLO), ("pom.xml", POM)] {
            std::fs::write(folder.join(name), content).expect("the folder is writable");
        }
        run(Command::new(jdk.tool("javac")).arg("Hello.java").current_dir(folder));
        let java = |flags: &[&str], arguments: &[&str]| {
            let mut java = Command::new(jdk.tool("java"));
            java.current_dir(folder).args(flags).args(arguments);
            java
        };
        let hello = |flags: &[&str]| java(flags, &["-cp", ".", "Hello"]);
        let javac = |flags: &[&str]| {
            let mut javac = java(flags, &["com.sun.tools.javac.Main", "-d", "."]);
            let sources = std::fs::read_dir(repository().join("demo")).expect("there is a demo").flatten();
            javac.args(
                sources.map(|it| it.path()).filter(|path| path.extension().is_some_and(|it| it == "java")),
            );
            javac
        };
        let maven = |flags: &[&str]| {
            let mut maven = Command::new("mvn");
            maven.args(["--offline", "--quiet", "validate"]).current_dir(folder);
            maven.env("JAVA_HOME", jdk.tool("..")).env("MAVEN_OPTS", flags.join(" "));
            maven
        };
        if wanted("hello") {
            cost("hello world", &hello, rounds(101), 1.15);
        }
        if wanted("javac") {
            cost("javac", &javac, rounds(25), 1.05);
        }
        if wanted("cds") {
            header(&["program", "default archive", "archive from the trace", "ratio"]);
            gain("javac", &javac, rounds(5), folder);
            gain("mvn validate", &maven, rounds(5), folder);
        }
    }
}

fn agent(options: &str) -> String {
    format!("-agentpath:{}={options}", agent_library().display())
}

fn cost(name: &str, program: Program<'_>, rounds: usize, at_most: f64) {
    // `-Dbare` does nothing, and stands where the others have their flag.
    let [bare, idle, traced, logged] =
        race(program, ["-Dbare", &agent(""), &agent("classload=t.log"), JVM_LOG], rounds);
    header(&[name, "median", "to bare"]);
    for (way, times) in [("bare", &bare), ("agent idle", &idle), ("traced", &traced), ("-Xlog", &logged)] {
        row(&[way.to_owned(), milliseconds(times), format!("{:.3}", ratio(times, &bare))]);
    }
    header(&["figure", "measured", "target", "verdict"]);
    target(&format!("{name}, traced to bare"), ratio(&traced, &bare), at_most);
    target(&format!("{name}, idle to bare"), ratio(&idle, &bare), 1.03);
}

fn gain(name: &str, program: Program<'_>, rounds: usize, folder: &Path) {
    run(&mut program(&[&agent("classload=t.log")]));
    let list = run(command().args(["classes", "t.log", "--cds-list"]).current_dir(folder));
    std::fs::write(folder.join("app.lst"), list).expect("the folder is writable");
    let archive = format!("-XX:SharedArchiveFile={}", folder.join("app.jsa").display());
    run(&mut program(&["-Xshare:dump", "-XX:SharedClassListFile=app.lst", &archive]));
    let [default, archived] = race(program, ["-Dbare", &archive], rounds);
    row(&[
        name.to_owned(),
        milliseconds(&default),
        milliseconds(&archived),
        format!("{:.2}", ratio(&archived, &default)),
    ]);
}

/// The seconds that each flag took in each round. The order rotates from round to round, and a first round
/// that warms the caches is not counted.
fn race<const N: usize>(program: Program<'_>, flags: [&str; N], rounds: usize) -> [Vec<f64>; N] {
    let mut times = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for index in (0..N).map(|place| (place + round) % N) {
            let (mut command, start) = (program(&[flags[index]]), Instant::now());
            run(&mut command);
            times[index].extend((round > 0).then(|| start.elapsed().as_secs_f64()));
        }
    }
    times
}

/// The median of the ratios within each round, which a machine's drift disturbs least.
fn ratio(times: &[f64], base: &[f64]) -> f64 {
    median(times.iter().zip(base).map(|(time, base)| time / base))
}

fn milliseconds(times: &[f64]) -> String {
    format!("{:.1} ms", median(times.iter().copied()) * 1000.0)
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.env_remove("JAVA_TOOL_OPTIONS").output().expect("the program starts");
    assert!(output.status.success(), "{command:?}\n{output:?}");
    output.stdout
}
