//! File names with `%p`, `%t`, `%n` and `%%` in them.

use std::path::PathBuf;
use std::time::SystemTime;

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
