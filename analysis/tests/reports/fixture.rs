//! Makes reports, and compares them with the expected ones.

use std::time::{Duration, UNIX_EPOCH};

use heapsets_analysis::{Findings, Origin, Query};
use heapsets_engine::heap::Snapshot;
use heapsets_engine::language::{SetDefinition, parse};
use heapsets_formats::options::Format;
use heapsets_formats::report::{Report, Trigger};

pub fn origin() -> Origin {
    Origin {
        trigger: Trigger::Dump,
        walker: "direct",
        fallback_reason: None,
        is_forked: false,
        in_place_reason: None,
        sampling: None,
        heap_dump: None,
        pid: 4711,
        time: UNIX_EPOCH + Duration::from_secs(1_700_000_000),
        jvm: "Example VM 21".to_owned(),
    }
}

pub fn sets(xml: &str) -> Vec<SetDefinition> {
    parse(xml, "set").unwrap()
}

pub fn findings(snapshot: &Snapshot, query: &Query<'_>) -> Findings {
    heapsets_analysis::report(&origin(), snapshot, query).unwrap()
}

pub fn report(snapshot: &Snapshot, xml: &str) -> Report {
    findings(snapshot, &Query::new(&sets(xml))).report
}

/// Compares the text form with snapshots/NAME.text.snap.
#[track_caller]
pub fn check_text(name: &str, report: &Report) {
    compare(&format!("{name}.text"), &report.render(Format::Text));
}

/// Compares both forms, and checks that the JSON form can be read back.
#[track_caller]
pub fn check(name: &str, report: &Report) {
    check_text(name, report);
    let json = report.render(Format::Json);
    compare(&format!("{name}.json"), &json);
    assert_eq!(Report::parse(json.as_bytes()).as_ref(), Ok(report));
}

#[track_caller]
fn compare(name: &str, found: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, found);
    });
}
