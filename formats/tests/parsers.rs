//! Seeded random input for the parsers of options and set files. `scripts/fuzz` goes further.

use heapsets_formats::options::{Command, Options};
use heapsets_formats::set_files::{inline, load, predefined, predefined_names};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const OPTION: &str = "(sets|out|on|every|paths|max-pause|max-memory|decorate|log|dump|.{0,4})[=:]?\
                      ([0-9]{1,22}|\\.|ms|h|G|%.|\\+|exit|tid|\\.json|\\\\|\\n|\\x1b|.){0,4}";
const DAMAGE: &str =
    "[<>/='\"& \\n\\x1b]{0,3}|.|</?(and|not|set|ref|where|generation)/?>|<!--|&#x?[0-9]{0,9};";

fn set_file() -> impl Strategy<Value = String> {
    select(predefined_names().filter_map(predefined).filter(|text| text.len() < 4000).collect::<Vec<_>>())
}

fn drives_terminal(message: &str) -> bool {
    message.contains(|c: char| c.is_control() && c != '\n')
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_options_are_taken_or_refused_in_plain_text(items in prop::collection::vec(OPTION, 1..5)) {
        let (_, problems) = Options::parse(&items.join(","));
        prop_assert!(!drives_terminal(&problems.concat()), "{:?}", problems);
    }

    #[test]
    fn an_escaped_value_stays_one_value(value in r"x([,\\=: ]|fail|.){0,8}x") {
        let escaped = value.replace('\\', r"\\").replace(',', r"\,");
        let expected = Options { commands: vec![Command::Generation(value), Command::Dump], ..Options::default() };
        prop_assert_eq!(Options::parse(&format!("generation:{escaped},dump")), (expected, Vec::new()));
    }

    #[test]
    fn a_damaged_set_file_has_sets_or_a_mistake_with_its_place(
        text in set_file(), edits in prop::collection::vec((any::<Index>(), 0..30_usize, DAMAGE), 1..4)
    ) {
        let mut damaged: Vec<_> = text.chars().collect();
        for (at, lost, added) in edits {
            let at = at.index(damaged.len());
            damaged.splice(at..damaged.len().min(at + lost), added.chars());
        }
        match inline("a.xml", &String::from_iter(damaged)) {
            Ok(sets) => prop_assert!(!sets.is_empty()),
            Err(message) => prop_assert!(message.contains("--> a.xml:") && !drives_terminal(&message), "{}", message),
        }
    }

    #[test]
    fn a_set_file_means_the_same_however_it_is_saved(text in set_file(), habits: [bool; 6], encoding in 0..4) {
        let changes = [
            ("<?xml", "\n \n<?xml"),
            ("<sets>", "<sets xmlns='urn:example'><!-- é -->"),
            ("class=\"", "class = \" "),
            ("warnings=\"false", "warnings=\"FALSE"),
            ("subclasses=\"false", "subclasses=\" False"),
            ("\n", "\r\n"),
        ];
        let changes = changes.into_iter().zip(habits).filter(|&(_, has)| has);
        let saved = changes.fold(text.clone(), |text, ((from, to), _)| text.replace(from, to));
        let bytes: Vec<u8> = match encoding {
            0 => format!("\u{feff}{saved}").into(),
            1 => format!("\u{feff}{saved}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => saved.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => saved.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect(),
        };
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        prop_assert_eq!(load(&[file.path().display().to_string()]), Ok(inline("clean", &text).unwrap()));
    }
}
