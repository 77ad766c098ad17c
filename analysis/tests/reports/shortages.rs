//! A refusal for lack of memory says how much would do.

use heapsets_analysis::Query;
use heapsets_analysis::memory::{self, MemoryLimit};
use heapsets_engine::language::parse_size;
use heapsets_formats::report::Code;
use heapsets_sketch::sketch;

use crate::fixture::*;

const MB: u64 = 1 << 20;

/// The size that comes right before `words` in a text.
fn size_before(words: &str, text: &str) -> Option<u64> {
    parse_size(text.split_once(words)?.0.rsplit([' ', '=']).next()?)
}

#[test]
fn the_value_that_a_warning_names_brings_back_what_was_left_out() {
    let links: String = (0..3000).map(|index| format!(" next link{index}:shop.Link")).collect();
    let (snapshot, sets) =
        (sketch(&format!("jni first:shop.Link{links}")), sets("<objects class='shop.Link'/>"));
    let warning = |max_memory, code| {
        let memory_limit = MemoryLimit::new(Some(max_memory), None);
        let report =
            findings(&snapshot, &Query { retainers: true, memory_limit, ..Query::new(&sets) }).report;
        report.diagnostics.into_iter().find(|it| it.code == code).map(|it| it.message)
    };
    for code in [Code::PathsLeftOut, Code::RetainersLeftOut] {
        let named = size_before(" would do", &warning(1000, code).unwrap()).unwrap();
        assert_eq!(warning(named, code), None);
        assert!(warning(named * 3 / 4, code).is_some(), "{named} is far more than is needed");
    }
}

#[test]
fn following_the_advice_is_enough_under_every_kind_of_limit() {
    let sizes = || (0..60).map(|power| 1.5_f64.powi(power) as u64).chain([990 << 10, MB, 100 * MB]);
    for need in sizes() {
        for free in sizes() {
            for max_memory in [None, Some(need / 2), Some(need), Some(u64::MAX)] {
                let Err(shortage) = MemoryLimit::new(max_memory, Some(free)).check(need) else { continue };
                let text = shortage.to_string();
                let more = size_before(" more for its container", &text);
                assert_eq!(more.is_some(), need > free, "{text}");
                let advised = size_before(" would do", &text).or(max_memory);
                assert_eq!(
                    MemoryLimit::new(advised, Some(free + more.unwrap_or(0))).check(need),
                    Ok(()),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn a_stopped_walk_gives_an_estimate_or_no_amount() {
    let shortage = MemoryLimit::new(None, Some(200 * MB)).check(101 * MB).unwrap_err();
    let remedies =
        [shortage.so_far(), shortage.about(150 * MB), shortage.about(1200 * MB), shortage.about(MB)]
            .map(|shortage| shortage.to_string().split_once("; ").unwrap().1.to_owned());
    assert_eq!(
        remedies,
        [
            "max-memory=SIZE allows more",
            "max-memory=160M would probably do",
            "max-memory=1300M would probably do, with 1100M more for its container (or twice as much for ulimit -v or -d)",
            "max-memory=220M would probably do, with 13M more for its container (or twice as much for ulimit -v or -d)",
        ]
    );
}

#[test]
fn the_estimate_is_near_the_need_of_a_map() {
    // With compressed references a node of a `HashMap` has 32 bytes, a `Long` 24, and a slot of the table 4.
    let (entries, entry_size) = (1000, 32 + 24 + 24 + 4);
    let entry = |it| format!("table [] node{it}:Node key key{it}:Long\nnode{it} value value{it}:Long\n");
    let snapshot = sketch(&format!("jni table:Node[]\n{}", (0..entries).map(entry).collect::<String>()));
    let need = memory::with_retainers(&snapshot.heap().graph);
    assert!((need..2 * need).contains(&memory::estimate(entries * entry_size)), "{need}");
}
