//! Parses the values of options. Each error says what to write instead.

use std::time::Duration;

use heapsets_engine::language::parse_size;
use heapsets_engine::spelling::advice;

use super::trace::Decorators;
use super::types::{Format, Keep, Output, Period, Sampling, Triggers};
use crate::file_pattern::FilePattern;

/// Finds a value among named choices, ignoring case.
pub fn choice<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|&(_, chosen)| chosen);
    chosen.ok_or_else(|| advice(value, &choices.iter().map(|&(name, _)| name).collect::<Vec<_>>()))
}

pub fn output(value: &str) -> Result<Output, String> {
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let format = choice(extension, &[("txt", Format::Text), ("json", Format::Json), ("html", Format::Html)]);
    let format =
        format.map_err(|_| "the name's ending gives the format, and must be .txt, .json or .html")?;
    Ok(Output { file: FilePattern::parse(value)?, format })
}

pub fn triggers(value: &str) -> Result<Triggers, String> {
    let mut triggers = Triggers { exit: false, signal: false, oom: false, heap: None };
    for trigger in value.split('+') {
        let (name, level) =
            trigger.split_once([':', '=']).map_or((trigger, None), |(name, it)| (name, Some(it)));
        match (choice(name, &["exit", "signal", "oom", "heap"].map(|name| (name, name)))?, level) {
            ("exit", None) => triggers.exit = true,
            ("signal", None) => triggers.signal = true,
            ("oom", None) => triggers.oom = true,
            ("heap", _) if triggers.heap.is_some() => return Err("it has `heap` twice".to_owned()),
            ("heap", level) => triggers.heap = Some(heap_percent(level.unwrap_or_default())?),
            (name, _) => return Err(format!("`{name}` takes no value; join triggers with +")),
        }
    }
    Ok(triggers)
}

fn heap_percent(level: &str) -> Result<u8, String> {
    let percent =
        level.strip_suffix('%').unwrap_or(level).parse().ok().filter(|percent| (1..100).contains(percent));
    percent.ok_or_else(|| "say how full the heap is to be, from 1% to 99%, as in heap:85%".to_owned())
}

pub fn decorators(value: &str) -> Result<Decorators, String> {
    let [uptime, tid, duration] = combination(value, ["uptime", "tid", "duration"])?;
    Ok(Decorators { uptime, tid, duration })
}

/// Parses names that are joined by `+`, and says for each of `names` whether it is among them.
fn combination<const N: usize>(value: &str, names: [&str; N]) -> Result<[bool; N], String> {
    let choices = names.map(|name| (name, name));
    let chosen = value.split('+').map(|name| choice(name, &choices)).collect::<Result<Vec<_>, _>>()?;
    Ok(names.map(|name| chosen.contains(&name)))
}

pub fn period(value: &str) -> Result<Period, String> {
    if value.eq_ignore_ascii_case("off") {
        return Ok(Period::Off);
    }
    duration(value).map(Period::Every).map_err(|advice| format!("{advice}, or `off`"))
}

pub fn sampling(value: &str) -> Result<Sampling, String> {
    if value.eq_ignore_ascii_case("off") {
        return Ok(Sampling::Off);
    }
    interval(value).map(Sampling::Every).map_err(|advice| format!("{advice}, or `off`"))
}

/// Parses the number of bytes between two samples, such as `64K`.
pub fn interval(value: &str) -> Result<u32, String> {
    let bytes = parse_size(value).filter(|&bytes| bytes <= 1 << 30).map(|bytes| bytes as u32);
    bytes.ok_or_else(|| "write the number of bytes between two samples, from 0 to 1G, such as 64K".to_owned())
}

pub fn keep(value: &str) -> Result<Keep, String> {
    if value.eq_ignore_ascii_case("all") {
        return Ok(Keep::All);
    }
    let files = value.parse().ok().filter(|&files| files > 0);
    files.map(Keep::Newest).ok_or_else(|| "write a number of files, 1 or more, or `all`".to_owned())
}

/// Parses a time above zero, such as `30s`.
pub fn duration(value: &str) -> Result<Duration, String> {
    // In upper case, the parser would read `5M` as five months.
    let duration =
        humantime::parse_duration(&value.to_ascii_lowercase()).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "write a time above zero with its unit, such as 200ms, 30s, 5m or 1h".to_owned())
}
