//! Spring Boot with Mockito and JUnit 6 under Maven, with no rule of the user's.

use std::path::Path;

use crate::maven::{command, failed_test, failure};
use crate::sample::{Log, Sample, assert_says};

pub fn check(dist: &Path) {
    let sample = Sample::new("spring");
    let maven = |arguments: &str| Log::of(&mut command(&sample, dist, arguments));

    let log = maven("test");
    assert!(log.passed);
    assert_says(
        &log.text,
        &["Tests run: 18, Failures: 0, Errors: 0, Skipped: 0\n", "No memory budget is broken"],
    );

    let log =
        maven("test -Dshop.bug -Dmaven.test.failure.ignore -Dtest=*ContextTest,MockitoTest#re*+answers");
    assert_says(&log.text, &["Tests run: 7, Failures: 4, Errors: 0, Skipped: 0\n"]);
    for (test, parts) in [
        ("MockitoTest.refunds", ["static REFUNDS[…]", "Mockito keeps its mocks"]),
        ("MockitoTest.reserves", ["threadLocals[…].value  shop.Order", "found 1;"]),
        ("ClosedContextTest.startsAndStops", ["static SUBSCRIBERS[…]", "found 1;"]),
        ("ContextTest.gives", ["gifts[…]", "made with a Spring context"]),
    ] {
        let message = failed_test(&log, test);
        assert_says(message, &parts);
        assert!(message.lines().count() <= 30, "{message}");
    }
    assert_eq!(log.text.matches("static REFUNDS").count(), 1);
    assert_says(failure(&log, "spring"), &["shut-down-executors: ", "printers[…]"]);
}
