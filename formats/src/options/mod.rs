//! The agent's option string, the same at start-up and through jcmd.

#[cfg(test)]
mod tests;
mod trace;

use std::time::Duration;

use heapsets_engine::Pattern;
use heapsets_engine::language::parse_size;
use heapsets_engine::spelling::advice;

use crate::file_pattern::FilePattern;
use crate::text::printable;

pub use trace::{Decorators, Level, TraceOptions};

/// Each option with an example of its value, or none if it is a flag.
const OPTIONS: &[(&str, Option<&str>)] = &[
    ("sets", Some("leaks.xml")),
    ("out", Some("report.json")),
    ("on", Some("exit+signal")),
    ("every", Some("5m")),
    ("fail", None),
    ("strict", None),
    ("paths", Some("5")),
    ("retainers", None),
    ("walker", Some("auto")),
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

/// What one option string says. What it leaves out is empty or `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// Set files, or names of predefined sets.
    pub sets: Vec<String>,
    /// Where reports go.
    pub outputs: Vec<Output>,
    /// When to report.
    pub triggers: Option<Triggers>,
    /// The time between periodic reports.
    pub every: Option<Duration>,
    /// Whether a bad verdict at exit sets the exit status.
    pub fail: bool,
    /// Whether a name that matches nothing makes a verdict inconclusive.
    pub strict: bool,
    /// The number of path groups for each set.
    pub paths: Option<usize>,
    /// Whether reports say what retains the most memory.
    pub retainers: bool,
    /// How to read the heap.
    pub walker: Option<Walker>,
    /// The classes whose age is tracked.
    pub generations: Vec<Pattern>,
    /// The longest that one capture may stop the program.
    pub max_pause: Option<Duration>,
    /// The most native memory that one capture may take.
    pub max_memory: Option<u64>,
    /// The class trace.
    pub trace: TraceOptions,
    /// Where the agent's own messages go.
    pub log: Option<FilePattern>,
    /// What to do at once, in the order written.
    pub commands: Vec<Command>,
    /// A file with the options, as the `heapsets` command sends them.
    pub request: Option<String>,
}

/// Something that the agent does on request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Evaluate the sets and report.
    Dump,
    /// Close the current generation, and open one with this description.
    Generation(String),
    /// Forget all generations.
    GenerationReset,
}

/// A report file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    /// Its name.
    pub file: FilePattern,
    /// Its format, which the name's extension gives.
    pub format: Format,
}

/// The formats of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `.txt`
    Text,
    /// `.json`
    Json,
    /// `.html`
    Html,
}

/// The events on which to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Triggers {
    /// After the shutdown hooks.
    pub exit: bool,
    /// On `JVMTI.data_dump` and SIGQUIT.
    pub signal: bool,
    /// On the first `OutOfMemoryError`.
    pub oom: bool,
}

impl Default for Triggers {
    fn default() -> Self {
        Self { exit: true, signal: true, oom: false }
    }
}

/// The ways to read the heap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Walker {
    /// The fastest one that works.
    #[default]
    Auto,
    /// Read HotSpot's memory.
    Direct,
    /// Have JVMTI report each reference.
    Jvmti,
}

impl Options {
    /// Returns the options that could be read, and a message for each of the others.
    pub fn parse(text: &str) -> (Self, Vec<String>) {
        let mut options = Self::default();
        let mut problems = Vec::new();
        for item in split(text).iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
            let (key, value) =
                item.split_once(['=', ':']).map_or((item, None), |(key, value)| (key, Some(value.trim())));
            if let Err(problem) = options.read(key.trim(), value) {
                problems.push(problem);
            }
        }
        (options, problems)
    }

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
            "on" => once(&mut self.triggers, triggers(value)?)?,
            "every" => once(&mut self.every, duration(value)?)?,
            "fail" => self.fail = true,
            "strict" => self.strict = true,
            "retainers" => self.retainers = true,
            "request" => once(&mut self.request, value.to_owned())?,
            "paths" => once(&mut self.paths, value.parse().map_err(|_| "write a whole number, 0 or more")?)?,
            "walker" => {
                let walkers = [("auto", Walker::Auto), ("direct", Walker::Direct), ("jvmti", Walker::Jvmti)];
                once(&mut self.walker, choice(value, &walkers)?)?;
            }
            "generations" => self.generations.push(Pattern::new(value)),
            "max-pause" => once(&mut self.max_pause, duration(value)?)?,
            "max-memory" => {
                let bytes = parse_size(value).filter(|&bytes| bytes > 0);
                once(&mut self.max_memory, bytes.ok_or("write a size above zero, such as 512M or 2G")?)?;
            }
            "classload" => once(&mut self.trace.file, FilePattern::parse(value)?)?,
            "classload-level" => once(&mut self.trace.level, Level::parse(value)?)?,
            "classloaderdata" => self.trace.loaders = true,
            "decorate" => once(&mut self.trace.decorators, Decorators::parse(value)?)?,
            "log" => once(&mut self.log, FilePattern::parse(value)?)?,
            "dump" => self.commands.push(Command::Dump),
            "generation" => self.commands.push(Command::Generation(value.to_owned())),
            "generation-reset" => self.commands.push(Command::GenerationReset),
            _ => unreachable!("{key} is in OPTIONS"),
        }
        Ok(())
    }
}

/// Splits at commas. `\,` is a comma and `\\` a backslash; any other backslash stands for itself.
fn split(text: &str) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            ',' => items.push(std::mem::take(&mut item)),
            '\\' => item.push(chars.next_if(|next| matches!(next, ',' | '\\')).unwrap_or(c)),
            _ => item.push(c),
        }
    }
    items.push(item);
    items
}

fn once<T>(slot: &mut Option<T>, value: T) -> Result<(), String> {
    slot.replace(value).map_or(Ok(()), |_| Err("it is given twice".to_owned()))
}

fn choice<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|&(_, chosen)| chosen);
    chosen.ok_or_else(|| advice(value, &choices.iter().map(|&(name, _)| name).collect::<Vec<_>>()))
}

fn output(value: &str) -> Result<Output, String> {
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let format = choice(extension, &[("txt", Format::Text), ("json", Format::Json), ("html", Format::Html)]);
    let format =
        format.map_err(|_| "the name's ending gives the format, and must be .txt, .json or .html")?;
    Ok(Output { file: FilePattern::parse(value)?, format })
}

fn triggers(value: &str) -> Result<Triggers, String> {
    let mut on = [false; 3];
    for name in value.split('+') {
        on[choice(name, &[("exit", 0), ("signal", 1), ("oom", 2)])?] = true;
    }
    Ok(Triggers { exit: on[0], signal: on[1], oom: on[2] })
}

fn duration(value: &str) -> Result<Duration, String> {
    // The parser takes `M` for months, which nobody means here.
    let duration =
        humantime::parse_duration(&value.to_ascii_lowercase()).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "write a time above zero with its unit, such as 200ms, 30s, 5m or 1h".to_owned())
}
