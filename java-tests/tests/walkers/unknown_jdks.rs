//! A JDK that is later than those the agent knows. A debug build of the library takes a real JDK for one, and can
//! be given wrong tables; hotspot/src/faults.rs says how.

use heapsets_formats::report::{Code, Report, Severity, Verdict};
use heapsets_java_tests::*;

/// The release library that a test loads later passes its calls on to this first copy.
fn start(program: &str, flags: &str, pretence: &str) -> Jvm {
    let newest = jdks_since(21).into_iter().max_by_key(|jdk| jdk.version);
    let launch = newest.unwrap_or(&jdks()[0]).launch(program).flags(flags).env("HEAPSETS_PRETEND", pretence);
    launch.flag(&format!("-agentpath:{}", debug_library().display())).start()
}

fn none_of(class: &str) -> String {
    format!("<set name='none' max-objects='0'>{}</set>", objects(class))
}

fn errors(report: &Report) -> Vec<Code> {
    report.diagnostics.iter().filter(|it| it.severity == Severity::Error).map(|it| it.code).collect()
}

#[test]
fn on_another_platform_every_release_passes_the_self_check_unless_its_tables_are_wrong() {
    for jdk in jdks() {
        for (fault, verdict) in
            [("", Verdict::Pass), ("moved=InstanceKlass::_constants", Verdict::Inconclusive)]
        {
            let launch = jdk.launch("LambdaKey").env("HEAPSETS_PRETEND", &format!("other-platform,{fault}"));
            let launch = launch.flag(&format!("-agentpath:{}", debug_library().display()));
            let mut jvm = launch.file("s.xml", none_of("LambdaKey")).start();
            jvm.load("dump,sets=s.xml,out=r.json");
            let report = jvm.report("r.json");
            assert_eq!((report.only().verdict, report.walker == "direct"), (verdict, fault.is_empty()));
            jvm.finish();
        }
    }
}

#[test]
fn a_later_jdk_with_the_same_insides_shows_what_a_call_site_holds() {
    if jdks_since(17).is_empty() {
        return;
    }
    for flags in ["-XX:+UseG1GC", "-XX:+UseZGC"] {
        let mut jvm = start("LambdaKey", flags, "jdk=99");
        // This also checks that the direct walker runs where the collector allows it.
        let report = jvm.dump(&none_of("LambdaKey$Key"));
        assert_eq!((report.only().verdict, jvm.ask("ask").as_str()), (Verdict::Fail, "kept"), "{flags}");
        assert_eq!(jvm.dump(&none_of("LambdaKey")).only().verdict, Verdict::Pass, "{flags}");
        jvm.finish();
    }
}

#[test]
fn a_leak_does_not_pass_where_call_sites_cannot_be_read() {
    if jdks_since(17).is_empty() {
        return;
    }
    for fault in [
        "lacks=ConstantPoolCache::_resolved_references",
        "moved=ConstantPoolCache::_resolved_references",
        "moved=ConstantPool::_cache",
    ] {
        let mut jvm = start("LambdaKey", "", &format!("jdk=99,{fault}"));
        let report = jvm.dump_with(&none_of("LambdaKey$Key"), "walker=auto");
        assert_eq!(
            (report.only().verdict, errors(&report)),
            (Verdict::Inconclusive, vec![Code::ReferencesUnseen])
        );
        assert_eq!(report.walker, "jvmti", "{fault}");
        assert_eq!(
            jvm.dump_with(&none_of("java.util.WeakHashMap"), "walker=auto").only().verdict,
            Verdict::Fail
        );
        jvm.finish();
    }
}

#[test]
fn a_later_jdk_with_the_same_insides_survives_a_half_built_virtual_thread() {
    if jdks_since(21).is_empty() {
        return;
    }
    for flags in ["-XX:+UseG1GC", "-XX:+UseZGC"] {
        let mut jvm = start("HalfBuilt", flags, "jdk=99");
        assert_eq!(jvm.dump(&objects("java.lang.VirtualThread")).scopes(), [2, 0, 0, 0], "{flags}");
        jvm.finish();
    }
}

#[test]
fn nothing_is_walked_where_half_built_virtual_threads_cannot_be_recognised() {
    if jdks_since(21).is_empty() {
        return;
    }
    for (pretence, cause) in [
        ("jdk=99,lacks=Klass::_name", "tables lack an entry"),
        ("jdk=99,moved=Klass::_name", "not built like"),
        ("jdk=99,moved=InstanceKlass::_fieldinfo_stream", "not built like"),
        ("jdk=99,no-guarded-reads", "read its own memory"),
        ("no-guarded-reads", "read its own memory"),
    ] {
        let mut jvm = start("HalfBuilt", "", pretence);
        std::fs::write(jvm.path("set.xml"), none_of("HalfBuilt")).unwrap();
        assert_eq!(jvm.load("dump,sets=set.xml,out=dump.json"), 2, "{pretence}");
        let report = jvm.report("dump.json");
        assert_eq!((report.only().verdict, errors(&report)), (Verdict::Inconclusive, vec![Code::Abandoned]));
        assert!(report.only().reason.as_ref().unwrap().contains(cause), "{pretence}: {:?}", report.warnings);
        jvm.order("gc");
        jvm.finish();
    }
}
