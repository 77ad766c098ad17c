//! The system properties that name the JVM and the program. No other property leaves this file.

use heapsets_engine::heap::{ObjectId, jdk};
use rustc_hash::FxHashSet;

use super::texts::Texts;
use crate::classes::ClassTable;
use crate::objects::Objects;

/// The fields that lead to the entries of a `Hashtable` and of a `ConcurrentHashMap`.
const INNER_FIELDS: [&str; 4] = ["map", "table", "first", "next"];
const MAX_OBJECTS: usize = 10_000;

/// The key and the value of each entry.
pub struct Properties(Vec<[ObjectId; 2]>);

impl Properties {
    /// Takes the value of `System.props`.
    pub fn find(table: &ClassTable, objects: &Objects, properties: Option<ObjectId>) -> Self {
        let (mut waiting, mut seen, mut entries) =
            (Vec::from_iter(properties), FxHashSet::default(), Vec::new());
        while let Some(object) = waiting.pop().filter(|_| seen.len() < MAX_OBJECTS) {
            if !seen.insert(object) {
                continue;
            }
            let field = |name| objects.follow(table, object, name);
            entries.extend(field("key").zip(field("value").or_else(|| field("val"))).map(<[_; 2]>::from));
            waiting.extend(INNER_FIELDS.into_iter().filter_map(field));
            if table[objects.class(object)].name.ends_with("[]") {
                waiting.extend(objects.edges(object).iter().take(MAX_OBJECTS).map(|edge| edge.to));
            }
        }
        Self(entries)
    }

    /// The objects whose texts are needed.
    pub fn strings(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().flatten().copied()
    }

    /// The JVM's name and version. It is empty if the dump does not have them.
    pub fn jvm(&self, texts: &Texts) -> String {
        let parts = ["java.vm.name", "java.vm.version"].into_iter().filter_map(|key| self.get(texts, key));
        parts.collect::<Vec<_>>().join(" ")
    }

    /// The main class, jar or module.
    pub fn program(&self, texts: &Texts) -> Option<String> {
        let class_path = self.get(texts, "java.class.path").unwrap_or_default();
        jdk::main_of(self.get(texts, "sun.java.command")?, class_path).map(str::to_owned)
    }

    fn get<'a>(&self, texts: &'a Texts, wanted: &str) -> Option<&'a str> {
        let [_, value] = self.0.iter().find(|[key, _]| texts.get(key).is_some_and(|key| key == wanted))?;
        texts.get(value).map(String::as_str)
    }
}
