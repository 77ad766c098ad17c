//! The Java API's native method where its own tests cannot take it.

use heapsets_java_tests::*;

/// Prepares a run of a program in `programs/api`, with the agent. It compiles the sources of the Java API that the
/// program uses, so the test needs no Maven.
pub fn with_java_api(jdk: &'static Jdk, program: &str) -> Launch {
    let (app, compiled) = (classes().join("app"), classes().join(format!("{program}-{}", jdk.version)));
    std::fs::create_dir_all(&compiled).unwrap();
    let mut javac = jdk.javac();
    javac.args(["-encoding", "UTF-8", "-sourcepath", "java/api/src/main/java", "-cp"]).arg(&app);
    javac.arg(format!("java-tests/programs/api/{program}.java")).arg("-d").arg(&compiled);
    let output = javac.current_dir(repository()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let class_path =
        std::env::join_paths([compiled, app, repository().join("java/api/src/main/resources")]).unwrap();
    jdk.launch(program).flag("-cp").flag(class_path.to_str().unwrap()).agent("")
}

#[test]
fn on_a_full_heap_it_returns_null_and_works_again_afterwards() {
    for jdk in jdks() {
        let ended = with_java_api(jdk, "FullHeapCall").flags("-Xmx16m -XX:+UseG1GC").spawn().wait();
        assert_eq!(
            (ended.status, &ended.stdout[..]),
            (Some(0), &["true false true".to_owned()][..]),
            "{ended:#?}"
        );
    }
}
