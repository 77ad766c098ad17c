//! The two walkers against each other and against the collector, and the direct one under stress.

mod agreement;
mod contents;
mod frames;
mod half_built;
mod oracle;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod stress;
mod unknown_jdks;

/// The collectors on which the direct walker runs.
const COLLECTORS: [&str; 3] = ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"];
