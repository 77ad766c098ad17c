//! `<where>`: which objects meet a condition, and which conditions are mistakes.

use heapsets_engine::Diagnostic;
use heapsets_sketch::sketch;

use crate::model::summarize;

const ENUMS: &str = "
    @State<java.lang.Enum OPEN open:State \n @State CLOSED closed:State$1<State \n @State DEFAULT open
    @State $VALUES values:State[] \n @State LOGGER logger:Logger
    @Thread$State<java.lang.Enum TERMINATED terminated:Thread$State";
const CLOSED_DOOR: &str = "@A door door:Door state closed";

#[derive(Debug, PartialEq)]
enum Outcome {
    Members(u64),
    Mistake(Diagnostic),
}
use Outcome::*;

fn outcome_of(heap: &str, xml: &str) -> Outcome {
    let summary = summarize(&sketch(&format!("{ENUMS} \n {heap}")), xml);
    match &summary.warnings[..] {
        [] => Members(summary.total.objects),
        [mistake] => Mistake(mistake.clone()),
        several => panic!("{several:?}"),
    }
}

/// The outcome for the instances of `Door`.
fn outcome(heap: &str, field: &str, comparison: &str) -> Outcome {
    outcome_of(heap, &format!("<objects class='Door'><where field='{field}' {comparison}/></objects>"))
}

fn no_constant(class: Option<&str>, constant: &str, suggestion: Option<&str>) -> Outcome {
    let [class, suggestion] = [class, suggestion].map(|name| name.map(str::to_owned));
    Mistake(Diagnostic::UnmatchedConstant { class, constant: constant.into(), suggestion })
}

fn no_field(class: &str, field: &str, suggestion: &str) -> Outcome {
    let suggestion = Some(suggestion.into());
    Mistake(Diagnostic::UnmatchedConditionField { class: class.into(), field: field.into(), suggestion })
}

fn wrong_type(field: &str, is_primitive: bool) -> Outcome {
    Mistake(Diagnostic::WrongValueType { field: field.into(), is_primitive })
}

#[test]
fn a_leak_is_found_or_else_the_typo_is() {
    let state = |constant| outcome(CLOSED_DOOR, "state", &format!("equals='{constant}'"));
    assert_eq!(state("CLOSED"), Members(1));
    assert_eq!(outcome(CLOSED_DOOR, "stat", "equals='CLOSED'"), no_field("Door", "stat", "state"));
    assert_eq!(state("TERMINATED"), no_constant(Some("State"), "TERMINATED", None));
    assert_eq!(state("CLOSD"), no_constant(Some("State"), "CLOSD", Some("CLOSED")));
    assert_eq!(state("closed"), no_constant(Some("State"), "closed", Some("CLOSED")));
}

#[test]
fn only_constants_are_accepted_or_suggested() {
    for name in ["VALUES", "$VALUES", "LOGGER", "LOGGR"] {
        let found = outcome(CLOSED_DOOR, "state", &format!("equals='{name}'"));
        assert_eq!(found, no_constant(Some("State"), name, None));
    }
    assert_eq!(outcome("@A door door:Door state open", "state", "equals='DEFAULT'"), Members(1));
}

#[test]
fn references_are_compared_with_constants_and_null() {
    let heap =
        "@A a a:Door state open \n @A b b:Door state closed \n @A c c:Door state closed \n @A d d:Door";
    for (comparison, members) in [
        ("equals='OPEN'", 1),
        ("not-equals='OPEN'", 3),
        ("equals='null'", 1),
        ("not-equals='null'", 3),
        ("equals='NULL'", 1),
    ] {
        assert_eq!(outcome(heap, "state", comparison), Members(members), "{comparison}");
    }
}

#[test]
fn primitives_are_compared_at_their_own_precision() {
    let heap = "@A a a:Door width =1 \n @A b b:Door width =5 \n @A c c:Door width =0.1";
    for (comparison, members) in [
        ("equals='5'", 1),
        ("not-equals='5'", 2),
        ("equals='true'", 1),
        ("equals='TRUE'", 1),
        ("equals='0.1'", 1),
        ("at-least='1'", 2),
        ("at-least='0.5' at-most='4'", 1),
    ] {
        assert_eq!(outcome(heap, "width", comparison), Members(members), "{comparison}");
    }
}

#[test]
fn a_path_leads_through_other_objects_and_ends_at_a_null() {
    let heap =
        "@A a a:Door lock x:Lock turns =2 \n x state open \n @A b b:Door lock y:Lock turns =3 \n @A c c:Door";
    assert_eq!(outcome(heap, "lock.turns", "equals='2'"), Members(1));
    assert_eq!(outcome(heap, "lock.turns", "not-equals='2'"), Members(1));
    assert_eq!(outcome(heap, "lock.state", "equals='OPEN'"), Members(1));
    assert_eq!(outcome(heap, "lock.state", "equals='null'"), Members(1));
    assert_eq!(outcome(heap, "lock.turn", "equals='2'"), no_field("Lock", "turn", "turns"));
}

#[test]
fn a_value_of_the_wrong_type_is_a_mistake() {
    let heap = "@A a a:Door width =1 \n a count boxed:Integer value =1";
    assert_eq!(outcome(heap, "count", "equals='1'"), wrong_type("count", false));
    assert_eq!(outcome(heap, "width", "equals='null'"), wrong_type("width", true));
    assert_eq!(outcome(heap, "width", "equals='OPEN'"), wrong_type("width", true));
    assert_eq!(outcome(heap, "width.value", "equals='1'"), wrong_type("width", true));
}

#[test]
fn a_wrapper_or_a_string_is_never_a_constant() {
    for wrapper in ["java.util.concurrent.atomic.AtomicReference", "java.util.Optional"] {
        let heap = format!("@A a a:Door state wrapper:{wrapper} value closed \n @A b b:Door state null");
        assert_eq!(outcome(&heap, "state", "equals='CLOSED'"), wrong_type("state", false));
        assert_eq!(outcome(&heap, "state.value", "equals='CLOSED'"), Members(1));
    }
    let text = outcome("@A a a:Door state text:java.lang.String", "state", "equals='CLOSED'");
    assert_eq!(text, no_constant(Some("java.lang.String"), "CLOSED", None));
}

#[test]
fn of_two_fields_with_one_name_the_named_class_decides() {
    let heap = "@A a a:Gate<Door Door.width =1 \n a width =2 \n a Door.state open \n a state closed";
    let of = |class: &str, condition: &str| {
        outcome_of(heap, &format!("<objects class='{class}'><where {condition}/></objects>"))
    };
    for (of_door, of_gate) in [
        ("field='width' equals='1'", "field='width' equals='2'"),
        ("field='state' equals='OPEN'", "field='state' equals='CLOSED'"),
    ] {
        assert_eq!([of("Door", of_door), of("Door", of_gate)], [Members(1), Members(0)]);
        assert_eq!([of("Gate", of_door), of("Gate", of_gate)], [Members(0), Members(1)]);
    }
}

#[test]
fn a_field_that_only_a_subclass_has_is_no_mistake() {
    let base = "@A a a:Door \n @A b b:Gate<Door";
    assert_eq!(outcome(&format!("{base} state open"), "state", "equals='OPEN'"), Members(1));
    assert_eq!(outcome(&format!("{base} state null"), "state", "equals='OPEN'"), Members(0));
    let misspelt = outcome(&format!("{base} state open"), "state", "equals='OPN'");
    assert_eq!(misspelt, no_constant(Some("State"), "OPN", Some("OPEN")));
}

#[test]
fn a_constant_of_an_enum_that_is_not_initialised_is_no_mistake() {
    let color = "@Color<java.lang.Enum RED null \n @Color $VALUES null";
    for (door, of_no_constant) in [
        ("@A a a:Door color null", Mistake(Diagnostic::UnloadedConstant { constant: "$VALUES".into() })),
        ("@A a a:Door color custom:Paint", no_constant(None, "$VALUES", None)),
    ] {
        let heap = format!("{color} \n {door}");
        assert_eq!(outcome(&heap, "color", "equals='RED'"), Members(0));
        assert_eq!(outcome(&heap, "color", "equals='$VALUES'"), of_no_constant);
    }
    let of_other_enum = outcome(&format!("{color} \n {CLOSED_DOOR}"), "state", "equals='RED'");
    assert_eq!(of_other_enum, no_constant(Some("State"), "RED", None));
}

#[test]
fn where_all_fields_are_null_a_constant_of_any_enum_will_do() {
    let heap = "@A a a:Door state null";
    assert_eq!(outcome(heap, "state", "equals='OPEN'"), Members(0));
    assert_eq!(outcome(heap, "state", "not-equals='OPEN'"), Members(1));
    assert_eq!(outcome(heap, "state", "equals='nul'"), no_constant(None, "nul", Some("null")));
    let unloaded = Diagnostic::UnloadedConstant { constant: "TIMED_OUT".into() };
    assert_eq!(outcome(heap, "state", "equals='TIMED_OUT'"), Mistake(unloaded));
    let later_value = outcome(&format!("{heap} \n {CLOSED_DOOR}"), "state", "equals='TERMINATED'");
    assert_eq!(later_value, no_constant(Some("State"), "TERMINATED", None));
}

#[test]
fn a_later_mistake_goes_unreported_only_if_it_cannot_change_the_result() {
    let with = |first: &str, second: &str| {
        let conditions = format!("<where field='state' {first}/><where field='state' {second}/>");
        outcome_of(CLOSED_DOOR, &format!("<objects class='Door'>{conditions}</objects>"))
    };
    assert_eq!(with("equals='null'", "equals='CLOSD'"), Members(0));
    assert_eq!(with("equals='null'", "equals='CLOSED'"), Members(0));
    assert_eq!(
        with("not-equals='null'", "equals='CLOSD'"),
        no_constant(Some("State"), "CLOSD", Some("CLOSED"))
    );
}
