//! The program `GrowingCollections`, which has seven leaks at once, and three things that only look like leaks.

use std::sync::LazyLock;

use heapsets_formats::report::Growth;
use heapsets_java_tests::*;

use crate::series::{Findings, Series, gains, has_field};

const PER_ROUND: i64 = 50;

/// What one JDK's leaking run gives.
struct Run {
    four_captures: Findings,
    six_captures: Findings,
}

static LEAKING: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let run = |series: Series| Run { four_captures: series.diff(4), six_captures: series.diff(6) };
    jdks().iter().map(|jdk| run(Series::of_rounds(jdk.launch("Growing collections leaking"), 6))).collect()
});

/// Checks that four captures give one steady entry for a field of the program, and returns it for each JDK.
#[track_caller]
fn steady_through(field: &str) -> Vec<&'static Growth> {
    let field = format!("GrowingCollections.{field}");
    let entries: Vec<_> = LEAKING.iter().map(|run| run.four_captures.through(&field)).collect();
    assert!(entries.iter().all(|entry| entry.steady));
    entries
}

#[test]
fn a_librarys_own_circular_list_is_one_short_entry() {
    for entry in steady_through("handlers") {
        assert_eq!(gains(&entry.entries), [PER_ROUND; 3]);
        // Each node has a payload with an array.
        assert_eq!(gains(&entry.objects), [3 * PER_ROUND; 3]);
        assert!(entry.path.steps.len() <= 6);
    }
}

#[test]
fn a_librarys_own_map_is_one_short_entry() {
    for entry in steady_through("scripts") {
        assert_eq!(gains(&entry.entries), [PER_ROUND; 3]);
        assert!(entry.path.steps.len() <= 7);
    }
}

#[test]
fn a_librarys_own_structure_is_named_after_its_holder_or_a_part_of_it() {
    for entry in [steady_through("handlers"), steady_through("scripts")].concat() {
        assert!(entry.holder.starts_with("GrowingCollections"), "{}", entry.holder);
    }
}

#[test]
fn objects_in_two_collections_are_one_entry_that_names_both() {
    let holders = ["GrowingCollections.loggers", "GrowingCollections$Logger.children"];
    for Run { four_captures, .. } in LEAKING.iter() {
        let entry =
            four_captures.only("loggers", |entry| holders.iter().any(|it| has_field(&entry.path, it)));
        let paths = || entry.path.other_holders.iter().chain([&entry.path]);
        assert!(entry.steady && holders.iter().all(|holder| paths().any(|path| has_field(path, holder))));
    }
}

#[test]
fn a_sublist_stays_visible_in_the_path() {
    for entry in steady_through("traces") {
        assert!(entry.path.steps.iter().any(|step| step.class == "java.util.ArrayList$SubList"));
        assert!(gains(&entry.objects).iter().all(|&gain| gain > 2 * PER_ROUND));
    }
}

#[test]
fn a_class_loaders_locks_are_found() {
    for Run { four_captures, .. } in LEAKING.iter() {
        let is_lock_map = |entry: &Growth| entry.holder == "java.lang.ClassLoader.parallelLockMap";
        let entry = four_captures.only("the locks", is_lock_map);
        assert_eq!((entry.steady, gains(&entry.entries)), (true, vec![PER_ROUND; 3]));
    }
}

#[test]
fn the_same_listener_again_and_again_is_growth_without_a_new_object() {
    for entry in steady_through("listeners") {
        assert_eq!(entry.holder, "GrowingCollections.listeners");
        assert_eq!((&entry.entries[..], gains(&entry.bytes)), (&[50, 100, 150, 200][..], vec![0; 3]));
    }
}

#[test]
fn a_leak_in_bursts_is_steady() {
    for Run { six_captures, .. } in LEAKING.iter() {
        let entry = six_captures.through("GrowingCollections.reports");
        assert_eq!((entry.steady, &entry.entries[..]), (true, &[0, 50, 50, 100, 100, 150][..]));
    }
}

#[test]
fn the_seven_leaks_come_first_and_nothing_else_is_steady() {
    for Run { six_captures, .. } in LEAKING.iter() {
        assert_eq!(six_captures.steady().len(), 7);
        assert!(six_captures.growth[..7].iter().all(|entry| entry.steady));
    }
}

#[test]
fn a_cache_that_turns_over_a_filled_pool_and_objects_that_move_are_not_steady() {
    for jdk in jdks() {
        let series = Series::of_rounds(jdk.launch("Growing collections fixed"), 6);
        for captures in 4..=6 {
            assert_eq!(series.diff(captures).steady(), [""; 0], "{captures} captures");
        }
    }
}
