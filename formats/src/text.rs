//! Formats names and numbers for people to read.

use std::borrow::Cow;
use std::time::Duration;

/// A name with more characters is shortened. Even generated classes seldom have such a name.
const MAX_NAME: usize = 200;
/// How much of its start and of its end is shown.
const KEPT_AT_EACH_END: usize = 80;

/// Escapes control characters, so that a name can neither break a line nor send commands to a terminal.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        // Unicode's own line breaks and direction overrides could also mislead a reader.
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}

/// Leaves out the middle of a very long name, and says how much is missing.
pub fn shortened(name: &str) -> Cow<'_, str> {
    let length = name.chars().count();
    if length <= MAX_NAME {
        return name.into();
    }
    let start: String = name.chars().take(KEPT_AT_EACH_END).collect();
    let end: String = name.chars().skip(length - KEPT_AT_EACH_END).collect();
    format!("{start}…({} more)…{end}", number((length - 2 * KEPT_AT_EACH_END) as u64)).into()
}

/// `1234567` as `1,234,567`.
pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 object`, `2,000 objects`, `3 classes`.
pub fn count(value: u64, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { plural })
}

/// `72 B` or `4.1 KB`, in powers of 1024, as in budgets.
pub fn size(bytes: u64) -> String {
    let units = [("GB", 1_u64 << 30), ("MB", 1 << 20), ("KB", 1 << 10)];
    let unit = units.into_iter().find(|&(_, unit)| bytes >= unit);
    unit.map_or(format!("{bytes} B"), |(name, unit)| format!("{:.1} {name}", bytes as f64 / unit as f64))
}

/// `1.5 s`, `45 s`, `4 min` or `2 h 30 min`. Seconds are shown only below ten minutes.
pub fn duration(duration: Duration) -> String {
    if duration < Duration::from_secs(10) {
        return format!("{} s", duration.as_millis() as f64 / 1000.0);
    }
    let seconds = duration.as_secs_f64().round() as u64;
    let minutes = seconds.saturating_add(30) / 60;
    let (large, small) = match seconds {
        ..600 => ((seconds / 60, "min"), (seconds % 60, "s")),
        _ if minutes < 48 * 60 => ((minutes / 60, "h"), (minutes % 60, "min")),
        _ => ((minutes / (24 * 60), "days"), (minutes / 60 % 24, "h")),
    };
    let parts = [large, small].into_iter().filter(|&(value, _)| value > 0);
    parts.map(|(value, unit)| format!("{value} {unit}")).collect::<Vec<_>>().join(" ")
}

/// A duration in milliseconds, with three decimal places.
pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well() {
        assert_eq!([count(1, "object"), count(1_234_567, "class")], ["1 object", "1,234,567 classes"]);
        assert_eq!([size(1023), size(4168), size(3 << 30)], ["1023 B", "4.1 KB", "3.0 GB"]);
        let durations =
            [45, 240, 250, 3599, 9000, 200_000].map(|seconds| duration(Duration::from_secs(seconds)));
        assert_eq!(durations, ["45 s", "4 min", "4 min 10 s", "1 h", "2 h 30 min", "2 days 7 h"]);
        assert_eq!([1500, 2000].map(|time| duration(Duration::from_millis(time))), ["1.5 s", "2 s"]);
    }

    #[test]
    fn only_a_very_long_name_is_shortened() {
        assert_eq!(shortened(&"é".repeat(200)), "é".repeat(200));
        let [start, end] = ["é", "z"].map(|letter| letter.repeat(80));
        assert_eq!(
            shortened(&format!("{start}{}{end}", "-".repeat(1000))),
            format!("{start}…(1,000 more)…{end}")
        );
    }

    #[test]
    fn a_name_stays_on_its_line() {
        assert_eq!(printable("é\n\u{1b}[2J\u{2028}"), r"é\n\u{1b}[2J\u{2028}");
    }
}
