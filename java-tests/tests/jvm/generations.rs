//! Generations, which tell in which period of the program an object was made.

use heapsets_formats::report::{Report, Verdict};
use heapsets_java_tests::*;

fn ages(report: &Report) -> Vec<(&str, u64)> {
    report.only().generations.iter().map(|age| (age.name.as_str(), age.tally.objects)).collect()
}

fn aged(class: &str, name: &str) -> String {
    within(class, &format!("<generation name='{name}'/>"))
}

#[test]
fn an_object_keeps_its_generation_through_collections_however_it_is_held() {
    let carts = within("int[]", &format!("<retained-objects>{}</retained-objects>", objects("Shop$Session")));
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = jdk.launch("Shop").flags(collector).start();
            for (description, orders) in [("warm", ["hide 1", "add 4"]), ("a=b: c", ["add 5", "hide 2"])] {
                assert_eq!(jvm.load(&format!("generation={description}")), 0);
                // The first new array gets the address of one of the collector's filler objects.
                orders.into_iter().chain(["drop 1000", "gc"]).for_each(|order| jvm.order(order));
            }
            let expected = [("#1: JVM initialization", 3), ("#2: warm", 5), ("#3: a=b: c", 7)];
            assert_eq!(ages(&jvm.dump(&objects("Shop$Session"))), expected);
            assert_eq!(ages(&jvm.dump(&carts)), expected);
            let by_name = sets(["#1:*", "*: warm", "#3:*", "*"].map(|name| aged("Shop$Session", name)));
            assert_eq!(jvm.dump(&by_name).counts(), [3, 5, 7, 15]);
            assert_eq!(jvm.load("generation-reset"), 0);
            assert_eq!(ages(&jvm.dump(&objects("Shop$Session"))), [("#1: JVM initialization", 15)]);
            jvm.finish();
        }
    }
}

#[test]
fn garbage_has_its_generation_too() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-Xms512m -Xmn256m").start();
        jvm.order("drop 4");
        assert_eq!(jvm.load("generation=next,generations=Shop$Session"), 0);
        jvm.order("drop 6");
        let report = jvm.dump(&within("Shop$Session", "<unreachable/>"));
        assert_eq!(ages(&report), [("#1: JVM initialization", 4), ("#2: next", 6)]);
        jvm.finish();
    }
}

#[test]
fn only_the_classes_asked_for_are_tracked() {
    let asked = sets([aged("Shop$Session", "#2:*"), aged("java.lang.String", "#2:*")]);
    for jdk in jdks() {
        for options in ["sets=young.xml,on=signal", "generations=Shop.Sess*"] {
            let mut jvm =
                jdk.launch("Shop").file("young.xml", aged("Shop$Session", "#2:*")).agent(options).start();
            assert_eq!(jvm.load("generation=next"), 0);
            jvm.order("add 2");
            let report = jvm.dump_with(&asked, "");
            assert_eq!((report.counts()[0], report.sets[1].verdict), (2, Verdict::Inconclusive));
            assert!(report.sets[1].reason.as_ref().unwrap().contains("generations=java.lang.String"));
            assert_eq!(jvm.load("generation=later,generations=java.lang.String"), 2);
            assert!(jvm.finish().contains("reset the generations first"));
        }
    }
}

#[test]
fn a_large_heap_is_not_tagged_unasked_but_garbage_does_not_make_it_large() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-Xms1g -Xmn512m").start();
        jvm.order("litter 2100000");
        assert_eq!(jvm.load("generation=next,generation-reset"), 0);
        jvm.order("chain 2100000");
        assert_eq!(jvm.load("generation=next"), 2);
        assert_eq!(jvm.load("generation=next,generations=Shop$Session"), 0);
        assert_eq!(jvm.dump_with("<roots/>", "").generations.len(), 2);
        assert!(jvm.finish().contains("more than 2,000,000 live objects"));
    }
}
