use std::time::Duration;

use proptest::option;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

const CART: &str = "shop.Cart klass: 0x1f4 super: 0x1 interfaces: 0x2 0x9 source: file:/srv/app.jar \
                    by [class loader 0x3 'java.net.URLClassLoader'] bytes: 886 checksum: 0x6d32e928";

#[test]
fn each_form_of_line_is_written_as_it_is_read() {
    for text in [
        CART,
        "[0.042s][77][215us] Größe\\u0020x klass: 0x1 super: 0x0 source: jrt:/a by [NULL class_loader] \
         bytes: 0 checksum: 0x00000000",
        "[12.300s] [Loaded a.B from file:/a/]",
        "[Loader 0x3 'a.L' parent: 0x0 toString: Realm[core, parent: null]\\u000a]",
        "[Loader 0x3 'a.L' parent: 0x2 no-toString: it threw a.E]",
        "[9] [Unloading class a.B 0x4]",
        "[Unloading loader 0x3 'a.L']",
    ] {
        assert_eq!(text.parse::<Line>().unwrap().to_string(), text);
    }
    let Record::Class(cart) = CART.parse::<Line>().unwrap().record else { panic!("it is a class") };
    assert_eq!(cart.supertypes().collect::<Vec<_>>(), [1, 2, 9]);
    assert_eq!((cart.id, cart.loader_id(), cart.bytes, cart.checksum), (500, 3, 886, 0x6d32_e928));
}

#[test]
fn no_part_of_a_line_passes_for_a_line() {
    assert!((0..CART.len()).all(|length| CART[..length].parse::<Line>().is_err()));
    let mistake = CART.replace("886", "many").parse::<Line>().unwrap_err();
    assert!(mistake.to_string().starts_with("expected a size, found `many"), "{mistake}");
}

#[test]
fn sources_that_are_files() {
    for (source, path) in [
        ("file:/a%20b/%c3%a9.jar", Some("/a b/é.jar")),
        ("file:///a/", Some("/a/")),
        ("jar:file:/a.jar!/", Some("/a.jar")),
        ("/a%20b.jar", Some("/a%20b.jar")),
        ("jar:file:/a.jar!/lib/b.jar!/", None),
        ("file://host/a.jar", None),
        ("jrt:/java.base", None),
        ("file:/C:/a%20b/c.jar", Some(if cfg!(windows) { r"C:\a b\c.jar" } else { "/C:/a b/c.jar" })),
        (r"C:\jre\rt.jar", cfg!(windows).then_some(r"C:\jre\rt.jar")),
    ] {
        assert_eq!(local_path(source), path.map(Into::into), "{source}");
    }
}

/// Random text that often has the words and characters with a special meaning in a line.
fn text() -> impl Strategy<Value = String> {
    r"(\PC|\s|\pC|[\[\]'\\ 0-9]|\\u0041| klass: | source: |\[Loaded |\[Unloading ){1,12}"
}

fn record() -> impl Strategy<Value = Record> {
    let loader = || (any::<Id>(), text()).prop_map(|(id, type_name)| Loader { id, type_name });
    let ids = (any::<[Id; 2]>(), prop::collection::vec(any::<Id>(), 0..4));
    let class = (text(), ids, text(), option::of(loader()), any::<[u32; 2]>()).prop_map(
        |(name, ([id, superclass], interfaces), source, loader, [bytes, checksum])| {
            Record::Class(Class { name, id, superclass, interfaces, source, loader, bytes, checksum })
        },
    );
    let answer = prop::result::maybe_ok(prop_oneof![9 => text(), 1 => Just(String::new())], text());
    prop_oneof![
        3 => class,
        3 => (loader(), any::<Id>(), answer).prop_map(|(loader, parent, text)| Record::Loader { loader, parent, text }),
        1 => (text(), text()).prop_map(|(name, source)| Record::Loaded { name, source }),
        1 => (any::<Id>(), text()).prop_map(|(id, name)| Record::ClassUnloaded { id, name }),
        1 => loader().prop_map(Record::LoaderUnloaded),
    ]
}

fn line() -> impl Strategy<Value = Line> {
    (any::<[Option<u32>; 3]>(), record()).prop_map(|([uptime, tid, duration], record)| {
        let uptime = uptime.map(|time| Duration::from_millis(time.into()));
        let duration = duration.map(|time| Duration::from_micros(time.into()));
        Line { decorations: Decorations { uptime, tid, duration }, record }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_stays_in_its_field(line in line()) {
        let written = line.to_string();
        prop_assert!(!written.contains(char::is_control));
        for (marker, is_due) in [
            (" klass: ", matches!(line.record, Record::Class(_))),
            ("[Loaded ", matches!(line.record, Record::Loaded { .. })),
            ("[Unloading ", matches!(line.record, Record::ClassUnloaded { .. } | Record::LoaderUnloaded(_))),
        ] {
            prop_assert_eq!(written.matches(marker).count(), usize::from(is_due), "{}", written);
        }
        prop_assert_eq!(written.parse(), Ok(line));
    }

    #[test]
    fn a_damaged_line_is_refused_in_one_line_or_is_another_line(
        line in line(), at: Index, lost in 0..4_usize, added in r"[\[\]'\\ .+0-9a-fsux]{0,3}|.|9{20}"
    ) {
        let mut damaged: Vec<_> = line.to_string().chars().collect();
        let at = at.index(damaged.len());
        damaged.splice(at..damaged.len().min(at + lost), added.chars());
        match String::from_iter(damaged).parse::<Line>() {
            Ok(other) => prop_assert_eq!(other.to_string().parse::<Line>().map(|it| it.record), Ok(other.record)),
            Err(mistake) => prop_assert!(!mistake.to_string().contains(char::is_control)),
        }
    }
}
