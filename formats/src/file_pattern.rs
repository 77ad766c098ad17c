//! File names with `%p`, `%t`, `%n` and `%%` in them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::protocol::{BRIEF_REPORT_ENDING, JSON_LOG_ENDING};

/// A file name whose placeholders are all known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilePattern(String);

impl FilePattern {
    /// Checks the placeholders.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut chars = text.chars();
        while chars.any(|c| c == '%') {
            if !matches!(chars.next(), Some('p' | 't' | 'n' | '%')) {
                return Err(
                    "a file name may hold %p (pid), %t (time), %n (report number) and %% only".to_owned()
                );
            }
        }
        Ok(Self(text.to_owned()))
    }

    /// The pattern that gives this name and no other.
    pub fn literal(name: &str) -> Self {
        Self(name.replace('%', "%%"))
    }

    /// Fills in the placeholders with the id of this process and the current time.
    pub fn path(&self, report_number: u64) -> PathBuf {
        self.expand(std::process::id(), SystemTime::now(), report_number).into()
    }

    /// Fills in the placeholders with the given values.
    pub fn expand(&self, pid: u32, time: SystemTime, report_number: u64) -> String {
        // Many file systems do not allow a colon in a name.
        let time = humantime::format_rfc3339_seconds(time).to_string().replace(':', "-");
        let expand = |part: &str| {
            part.replace("%p", &pid.to_string())
                .replace("%t", &time)
                .replace("%n", &report_number.to_string())
        };
        self.0.split("%%").map(expand).collect::<Vec<_>>().join("%")
    }

    /// Whether it names a log for the `heapsets` command.
    pub fn is_json_log(&self) -> bool {
        self.0.ends_with(JSON_LOG_ENDING)
    }

    /// Whether it names a report that the `heapsets` command only shows.
    pub fn is_brief_report(&self) -> bool {
        self.0.ends_with(BRIEF_REPORT_ENDING)
    }

    /// Whether it gives each report a name of its own.
    pub fn is_series(&self) -> bool {
        self.expand(0, SystemTime::UNIX_EPOCH, 1) != self.expand(0, SystemTime::now(), 2)
    }

    /// The reverse of [`Self::expand`], for a file's name without its folder. Returns `None` unless the pattern
    /// could have given that name in the process `pid`.
    pub fn position_of(&self, file_name: &str, pid: u32) -> Option<Position> {
        let pattern = Path::new(&self.0).file_name()?.to_str()?;
        matching(pattern, file_name, &pid.to_string(), Position::default())
    }
}

/// The values of `%n` and `%t` in a file's name. They order the files of a series from the oldest to the newest.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The value of `%n`.
    pub number: Option<u64>,
    time: Option<String>,
}

/// The form of `%t`, with a zero for each digit.
const TIME_FORM: &str = "0000-00-00T00-00-00Z";
/// A longer number is not a report's. The limit keeps the next number from overflowing.
const MAX_DIGITS: usize = 18;

/// Matches the rest of a pattern with the rest of a name. `found` has the values of the placeholders before.
fn matching(pattern: &str, name: &str, pid: &str, found: Position) -> Option<Position> {
    let Some((literal, rest)) = pattern.split_once('%') else { return (pattern == name).then_some(found) };
    let (name, (placeholder, rest)) = (name.strip_prefix(literal)?, rest.split_at_checked(1)?);
    match placeholder {
        "p" => matching(rest, name.strip_prefix(pid)?, pid, found),
        "t" => {
            let (time, name) = name.split_at_checked(TIME_FORM.len())?;
            let has_form = time.replace(|c: char| c.is_ascii_digit(), "0") == TIME_FORM;
            matching(rest, name, pid, Position { time: Some(time.to_owned()), ..found }).filter(|_| has_form)
        }
        // A digit may follow the placeholder, so each length is tried.
        "n" => (1..=MAX_DIGITS).find_map(|length| {
            let (digits, name) = name.split_at_checked(length)?;
            let number =
                digits.parse().ok().filter(|&number: &u64| number > 0 && number.to_string() == digits)?;
            if found.number.is_some_and(|earlier| earlier != number) {
                return None;
            }
            matching(rest, name, pid, Position { number: Some(number), ..found.clone() })
        }),
        _ => matching(rest, name.strip_prefix('%')?, pid, found),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_each_placeholder_once() {
        let name = FilePattern::parse("%p-%t-%n-%%p-%%%p").unwrap().expand(7, SystemTime::UNIX_EPOCH, 3);
        assert_eq!(name, "7-1970-01-01T00-00-00Z-3-%p-%7");
        assert!(FilePattern::parse("100%").is_err() && FilePattern::parse("%x").is_err());
    }
}
