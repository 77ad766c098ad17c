//! Allocation sites: where the objects of a group, or of a growing holder, were made.

use heapsets_formats::report::{Allocation, Code, Path, Report};
use heapsets_java_tests::*;

const STRINGS: &str = "<and><objects class='java.lang.String'/><strong-reachable/></and>";

/// The frame for the line of a test program that ends with this comment.
fn frame(file: &str, method: &str, comment: &str) -> String {
    let source =
        std::fs::read_to_string(repository().join(format!("java-tests/programs/{file}.java"))).unwrap();
    let line = source.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1;
    let class = file.rsplit('/').next().unwrap();
    format!("{class}.{method}({class}.java:{line})")
}

fn group<'a>(report: &'a Report, field: &str) -> &'a Path {
    report.only().paths.iter().find(|path| holders(path).starts_with(field)).unwrap()
}

#[track_caller]
fn only_site(sites: &Option<Vec<Allocation>>) -> &Allocation {
    let [site] = sites.as_deref().unwrap() else { panic!("{sites:#?}") };
    site
}

#[track_caller]
fn assert_names_the_keeper(report: &Report) {
    let site = only_site(&group(report, "KEPT").allocations);
    assert_eq!(site.frames[..2], [frame("app/Sites", "keep", "kept"), frame("app/Sites", "work", "caller")]);
}

fn is_unavailable(report: &Report, cause: &str) -> bool {
    let mut diagnostics = report.diagnostics.iter();
    report.allocation_interval.is_none()
        && group(report, "KEPT").allocations.is_none()
        && diagnostics.any(|it| it.code == Code::AllocationsUnavailable && it.message.contains(cause))
}

#[test]
fn each_group_has_the_sites_of_its_own_survivors() {
    for jdk in jdks_since(11) {
        let mut jvm = jdk.launch("Sites").agent("allocations=8K").start();
        ["work 100000", "name 40000"].into_iter().for_each(|order| jvm.order(order));
        let modes = if jvm.moves_concurrently { &["auto"][..] } else { snapshot_modes() };
        for (walker, mode) in ["auto", "jvmti"].iter().flat_map(|it| modes.iter().map(move |mode| (it, mode)))
        {
            let report = jvm.dump_with(STRINGS, &format!("walker={walker},snapshot={mode}"));
            assert_names_the_keeper(&report);
            // About 290 samples are expected, or 390 with plain pointers. The margin is six standard deviations.
            let Allocation { objects, samples, .. } = *only_site(&group(&report, "KEPT").allocations);
            assert!(
                (65_000..=100_000).contains(&objects) && (190..520).contains(&samples),
                "{objects}, {samples}"
            );
            let named = &only_site(&group(&report, "NAMES").allocations).frames;
            assert!(
                named[0].starts_with("java.lang.") && named.contains(&frame("app/Sites", "name", "named"))
            );
            assert_eq!(report.allocation_interval, Some(8192));
        }
        let text = jvm.read("dump.txt");
        for line in [
            format!("· made at {}: ", frame("app/Sites", "keep", "kept")),
            format!("called from {}", frame("app/Sites", "work", "caller")),
            format!("· made at {}: ", frame("app/Sites", "name", "named")),
            "· no allocation site is known".to_owned(),
        ] {
            assert!(text.contains(&line), "{line}");
        }
        jvm.finish();
    }
}

#[test]
fn an_entry_of_growth_has_its_sites_at_the_usual_interval() {
    for jdk in jdks_since(11) {
        let mut jvm = jdk.launch("Sites").flags("-XX:-CheckJNICalls").start();
        assert_eq!(jvm.load("allocations,growth,out=r.json,out=r.html,on=signal"), 0);
        for _ in 0..3 {
            jvm.order("threads 500000");
            assert_eq!(jvm.load("dump"), 0);
        }
        let growth = jvm.report("r.json").growth.unwrap();
        let (kept, sites) = (frame("app/Sites", "keep", "kept"), growth[0].allocations.as_ref().unwrap());
        assert!(growth[0].holder == "Sites.KEPT" && sites[0].frames.contains(&kept), "{growth:#?}");
        assert!(sites.iter().flat_map(|site| &site.frames).all(|frame| !frame.contains("Sites.drop")));
        assert!(sites[0].objects <= growth[0].objects[2] && jvm.read("r.html").contains(&kept));
        assert_eq!(jvm.load("allocations=off"), 0);
        assert_eq!(jvm.load("dump"), 0);
        assert!(!jvm.read("r.json").contains("allocation"));
        jvm.finish();
    }
}

#[test]
fn with_no_interval_each_object_counts_and_a_full_table_is_thinned_out() {
    for jdk in jdks_since(11) {
        let mut jvm = jdk.launch("Sites").flags("-XX:-CheckJNICalls").agent("allocations=0").start();
        // On JDK 11 the main thread can miss its first samples, until it has made many small objects.
        jvm.order("litter 30000");
        jvm.order("name 7");
        let report = jvm.dump_with(STRINGS, "paths=1000");
        let site = only_site(&group(&report, "NAMES").allocations);
        assert_eq!((site.objects, site.samples), (7, 7));
        jvm.order("name 200000");
        let report = jvm.dump_with(STRINGS, "");
        let Allocation { objects, samples, .. } = *only_site(&group(&report, "NAMES").allocations);
        assert!(samples < 170_000 && (180_000..=200_007).contains(&objects), "{objects}, {samples}");
        jvm.finish();
    }
}

#[test]
fn a_site_in_a_class_that_has_been_unloaded_keeps_its_name() {
    for jdk in jdks_since(11) {
        let mut jvm = jdk.launch("Sites").agent("allocations=16K").start();
        // The second batch could get the ids of the first one's methods.
        for _ in 0..2 {
            assert_eq!(jvm.ask("plugins 40"), "collected");
            jvm.order("work 1000");
        }
        for report in jvm.dump_twice(&objects("long[]")) {
            let site = only_site(&group(&report, "OF_PLUGINS").allocations);
            assert!(
                site.frames[0] == frame("plugin/Maker", "apply", "plugin") && site.samples > 70,
                "{site:?}"
            );
        }
        jvm.finish();
    }
}

#[test]
fn it_samples_beside_the_flight_recorder() {
    for jdk in jdks_since(11) {
        // The recorder's own calls get warnings.
        let mut jvm = jdk.launch("Sites").flags("-XX:-CheckJNICalls").agent("allocations=8K").start();
        assert!(jvm.attach("jcmd", ["JFR.start settings=profile filename=r.jfr", "", ""]).starts_with('0'));
        jvm.order("work 100000");
        assert_names_the_keeper(&jvm.dump_with(STRINGS, ""));
        jvm.finish();
        let mut print = std::process::Command::new(jdk.tool("jfr"));
        let events =
            print.args(["print", "--events", "ObjectAllocation*"]).arg(jvm.path("r.jfr")).output().unwrap();
        assert!(String::from_utf8_lossy(&events.stdout).contains("Sites.drop"), "{events:?}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it takes the profiler's library for Linux")]
fn it_samples_beside_async_profiler_or_says_that_it_came_second() {
    let Some(profiler) = async_profiler() else { return };
    let profile = |jvm: &Jvm, options: &str| {
        let answer =
            jvm.attach("load", [&profiler.to_string_lossy(), "true", &format!("{options},log=profiler.log")]);
        assert!(answer.starts_with('0') && answer.trim_end().ends_with('0'), "{answer}");
    };
    for jdk in jdks_since(11) {
        let mut jvm = jdk.launch("Sites").flags("-XX:-CheckJNICalls").start();
        profile(&jvm, "start,event=alloc,file=started.txt");
        assert_eq!(jvm.load("allocations=8K"), 0);
        jvm.order("work 100000");
        assert!(is_unavailable(&jvm.dump_with(STRINGS, ""), "another agent"));
        profile(&jvm, "stop,collapsed,file=first.txt");
        // The next report finds that the profiler has stopped.
        assert_eq!(jvm.dump_with(STRINGS, "").allocation_interval, Some(8192));
        profile(&jvm, "start,event=alloc,file=started.txt");
        jvm.order("work 300000");
        assert_names_the_keeper(&jvm.dump_with(STRINGS, ""));
        profile(&jvm, "stop,collapsed,file=second.txt");
        assert!(["first.txt", "second.txt"].iter().all(|name| jvm.read(name).contains("Sites.drop")));
        assert!(jvm.finish().contains("there will be no allocation sites: another agent"));
    }
}

#[test]
fn jdk_8_says_that_it_has_no_sites_and_gives_the_rest() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Sites").agent("allocations").start();
        jvm.order("work 10000");
        assert_eq!(is_unavailable(&jvm.dump_with(STRINGS, ""), "JDK 11 or later"), jdk.version < 11);
        assert_eq!(jvm.finish().contains("there will be no allocation sites"), jdk.version < 11);
    }
}

#[test]
fn wrong_options_are_refused_with_their_cause() {
    let mut jvm = jdks()[0].launch("Sites").start();
    let cases = [
        ("allocations=often", "such as 64K, or `off`"),
        ("allocations=2G", "from 0 to 1G"),
        ("allocations,allocations", "twice"),
        ("allocations-while=x", "add that option"),
        ("allocations,allocations-while=missing", "cannot open missing"),
        ("allocations,allocations-while=.", "not an ordinary file"),
    ];
    cases.iter().for_each(|(options, _)| assert_eq!(jvm.load(options), 1, "{options}"));
    assert_eq!(jvm.dump_with("<roots/>", "").allocation_interval, None);
    let said = jvm.finish();
    assert!(cases.iter().all(|(_, cause)| said.contains(cause)), "{said}");
}
