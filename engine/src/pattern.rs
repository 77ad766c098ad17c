//! Name patterns, in which `*` matches any run of characters.

use std::fmt;

/// A pattern for class or generation names. Matching takes at most pattern × name steps.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern(String);

impl Pattern {
    /// Every text is a valid pattern.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the whole of `name` matches.
    pub fn matches(&self, name: &str) -> bool {
        self.matches_by(name, |wanted, found| wanted == found)
    }

    /// Like [`Self::matches`], but `a.B.C` also finds the nested class `a.B$C`.
    pub fn matches_class(&self, name: &str) -> bool {
        self.matches_by(name, |wanted, found| wanted == found || (wanted == b'.' && found == b'$'))
    }

    /// After a mismatch, only the latest star takes one more character. Going back to an earlier star cannot
    /// help, because the latest one can match whatever that one could.
    fn matches_by(&self, name: &str, same: impl Fn(u8, u8) -> bool) -> bool {
        let (pattern, name) = (self.0.as_bytes(), name.as_bytes());
        let (mut in_pattern, mut in_name) = (0, 0);
        let mut retry = None;
        while in_name < name.len() {
            match (pattern.get(in_pattern), retry) {
                (Some(b'*'), _) => {
                    in_pattern += 1;
                    retry = Some((in_pattern, in_name));
                }
                (Some(&wanted), _) if same(wanted, name[in_name]) => {
                    in_pattern += 1;
                    in_name += 1;
                }
                (_, Some((after_star, swallowed))) => {
                    (in_pattern, in_name) = (after_star, swallowed + 1);
                    retry = Some((in_pattern, in_name));
                }
                (_, None) => return false,
            }
        }
        pattern[in_pattern..].iter().all(|&byte| byte == b'*')
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;
    use proptest::prelude::*;

    fn by_definition(pattern: &[char], name: &[char]) -> bool {
        match pattern.split_first() {
            None => name.is_empty(),
            Some(('*', rest)) => (0..=name.len()).any(|skip| by_definition(rest, &name[skip..])),
            Some((first, rest)) => name.first() == Some(first) && by_definition(rest, &name[1..]),
        }
    }

    proptest! {
        #[test]
        fn agrees_with_the_definition(pattern in "[aé*?]{0,6}", name in "[aé*?]{0,8}") {
            let chars = |text: &str| text.chars().collect::<Vec<_>>();
            let expected = by_definition(&chars(&pattern), &chars(&name));
            prop_assert_eq!(Pattern::new(pattern).matches(&name), expected);
        }
    }

    #[test]
    fn a_dot_finds_a_nested_class_but_a_dollar_no_package() {
        assert!(Pattern::new("a.B.C").matches_class("a.B$C"));
        assert!(!Pattern::new("a.B$C").matches_class("a.B.C"));
    }

    #[test]
    fn many_stars_do_not_explode() {
        assert!(!Pattern::new("*a".repeat(200) + "b").matches(&"a".repeat(2000)));
    }
}
