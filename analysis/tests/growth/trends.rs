//! Which series keep growing.

use heapsets_analysis::growth::History;
use heapsets_formats::report::Trend::{self, Irregular, Levelling, Rising, Unknown};
use heapsets_formats::report::{HolderNode, Holders};

use crate::fixture::at;

/// One static list with this many entries of 64 bytes each.
pub fn one_list(entries: u64) -> Holders {
    let names =
        ["", "class", "static-field", "element", "shop.Shop", "LOG", "java.util.ArrayList", "shop.Event"];
    let held = HolderNode { instances: 1, objects: entries, bytes: 64 * entries, ..HolderNode::default() };
    let nodes = vec![
        HolderNode::default(),
        HolderNode { kind: 1, class: 4, marks: HolderNode::IS_CLASS, ..held },
        HolderNode {
            parent: 1,
            kind: 2,
            owner: 4,
            name: 5,
            class: 6,
            marks: HolderNode::IS_CONTAINER,
            entries,
            ..held
        },
        HolderNode { parent: 2, kind: 3, class: 7, instances: entries, ..held },
    ];
    Holders { names: names.map(str::to_owned).into(), nodes, ..Holders::default() }
}

fn trend_at(seconds: impl IntoIterator<Item = u64>, series: &[u64]) -> Option<Trend> {
    let mut history = History::new(series.len());
    seconds.into_iter().zip(series).for_each(|(time, &entries)| history.add(at(time), &one_list(entries)));
    let growth = history.growth();
    assert!(growth.len() <= 1 && growth.iter().all(|entry| entry.steady == (entry.trend == Rising)));
    growth.first().map(|entry| entry.trend)
}

fn trend(series: &[u64]) -> Option<Trend> {
    trend_at((0..).step_by(60), series)
}

/// The same numbers in each run, from 0 to `range`.
fn noise(seed: u64, range: u64) -> impl Iterator<Item = u64> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(seed), next).skip(1).map(move |state| (state >> 33) % (range + 1))
}

#[test]
fn leaks_rise() {
    for series in [
        &[0, 4, 8, 12][..],
        &[0, 20, 40],
        &[1_000_000, 1_000_030, 1_000_150, 1_000_200],
        &[100, 200, 270, 330],
        &[1_000_000, 1_000_020, 1_000_040, 1_000_060],
        &[0, 5000, 5100, 5200],
        &[0, 100, 100, 200],
        &[0, 0, 100, 100, 200, 200],
        &[10, 10, 10, 30, 30, 30, 50, 50],
        &[50, 50, 50, 50, 150, 250],
        &[100, 300, 290, 500, 700],
    ] {
        assert_eq!(trend(series), Some(Rising), "{series:?}");
    }
}

#[test]
fn pools_and_warm_ups_level_off() {
    for series in [
        &[0, 1000, 1000][..],
        &[0, 1000, 1100],
        &[100, 200, 300, 300],
        &[100, 200, 300, 301],
        &[0, 1000, 1500, 1750],
        &[0, 3000, 3003, 3010],
        &[0, 1000, 1500, 1750, 1875, 1937, 1970, 1985],
        &[0, 200, 400, 600, 800, 1000, 1000, 1000, 1000, 1000],
    ] {
        assert_eq!(trend(series), Some(Levelling), "{series:?}");
    }
}

#[test]
fn one_step_or_a_fall_is_irregular() {
    for series in
        [&[0, 0, 900, 900][..], &[0, 0, 0, 900], &[100, 900, 200, 800], &[0, 500, 0, 500, 0, 500, 0, 500]]
    {
        assert_eq!(trend(series), Some(Irregular), "{series:?}");
    }
}

#[test]
fn small_changes_are_not_listed() {
    for series in [
        &[1, 2, 3, 4][..],
        &[100_000, 100_004, 100_019, 100_030],
        &[2078, 2086, 2094, 2099, 2104, 2108],
        &[0, 0, 0, 14, 28],
        &[77, 84, 84, 87, 90, 90],
        &[900, 500, 100],
    ] {
        assert_eq!(trend(series), None, "{series:?}");
    }
}

#[test]
fn two_captures_cannot_tell() {
    assert_eq!(trend(&[0, 100]), Some(Unknown));
}

#[test]
fn captures_that_come_ever_sooner_are_judged_by_the_clock() {
    let series = [0, 3600, 4200, 4260];
    assert_eq!((trend(&series), trend_at(series, &series)), (Some(Levelling), Some(Rising)));
}

#[test]
fn a_long_series_shows_a_leak_under_noise_and_none_in_the_noise_alone() {
    for seed in 0..50 {
        let series = |rate: u64| {
            Vec::from_iter((0..60).zip(noise(seed, 300)).map(|(at, noise)| 1000 + rate * at + noise))
        };
        assert_eq!(trend(&series(30)), Some(Rising), "{:?}", series(30));
        assert_ne!(trend(&series(0)), Some(Rising), "{:?}", series(0));
    }
}

#[test]
fn a_leak_that_starts_late_in_a_long_series_rises() {
    assert_eq!(trend(&Vec::from_iter((0..100_u64).map(|at| 50 + 20 * at.saturating_sub(93)))), Some(Rising));
}
