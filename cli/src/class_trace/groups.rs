//! Classes and bytes by loader, jar and package.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use heapsets_engine::heap::jdk::is_hidden;
use heapsets_formats::text::{count, milliseconds, number, size};
use heapsets_formats::trace::{Class, Id};
use serde::Serialize;

use super::definition::loader_type;
use super::duplicates::Duplicates;
use super::table::table;
use super::trace::{LoadedClass, Trace};
use super::view::View;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize)]
pub enum Grouping {
    /// The defining loader
    #[serde(rename = "loaders")]
    Loader,
    /// The jar, folder or module of the JDK
    #[serde(rename = "jars")]
    Jar,
    /// The package, without its subpackages
    #[serde(rename = "packages")]
    Package,
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    total: Tally,
    hidden_classes: u64,
    unloaded_classes: u64,
    duplicate_names: u64,
    #[serde(flatten)]
    groups: BTreeMap<Grouping, Groups>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Groups {
    shown: Vec<Group>,
    #[serde(skip)]
    left_out: usize,
}

#[derive(Serialize)]
struct Group {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_string: Option<String>,
    #[serde(flatten)]
    tally: Tally,
}

#[derive(Serialize)]
struct Tally {
    classes: u64,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<f64>,
}

impl Grouping {
    pub const ALL: [Self; 3] = [Self::Loader, Self::Jar, Self::Package];

    fn noun(self) -> &'static str {
        match self {
            Self::Loader => "loader",
            Self::Jar => "jar",
            Self::Package => "package",
        }
    }

    fn key(self, class: &Class) -> (Option<Id>, &str) {
        match self {
            Self::Loader => (Some(class.loader_id()), loader_type(class)),
            Self::Jar if class.source.contains([':', '/']) && !is_hidden(&class.name) => {
                (None, &class.source)
            }
            Self::Jar => (None, "(generated or unknown)"),
            Self::Package => (None, class.name.rsplit_once('.').map_or("(unnamed)", |(package, _)| package)),
        }
    }
}

impl Summary {
    pub fn new(trace: &Trace, groupings: &[Grouping], top: Option<usize>) -> Self {
        Self {
            total: Tally::of(&trace.classes.iter().collect::<Vec<_>>()),
            hidden_classes: trace.hidden_classes(),
            unloaded_classes: trace.unloads.len() as u64,
            duplicate_names: Duplicates::new(trace).count(),
            groups: groupings.iter().map(|&grouping| (grouping, Groups::new(trace, grouping, top))).collect(),
        }
    }
}

impl Groups {
    fn new(trace: &Trace, grouping: Grouping, top: Option<usize>) -> Self {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for loaded in &trace.classes {
            members.entry(grouping.key(&loaded.class)).or_default().push(loaded);
        }
        let group = |((id, name), members): ((Option<Id>, &str), Vec<_>)| Group {
            name: name.to_owned(),
            id: id.map(|id| format!("{id:#x}")),
            to_string: id.and_then(|id| trace.loader_texts.get(&id)).cloned(),
            tally: Tally::of(&members),
        };
        let mut shown: Vec<_> = members.into_iter().map(group).collect();
        shown.sort_by_key(|group| Reverse((group.tally.bytes, group.tally.classes)));
        let left_out = shown.drain(top.unwrap_or(usize::MAX).min(shown.len())..).count();
        Self { shown, left_out }
    }
}

impl Group {
    fn row(&self) -> Vec<String> {
        let Tally { classes, bytes, duration_ms } = self.tally;
        // For most loaders, `toString()` already starts with the class name.
        let name = match &self.to_string {
            Some(text) if text.starts_with(&self.name) => text.clone(),
            Some(text) => format!("{}: {text}", self.name),
            None => self.name.clone(),
        };
        let label = self.id.iter().map(|id| format!("{id} ")).chain([name]).collect();
        let time = duration_ms.map(|time| format!("{time:.1} ms"));
        [number(classes), size(bytes)].into_iter().chain(time).chain([label]).collect()
    }
}

impl Tally {
    fn of(members: &[&LoadedClass]) -> Self {
        let durations = members.iter().filter_map(|loaded| loaded.decorations.duration);
        Self {
            classes: members.len() as u64,
            bytes: members.iter().map(|loaded| u64::from(loaded.class.bytes)).sum(),
            duration_ms: durations.reduce(Duration::saturating_add).map(milliseconds),
        }
    }
}

impl View for Summary {
    fn text(&self) -> String {
        let mut text = format!("{}, {}", count(self.total.classes, "class"), size(self.total.bytes));
        for (classes, state) in [(self.hidden_classes, "hidden"), (self.unloaded_classes, "unloaded")] {
            text.extend((classes > 0).then(|| format!("; {} {state}", number(classes))));
        }
        text += ".\n";
        if self.duplicate_names > 0 {
            text +=
                &format!("{} in several loaders; see --duplicates.\n", count(self.duplicate_names, "name"));
        }
        let is_timed = self
            .groups
            .values()
            .flat_map(|groups| &groups.shown)
            .all(|group| group.tally.duration_ms.is_some());
        for (grouping, Groups { shown, left_out }) in &self.groups {
            let noun = grouping.noun();
            let header = ["classes", "bytes", "defining", noun].map(str::to_owned).to_vec();
            let mut rows: Vec<_> = [header].into_iter().chain(shown.iter().map(Group::row)).collect();
            // The column of times is shown only if every group has a time.
            for row in rows.iter_mut().filter(|row| !is_timed && row.len() == 4) {
                row.remove(2);
            }
            text += &format!("\n{}", table(&rows));
            if *left_out > 0 {
                text += &format!("  and {} more; --by {noun} lists all\n", number(*left_out as u64));
            }
        }
        text
    }
}
