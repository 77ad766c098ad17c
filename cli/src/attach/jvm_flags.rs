//! The flags that another JVM was started with.

use super::counters::Counters;

/// The environment variables whose flags a JVM reads before its command line.
const READ_BEFORE: [&str; 2] = ["JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS="];
/// The environment variables whose flags it reads after its command line.
const READ_AFTER: [&str; 1] = ["_JAVA_OPTIONS="];

/// The flags in the order in which the JVM reads them, so that a later one overrides an earlier one.
pub struct JvmFlags(Vec<String>);

impl JvmFlags {
    /// Each variable in `environment` has the form `NAME=VALUE`.
    pub fn new(environment: &[String], arguments: Vec<String>, counters: Option<&Counters>) -> Self {
        let values = |names: &[&str]| -> Vec<String> {
            let value = |name: &&str| environment.iter().find_map(|variable| variable.strip_prefix(name));
            names.iter().filter_map(value).map(str::to_owned).collect()
        };
        let published = Vec::from_iter(counters.and_then(Counters::flags));
        let sources = [values(&READ_BEFORE), arguments, values(&READ_AFTER), published].concat();
        let words = sources.iter().flat_map(|text| text.split_whitespace());
        Self(words.map(|word| word.replace(['"', '\''], "")).collect())
    }

    /// Returns true for `-XX:+NAME`, false for `-XX:-NAME`, and `None` if neither is given.
    pub fn boolean(&self, name: &str) -> Option<bool> {
        let sign = self.0.iter().rev().find_map(|flag| flag.strip_prefix("-XX:")?.strip_suffix(name));
        sign.map(|sign| sign == "+")
    }

    /// Whether the JVM installs no handlers for signals such as SIGQUIT.
    pub fn reduces_signal_usage(&self) -> bool {
        self.boolean("ReduceSignalUsage") == Some(true) || self.0.iter().any(|flag| flag == "-Xrs")
    }
}
