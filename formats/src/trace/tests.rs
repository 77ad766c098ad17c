use proptest::prelude::*;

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
    ] {
        assert_eq!(local_path(source), path.map(Into::into), "{source}");
    }
}

proptest! {
    #[test]
    fn any_text_stays_in_its_field(text in r"(\PC|\s|\pC|[\[\]'\\ ]| klass: |\[Loaded ){1,12}") {
        let loader = Loader { id: 1, type_name: text.clone() };
        let class = Class {
            name: text.clone(),
            id: 2,
            superclass: NO_ID,
            interfaces: Vec::new(),
            source: text.clone(),
            loader: Some(loader.clone()),
            bytes: 3,
            checksum: 4,
        };
        for (record, classes) in [(Record::Class(class), 1), (Record::Loader { loader, parent: 0, text: Ok(text) }, 0)] {
            let line = Line { decorations: Decorations::default(), record };
            let written = line.to_string();
            prop_assert!(!written.contains(char::is_control) && !written.contains("[Loaded "));
            prop_assert_eq!(written.matches(" klass: ").count(), classes);
            prop_assert_eq!(written.parse(), Ok(line));
        }
    }
}
