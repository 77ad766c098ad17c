//! Budgets, blind spots and warnings.

use heapsets_engine::Diagnostic;
use heapsets_engine::evaluate::Verdict;
use heapsets_engine::heap::{BlindSpot, Snapshot, SnapshotBuilder};

use crate::model::*;

/// One strong leaf behind an array, one weak and one unreachable.
fn builder() -> SnapshotBuilder {
    let edges = [(0, DATA, 1), (1, SLOT, 2), (0, NEXT, 3), (3, WEAK, 4)];
    Model::new(&[BASE, ARRAY, LEAF, REF, LEAF, LEAF], &edges).builder()
}

fn heap() -> Snapshot {
    builder().build().unwrap()
}

fn verdict(heap: &Snapshot, budget: &str, expression: &str) -> Verdict {
    summarize(heap, &format!("<set name='s' {budget}>{expression}</set>")).verdict
}

const LEAVES: &str = "<objects class='a.Base.Leaf'/>";

#[test]
fn budgets_count_strong_members_up_to_the_limit() {
    for (name, figure) in [("max-objects", 1), ("max-bytes", size_of(2)), ("max-retained-bytes", size_of(2))]
    {
        assert_eq!(verdict(&heap(), &format!("{name}='{figure}'"), LEAVES), Verdict::Pass);
        assert_eq!(verdict(&heap(), &format!("{name}='{}'", figure - 1), LEAVES), Verdict::Fail);
    }
    assert_eq!(verdict(&heap(), "", LEAVES), Verdict::None);
}

#[test]
fn a_set_that_names_another_scope_counts_it() {
    for scope in ["<weak-soft-reachable/>", "<unreachable/>", "<not><strong-reachable/></not>"] {
        assert_eq!(
            verdict(&heap(), "max-objects='0'", &format!("<and>{LEAVES}{scope}</and>")),
            Verdict::Fail
        );
    }
}

#[test]
fn what_the_capture_cannot_see_never_passes() {
    let inconclusive = |heap: &Snapshot, expression: &str| {
        matches!(verdict(heap, "max-objects='9'", expression), Verdict::Inconclusive(_))
    };
    let dead_leaves = format!("<and>{LEAVES}<unreachable/></and>");
    let hidden = SnapshotBuilder { blind_spots: vec![BlindSpot::Garbage], ..builder() }.build().unwrap();
    assert!(inconclusive(&hidden, &dead_leaves) && !inconclusive(&hidden, "<not><unreachable/></not>"));
    let fillers =
        SnapshotBuilder { blind_spots: vec![BlindSpot::GarbageOf(vec![INTS])], ..builder() }.build().unwrap();
    assert!(inconclusive(&fillers, "<unreachable/>") && !inconclusive(&fillers, &dead_leaves));

    let mut untracked = builder();
    untracked.generations.untracked.extend([ARRAY as usize]);
    let untracked = untracked.build().unwrap();
    assert!(inconclusive(&untracked, "<generation name='*'/>"));
    assert!(!inconclusive(&untracked, &format!("<and>{LEAVES}<generation name='*'/></and>")));
}

#[test]
fn names_that_match_nothing_get_the_nearest() {
    let warnings = |xml: &str| summarize(&heap(), xml).warnings;
    for (pattern, meant) in [("a.Bsae", "a.Base"), ("java.lnag.*", "java.lang.*")] {
        let expected = Diagnostic::UnmatchedClass { pattern: pattern.into(), suggestion: Some(meant.into()) };
        assert_eq!(warnings(&format!("<objects class='{pattern}'/>")), [expected]);
    }
    let expected = Diagnostic::UnmatchedGeneration { pattern: "#4:*".into(), newest: "#3: warm".into() };
    assert_eq!(warnings("<generation name='#4:*'/>"), [expected]);
    assert_eq!(warnings("<set name='s' warnings='false'><objects class='a.Bsae'/></set>"), []);
    let through = |field: &str| {
        warnings(&format!(
            "<reachable-objects><from><roots/></from><object-filter>{LEAVES}</object-filter>
             <field-filter><class name='a.Base'><allowed field='{field}'/></class></field-filter></reachable-objects>"
        ))
    };
    let (class, suggestion) = ("a.Base".to_owned(), Some("data".to_owned()));
    assert_eq!(through("dta"), [Diagnostic::UnmatchedFilterField { class, field: "dta".into(), suggestion }]);
    let (class, missing_classes) = ("a.Base".to_owned(), vec!["a.Base$Leaf[]".to_owned()]);
    assert_eq!(
        through("data"),
        [Diagnostic::FieldLeadsNowhere { class, field: "data".into(), missing_classes }]
    );
}
