//! Builds an option string for the agent.

use std::fmt::{self, Display};

use heapsets_formats::options::Options;

/// The options so far, each already escaped.
#[derive(Debug, Clone, Default)]
pub struct OptionList(Vec<String>);

impl OptionList {
    pub fn flag(&mut self, name: &str) {
        self.0.push(name.to_owned());
    }

    pub fn flag_if(&mut self, is_set: bool, name: &str) {
        self.0.extend(is_set.then(|| name.to_owned()));
    }

    pub fn add(&mut self, key: &str, value: impl Display) {
        self.0.push(format!("{key}={}", value.to_string().replace('\\', r"\\").replace(',', r"\,")));
    }

    pub fn add_each(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        values.into_iter().for_each(|value| self.add(key, value));
    }

    /// Whether it has an option, with a value or without.
    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|option| option.split('=').next() == Some(key))
    }

    /// Parses the options as the agent will, so that a mistake is found before any JVM is touched.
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
