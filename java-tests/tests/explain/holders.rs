//! Paths, other holders, known leaks and retainers, with both walkers.

use std::collections::BTreeSet;

use heapsets_formats::report::{Path, Report, Verdict};
use heapsets_java_tests::*;

const ITEMS: &str = "<objects class='Holders$Item'/>";

fn start(jdk: &'static Jdk, orders: &[&str]) -> Jvm {
    let mut jvm = jdk.launch("Holders").flags("-Djava.awt.headless=true").start();
    orders.iter().for_each(|order| jvm.order(order));
    jvm
}

fn only_path(report: &Report) -> &Path {
    let [path] = &report.only().paths[..] else { panic!("all are held one way") };
    path
}

fn all_holders(path: &Path) -> BTreeSet<String> {
    assert!(!path.holders_cut);
    path.other_holders.iter().chain([path]).map(holders).collect()
}

#[test]
fn a_component_in_three_listener_lists_has_three_holders() {
    for jdk in jdks() {
        let mut jvm = start(jdk, &["chart"]);
        for report in jvm.dump_twice(&objects("Holders$Chart")) {
            let expected = ["LISTENERS element", "TICKERS element arg$1", "WATCHERS element"];
            assert_eq!(
                (report.counts(), all_holders(only_path(&report))),
                (vec![1], expected.map(String::from).into())
            );
        }
        let text = jvm.read("dump.txt");
        assert!(
            ["LISTENERS", "TICKERS", "WATCHERS"]
                .iter()
                .all(|list| text.contains(&format!("static {list}[…]")))
        );
        jvm.finish();
    }
}

#[test]
fn every_collection_is_one_step_and_one_signature_at_any_size() {
    let mut signatures = BTreeSet::new();
    for jdk in jdks() {
        let mut jvm = start(jdk, &[]);
        for size in [1, 200] {
            jvm.order(&format!("collections {size}"));
            for report in jvm.dump_twice(ITEMS) {
                let path = only_path(&report);
                assert_eq!((path.tally.objects, path.steps.len()), (22 * size, 2));
                signatures.insert(path.signature.clone());
            }
        }
        jvm.finish();
    }
    assert_eq!(signatures.len(), 1, "{signatures:?}");
}

#[test]
fn a_dead_entry_is_stale_before_and_after_a_collection() {
    for jdk in jdks() {
        let mut jvm = start(jdk, &["stale"]);
        let before = jvm.dump_twice(ITEMS);
        jvm.order("gc");
        let mut signatures = BTreeSet::new();
        for report in before.iter().chain(&jvm.dump_twice(ITEMS)) {
            let paths = &report.only().paths;
            let stale: BTreeSet<_> =
                paths.iter().filter(|path| path.stale && path.steps[0].stale).flat_map(all_holders).collect();
            assert_eq!(stale, ["WEAK value", "threadLocals value"].map(String::from).into());
            signatures.extend(paths.iter().map(|path| path.signature.clone()));
        }
        assert!(signatures.len() == 2 && jvm.read("dump.txt").contains("stale: the entry's key is dead"));
        jvm.finish();
    }
}

#[test]
fn a_known_leak_is_listed_and_passes_until_something_else_holds_it() {
    let set = format!(
        "<set name='items' max-objects='0'>{ITEMS}<ignore class='Holders' field='KNOWN' reason='ticket 12'/>
         <ignore class='Holders' field='CACHES'/></set>"
    );
    for jdk in jdks() {
        let mut jvm = start(jdk, &["known"]);
        for report in jvm.dump_twice(&set) {
            let found = report.only();
            assert_eq!((found.verdict, found.ignored[0].tally.objects), (Verdict::Pass, 2));
            assert_eq!(only_path(&report).ignored_by, Some(0));
            assert!(found.text().contains("Ignored by Holders.KNOWN: ticket 12"));
            assert!(matches!(&report.warnings[..], [only] if only.ends_with("did you mean \"CACHE\"?")));
        }
        jvm.order("real");
        for report in jvm.dump_twice(&set) {
            let paths: Vec<_> =
                report.only().paths.iter().map(|path| (holders(path), path.ignored_by)).collect();
            assert_eq!(
                paths,
                [("CACHE value element".to_owned(), None), ("KNOWN element".to_owned(), Some(0))]
            );
            assert_eq!((report.only().verdict, report.only().budget[0].found), (Verdict::Fail, 1));
        }
        jvm.finish();
    }
}

#[test]
fn a_loader_shows_its_holders_its_trace_id_its_generation_and_its_code() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Holders").agent("classload=trace.log,generations=PluginLoader").start();
        assert_eq!(jvm.load("generation=deploy"), 0);
        jvm.order("plugin");
        let reports = jvm.dump_twice(&objects("PluginLoader"));
        jvm.finish();
        for report in reports {
            let path = only_path(&report);
            let found = all_holders(path);
            for holder in
                ["KNOWN element class", "registeredDrivers element driver class", "threadLocals value class"]
            {
                assert!(found.iter().any(|way| way.starts_with(holder)), "{found:?}");
            }
            let [loader] = &path.loaders[..] else { panic!("one loader") };
            assert_eq!((loader.generation.as_deref(), loader.classes), (Some("#2: deploy"), 3));
            assert!(matches!(&loader.code_sources[..], [only] if only.ends_with("/plugin/")));
            let id = format!("[class loader {} 'PluginLoader'", loader.trace_id.as_ref().unwrap());
            assert!(
                jvm.read("trace.log").lines().any(|line| line.starts_with("Plain ") && line.contains(&id))
            );
        }
    }
}

#[test]
fn without_sets_the_overview_names_what_retains_the_most() {
    for jdk in jdks() {
        let mut jvm = start(jdk, &["bulk", "thread keeper"]);
        let retained = jvm.dump(&format!("<retained-objects>{ITEMS}</retained-objects>")).only().tally.bytes;
        assert_eq!(jvm.load("dump,retainers,out=all.json,out=all.txt"), 0);
        let overview = jvm.report("all.json").retainers.unwrap();
        let rows = overview.rows();
        let items: Vec<_> =
            rows.iter().map(|(_, row)| row).filter(|row| row.class == "Holders$Item").collect();
        assert_eq!(items.iter().map(|row| row.objects).collect::<Vec<_>>(), [100, 1]);
        assert_eq!(items.iter().map(|row| row.retained_bytes).sum::<u64>(), retained);
        assert_eq!((rows[0].1.class.as_str(), rows[1].1.field.as_deref()), ("Holders", Some("CACHE")));
        assert_eq!(
            (overview.tree[1].thread.as_deref(), overview.classes[0].name.as_str()),
            (Some("keeper"), "byte[]")
        );
        assert!(jvm.read("all.txt").contains("└ […]  100 × Holders$Item"));
        jvm.finish();
    }
}
