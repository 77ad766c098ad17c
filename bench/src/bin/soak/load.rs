//! The server of both soaks, and the pace of its load.

use std::time::{Duration, Instant};

use heapsets_java_tests::{Jdk, Launch};

pub const PERIOD: Duration = Duration::from_secs(3);
/// With the heap resident from the start, and one compiler, little else of the JVM's grows.
const FLAGS: &str = "-XX:-CheckJNICalls -XX:+UseG1GC -Xms128m -Xmx128m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1 \
                     -XX:NativeMemoryTracking=summary";
pub const OPTIONS: &str =
    "sets=s.xml,out=r.json,out=r.html,log=log,classload=classes.log,classloaderdata,allocations";
pub const STEPS_PER_PERIOD: u32 = 30;
pub const REQUESTS_PER_STEP: u32 = 20;
pub const ROWS: u32 = 6;
const SETS: &str = "<sets>
    <set name='sessions'><and><objects class='Soak$Session'/><strong-reachable/></and></set>
    <set name='first'><and><objects class='Soak$Session'/><generation name='#1:*'/></and></set>
    <set name='loaders'><objects class='PluginLoader'><where field='ucp.closed' equals='true'/></objects></set>
</sets>";

pub fn server(jdk: &'static Jdk) -> Launch {
    jdk.launch("Soak").flags(FLAGS).file("s.xml", SETS)
}

/// Sets the pace of the load. It waits for nothing to happen.
pub fn wait_until(start: Instant, due: Duration) {
    std::thread::sleep(due.saturating_sub(start.elapsed()));
}
