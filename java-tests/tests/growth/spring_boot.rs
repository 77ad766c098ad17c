//! The walk-through of docs/spring-boot.md. Each capture is made while customers are in the shop.

use std::sync::LazyLock;

use heapsets_formats::report::Growth;
use heapsets_java_tests::*;

use crate::series::{Findings, Series};

const CAPTURES: usize = 6;
const MAX_REPORT_BYTES: u64 = 5 << 20;

/// Each leak, and how its entry is recognised.
const LEAKS: [(&str, Recogniser); 7] = [
    ("the map", |entry| entry.holder == "shop.Checkout.IDEMPOTENCY"),
    ("the listeners", |entry| entry.holder == "shop.Prices.listeners"),
    ("the executor's queue", |entry| leads_to(entry, "ScheduledThreadPoolExecutor$ScheduledFutureTask")),
    ("the thread-local list", |entry| leads_to(entry, "shop.AuditTrail$Event")),
    ("deleteOnExit", |entry| entry.holder == "java.io.DeleteOnExitHook.files"),
    ("the meters", |entry| entry.holder.starts_with("io.micrometer.core.instrument.MeterRegistry.")),
    ("the sessions", |entry| entry.holder == "org.apache.catalina.session.ManagerBase.sessions"),
];

type Recogniser = fn(&Growth) -> bool;

static LEAKING: LazyLock<Option<Findings>> = LazyLock::new(|| findings(true));

fn leads_to(entry: &Growth, class: &str) -> bool {
    entry.path.steps.iter().any(|step| step.target.ends_with(class))
}

fn findings(leaks: bool) -> Option<Findings> {
    let mut service = Service::start(leaks, "-XX:TieredStopAtLevel=1")?;
    let mut series = Series::new();
    service.serve(199);
    service.serve_during(1, |jvm| assert!(!leaks || jvm.load("allocations=1K") == 0));
    for _ in 0..CAPTURES {
        service.serve(60);
        let size = service.serve_during(40, |jvm| series.capture(jvm));
        assert!(size < MAX_REPORT_BYTES, "a plain report has {size} bytes");
    }
    service.finish();
    Some(series.diff(CAPTURES))
}

#[test]
fn the_healthy_service_has_no_steady_growth() {
    let Some(findings) = findings(false) else { return };
    assert_eq!(findings.steady(), [""; 0]);
}

#[test]
fn all_seven_leaks_are_among_the_first_ten() {
    let Some(findings) = &*LEAKING else { return };
    for (leak, is_its_entry) in LEAKS {
        let is_found = findings.growth.iter().take(10).any(|entry| entry.steady && is_its_entry(entry));
        assert!(is_found, "{leak} is not among the first ten:\n{}", findings.text);
    }
}

#[test]
fn beside_the_seven_leaks_nothing_is_steady() {
    let Some(findings) = &*LEAKING else { return };
    assert_eq!(findings.steady().len(), LEAKS.len());
}

#[test]
fn the_sites_lead_from_a_holder_in_a_library_to_the_shop() {
    let Some(findings) = &*LEAKING else { return };
    for (holder, site) in
        [("DeleteOnExitHook", "shop.Invoices.print("), ("MeterRegistry", "shop.Checkout.buy(")]
    {
        let entry = findings.text.split("\n\n").find(|entry| entry.lines().next().unwrap().contains(holder));
        assert!(entry.unwrap().contains(&format!("made at {site}")), "{}", findings.text);
    }
    // The shop's filter only passes on the request for which Tomcat makes a session.
    assert!(findings.text.contains("calls deeper, in org.apache."), "{}", findings.text);
}
