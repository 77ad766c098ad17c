//! Describes an object by the data in it.
//!
//! | Object | Description |
//! |---|---|
//! | A string, a box, an enum constant | `"order-17"`, `42`, `'x'`, `OPEN` |
//! | A class, a thread | `class shop.Receipt`, `thread "worker-3"` |
//! | A file, a path, a URI | `File "/tmp/a"`, `Path "/tmp/a"`, `URI "file:/tmp/a"` |
//! | An object with such fields | `shop.Receipt{id="r-9", state=OPEN}` |
//! | An object whose fields have such fields | `shop.Task{receipt.id="r-9"}` |
//! | An array of such objects | `java.lang.String[]{"a", "b", "c", …}` |

mod literals;

use crate::heap::jdk::{self, ValueClass};
use crate::heap::{ClassId, Edge, Heap, LinkKind, MAX_CHARACTERS, ObjectId, Snapshot, Strength};

/// The most fields or elements that are shown.
const MAX_PARTS: usize = 3;
/// The most characters of a text that shares the line with others.
const SHARED_CHARACTERS: usize = 32;
/// The most fields or elements of one object that are looked at.
const MAX_LOOKED_AT: usize = 64;
/// Fields with these names come first, since they tell one object from another.
const TELLING_NAMES: [&str; 3] = ["id", "key", "name"];

/// One short line, such as `"order-17"` or `shop.Receipt{id="r-9"}`. It is `None` if no data of it is known.
///
/// A very large heap has the values of only some objects, so a caller that wants examples should try several.
pub fn describe(snapshot: &Snapshot, object: ObjectId) -> Option<String> {
    plain(snapshot, object, MAX_CHARACTERS).or_else(|| composed(snapshot, object))
}

/// An object that is described without listing its fields. A text is cut after `width` characters.
fn plain(snapshot: &Snapshot, object: ObjectId, width: usize) -> Option<String> {
    let heap = snapshot.heap();
    if let Some(class) = ValueClass::of(&heap.class_of(object).name) {
        return literals::of(class, snapshot.value(object)?, width);
    }
    if let Some(name) = snapshot.thread_name(object).filter(|name| !name.is_empty()) {
        return Some(format!("thread {}", literals::quoted(name, width)));
    }
    if heap.class_of(object).name == "java.lang.Class" {
        let (_, class) = heap.classes.iter().find(|(_, class)| class.mirror == Some(object))?;
        return Some(format!("class {}", literals::name(&class.name)));
    }
    heap.classes
        .lineage(heap.graph.class(object))
        .iter()
        .find_map(|&class| named(snapshot, object, class, width))
}

/// An object that has its name in a string, if `class` is the one that declares that field.
fn named(snapshot: &Snapshot, object: ObjectId, class: ClassId, width: usize) -> Option<String> {
    let heap = snapshot.heap();
    let field = jdk::naming_field(&heap.classes[class].name)?;
    let is_it =
        |&&edge: &&Edge| heap.link(edge).declared_by == Some(class) && field_name(heap, edge) == field;
    let string = heap.graph.edges(object).iter().find(is_it)?.to;
    let text = literals::of(ValueClass::String, snapshot.value(string)?, width)?;
    Some(match heap.classes[class].name.rsplit('.').next()? {
        "Enum" => text[1..text.len() - 1].to_owned(),
        kind => format!("{kind} {text}"),
    })
}

/// A field or an element that has a plain description.
struct Part {
    /// The names of the fields that lead to it. An element has none.
    label: String,
    object: ObjectId,
}

fn composed(snapshot: &Snapshot, object: ObjectId) -> Option<String> {
    let heap = snapshot.heap();
    let is_plain = |part: &Part| plain(snapshot, part.object, 0).is_some();
    let mut shown: Vec<_> = parts(heap, object).filter(is_plain).take(MAX_PARTS + 1).collect();
    if shown.is_empty() {
        let inner = parts(heap, object).flat_map(|outer| {
            parts(heap, outer.object).map(move |inner| {
                let dot = if outer.label.is_empty() || inner.label.is_empty() { "" } else { "." };
                Part { label: format!("{}{dot}{}", outer.label, inner.label), ..inner }
            })
        });
        shown.extend(inner.filter(is_plain).take(MAX_PARTS + 1));
    }
    let width = if shown.len() == 1 { MAX_CHARACTERS } else { SHARED_CHARACTERS };
    let mut words = Vec::new();
    for (number, Part { label, object }) in shown.into_iter().enumerate() {
        words.push(match (number, label.as_str()) {
            (MAX_PARTS, _) => "…".to_owned(),
            (_, "") => plain(snapshot, object, width)?,
            _ => format!("{label}={}", plain(snapshot, object, width)?),
        });
    }
    let class = literals::name(&heap.class_of(object).name);
    (!words.is_empty()).then(|| format!("{class}{{{}}}", words.join(", ")))
}

/// The elements of an array, or the fields of an instance. Those of a superclass come first, and each class's are
/// in the order of their declaration. That does not depend on the order in which a source has recorded them.
fn parts(heap: &Heap, object: ObjectId) -> impl Iterator<Item = Part> {
    let is_part = |&edge: &Edge| {
        let link = heap.link(edge);
        let is_named_field = link.kind == LinkKind::Field && link.name.is_some();
        (is_named_field || link.kind == LinkKind::Element) && link.strength != Strength::None
    };
    // The fields of a value or of a class object are not the program's data.
    let class = &heap.class_of(object).name;
    let is_opaque = ValueClass::of(class).is_some() || class == "java.lang.Class";
    let edges = if is_opaque { &[] } else { heap.graph.edges(object) };
    let mut edges: Vec<_> = edges.iter().copied().take(MAX_LOOKED_AT).filter(is_part).collect();
    edges.sort_by_key(|&edge| {
        let telling = TELLING_NAMES.iter().position(|&name| name == field_name(heap, edge));
        let depth = heap.link(edge).declared_by.map(|class| heap.classes.lineage(class).len());
        (telling.unwrap_or(TELLING_NAMES.len()), depth, edge.link)
    });
    edges.into_iter().map(|edge| Part { label: literals::name(field_name(heap, edge)), object: edge.to })
}

fn field_name(heap: &Heap, edge: Edge) -> &str {
    heap.link(edge).name.as_deref().unwrap_or_default()
}
