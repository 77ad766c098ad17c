//! Budgets, blind spots and warnings.

use heapsets_engine::heap::{GarbageView, Heap};
use heapsets_engine::summary::Verdict;

use crate::model::*;

/// One strong leaf behind an array, one weak and one unreachable.
fn heap() -> Heap {
    let edges = [(0, DATA, 1), (1, SLOT, 2), (0, NEXT, 3), (3, WEAK, 4)];
    Model::new(&[BASE, ARRAY, LEAF, REF, LEAF, LEAF], &edges).heap()
}

fn verdict(heap: &Heap, budget: &str, expression: &str) -> Verdict {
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
    let inconclusive = |heap: &Heap, expression: &str| {
        matches!(verdict(heap, "max-objects='9'", expression), Verdict::Inconclusive(_))
    };
    let dead_leaves = format!("<and>{LEAVES}<unreachable/></and>");
    let hidden = Heap { garbage: GarbageView::Hidden, ..heap() };
    assert!(inconclusive(&hidden, &dead_leaves) && !inconclusive(&hidden, "<not><unreachable/></not>"));
    let fillers = Heap { garbage: GarbageView::Without(vec![INTS]), ..heap() };
    assert!(inconclusive(&fillers, "<unreachable/>") && !inconclusive(&fillers, &dead_leaves));

    let mut untracked = heap();
    untracked.generations.untracked.extend([ARRAY as usize]);
    assert!(inconclusive(&untracked, "<generation name='*'/>"));
    assert!(!inconclusive(&untracked, &format!("<and>{LEAVES}<generation name='*'/></and>")));
}

#[test]
fn names_that_match_nothing_get_the_nearest() {
    let warnings = |xml: &str| summarize(&heap(), xml).warnings.join("\n");
    assert_eq!(
        warnings("<objects class='a.Bsae'/>"),
        r#"no loaded class matches "a.Bsae"; did you mean "a.Base"?"#
    );
    assert!(warnings("<objects class='java.lnag.*'/>").ends_with(r#""java.lang.*"?"#));
    assert!(warnings("<generation name='#4:*'/>").contains("#3: warm"));
    assert_eq!(warnings("<set name='s' warnings='false'><objects class='a.Bsae'/></set>"), "");
    let through = |field: &str| {
        warnings(&format!(
            "<reachable-objects><from><roots/></from><object-filter>{LEAVES}</object-filter>
             <field-filter><class name='a.Base'><allowed field='{field}'/></class></field-filter></reachable-objects>"
        ))
    };
    assert!(through("dta").ends_with(r#"did you mean "data"?"#));
    assert!(
        through("data").contains(r#"add <objects class="a.Base$Leaf[]" subclasses="false"/> to the filter"#)
    );
}
