//! Set files, right and wrong.

use heapsets_engine::language::{Budget, parse};

/// Each problem is the text that it points at, and a part of its message or help.
#[track_caller]
fn check(xml: &str, expected: &[(&str, &str)]) {
    let problems = parse(xml, "set").unwrap_err();
    assert_eq!(problems.len(), expected.len(), "{problems:#?}");
    for (problem, (text, words)) in problems.iter().zip(expected) {
        assert_eq!(&xml[problem.span.0..problem.span.1], *text, "{problem:?}");
        assert!(problem.message.contains(words) || problem.help.contains(words), "{problem:?}");
    }
}

#[test]
fn all_problems_come_at_once_with_the_nearest_name() {
    check(
        r#"<sets>
             <set name="a" max-object="0" max-bytes="lots"><objcts class="A"/></set>
             <set name="b"><and><objects class="A" subclasses="yes"/></and></set>
             <set name="b"><ref set="c"/></set>
           </sets>"#,
        &[
            ("max-object", "`max-objects`"),
            ("lots", "K, M or G"),
            ("objcts", "`objects`"),
            ("and", "at least two"),
            ("yes", "`true` or `false`"),
            ("b", "already a set"),
            ("c", "no set called `c`"),
        ],
    );
}

#[test]
fn each_mistake_is_named() {
    check("", &[("", "declares no set")]);
    check("<sets/>", &[("sets", "no set here")]);
    check("<roots/><roots/>", &[("roots", "only one outermost")]);
    check("<not><roots/><roots/></not>", &[("not", "exactly one set, not 2")]);
    check("<objects/>", &[("objects", "needs the attribute `class`")]);
    check("<objects class=' '/>", &[(" ", "is empty")]);
    check("<objects class='[I'/>", &[("[I", "int[]")]);
    check("<objects class='A' max-objects='0'/>", &[("max-objects", "budgets go on a `<set>`")]);
    check("<or><objects class='A'><roots/></or>", &[("objects", "never closed")]);
    check("<not><roots/></nto>", &[("</nto>", "`</not>`")]);
    check("<not>text<roots/></not>", &[("text", "unexpected text")]);
    check("<objects class='A/>", &[("<", "not XML")]);
    check(
        "<reachable-objects><form/></reachable-objects>",
        &[("reachable-objects", "<from>"), ("form", "`from`")],
    );
    check("<objects class='A'><roots/></objects>", &[("roots", "`<and>`")]);
    check("<objects class='A'><where field='a'/></objects>", &[("where", "with nothing")]);
    check("<objects class='A'><where field='a..b' equals='1'/></objects>", &[("a..b", "ctl.value")]);
    check("<objects class='A'><where field='a' equals='x y'/></objects>", &[("x y", "enum constant")]);
    check("<objects class='A'><where field='a' at-most='null'/></objects>", &[("null", "a number")]);
    check("<set name='a'><roots/><ignore class='A'/></set>", &[("ignore", "attribute `field`")]);
    check("<not><ignore class='A' field='a'/></not>", &[("ignore", "not an element here")]);
    check("<set name='a' report='false' max-objects='0'><roots/></set>", &[("set", "never be checked")]);
    check("<set name='a'><not><ref set='a'/></not></set>", &[("a", "by way of itself")]);
}

#[test]
fn external_entities_are_not_read() {
    check(
        "<!DOCTYPE x [<!ENTITY e SYSTEM 'other.xml'>]><generation name='&e;'/>",
        &[("&e;", "unknown entity")],
    );
}

#[test]
fn the_generation_tag_may_be_left_open() {
    let form = |tag: &str| parse(&format!("<and>{tag}<roots/></and>"), "set").unwrap();
    assert_eq!(form("<generation name='#5:*'>"), form("<generation name='#5:*'/>"));
    assert_eq!(form("<generation name='#5:*'></generation>"), form("<generation name='#5:*'/>"));
}

#[test]
fn a_ref_is_the_set_it_names_wherever_that_stands() {
    let sets = parse(
        "<sets xmlns='urn:x'><set name='a' max-bytes='1K'><ref set='b'/></set>
         <set name='b' report='FALSE'><objects class=' A '/></set></sets>",
        "unused",
    );
    let [set] = &sets.unwrap()[..] else { panic!("one set is reported") };
    assert_eq!(set.expression, parse("<objects class='A'/>", "bare").unwrap()[0].expression);
    assert_eq!(set.budget, Budget { max_bytes: Some(1024), ..Budget::default() });
}

#[test]
fn depth_and_expansion_are_limited() {
    let refused =
        |xml: String, words: &str| assert!(parse(&xml, "set").unwrap_err()[0].message.contains(words));
    refused("<not>".repeat(100_000), "nested more than 32");
    let chain = |body: fn(usize) -> String, length: usize| {
        let sets: String = (0..length).map(|n| format!("<set name='s{n}'>{}</set>", body(n + 1))).collect();
        format!("<sets>{sets}<set name='s{length}'><roots/></set></sets>")
    };
    refused(chain(|next| format!("<ref set='s{next}'/>"), 10_000), "nested more than 32");
    refused(
        chain(|next| format!("<or><ref set='s{next}'/><ref set='s{next}'/></or>"), 14),
        "more than 10000 elements",
    );
    let copies: String = (0..101).map(|n| format!("<set name='s{n}'><ref set='big'/></set>")).collect();
    let big = format!("<set name='big' report='false'><or>{}</or></set>", "<roots/>".repeat(999));
    refused(format!("<sets>{big}{copies}</sets>"), "more than 100000 elements");
}

#[test]
fn a_class_name_that_could_never_match_is_refused() {
    let check = |name: &str| parse(&format!("<objects class='{name}'/>"), "set");
    for name in ["a/b/C", "a.b.C.class", "[La.C;"] {
        assert!(check(name).unwrap_err()[0].message.ends_with("is not a class name"), "{name}");
    }
    assert!(check("a.b.\u{200b}C").unwrap_err()[0].message.ends_with("U+200B"));
    for hidden in ["a.C$$Lambda/0x00007f01", "a.C$$Lambda$1/12345", "a.C$$Lambda*/*"] {
        assert!(check(hidden).is_ok(), "{hidden}");
    }
}
