use heapsets_formats::report::{Part, Path, Report, Retainer, Retainers, SetReport, Tally, Verdict};

use super::*;

/// Every object in these tests has ten bytes.
fn tally(objects: u64) -> Tally {
    Tally { objects, bytes: objects * 10 }
}

fn parts(entries: &[(&str, u64)]) -> Vec<Part> {
    entries.iter().map(|&(name, objects)| Part { name: name.to_owned(), tally: tally(objects) }).collect()
}

/// A set that has a class and a path for each entry. The entry's name is also the path's signature.
fn set(name: &str, entries: &[(&str, u64)]) -> SetReport {
    let path = |part: Part| Path { signature: part.name, tally: part.tally, ..Path::default() };
    SetReport {
        name: name.to_owned(),
        tally: tally(entries.iter().map(|(_, objects)| objects).sum()),
        verdict: Verdict::Pass,
        classes: parts(entries),
        paths: parts(entries).into_iter().map(path).collect(),
        ..SetReport::default()
    }
}

fn report(sets: impl Into<Vec<SetReport>>) -> Report {
    Report { live: Some(tally(100)), sets: sets.into(), ..Report::default() }
}

/// Writes a change of objects as `name 1→2`, with `?` for an unknown figure.
fn line(name: &str, tally: Pair<Tally>) -> String {
    let show = |tally: Option<Tally>| tally.map_or("?".to_owned(), |tally| tally.objects.to_string());
    format!("{name} {}→{}", show(tally.before), show(tally.after))
}

fn lines(changes: &[Change<'_>]) -> Vec<String> {
    changes.iter().map(|change| line(change.name, change.tally)).collect()
}

fn path_lines(before: SetReport, after: SetReport) -> Vec<String> {
    let (before, after) = (report([before]), report([after]));
    let difference = Difference::new(&before, &after);
    difference.sets[0].paths.iter().map(|change| line(change.signature, change.tally)).collect()
}

#[test]
fn only_classes_that_differ_are_listed_with_the_largest_growth_first() {
    let before = report([set("s", &[("Gone", 5), ("Same", 1), ("Grown", 2)])]);
    let after = report([set("s", &[("New", 3), ("Same", 1), ("Grown", 9)])]);
    let difference = Difference::new(&before, &after);
    assert_eq!(lines(&difference.sets[0].classes), ["Grown 2→9", "New 0→3", "Gone 5→0"]);
}

#[test]
fn classes_of_one_name_are_added_up() {
    let (before, after) = (report([set("s", &[("A", 2)])]), report([set("s", &[("A", 2), ("A", 3)])]));
    assert_eq!(lines(&Difference::new(&before, &after).sets[0].classes), ["A 2→5"]);
}

#[test]
fn sets_follow_the_later_report_and_a_missing_set_has_no_figures() {
    let before = report([set("old", &[("A", 1)]), set("kept", &[])]);
    let after = report([set("new", &[("A", 2)]), set("kept", &[])]);
    let sets = Difference::new(&before, &after).sets;
    let members: Vec<_> = sets.iter().map(|set| line(set.name, set.members)).collect();
    assert_eq!(members, ["new ?→2", "kept 0→0", "old 1→?"]);
    assert_eq!(sets[0].verdict, Pair { before: None, after: Some(Verdict::Pass) });
    assert!(sets.iter().all(|set| set.classes.is_empty() && set.paths.is_empty()));
}

#[test]
fn a_path_that_is_not_listed_is_zero_only_if_the_list_is_complete() {
    let (earlier, later) = (|| set("s", &[("a", 1)]), || set("s", &[("b", 2)]));
    assert_eq!(path_lines(earlier(), later()), ["b 0→2", "a 1→0"]);
    assert_eq!(path_lines(SetReport { more_paths: 3, ..earlier() }, later()), ["b ?→2", "a 1→0"]);
    assert_eq!(path_lines(SetReport { paths: Vec::new(), ..earlier() }, later()), ["b ?→2"]);
    assert_eq!(path_lines(set("s", &[]), later()), ["b 0→2"]);
}

#[test]
fn a_changed_path_is_taken_from_the_later_report() {
    let (before, after) = (report([set("s", &[("a", 1)])]), report([set("s", &[("a", 2)])]));
    assert_eq!(Difference::new(&before, &after).sets[0].paths[0].path, &after.sets[0].paths[0]);
}

#[test]
fn an_inconclusive_set_has_figures_unless_its_capture_was_abandoned() {
    let before = report([set("s", &[("A", 4)])]);
    let inconclusive = report([SetReport { verdict: Verdict::Inconclusive, ..set("s", &[]) }]);
    assert_eq!(lines(&Difference::new(&before, &inconclusive).sets[0].classes), ["A 4→0"]);

    let abandoned = Report { live: None, ..inconclusive };
    let difference = Difference::new(&before, &abandoned);
    let set = &difference.sets[0];
    assert_eq!([line("live", difference.live), line("s", set.members)], ["live 100→?", "s 4→?"]);
    assert_eq!((set.verdict.after, set.retained_bytes.after), (Some(Verdict::Inconclusive), None));
    assert!(set.classes.is_empty() && set.paths.is_empty());
}

#[test]
fn overviews_list_only_the_largest_entries_and_are_compared_only_if_both_reports_have_one() {
    let with_overview = |entries: &[(&str, u64)]| {
        let retainer = |part: Part| Retainer {
            class: part.name,
            objects: 1,
            retained_bytes: part.tally.bytes,
            ..Retainer::default()
        };
        let tree = parts(entries).into_iter().map(retainer).collect();
        let overview = Retainers { classes: parts(entries), tree, ..Retainers::default() };
        Report { retainers: Some(overview), ..report([]) }
    };
    let (before, after) = (with_overview(&[("A", 1), ("B", 2)]), with_overview(&[("A", 9), ("C", 3)]));
    let difference = Difference::new(&before, &after);
    assert_eq!(lines(&difference.classes), ["A 1→9", "C ?→3", "B 2→?"]);
    assert_eq!(lines(&difference.retainers), ["A 1→1", "C ?→1", "B 1→?"]);
    assert_eq!(difference.retainers[0].tally.map(|tally| tally.bytes).zip(), Some((10, 90)));

    let without_overview = report([]);
    let difference = Difference::new(&without_overview, &after);
    assert!(difference.classes.is_empty() && difference.retainers.is_empty());
}
