//! The walk-through of docs/tomcat.md.

use std::path::Path;
use std::process::Command;

use heapsets_java_tests::*;

use crate::predefined::{findings, is_held_by};
use crate::terminal::*;

/// Returns the server's class path.
fn build(into: &Path) -> Option<String> {
    let (sources, jars) =
        (repository().join("java-tests/tomcat"), repository().join("target/tomcat/dependency"));
    let Ok(fetch) = Command::new("mvn")
        .args(["--batch-mode", "--quiet"])
        .env("MAVEN_OPTS", QUICK_JVM)
        .current_dir(&sources)
        .output()
    else {
        missing_tool("Maven");
        return None;
    };
    assert!(fetch.status.success(), "{}", String::from_utf8_lossy(&fetch.stdout));
    let class_path = format!("{}/*:{}", jars.display(), into.display());
    let application = into.join("shop/WEB-INF/classes");
    std::fs::create_dir_all(&application).unwrap();
    let oldest = jdks().iter().min_by_key(|jdk| jdk.version).unwrap();
    for (folder, files) in [(into, "Server.java"), (&application, "shop/Catalog.java shop/FixedCatalog.java")]
    {
        let mut javac = oldest.javac();
        // Tomcat's classes carry annotations of its build tools, which are not there.
        javac.args(["-Xlint:all,-classfile", "-Werror", "-cp", &class_path, "-d"]).arg(folder);
        Ran::of(javac.args(files.split(' ')).current_dir(&sources)).said(0, "");
    }
    Some(class_path)
}

#[test]
fn five_redeployments_leave_five_loaders_until_the_hook_is_removed() {
    let terminal = Terminal::new();
    let Some(class_path) = build(&terminal.path("")) else { return };
    for jdk in jdks() {
        let leaks = |servlet: &str| {
            let main = format!("Server {} shop.{servlet}", terminal.path("shop").display());
            let mut jvm =
                plain(jdk, &main).flags(&format!("-XX:TieredStopAtLevel=1 -cp {class_path}")).start();
            let report = terminal.dump(jvm.pid(), "--sets leaks");
            // Not `finish`, since JDK 11 warns of Tomcat's use of reflection.
            let ended = jvm.wait();
            assert!(ended.status == Some(0) && ended.stdout.is_empty(), "{ended:#?}");
            report
        };
        let report = leaks("Catalog");
        assert_eq!(findings(&report), [("leaked-loaders", 5)]);
        let loaders = report.failures().next().unwrap();
        assert_eq!(loaders.classes[0].name, "org.apache.catalina.loader.ParallelWebappClassLoader");
        assert!(is_held_by(loaders, "hooks") && loaders.paths[0].tally.objects == 5);
        assert!(loaders.retained_bytes > 5 * 4_000_000);
        assert_eq!(findings(&leaks("FixedCatalog")), []);
    }
}
