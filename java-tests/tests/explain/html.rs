//! The HTML report of a real JVM, in headless Chromium.

use std::path::Path;
use std::process::Command;

use heapsets_formats::options::Format;
use heapsets_formats::report::Report;
use heapsets_java_tests::*;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const MARKUP: &str = "</script><img src=x onerror=\"document.body.remove()\">&amp;'";

/// What probe.js sees in the page. No name resolves, so that the browser itself stays off the network.
fn browse(browser: &str, page: &Path, flags: &[&str]) -> Value {
    let output = Command::new(browser)
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"])
        .arg(format!("--user-data-dir={}", page.with_extension("profile").display()))
        .args(flags)
        .arg(page)
        .output()
        .expect("the browser starts");
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split("SEEN").nth(1).unwrap_or_else(|| panic!("{output:?}"));
    serde_json::from_str(&percent_decode_str(seen).decode_utf8_lossy())
        .unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn the_page_sorts_draws_and_keeps_names_as_text_in_light_and_dark() {
    let starts = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let Some(browser) = ["chromium", "chromium-browser", "google-chrome"].into_iter().find(starts) else {
        return missing_tool("Chromium");
    };
    let mut jvm = jdks()[0].launch("Holders").agent("generations=*").start();
    jvm.order("known");
    jvm.order("bulk");
    assert_eq!(jvm.load("generation=<u>later</u>"), 0);
    jvm.order(&format!("thread {MARKUP}"));
    let escaped = MARKUP.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&apos;");
    let xml = format!(
        "<sets><set name='items' description='{escaped}' max-objects='0'><retained-objects>{}</retained-objects></set>
         <set name='{escaped}' max-objects='0'>{}</set></sets>",
        objects("Holders$Item"),
        objects("Holders$Chart")
    );
    let overview = jvm.dump_with(&xml, "out=dump.html,paths=9").retainers.unwrap();
    assert_eq!(jvm.read("dump.html"), jvm.report("dump.json").render(Format::Html));
    // The JVM allows such a class name, though no Java source can have it.
    let renamed = jvm.read("dump.json").replace("Holders$Item", "Holders<u>Item");
    let (html, page) =
        (Report::parse(renamed.as_bytes()).unwrap().render(Format::Html), jvm.path("probed.html"));
    assert!(!html.contains("://") && !html.contains("url("));
    std::fs::write(&page, format!("{html}<script>{}</script>", include_str!("probe.js"))).unwrap();
    jvm.finish();

    let seen = browse(browser, &page, &["--window-size=1200,900"]);
    let (item, bytes) = ("Holders<u>Item", "byte[]");
    let expected = json!({
        "heading": ["1 of 2 sets over budget"], "sets": ["items", MARKUP], "verdicts": ["over budget", "within budget"],
        "roots": ["class Holders", format!("thread \"{MARKUP}\"")],
        "generations": ["#1: JVM initialization", "#2: <u>later</u>"],
        "sorted": [[item, bytes], [bytes, item], [bytes, item]],
        "scripts": 2, "requests": 0, "overflows": false,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&seen[key], value, "{key}");
    }
    assert!(!seen["tags"].as_array().unwrap().iter().any(|tag| tag == "img" || tag == "u"));
    let share = overview.tree[0].retained_bytes as f64 / overview.tally.bytes as f64;
    assert!((seen["largestShare"].as_f64().unwrap() - share).abs() < 0.005);

    let dark = browse(browser, &page, &["--window-size=500,900", "--blink-settings=preferredColorScheme=0"]);
    assert!(dark["background"] != seen["background"] && dark["overflows"] == false, "{dark}");
}
