//! How values are kept, and how objects are described by them.

use heapsets_engine::explain::values::describe;
use heapsets_engine::heap::{Encoding, Value, Values};
use heapsets_sketch::Sketch;

/// Describes the object that is called `it`.
fn described(heap: &str) -> Option<String> {
    let sketch = Sketch::new(heap);
    let it = sketch.object_id("it");
    describe(&sketch.builder().build().unwrap(), it)
}

#[track_caller]
fn check(heap: &str, expected: &str) {
    assert_eq!(described(heap).as_deref(), Some(expected));
}

fn described_value(class: &str, encoding: Encoding, bytes: &[u8]) -> String {
    let mut builder = Sketch::new(&format!("it:{class}")).builder();
    builder.values.add(0, Value { encoding, bytes, is_cut: false }).unwrap();
    describe(&builder.build().unwrap(), 0).unwrap()
}

fn described_string(units: impl IntoIterator<Item = u16>) -> String {
    let bytes: Vec<_> = units.into_iter().flat_map(u16::to_ne_bytes).collect();
    described_value("java.lang.String", Encoding::Utf16, &bytes)
}

#[test]
fn no_character_of_a_string_can_break_a_line_or_mislead() {
    let of = |text: &str| described_string(text.encode_utf16());
    assert_eq!(of("é 漢 😀 हिंदी it's"), "\"é 漢 😀 हिंदी it's\"");
    assert_eq!(of("\"\\\n\t\x1b[2J\0\u{85}"), r#""\"\\\n\t\u001b[2J\u0000\u0085""#);
    assert_eq!(
        of("\u{202e}\u{200f}\u{61c}\u{2066}\u{2028}\u{e0041}"),
        r#""\u202e\u200f\u061c\u2066\u2028\udb40\udc41""#
    );
    assert_eq!(described_string([0xd800, 97, 0xdc00]), r#""\ud800a\udc00""#);
    assert_eq!(described_value("java.lang.String", Encoding::Latin1, b"caf\xe9"), "\"café\"");
    check("it:a.B\u{202e} x\x1b \"y\"", r#"a.B\u202e{x\u001b="y"}"#);
}

#[test]
fn a_long_text_is_cut_between_characters_and_marked() {
    let (of, start) = (|text: String| described_string(text.encode_utf16()), "x".repeat(59));
    assert_eq!(of(format!("{start}y")), format!("\"{start}y\""));
    assert_eq!(of(format!("{start}yz")), format!("\"{start}y…\""));
    assert_eq!(of(format!("{start}😀")), format!("\"{start}…\""));
    assert_eq!(of("\0".repeat(50)), format!("\"{}…\"", "\\u0000".repeat(10)));
    let path = described_value("sun.nio.fs.UnixPath", Encoding::Utf8, format!("{start}é").as_bytes());
    assert_eq!(path, format!("Path \"{start}…\""));
}

#[test]
fn boxes_and_named_objects_are_their_values() {
    check("it:java.lang.Long value =-42", "-42");
    check("it:java.lang.Float value =0.1", "0.1");
    check("it:java.lang.Boolean value =1", "true");
    check("it:java.lang.Character value =39", r"'\''");
    check("it:java.util.UUID mostSigBits =1 leastSigBits =-1", "00000000-0000-0001-ffff-ffffffffffff");
    check("it:State<java.lang.Enum name \"hidden\" \nit java.lang.Enum.name \"OPEN\"", "OPEN");
    check("it:java.io.File path \"/tmp/a\"", "File \"/tmp/a\"");
    check("thread it:java.lang.Thread", "thread \"it\"");
    check("it:Key type @shop.Receipt", "Key{type=class shop.Receipt}");
}

#[test]
fn another_object_shows_a_few_of_its_fields() {
    check(
        "it:shop.Receipt customer \"ann\"\nit lines all:$ArrayList\nit id \"r-9\"",
        r#"shop.Receipt{id="r-9", customer="ann"}"#,
    );
    check("it:Sub<Base a \"1\"\nit b \"2\"\nit c \"3\"\nit Base.d \"4\"", r#"Sub{d="4", a="1", b="2", …}"#);
    check("it:Task receipt r:Receipt id \"r-9\"", r#"Task{receipt.id="r-9"}"#);
    check("it:String[] [] \"a\"\nit [] \"b\"", r#"String[]{"a", "b"}"#);
    assert_eq!(described("it:A b b:B c c:C id \"deep\""), None);
    assert_eq!(described("it:Phantom ~phantom \"dead\""), None);
    assert_eq!(described("it:java.lang.String"), None);
}

#[test]
fn too_many_values_are_thinned_out_evenly() {
    const BUDGET: usize = 100_000;
    let mut values = Values::new(8 * BUDGET as u64);
    for object in (0..200_000_u32).rev() {
        let bytes = object.to_string().into_bytes();
        values.add(object, Value { encoding: Encoding::Latin1, bytes: &bytes, is_cut: false }).unwrap();
        assert!(values.bytes() <= BUDGET);
    }
    assert!(values.bytes() > BUDGET / 3);
    assert!(values.iter().all(|(object, value)| value.bytes == object.to_string().as_bytes()));
    assert!((0..10).all(|tenth| values.iter().any(|(object, _)| object / 20_000 == tenth)));
}

#[test]
fn a_rare_shape_of_value_is_kept_whole_among_millions() {
    let mut values = Values::new(8_000_000);
    for object in 0..1_000_000_u32 {
        let start = if object % 1000 == 0 { "order" } else { "customer" };
        let bytes = format!("{start}-{object}").into_bytes();
        values.add(object, Value { encoding: Encoding::Latin1, bytes: &bytes, is_cut: false }).unwrap();
    }
    assert!(values.bytes() <= 1_000_000);
    assert_eq!(values.iter().filter(|(_, value)| value.bytes.starts_with(b"order-")).count(), 1000);
}
