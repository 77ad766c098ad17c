//! Reads a JSON report back, even after an editor or a shell has saved it in another encoding.

use encoding_rs::UTF_8;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::schema::{FORMAT, Report};
use crate::encoding;
use crate::text::printable;

/// The keys that tell what a JSON file is.
#[derive(Default, Deserialize)]
struct Head {
    format: Option<Value>,
    /// Only the result of `heapsets diff` has it at the top.
    classes: Option<IgnoredAny>,
}

impl Report {
    /// Takes UTF-8 and UTF-16, with or without a byte order mark, and skips keys that it does not know.
    /// The error is a clause such as "it is empty", which the caller puts after the file's name.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = decode(bytes)?;
        let head = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(&text),
            false => serde_json::from_str(&text).map(|IgnoredAny| Head::default()),
        };
        let head = head.map_err(|error| not_json(&text, &error))?;
        let Some(format) = head.format.as_ref().and_then(Value::as_u64).filter(|&format| format > 0) else {
            return Err("it is JSON, but no heapsets report: it has no \"format\" number".to_owned());
        };
        if format > FORMAT.into() {
            return Err(format!(
                "it is a report of format {format}, and this heapsets reads format {FORMAT}; use a newer heapsets"
            ));
        }
        // The text is parsed a second time, so that an error has a line number.
        serde_json::from_str(&text).map_err(|error| match head.classes {
            Some(_) => "it is the result of `heapsets diff` or `classes`, and no report".to_owned(),
            None => printable(&format!("it is no whole heapsets report: {error}")),
        })
    }

    /// Refuses a long file by its first lines, unless they could be those of a report.
    pub fn check_start(text: &str) -> Result<(), String> {
        // The text may end inside a number.
        match serde_json::from_str::<IgnoredAny>(text.trim_end_matches(['-', '+', '.', 'e', 'E'])) {
            Err(error) if !error.is_eof() || text.trim_start().starts_with(['[', '"']) => {
                Err(not_json(text, &error))
            }
            _ => Ok(()),
        }
    }
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, content) = encoding::from_first_bytes(bytes).unwrap_or((UTF_8, bytes));
    let text = encoding.decode_without_bom_handling_and_without_replacement(content);
    text.map(String::from)
        .ok_or_else(|| format!("it is not {} text, so it is no JSON report", encoding.name()))
}

/// Says what a file is, when it is not JSON.
fn not_json(text: &str, error: &serde_json::Error) -> String {
    let text = text.trim_start();
    let other =
        |form| format!("it is {form} report, which cannot be read back; write one with out=FILE.json");
    match text.chars().next() {
        None => "it is empty".to_owned(),
        Some('{') if error.is_eof() => format!("it is cut short: the JSON ends at line {}", error.line()),
        Some('{') => format!("it is not valid JSON: {error}"),
        _ if text.lines().any(|line| line.starts_with("heapsets report")) => other("a text"),
        _ if text.starts_with("<!doctype html>") && text.contains("<title>heapsets") => other("an HTML"),
        _ => "it is no JSON report".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Format;

    const FIXED_KEYS: &str = r##"{"format": 1, "trigger": "exit", "walker": "direct", "pause_ms": 12.5,
        "total_ms": 20.1, "generations": ["#1: é"], "warnings": [], "later": {"key": 1},
        "sets": [{"name": "sessions", "objects": 3, "bytes": 72, "retained_bytes": 4168, "verdict": "fail",
            "classes": [{"name": "shop.Session", "objects": 3, "bytes": 72}],
            "paths": [{"objects": 3, "signature": "9f2c41d0",
                "steps": [{"class": "shop.Registry", "kind": "static-field", "field": "listeners"}]}]}]}"##;

    #[test]
    fn the_fixed_keys_are_enough_in_any_encoding() {
        let report = Report::parse(FIXED_KEYS.as_bytes()).unwrap();
        let text = report.sets[0].text();
        assert!(text.starts_with("sessions: 3 objects, 72 B") && text.contains("static listeners"), "{text}");
        let marked = format!("\u{feff}{}", FIXED_KEYS.replace('\n', "\r\n"));
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = FIXED_KEYS.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, marked.into_bytes(), report.render(Format::Json).into_bytes()] {
            assert_eq!(Report::parse(&bytes).unwrap(), report);
        }
    }

    #[test]
    fn the_start_of_a_report_is_taken_wherever_it_ends() {
        let json = FIXED_KEYS.replace("12.5", "-1.25e+1").replace('é', r"\u00e9");
        (0..=json.len())
            .for_each(|end| assert_eq!(Report::check_start(&json[..end]), Ok(()), "{}", &json[..end]));
    }

    #[test]
    fn other_files_are_told_apart() {
        let report = Report::parse(FIXED_KEYS.as_bytes()).unwrap();
        for (text, cause) in [
            (" ", "empty"),
            (&FIXED_KEYS[..60], "cut short"),
            ("{'format': 1}", "not valid JSON"),
            ("[1]", "no heapsets report"),
            (r#"{"format": 2}"#, "use a newer heapsets"),
            (r#"{"format": 1}"#, "missing field `trigger`"),
            (r#"{"format": 1, "classes": []}"#, "the result of `heapsets diff`"),
            (&report.render(Format::Text), "a text report"),
            (&report.render(Format::Html), "an HTML report"),
        ] {
            let error = Report::parse(text.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
        assert!(Report::parse(b"JAVA PROFILE\xff").unwrap_err().contains("not UTF-8"));
    }
}
