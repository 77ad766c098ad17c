//! The flags that become agent options, and the option string that they make.

use std::fmt::{self, Display};

use heapsets_formats::options::Options;

/// An option string for the agent.
#[derive(Debug, Clone, Default)]
pub struct OptionList(Vec<String>);

impl OptionList {
    pub fn flag(&mut self, name: &str) {
        self.0.push(name.to_owned());
    }

    pub fn add(&mut self, key: &str, value: impl Display) {
        self.0.push(format!("{key}={}", value.to_string().replace('\\', r"\\").replace(',', r"\,")));
    }

    pub fn add_each(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        values.into_iter().for_each(|value| self.add(key, value));
    }

    /// Reads them as the agent will, so that a mistake is found before any JVM is disturbed.
    pub fn check(&self) -> Result<Options, Vec<String>> {
        let (options, problems) = Options::parse(&self.to_string());
        if problems.is_empty() { Ok(options) } else { Err(problems) }
    }
}

impl Display for OptionList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join(","))
    }
}

/// What a report shows, and how the heap is read for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Capture")]
pub struct CaptureFlags {
    /// The groups of root paths to show for each set; 0 for none [default: 5]
    #[arg(long, value_name = "N")]
    paths: Option<usize>,
    /// Also show what retains the most memory
    #[arg(long)]
    retainers: bool,
    /// How to read the heap [default: auto]
    #[arg(long, value_parser = ["auto", "direct", "jvmti"])]
    walker: Option<String>,
    #[command(flatten)]
    limits: LimitFlags,
}

impl CaptureFlags {
    pub fn options(&self, needs_retainers: bool) -> Result<OptionList, Vec<String>> {
        let mut options = self.limits.options();
        options.add_each("paths", self.paths);
        options.add_each("walker", &self.walker);
        if self.retainers || needs_retainers {
            options.flag("retainers");
        }
        options.check()?;
        Ok(options)
    }
}

/// What the work may cost the program.
#[derive(clap::Args)]
pub struct LimitFlags {
    /// Give up rather than pause the program for longer, such as 500ms
    #[arg(long, value_name = "DURATION")]
    max_pause: Option<String>,
    /// Give up rather than take more native memory, such as 1G [default: half of what is free]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<String>,
}

impl LimitFlags {
    pub fn options(&self) -> OptionList {
        let mut options = OptionList::default();
        options.add_each("max-pause", &self.max_pause);
        options.add_each("max-memory", &self.max_memory);
        options
    }
}

#[cfg(test)]
mod tests {
    use heapsets_formats::options::Command;

    use super::*;

    #[test]
    fn a_value_cannot_become_an_option() {
        for value in [r"a,fail", r"a\", r"a\,fail", "a=b:c\nd"] {
            let mut options = OptionList::default();
            options.add("generation", value);
            options.flag("dump");
            let expected = vec![Command::Generation(value.to_owned()), Command::Dump];
            assert_eq!(options.check().unwrap(), Options { commands: expected, ..Options::default() });
        }
    }
}
