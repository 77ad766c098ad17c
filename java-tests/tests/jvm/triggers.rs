//! When reports are made, and what they do to the exit status.

use heapsets_formats::report::{Trigger, Verdict};
use heapsets_java_tests::*;
#[cfg(target_os = "linux")]
use rustix::fs::inotify;

pub const NO_SESSIONS: &str = "<set name='sessions' max-objects='0'><objects class='Shop$Session'/></set>";

pub fn shop(jdk: &'static Jdk) -> Launch {
    jdk.launch("Shop").file("s.xml", NO_SESSIONS)
}

/// Waits until the agent has renamed a report to `name`.
#[cfg(target_os = "linux")]
fn await_report(jvm: &Jvm, name: &str) {
    let watch = inotify::init(inotify::CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watch, jvm.path(""), inotify::WatchFlags::MOVED_TO | inotify::WatchFlags::MODIFY)
        .unwrap();
    while !jvm.path(name).exists() {
        // An early report can come before the program has loaded its classes.
        let is_expected = |line: &str| line.contains("Over budget") || line.contains("no loaded class");
        assert_eq!(jvm.read("stderr").lines().find(|line| !is_expected(line)), None);
        rustix::io::read(&watch, &mut [0_u8; 4096]).unwrap();
    }
}

#[test]
fn by_default_text_goes_to_stderr_at_exit() {
    for jdk in jdks() {
        let stderr = shop(jdk).agent("sets=s.xml").start().finish();
        assert!(
            stderr.contains(
                "sessions: 3 objects, 48 B, retaining 3.1 KB. Over budget (max-objects 0, found 3)."
            ),
            "{stderr}"
        );
        assert!(
            stderr.contains("└ static SESSIONS") && stderr.contains("after the shutdown hooks"),
            "{stderr}"
        );
    }
}

#[test]
fn without_sets_the_agent_is_silent() {
    for jdk in jdks() {
        assert_eq!(shop(jdk).agent("").start().finish(), "");
    }
}

#[test]
fn fail_sets_the_status_however_the_jvm_ends() {
    let cases: [(&[&str], _); 6] = [
        (&[], 4),
        (&["exit 0"], 4),
        (&["halt 7"], 4),
        (&["clear"], 0),
        (&["clear", "exit 7"], 7),
        (&["clear-at-exit"], 0),
    ];
    for jdk in jdks() {
        for (orders, status) in cases {
            let mut jvm = shop(jdk).agent("sets=s.xml,fail,out=%p.json").start();
            orders.iter().for_each(|order| jvm.tell(order));
            assert_eq!(jvm.wait().status, Some(status), "{orders:?}");
            let report = jvm.report(&format!("{}.json", jvm.pid()));
            assert_eq!(
                (report.trigger, report.only().verdict == Verdict::Fail),
                (Trigger::Exit, status == 4)
            );
        }
    }
}

#[test]
fn later_sets_cannot_take_away_a_budget_that_fail_judges() {
    for jdk in jdks() {
        let launch = shop(jdk).file("sessions.xml", "<roots/>").file("other.xml", "<roots/>");
        let mut jvm = launch.agent("sets=s.xml,fail,out=r.json").start();
        assert_eq!(["sets=sessions.xml", "sets=other.xml"].map(|options| jvm.load(options)), [1, 0]);
        let ended = jvm.wait();
        assert!(ended.status == Some(4) && ended.stderr.contains("rename the new one"), "{ended:#?}");
        assert_eq!(jvm.report("r.json").sets.len(), 2);
    }
}

#[test]
fn the_report_at_exit_works_on_every_collector() {
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = shop(jdk).flags(collector).agent("sets=s.xml,out=r.json").start();
            jvm.finish();
            assert_eq!(jvm.report("r.json").counts(), [3]);
        }
    }
}

#[test]
fn jcmd_dumps_and_loads_with_and_without_a_start_up_agent() {
    let library = agent_library().to_str().unwrap();
    for jdk in jdks_since(9) {
        let mut jvm = shop(jdk).agent("sets=s.xml,out=%n.json,on=signal").start();
        jvm.jcmd(&["JVMTI.data_dump"]);
        jvm.order("add 1");
        assert!(jvm.jcmd(&["JVMTI.agent_load", library, "dump"]).contains("return code: 0"));
        jvm.finish();
        let summary = |name| (jvm.report(name).trigger, jvm.report(name).counts()[0]);
        assert_eq!([summary("1.json"), summary("2.json")], [(Trigger::Signal, 3), (Trigger::Dump, 4)]);
        assert!(!jvm.path("3.json").exists());

        let mut jvm = shop(jdk).start();
        jvm.jcmd(&["JVMTI.agent_load", library, "dump,sets:s.xml,out:once.json"]);
        jvm.jcmd(&["JVMTI.agent_load", library, "\"sets=s.xml,out=exit.json,fail\""]);
        assert_eq!(jvm.wait().status, Some(4));
        assert_eq!(
            [jvm.report("once.json").trigger, jvm.report("exit.json").trigger],
            [Trigger::Dump, Trigger::Exit]
        );
    }
}

#[test]
fn a_dump_leaves_nothing_behind() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).start();
        let global_roots = |jvm: &Jvm| {
            jvm.attach("threaddump", [""; 3])
                .lines()
                .rfind(|line| line.starts_with("JNI global"))
                .unwrap()
                .to_owned()
        };
        let before = global_roots(&jvm);
        jvm.dump_with("<unreachable/>", "walker=jvmti");
        jvm.dump_with("<unreachable/>", "walker=direct");
        assert_eq!(global_roots(&jvm), before);
        assert!(!jvm.finish().contains("report at exit"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn periodic_reports_follow_the_heap_from_start_up_or_attach() {
    let options = "sets=s.xml,out=%n.json,every=20ms,on=signal";
    for jdk in jdks() {
        for at_start in [true, false] {
            let mut jvm = if at_start { shop(jdk).agent(options) } else { shop(jdk) }.start();
            assert!(at_start || jvm.load(&format!("{options},log=log")) == 0);
            jvm.order("add 1");
            // The next report may have begun before the order. The one after it cannot have.
            let later =
                format!("{}.json", (1..).find(|n| !jvm.path(&format!("{n}.json")).exists()).unwrap() + 1);
            await_report(&jvm, &later);
            assert_eq!(
                (jvm.report(&later).trigger, jvm.report(&later).counts()),
                (Trigger::Periodic, vec![4])
            );
            jvm.finish();
        }
    }
}

#[test]
fn a_series_goes_on_after_a_restart_and_keeps_its_newest_files() {
    let earlier = ["r9.json", "r10.json", "r9.txt", "r09.json", "x1.json", "x2.json"];
    let launch = earlier.iter().fold(shop(&jdks()[0]), |launch, name| launch.file(name, "earlier"));
    let mut jvm = launch.agent("sets=s.xml,out=r%n.json,keep=2").start();
    let left = || earlier.into_iter().filter(|name| jvm.path(name).exists()).collect::<Vec<_>>();
    assert_eq!((jvm.load("dump"), left()), (0, earlier[1..].to_vec()));
    assert_eq!((jvm.load("dump,out=x%n.json"), left()), (0, earlier[1..].to_vec()));
    assert_eq!((jvm.load("dump,keep=all"), left()), (0, earlier[1..].to_vec()));
    assert_eq!(jvm.load("dump,out=one.json,keep=2"), 1);
    assert_eq!((jvm.read("r10.json"), jvm.report("r11.json").counts()), ("earlier".to_owned(), vec![3]));
    jvm.finish();
    assert_eq!(
        [10, 11, 13, 14].map(|number| jvm.path(&format!("r{number}.json")).exists()),
        [false, false, true, true]
    );
}

#[test]
fn the_first_out_of_memory_error_is_reported_once() {
    for jdk in jdks() {
        let hoard = objects("long[]");
        let mut jvm =
            shop(jdk).flags("-Xmx32m").file("h.xml", hoard).agent("sets=h.xml,out=%n.json,on=oom").start();
        jvm.tell("exhaust");
        if jdk.version > 8 {
            assert!(jvm.line().contains("Posting Resource Exhausted"), "the JVM's own line");
        }
        assert_eq!(jvm.line(), "done");
        jvm.order("exhaust");
        jvm.finish();
        let report = jvm.report("1.json");
        assert!(report.trigger == Trigger::Oom && report.only().tally.bytes > 20 << 20);
        assert!(holders(&report.only().paths[0]).contains("element") && report.warnings.is_empty());
        assert!(!jvm.path("2.json").exists());
    }
}

#[test]
fn triggers_at_once_in_a_busy_jvm_give_whole_and_right_reports() {
    for jdk in jdks_since(9) {
        for collector in jdk.collectors() {
            let launch = shop(jdk).flags(collector).flags("-Xmx64m");
            let mut jvm = launch.agent("sets=s.xml,out=%n.json,log=log").start();
            jvm.order("churn 2");
            assert_eq!(jvm.load("every=1ms"), 0);
            for round in 0..2 {
                jvm.attach("jcmd", ["JVMTI.data_dump", "", ""]);
                assert_eq!(jvm.load(&format!("generation={round},generations=*,dump")), 0);
            }
            jvm.finish();
            let names =
                (1..).map(|number| format!("{number}.json")).take_while(|name| jvm.path(name).exists());
            let reports: Vec<_> = names.map(|name| jvm.report(&name)).collect();
            let of = |trigger| reports.iter().filter(move |report| report.trigger == trigger);
            assert_eq!(
                [Trigger::Signal, Trigger::Dump, Trigger::Exit].map(|trigger| of(trigger).count()),
                [2, 2, 1]
            );
            assert!(of(Trigger::Periodic).count() > 0 && reports.last().unwrap().trigger == Trigger::Exit);
            reports
                .iter()
                .for_each(|report| assert_eq!((report.counts(), &report.warnings), (vec![3], &vec![])));
        }
    }
}
