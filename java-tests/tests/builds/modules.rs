//! A Maven build of several modules that share a set file: JUnit 4, TestNG, and an old JUnit Jupiter.

use std::path::Path;

use crate::maven::{command, failed_test, failure, passed};
use crate::sample::{Log, Sample, assert_says};

pub fn check(dist: &Path) {
    let sample = Sample::new("modules");
    let maven = |arguments: &str| Log::of(&mut command(&sample, dist, arguments));

    let log = maven("test");
    for (module, tests) in [("junit4", 2), ("testng", 4), ("old-jupiter", 1)] {
        let results = format!("Tests run: {tests}, Failures: 0, Errors: 0, Skipped: 0\n");
        assert_says(passed(&log, module), &[&results, "No memory budget is broken"]);
    }
    let ignored = &sample.reports("junit4/target/heapsets")[0].sets[0].ignored;
    assert_eq!(Vec::from_iter(ignored.iter().map(|it| (&*it.field, it.tally.objects))), [("ARCHIVE", 1)]);

    let log = Log::in_locale("C", &mut command(&sample, dist, "test -Dshop.bug -Dmaven.test.failure.ignore"));
    for (test, class) in [
        ("OrderTest.cancels", "Order"),
        ("InvoiceTest.cancels", "Invoice"),
        ("FixtureTest.end", "Invoice"),
        ("CartTest.cancels", "Cart"),
    ] {
        assert_says(failed_test(&log, test), &[&format!("`- static OPEN[...]  shop.{class}")]);
    }
    assert_says(
        &log.text,
        &["The test is FixtureTest.first.", "Tests run: 5, Failures: 2, Errors: 0, Skipped: 0\n"],
    );
    assert_says(failure(&log, "junit4"), &["orders: 2 objects", "found 1; 1 ignored", "1 x shop.Order"]);
    assert_says(failure(&log, "old-jupiter"), &["carts: 1 object"]);

    let log = maven("test -Dshop.bug -Dheapsets.skip");
    for (module, tests) in [("junit4", 2), ("testng", 4), ("old-jupiter", 1)] {
        let results = format!("Tests run: {tests}, Failures: 0, Errors: 0, Skipped: {tests}\n");
        assert_says(passed(&log, module), &[&results, "not checked for memory leaks"]);
    }

    let log = maven("test --projects junit4 -Dtest=WithoutRule");
    assert_says(failure(&log, "junit4"), &["shop.WithoutRule has @NoLeaks", "new NoLeaksRule(this)"]);

    sample.edit("leaks.xml", "shop.Order", "shop.Ordre");
    assert_says(failure(&maven("test"), "old-jupiter"), &["several modules share", "\"shop.Ordre\""]);
    assert_says(passed(&maven("test --projects testng"), "testng"), &["matches shop.Ordre; a build of all"]);
}
