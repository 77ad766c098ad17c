//! Splits an option string, and stores each option.

use heapsets_engine::Pattern;
use heapsets_engine::language::parse_size;
use heapsets_engine::spelling::advice;

use super::trace::Level;
use super::types::{Command, Options, Sampling, SnapshotMode, Walker};
use super::values::{choice, decorators, duration, keep, output, period, sampling, triggers};
use crate::file_pattern::FilePattern;
use crate::text::printable;

/// The name of each option, with an example of its value. A flag has no value.
pub const OPTIONS: &[(&str, Option<&str>)] = &[
    ("sets", Some("leaks.xml")),
    ("out", Some("report.json")),
    ("on", Some("exit+signal")),
    ("every", Some("5m")),
    ("keep", Some("10")),
    ("fail", None),
    ("strict", None),
    ("paths", Some("5")),
    ("retainers", None),
    ("holders", None),
    ("growth", None),
    ("values", None),
    ("allocations", Some("64K")),
    ("allocations-while", Some("watch.lock")),
    ("walker", Some("auto")),
    ("snapshot", Some("auto")),
    ("generations", Some("com.example.*")),
    ("max-pause", Some("2s")),
    ("max-memory", Some("1G")),
    ("classload", Some("classes.log")),
    ("classload-level", Some("debug")),
    ("classloaderdata", None),
    ("decorate", Some("uptime+tid")),
    ("log", Some("heapsets.log")),
    ("dump", None),
    ("generation", Some("warm")),
    ("generation-reset", None),
    ("request", Some("request.txt")),
];

impl Options {
    /// Returns the options that could be read, and a message for each of the others.
    pub fn parse(text: &str) -> (Self, Vec<String>) {
        let mut options = Self::default();
        let mut problems = Vec::new();
        for item in split(text, cfg!(windows)).iter().map(|item| item.trim()).filter(|item| !item.is_empty())
        {
            let (key, value) =
                item.split_once(['=', ':']).map_or((item, None), |(key, value)| (key, Some(value.trim())));
            if let Err(problem) = options.read(key.trim(), value) {
                problems.push(problem);
            }
        }
        (options, problems)
    }

    /// Checks that the option exists and has a value if it needs one, and then stores it.
    fn read(&mut self, key: &str, value: Option<&str>) -> Result<(), String> {
        let Some(&(_, example)) = OPTIONS.iter().find(|(name, _)| *name == key) else {
            let names: Vec<_> = OPTIONS.iter().map(|&(name, _)| name).collect();
            let comma = if value.is_none() && key.contains(['.', '/', ' ']) {
                " (a comma in a value is written \\,)"
            } else {
                ""
            };
            return Err(format!("unknown option `{}`{comma}; {}", printable(key), advice(key, &names)));
        };
        match (example, value) {
            // This is the one option whose value may be left out.
            (_, None) if key == "allocations" => set_once(&mut self.allocations, Sampling::USUAL)
                .map_err(|reason| format!("bad option `{key}`: {reason}")),
            (Some(example), None) => Err(format!(
                "option `{key}` has no value. jcmd cuts an unquoted argument at its first `=`; these forms work:\n    \
                 jcmd PID JVMTI.agent_load LIB {key}:{example}\n    \
                 jcmd PID JVMTI.agent_load LIB '\"{key}={example}\"'\n    \
                 java -agentpath:LIB={key}={example}"
            )),
            (Some(example), Some("")) => {
                Err(format!("option `{key}` is empty; write, for example, {key}={example}"))
            }
            (None, Some(_)) => {
                Err(format!("option `{key}` takes no value; write just `{key}`, or leave it out"))
            }
            (_, value) => {
                let value = value.unwrap_or_default();
                self.set(key, value)
                    .map_err(|reason| format!("bad option `{key}={}`: {reason}", printable(value)))
            }
        }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "sets" => self.sets.push(value.to_owned()),
            "out" => self.outputs.push(output(value)?),
            "on" => set_once(&mut self.triggers, triggers(value)?)?,
            "every" => set_once(&mut self.every, period(value)?)?,
            "keep" => set_once(&mut self.keep, keep(value)?)?,
            "fail" => self.fail = true,
            "strict" => self.strict = true,
            "retainers" => self.retainers = true,
            "holders" => self.holders = true,
            "growth" => self.growth = true,
            "values" => self.values = true,
            "allocations" => set_once(&mut self.allocations, sampling(value)?)?,
            "allocations-while" => set_once(&mut self.allocations_while, value.to_owned())?,
            "request" => set_once(&mut self.request, value.to_owned())?,
            "paths" => {
                set_once(&mut self.paths, value.parse().map_err(|_| "write a whole number, 0 or more")?)?
            }
            "walker" => {
                let walkers = [("auto", Walker::Auto), ("direct", Walker::Direct), ("jvmti", Walker::Jvmti)];
                set_once(&mut self.walker, choice(value, &walkers)?)?;
            }
            "snapshot" => {
                let modes =
                    [("auto", SnapshotMode::Auto), ("on", SnapshotMode::On), ("off", SnapshotMode::Off)];
                set_once(&mut self.snapshot, choice(value, &modes)?)?;
            }
            "generations" => self.generations.push(Pattern::new(value)),
            "max-pause" => set_once(&mut self.max_pause, duration(value)?)?,
            "max-memory" => {
                let bytes = parse_size(value).filter(|&bytes| bytes > 0);
                set_once(&mut self.max_memory, bytes.ok_or("write a size above zero, such as 512M or 2G")?)?;
            }
            "classload" => set_once(&mut self.trace.file, FilePattern::parse(value)?)?,
            "classload-level" => {
                let levels = [("trace", Level::Trace), ("debug", Level::Debug)];
                set_once(&mut self.trace.level, choice(value, &levels)?)?;
            }
            "classloaderdata" => self.trace.loaders = true,
            "decorate" => set_once(&mut self.trace.decorators, decorators(value)?)?,
            "log" => set_once(&mut self.log, FilePattern::parse(value)?)?,
            "dump" => self.commands.push(Command::Dump),
            "generation" => self.commands.push(Command::Generation(value.to_owned())),
            "generation-reset" => self.commands.push(Command::GenerationReset),
            _ => unreachable!("{key} is in OPTIONS"),
        }
        Ok(())
    }
}

/// Splits at commas. `\,` is a comma and `\\` a backslash; any other backslash stands for itself.
///
/// With `has_network_paths`, a value such as `\\server\share\leaks.xml` keeps both of its first backslashes.
pub(super) fn split(text: &str, has_network_paths: bool) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let starts_value = || item.split_once(['=', ':']).is_some_and(|(_, value)| value.trim().is_empty());
        match c {
            ',' => items.push(std::mem::take(&mut item)),
            '\\' if has_network_paths && starts_value() && is_plain_network_path(&text[at..]) => item.push(c),
            '\\' => {
                item.push(chars.next_if(|(_, next)| matches!(next, ',' | '\\')).map_or(c, |(_, next)| next))
            }
            _ => item.push(c),
        }
    }
    items.push(item);
    items
}

/// Whether the text starts as `\\server\share` does. The single backslash shows that its writer has not doubled them.
fn is_plain_network_path(text: &str) -> bool {
    let parts = text.strip_prefix(r"\\").and_then(|rest| rest.split_once('\\'));
    parts.is_some_and(|(server, rest)| {
        !server.is_empty() && !server.contains(',') && !rest.starts_with(['\\', ','])
    })
}

/// Stores the value of an option that may be given only once.
fn set_once<T>(slot: &mut Option<T>, value: T) -> Result<(), String> {
    slot.replace(value).map_or(Ok(()), |_| Err("it is given twice".to_owned()))
}
