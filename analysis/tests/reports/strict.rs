//! The `strict` option.

use heapsets_analysis::{abandoned, strict};
use heapsets_engine::heap::{BlindSpot, SnapshotBuilder};
use heapsets_formats::report::{Report, Severity, Verdict};
use heapsets_sketch::{Sketch, sketch};

use crate::diagnostics::DOORS;
use crate::fixture::*;

const BUDGET: &str = "max-objects='0'";
const UNLOADED: &str = "<objects class='shop.Gate'/>";
const MISSPELT: &str = "<objects class='shop.Door'><where field='state' equals='CLOSD'/></objects>";

fn report_of(attributes: &str, expression: &str) -> Report {
    report(&sketch(DOORS), &format!("<set name='s' {attributes}>{expression}</set>"))
}

/// Applies `strict`, and returns the verdict of the first set.
fn judge(report: &mut Report, classes_exist: bool) -> Verdict {
    strict::apply(report, |_| classes_exist);
    let set = &report.sets[0];
    assert_eq!(set.reason.is_some(), set.verdict == Verdict::Inconclusive);
    set.verdict
}

#[test]
fn each_kind_of_mistake_makes_a_passing_set_inconclusive() {
    for (expression, words) in [
        (UNLOADED, "the class \"shop.Gate\""),
        (MISSPELT, "the constant \"CLOSD\""),
        (&MISSPELT.replace("state", "stat"), "the field \"stat\" matches"),
        (&MISSPELT.replace("CLOSD", "1"), "the field \"state\" is compared"),
        ("<generation name='#2*'/>", "the generation \"#2*\""),
    ] {
        let mut report = report_of(BUDGET, expression);
        assert_eq!(report.sets[0].verdict, Verdict::Pass);
        assert_eq!(judge(&mut report, false), Verdict::Inconclusive);
        assert_eq!(report.diagnostics[0].severity, Severity::Error);
        assert!(report.sets[0].reason.as_ref().unwrap().starts_with(words), "{:?}", report.sets[0].reason);
    }
}

#[test]
fn other_sets_stay_as_they_are() {
    let unused_ignore = "<objects class='shop.Door'/><ignore class='shop.Gate' field='all'/>";
    let without_figures =
        abandoned(&origin(), &[], &sets(&format!("<set name='s' {BUDGET}>{UNLOADED}</set>")), "why");
    for before in [
        report_of("", MISSPELT),
        report_of("max-objects='0' warnings='false'", MISSPELT),
        report_of("max-objects='1'", unused_ignore),
        without_figures,
    ] {
        let mut after = before.clone();
        judge(&mut after, false);
        assert_eq!(after, before);
    }
}

#[test]
fn a_mistake_counts_only_for_its_own_set() {
    let good = "<set name='good' max-objects='1'><objects class='shop.Door'/></set>";
    let mut report =
        report(&sketch(DOORS), &format!("<sets>{good}<set name='bad' {BUDGET}>{MISSPELT}</set></sets>"));
    assert_eq!(judge(&mut report, false), Verdict::Pass);
    assert_eq!(report.sets[1].verdict, Verdict::Inconclusive);
}

#[test]
fn a_set_that_is_over_its_budget_still_fails() {
    let mut report = report_of(BUDGET, &format!("<or><objects class='shop.Door'/>{UNLOADED}</or>"));
    assert_eq!([judge(&mut report, false), judge(&mut report, true)], [Verdict::Fail; 2]);
}

#[test]
fn better_knowledge_of_the_class_path_restores_the_report() {
    let original = report_of(BUDGET, UNLOADED);
    let mut report = original.clone();
    assert_eq!([judge(&mut report, false), judge(&mut report, false)], [Verdict::Inconclusive; 2]);
    strict::apply(&mut report, |pattern| pattern == "shop.Gate");
    assert_eq!(report, original);
    assert_eq!(judge(&mut report, false), Verdict::Inconclusive);
}

#[test]
fn better_knowledge_does_not_excuse_another_mistake() {
    let mut report = report_of(BUDGET, &format!("<or>{UNLOADED}{MISSPELT}</or>"));
    assert_eq!([judge(&mut report, false), judge(&mut report, true)], [Verdict::Inconclusive; 2]);
    assert!(report.sets[0].reason.as_ref().unwrap().contains("CLOSD"));
}

#[test]
fn a_set_that_is_inconclusive_for_another_reason_never_passes() {
    let builder = SnapshotBuilder { blind_spots: vec![BlindSpot::Garbage], ..Sketch::new(DOORS).builder() };
    let set = format!("<set name='s' {BUDGET}><or><unreachable/>{UNLOADED}</or></set>");
    let mut report = report(&builder.build().unwrap(), &set);
    let reason = report.sets[0].reason.clone();
    assert_eq!([judge(&mut report, false), judge(&mut report, true)], [Verdict::Inconclusive; 2]);
    assert_eq!(report.sets[0].reason, reason);

    // The report of an earlier release has the verdict, and no diagnostics.
    report.diagnostics.clear();
    assert_eq!(judge(&mut report, true), Verdict::Inconclusive);
}
