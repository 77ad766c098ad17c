//! What the class trace says of classes and loaders.

use std::collections::BTreeSet;
use std::process::Command;

use heapsets_formats::trace::Record;
use heapsets_java_tests::*;
use tempfile::TempDir;

pub fn traced(jdk: &'static Jdk, options: &str) -> Launch {
    jdk.launch("Loading").agent(&format!("classload=t.log,{options}"))
}

/// Packs a folder of the test programs, and gives the jar's path.
pub fn jar(jdk: &Jdk, folder: &TempDir, part: &str) -> String {
    let (jar, manifest) = (folder.path().join(format!("{part}.jar")), folder.path().join("manifest"));
    let attributes = "Premain-Class: Loading\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n";
    std::fs::write(&manifest, attributes).unwrap();
    let mut command = Command::new(jdk.tool("jar"));
    command.arg("cfm").args([&jar, &manifest]).arg("-C").arg(classes().join(part)).arg(".");
    assert!(command.status().unwrap().success());
    jar.display().to_string()
}

pub fn with_unified_logging() -> Vec<&'static Jdk> {
    jdks_since(9)
}

#[test]
fn every_kind_of_class_agrees_with_the_jvms_log_and_cds_stays_on() {
    for jdk in with_unified_logging() {
        let [unshared, shared] = ["-Xshare:off", "-Xshare:auto"].map(|sharing| {
            let mut jvm = traced(jdk, "classloaderdata").flags(sharing).flags(JVM_LOG).start();
            ["kinds", "plugin"].into_iter().for_each(|order| jvm.order(order));
            assert_eq!(jvm.finish(), "");
            jvm.trace().assert_agrees_with(&jvm.read("jvm.log"));
            jvm
        });
        let banner = Command::new(jdk.tool("java")).arg("-version").output().unwrap().stderr;
        let has_archive = String::from_utf8_lossy(&banner).contains("sharing");
        assert_eq!(
            shared.read("jvm.log").contains("java.lang.Object source: shared objects file"),
            has_archive
        );
        // The log has no size for a shared class, so those sizes are compared with the run without sharing.
        let (unshared, shared) = (unshared.trace(), shared.trace());
        let mut compared = 0;
        for class in shared.named("java.").into_iter().filter(|class| !class.name.contains('/')) {
            assert!(class.bytes > 0, "{class}");
            for twin in unshared.named(&class.name).into_iter().filter(|twin| twin.name == class.name) {
                assert_eq!((class.bytes, class.checksum), (twin.bytes, twin.checksum), "{class}");
                compared += 1;
            }
        }
        assert!(compared > 300, "only {compared} classes are in both traces");
    }
}

#[test]
fn the_debug_level_is_what_jdk_8_prints() {
    for jdk in jdks() {
        let flags = if jdk.version == 8 { "-XX:+TraceClassLoading" } else { "-Xlog:class+load::none" };
        let mut jvm = traced(jdk, "classload-level=debug").flags("-Xshare:off").flags(flags).spawn();
        jvm.tell("plugin");
        let as_jdk_8 = |line: String| match line.split_once(" source: ") {
            Some((name, source)) => Some(format!("[Loaded {name} from {source}]")),
            None => line.starts_with("[Loaded ").then_some(line),
        };
        let is_plain = |line: &String| !line.split(' ').nth(1).unwrap().contains('/');
        let printed: BTreeSet<_> =
            jvm.wait().stdout.into_iter().filter_map(as_jdk_8).filter(is_plain).collect();
        let written: BTreeSet<_> = jvm.read("t.log").lines().map(str::to_owned).filter(is_plain).collect();
        assert!(written.len() > 300);
        assert_eq!(printed.symmetric_difference(&written).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn unlinked_classes_get_the_right_interfaces_and_failures_get_nothing() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "").start();
        ["kinds", "failures"].into_iter().for_each(|order| jvm.order(order));
        jvm.finish();
        let trace = jvm.trace();
        let [of_parent, of_child] = trace.named("made.Face")[..] else { panic!("there are two") };
        assert_eq!(trace.only("made.Base").interfaces, [of_parent.id]);
        assert_eq!(
            trace.only("made.Unlinked").interfaces,
            [trace.only("java.io.Serializable").id, of_child.id]
        );
        assert_eq!(trace.only("made.7").bytes, 58);
        assert!(
            trace.named("Loading$$Lambda").iter().any(|class| class.name.contains('/') && class.bytes == 0)
        );
        let failed: Vec<_> = trace.named("failed.").iter().map(|class| (&*class.name, class.bytes)).collect();
        assert_eq!(failed, [("failed.Once", 63)]);
    }
}

#[test]
fn classes_that_the_jvm_does_not_announce_are_there_and_hold_no_line_back() {
    let subclass = "java.util.concurrent.ExecutorCompletionService$QueueingFuture";
    for jdk in jdks_since(21) {
        let mut jvm = traced(jdk, "").flags("-Xshare:off").flags(JVM_LOG).start();
        jvm.order("virtual");
        jvm.order(&format!("load {subclass}"));
        jvm.follow("t.log", subclass);
        jvm.finish();
        jvm.trace().assert_agrees_with(&jvm.read("jvm.log"));
    }
}

#[test]
fn another_agents_changes_count_in_either_order_and_redefinitions_do_not() {
    let folder = TempDir::new().unwrap();
    let other = format!("-javaagent:{}", jar(&jdks()[0], &folder, "app"));
    for jdk in jdks() {
        for launch in
            [traced(jdk, "").flags(&other), jdk.launch("Loading").flags(&other).agent("classload=t.log")]
        {
            let mut jvm = launch.flags(if jdk.version > 8 { JVM_LOG } else { "" }).start();
            jvm.order("redefine");
            jvm.finish();
            let trace = jvm.trace();
            let sizes =
                ["made.InPremain", "made.Changed", "made.Redefined"].map(|name| trace.only(name).bytes);
            assert_eq!(sizes, [66, 91, 66]);
            assert_eq!(trace.only("made.Changed").interfaces, [trace.only("java.lang.Cloneable").id]);
            if jdk.version > 8 {
                trace.assert_agrees_with(&jvm.read("jvm.log"));
            }
        }
    }
}

#[test]
fn started_by_attach_it_first_lists_what_is_loaded() {
    let folder = TempDir::new().unwrap();
    let app = format!("-cp {}", jar(&jdks()[0], &folder, "app"));
    for jdk in jdks() {
        let mut jvm = jdk.launch("Loading").flags(&app).start();
        jvm.order("kinds");
        assert_eq!(jvm.load("classload:t.log,classloaderdata,decorate:uptime"), 0);
        jvm.order("define late.Comer");
        assert_eq!(jvm.load("classload:second.log"), 1);
        assert!(jvm.finish().contains("already has a class trace") && !jvm.path("second.log").exists());
        let trace = jvm.trace();
        let bytes = std::fs::read(classes().join("app/Loading.class")).unwrap();
        let main = trace.only("Loading");
        assert_eq!((main.bytes as usize, main.checksum), (bytes.len(), crc32fast::hash(&bytes)));
        assert!(trace.only("java.lang.String").bytes > 10_000 && trace.only("late.Comer").bytes > 0);
        let unlinked = trace.only("made.Unlinked");
        let own_face =
            trace.named("made.Face").into_iter().find(|face| face.loader == unlinked.loader).unwrap();
        let interfaces = [trace.only("java.io.Serializable").id, own_face.id];
        assert_eq!((unlinked.bytes, &unlinked.interfaces[..]), (0, &interfaces[..]));
        assert!(trace.lines[0].decorations.uptime.unwrap().as_millis() > 20);
    }
}

#[test]
fn started_on_a_full_heap_it_finds_interfaces_without_allocating() {
    for jdk in with_unified_logging() {
        let flags = "-Xmx16m -XX:+UseSerialGC -XX:-UseTLAB -Xshare:off -Xlog:gc:file=gc.log";
        let mut jvm = jdk.launch("Loading").flags(flags).start();
        ["kinds", "load java.util.Vector"].into_iter().for_each(|order| jvm.order(order));
        assert_eq!(jvm.ask("fill"), "full");
        let collections = |jvm: &Jvm| jvm.read("gc.log").lines().count();
        let before = collections(&jvm);
        assert_eq!(jvm.load("classload:t.log"), 0);
        assert!((1..20).contains(&(collections(&jvm) - before)), "{}", jvm.read("gc.log"));
        jvm.order("");
        jvm.finish();
        let trace = jvm.trace();
        let declared =
            ["java.util.List", "java.util.RandomAccess", "java.lang.Cloneable", "java.io.Serializable"];
        let declared = declared.map(|name| trace.only(name).id);
        assert_eq!(trace.only("java.util.Vector").interfaces, declared);
        assert_eq!(trace.only("made.Unlinked").interfaces.len(), 2);
    }
}

#[test]
fn no_to_string_does_harm() {
    for jdk in jdks() {
        let mut jvm = traced(jdk, "classloaderdata").start();
        jvm.order("texts");
        jvm.follow("t.log", "text.Blocks");
        jvm.follow("t.log", "text.Loads");
        assert_eq!(jvm.finish(), "");
        let trace = jvm.trace();
        let text_of = |class: &str| {
            let text = trace.lines.iter().find_map(|line| match &line.record {
                Record::Loader { loader, text, .. } if loader.id == trace.only(class).loader_id() => {
                    Some(text)
                }
                _ => None,
            });
            text.unwrap().as_deref().map_err(String::as_str)
        };
        assert_eq!(text_of("text.Blocks"), Err("it did not return within a second"));
        assert_eq!(text_of("text.Throws"), Err("it threw java.lang.StackOverflowError"));
        assert_eq!(text_of("text.Locks"), Err("its toString() is synchronized, and is not called"));
        assert_eq!(text_of("text.Null"), Err("it returned null"));
        assert_eq!(text_of("text.Lines"), Ok("one\nA klass: 0x1 super: 0x0"));
        assert_eq!(text_of("text.Loads"), Ok("text.Inner"));
        assert!(text_of("text.Inner").unwrap().starts_with("Definer@"));
    }
}

#[test]
fn a_dropped_loader_is_collected_and_its_unloading_recorded() {
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = traced(jdk, "classloaderdata").flags(collector).start();
            jvm.order("plugin");
            assert_eq!(jvm.ask("survives"), "collected");
            jvm.finish();
            let (trace, text) = (jvm.trace(), jvm.read("t.log"));
            let (plain, app) = (trace.only("Plain"), trace.only("Loading").loader_id());
            let loader = format!("{:#x} 'PluginLoader'", plain.loader_id());
            for line in [
                format!("\n[Loader {loader} parent: {app:#x} toString: PluginLoader@"),
                format!("\n[Unloading class Plain {:#x}]\n", plain.id),
                format!("\n[Unloading loader {loader}]\n"),
            ] {
                assert_eq!(text.matches(&line).count(), 1, "{line}");
            }
        }
    }
}

#[test]
fn heap_reports_and_fail_leave_the_trace_complete() {
    for jdk in with_unified_logging() {
        let budget = r#"<sets><set name="s" max-objects="0"><objects class="Definer"/></set></sets>"#;
        let mut jvm = traced(jdk, "sets=s.xml,out=r.json,fail").file("s.xml", budget).flags(JVM_LOG).start();
        jvm.order("define last.One");
        assert_eq!(jvm.wait().status, Some(4));
        assert_eq!(jvm.report("r.json").counts(), [1]);
        jvm.trace().assert_agrees_with(&jvm.read("jvm.log"));
    }
}
