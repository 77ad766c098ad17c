//! The text and the HTML form of growth.

use heapsets_formats::options::Format;
use heapsets_formats::report::Report;
use serde_json::{Value, json};

/// A report of `watch` whose captures are a minute apart.
fn report(captures: u64, growth: Value) -> Report {
    let capture = |minute| {
        json!({"pid": 7, "time": format!("2026-01-01T10:0{minute}:00Z"), "program": "shop.jar",
               "live": {"objects": 9, "bytes": (100 + minute) << 20}})
    };
    let json = json!({"format": 1, "trigger": "dump", "walker": "direct", "pause_ms": 1, "total_ms": 2, "pid": 7,
        "time": "now", "jvm": "VM", "generations": [], "warnings": [], "sets": [], "live": {"objects": 9, "bytes": 90},
        "captures": Vec::from_iter((0..captures).map(capture)), "growth": growth});
    Report::parse(json.to_string().as_bytes()).unwrap()
}

/// A static collection whose elements have four objects and 480 bytes each.
fn entry(field: &str, trend: &str, held: &str, entries: &[u64]) -> Value {
    let times = |factor: u64| Vec::from_iter(entries.iter().map(|entries| entries * factor));
    json!({"holder": format!("shop.Checkout.{field}"), "steady": trend == "rising" && held == "strong", "trend": trend,
        "held": held, "objects": times(4), "bytes": times(480), "native_bytes": times(0), "entries": entries,
        "entries_step": 0,
        "path": {"objects": 0, "root": {"kind": "class", "class": "shop.Checkout", "is_class": true},
                 "steps": [{"kind": "static-field", "field": field, "slot": "element", "target": "shop.Receipt"}]}})
}

fn headline(report: &Report) -> String {
    report.render(Format::Text).lines().next().unwrap().to_owned()
}

fn of_every_kind() -> Report {
    let rising = [0, 1150, 2300, 3450, 4600];
    let mut buffers = entry("BUFFERS", "rising", "strong", &[1, 2, 3, 4, 5]);
    buffers["native_bytes"] = json!([1 << 20, 2 << 20, 3 << 20, 4 << 20, 5 << 20]);
    buffers["native_handles"] = json!([0, 1, 2, 3, 4]);
    buffers["loaders"] = json!([1, 2, 3, 4, 5]);
    buffers["classes"] = json!([2, 4, 6, 8, 10]);
    buffers["path"]["other_holders"] = json!([entry("ALL", "", "", &[])["path"]]);
    let threads = json!({"holder": "threads", "steady": true, "trend": "rising", "objects": [5, 10, 15, 20, 25],
        "bytes": [100, 200, 300, 400, 500], "entries": [1, 2, 3, 4, 5],
        "threads": [{"name": "pool-*", "frame": "shop.Mail.await", "count": [1, 2, 3, 4, 5]}],
        "path": {"objects": 0, "root": {"kind": "thread", "class": "java.lang.Thread", "thread": "pool-*"}}});
    let growth = [
        entry("IDEMPOTENCY", "rising", "strong", &rising),
        buffers,
        threads,
        entry("PICTURES", "rising", "soft", &rising),
        entry("CLEANERS", "rising", "garbage", &rising),
        entry("POOL", "levelling", "strong", &[0, 8, 10, 10, 10]),
    ];
    report(5, json!(growth))
}

#[test]
fn the_text_has_steady_growth_first_and_the_rest_apart() {
    let text = of_every_kind().render(Format::Text);
    assert_eq!(text, include_str!("growth.txt"), "{text}");
    assert!(Report::parse(text.as_bytes()).unwrap_err().contains("a text report"));
}

#[test]
fn the_headline_says_only_what_is_true() {
    for (trend, held, entries, expected) in [
        ("rising", "strong", &[1, 2, 3][..], "1 thing grew in each of 3 captures over 2 min."),
        ("rising", "strong", &[1, 5, 5, 9], "1 thing grew steadily over 4 captures in 3 min."),
        ("rising", "soft", &[1, 2, 3], "Nothing grew steadily over 3 captures in 2 min."),
        ("levelling", "strong", &[1, 2, 2], "Nothing grew steadily over 3 captures in 2 min."),
        (
            "unknown",
            "strong",
            &[1, 2],
            "1 thing grew between 2 captures over 1 min, which are too few to tell a leak.",
        ),
        ("unknown", "strong", &[1], "There is only 1 capture, and nothing to compare it with."),
    ] {
        assert_eq!(
            headline(&report(entries.len() as u64, json!([entry("X", trend, held, entries)]))),
            expected
        );
    }
}

#[test]
fn a_list_that_only_gets_longer_has_its_rate_in_entries() {
    let mut listeners = entry("LISTENERS", "rising", "strong", &[10, 20, 30]);
    (listeners["objects"], listeners["bytes"]) = (json!([2, 2, 2]), json!([400, 400, 400]));
    let text = report(3, json!([listeners])).render(Format::Text);
    assert!(text.contains("1. +0 B, +0 objects, +20 entries (10 entries a minute)"), "{text}");
}

#[test]
fn the_text_leaves_out_the_middle_of_a_long_path_and_the_page_has_all_of_it() {
    let steps = |fields: &str| {
        Vec::from_iter(fields.split(' ').map(|field| json!({"kind": "field", "field": field, "target": "T"})))
    };
    let mut growth = entry("X", "rising", "strong", &[1, 2, 3]);
    growth["path"]["steps"] = json!(steps("app context starter factory bean queue task action"));
    growth["entries_step"] = json!(6);
    let mut other = growth["path"].clone();
    other["steps"] = json!(steps("app context starter factory bean index"));
    growth["path"]["other_holders"] = json!([other]);
    let report = report(3, json!([growth]));
    let expected = "
   └ app             T
     … 3 more steps
     └ bean          T
       └ queue       T
         └ task      T                                 3 entries, was 1
           └ action  T
   · also held by … → bean → index
";
    let text = report.render(Format::Text);
    assert!(text.contains(expected), "{text}");
    assert!(report.render(Format::Html).contains("starter"));
}

#[test]
fn the_page_draws_each_series() {
    let html = of_every_kind().render(Format::Html);
    // One for each entry, and one for the whole heap.
    assert_eq!(html.matches("<polyline").count(), 7);
    assert!(html.contains(r#"points="0.0,56.0 55.0,42.0 110.0,28.0 165.0,14.0 220.0,0.0 ""#));
    for part in
        ["3 things grew in each", "4,600 entries, was 0", "5.0 MB of native", "shop.Mail.await", "levels off"]
    {
        assert!(html.contains(part), "{part}");
    }
}

#[test]
fn values_and_names_stay_text_and_are_announced_at_the_top() {
    let hostile = "<script>\u{1b}[2J\n";
    let mut growth = entry(hostile, "rising", "strong", &[1, 2, 3]);
    growth["path"]["values"] = json!([format!("\"key{hostile}\"")]);
    growth["threads"] = json!([{"name": hostile, "frame": hostile, "count": [1, 2, 3]}]);
    growth["allocations"] =
        json!([{"objects": 1, "samples": 1, "frames": [hostile, format!("a.{hostile}")]}]);
    let mut report = Report { has_values: true, ..report(3, json!([growth])) };
    report.captures.iter_mut().for_each(|capture| capture.program = Some(hostile.to_owned()));
    let [text, html] = [Format::Text, Format::Html].map(|format| report.render(format));
    assert!(
        headline(&report).contains("has data of the program") && html.contains("has data of the program")
    );
    assert!(text.contains(r#""key<script>\u{1b}[2J\n""#) && !text.contains('\u{1b}'), "{text}");
    assert!(
        html.contains("key&#60;script") && html.matches("<script>").count() == 1 && !html.contains('\u{1b}')
    );
}

#[test]
fn sites_are_rounded_and_the_rare_ones_are_left_out() {
    let text = |sites: Value| {
        let mut growth = entry("ALL", "rising", "strong", &[1, 2, 3]);
        growth["allocations"] = sites;
        let text = report(3, json!([growth])).render(Format::Text);
        Vec::from_iter(text.lines().filter_map(|line| Some(line.strip_prefix("   · ")?.to_owned())))
    };
    let sites = json!([
        {"objects": 12_345, "samples": 30, "frames": ["java.util.A.a(A.java:1)", "shop.B.b(B.java:2)", "shop.C.c(C.java:3)"]},
        {"objects": 3, "samples": 3, "frames": ["shop.D.d(D.java:4)", "shop.C.c(C.java:5)"]},
        {"objects": 9000, "samples": 2, "frames": ["shop.E.e(E.java:6)"]}]);
    let expected = [
        "made at shop.B.b(B.java:2): 30 samples, about 12,000 objects",
        "  called from shop.C.c(C.java:3)",
        "made at shop.D.d(D.java:4): 3 objects",
    ];
    assert_eq!(text(sites), expected);
    assert!(text(json!([]))[0].starts_with("no allocation site is known"));
    assert_eq!(text(json!([{"objects": u64::MAX, "frames": ["a"]}, {"samples": u64::MAX}])).len(), 1);
}

#[test]
fn a_site_that_refers_to_nothing_is_refused() {
    for (site, cause) in [(json!({"frames": [1]}), "no frame 1"), (json!({"node": 7}), "no node 7")] {
        let mut json = serde_json::to_value(report(3, json!([]))).unwrap();
        json["holders"] = json!({"allocations": {"frames": ["a"], "sites": [site]}});
        assert!(Report::parse(json.to_string().as_bytes()).unwrap_err().contains(cause));
    }
}

#[test]
fn series_of_any_length_and_steps_that_do_not_exist_are_shown() {
    let odd = json!([{"steady": true}, {"steady": true, "bytes": [u64::MAX, 1, u64::MAX, 7], "native_bytes": [u64::MAX],
        "entries": [1, 3], "entries_step": 9}]);
    let report = report(3, odd);
    for format in [Format::Text, Format::Html] {
        assert!(report.render(format).contains("3 entries, was 1"));
    }
}
