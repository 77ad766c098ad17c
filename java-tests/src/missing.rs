//! What a test does when the machine lacks something that it needs.

use std::io::Write;

/// Says that a test cannot run here. In CI that is a failure.
pub fn missing_tool(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "this test needs {what}");
    // Written directly, since the test runner hides what a passing test prints.
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: it needs {what}",
        std::thread::current().name().unwrap_or("a test")
    );
}

/// Whether a test can make containers. If it cannot, that counts as a [`missing_tool`].
#[cfg(target_os = "linux")]
pub fn has_containers() -> bool {
    let works = heapsets_os::testing::can_make_containers();
    if !works {
        missing_tool("unshare, and the right to make namespaces");
    }
    works
}
