//! Known leaks.

use heapsets_engine::Diagnostic;

use heapsets_engine::evaluate::Verdict;
use heapsets_engine::language::parse_known_leaks;

use crate::explanations::*;
use crate::model::summarize;

fn set(budget: &str, class: &str, field: &str) -> String {
    format!("<set name='s' {budget}><objects class='Leak'/><ignore class='{class}' field='{field}'/></set>")
}

/// The members that count, and those that are ignored.
fn count(heap: &str, class: &str, field: &str) -> (u64, u64) {
    let summary = summarize(&sketch(heap), &set("max-objects='0'", class, field));
    assert_eq!(summary.verdict == Verdict::Pass, summary.limits[0].found == 0);
    (summary.limits[0].found, summary.ignored[0].objects)
}

#[test]
fn a_member_behind_an_ignored_field_is_listed_and_does_not_count() {
    let heap = "@A known x:Object[] [] a:Leak \n x [] b:Leak \n @A real c:Leak";
    assert_eq!(count(heap, "A", "known"), (1, 2));
    let found = groups(&sketch(heap), &set("", "A", "known"));
    let found: Vec<_> = found.iter().map(|group| (group.tally.objects, group.path.ignored_by)).collect();
    assert_eq!(found, [(1, None), (2, Some(0))]);
}

#[test]
fn any_other_strong_path_counts_and_is_the_one_shown() {
    for (other, path) in
        [("@B far x:X y y:Y leak a", "1 far y leak"), ("local a", "1 local"), ("@A twin a", "1 twin")]
    {
        let heap = format!("@A known a:Leak \n {other}");
        assert_eq!(count(&heap, "A", "known"), (1, 0));
        assert_eq!(explain_set(&sketch(&heap), &set("", "A", "known")), [path]);
    }
    assert_eq!(count("@A known a:Leak \n @B weak ref:Ref ~ a", "A", "known"), (0, 1));
}

#[test]
fn a_rule_covers_the_field_of_its_own_class_only() {
    let heap =
        "@A x one:One<Base Base.cache a:Leak \n @A y two:Two<Base Base.cache b:Leak \n two cache c:Leak";
    assert_eq!([count(heap, "One", "cache"), count(heap, "Base", "cache")], [(2, 1), (1, 2)]);
    assert_eq!(count("@A known a:Leak \n @B known b:Leak", "A", "known"), (1, 1));
}

#[test]
fn what_a_real_leak_shares_with_a_known_one_counts() {
    let heap = sketch("@A known a:Leak data shared:Data \n a own own:Data \n @A real b:Leak data shared");
    assert_eq!(summarize(&heap, &set("max-retained-bytes='0'", "A", "known")).limits[0].found, 32);
}

#[test]
fn a_rule_that_matches_no_field_gets_a_warning() {
    let heap = sketch("@shop.Registry known a:Leak");
    let warnings = |class, field| summarize(&heap, &set("", class, field)).warnings;
    assert_eq!(warnings("shop.*", "known"), []);
    for (class, field, class_is_loaded, meant) in
        [("shop.Registry", "knwon", true, "known"), ("Registry", "known", false, "shop.Registry")]
    {
        let expected = Diagnostic::UnusedIgnore {
            class: class.into(),
            field: field.into(),
            class_is_loaded,
            suggestion: Some(meant.into()),
        };
        assert_eq!(warnings(class, field), [expected]);
    }
}

#[test]
fn a_star_names_several_fields() {
    assert_eq!(count("@tool.A one a:Leak \n @tool.B two b:Leak \n @C one c:Leak", "tool.*", "*"), (1, 2));
}

#[test]
fn an_expression_names_members_and_does_not_see_through_ignored_fields() {
    let heap = "@A cache x:Cache first a:Leak \n @A known a \n x second b:Leak \n @A real b";
    let set = "<set name='s' max-objects='0'><objects class='Leak'/><ignore class='A' field='known'/>
        <ignore reason='cached'><retained-objects><objects class='Cache'/></retained-objects></ignore></set>";
    let summary = summarize(&sketch(heap), set);
    assert_eq!((summary.limits[0].found, summary.ignored[0].objects, summary.ignored[1].objects), (1, 0, 1));
}

#[test]
fn a_file_of_known_leaks_has_rules_and_no_set_to_check() {
    let rules = "<sets><ignore class='A' field='f'/><ignore reason='r'><ref set='s'/></ignore>
        <set name='s' report='false'><roots/></set></sets>";
    assert_eq!(Vec::from_iter(parse_known_leaks(rules).unwrap().iter().map(|it| it.is_shared)), [true, true]);
    assert_eq!(parse_known_leaks("<sets/>"), Ok(Vec::new()));
    for (wrong, message) in [
        ("<sets><set name='s' max-objects='0'><roots/></set></sets>", "would never be checked"),
        ("<sets><ignore><roots/></ignore></sets>", "reason"),
        ("<ignore class='A' field='f'/>", "no file of known leaks"),
    ] {
        assert!(format!("{:?}", parse_known_leaks(wrong).unwrap_err()).contains(message), "{wrong}");
    }
}
