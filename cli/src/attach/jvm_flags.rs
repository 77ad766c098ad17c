//! The flags that another JVM was started with.

use super::command_line::CommandLine;
use super::counters::Counters;

/// The environment variables whose flags a JVM reads before its command line.
const READ_BEFORE: [&str; 2] = ["JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS="];
/// The environment variables whose flags it reads after its command line.
const READ_AFTER: [&str; 1] = ["_JAVA_OPTIONS="];

/// The flags in the order in which the JVM reads them, so that a later one overrides an earlier one.
pub struct JvmFlags(Vec<String>);

impl JvmFlags {
    /// Each variable in `environment` has the form `NAME=VALUE`. The `arguments` start with the program.
    pub fn new(environment: &[String], arguments: &[String], counters: Option<&Counters>) -> Self {
        let variables = |names: &[&str]| -> Vec<String> {
            let value = |name: &&str| environment.iter().find_map(|variable| variable.strip_prefix(name));
            names.iter().filter_map(value).flat_map(split_flags).collect()
        };
        let published = counters.and_then(Counters::flags);
        let given = match CommandLine::of_java(arguments) {
            Some(command_line) => command_line.flags.to_vec(),
            None if published.is_some() => Vec::new(),
            // Any argument of another launcher may be meant for the JVM. The JDK's tools mark those with -J.
            None => arguments.iter().map(|flag| flag.strip_prefix("-J").unwrap_or(flag).to_owned()).collect(),
        };
        let published = published.iter().flat_map(|flags| flags.split(' ')).map(str::to_owned).collect();
        Self([variables(&READ_BEFORE), given, variables(&READ_AFTER), published].concat())
    }

    /// Returns true for `-XX:+NAME`, false for `-XX:-NAME`, and `None` if neither is given.
    pub fn boolean(&self, name: &str) -> Option<bool> {
        let sign = self.0.iter().rev().find_map(|flag| flag.strip_prefix("-XX:")?.strip_suffix(name));
        sign.map(|sign| sign == "+")
    }

    /// Whether the JVM installs no handlers for signals such as SIGQUIT.
    #[cfg(any(target_os = "linux", test))]
    pub fn reduces_signal_usage(&self) -> bool {
        self.boolean("ReduceSignalUsage") == Some(true) || self.0.iter().any(|flag| flag == "-Xrs")
    }

    /// A flag that can make the JVM write a class data sharing archive. It then accepts no native agent at start-up.
    pub fn archiving_flag(&self) -> Option<&'static str> {
        let flags = [
            "-XX:ArchiveClassesAtExit",
            "-XX:+AutoCreateSharedArchive",
            "-XX:+RecordDynamicDumpInfo",
            "-Xshare:dump",
        ];
        flags.into_iter().find(|&flag| self.0.iter().any(|given| given.split('=').next() == Some(flag)))
    }
}

/// Splits the value of an environment variable as a JVM does: at white space outside quotes. A backslash does not
/// escape anything.
pub fn split_flags(text: &str) -> Vec<String> {
    let (mut flags, mut flag, mut quote) = (Vec::new(), String::new(), None);
    for c in text.chars() {
        match (quote, c) {
            (Some(opening), _) if c == opening => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, _) if c.is_ascii_whitespace() => flags.push(std::mem::take(&mut flag)),
            _ => flag.push(c),
        }
    }
    flags.push(flag);
    flags.retain(|flag| !flag.is_empty());
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_jvm_reads_is_a_flag() {
        for (variable, line, has_flag) in [
            ("", "java|-Xrs|Main", true),
            ("", "java|Main|-Xrs", false),
            ("", "java|-jar|app.jar|-Xrs", false),
            ("", "java|-Dchild=-Xmx1g -Xrs|Main", false),
            ("", "jshell|-J-Xrs", true),
            ("_JAVA_OPTIONS=-Da=b '-Xrs'", "java|Main", true),
            ("JAVA_TOOL_OPTIONS=-Dchild='-Xmx1g -Xrs'", "java|Main", false),
        ] {
            let arguments: Vec<_> = line.split('|').map(str::to_owned).collect();
            let flags = JvmFlags::new(&[variable.to_owned()], &arguments, None);
            assert_eq!(flags.reduces_signal_usage(), has_flag, "{variable} {line}");
        }
    }
}
