//! Class traces, and the JVM's own log to compare them with.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use heapsets_formats::trace::{Class, Id, Line, NO_ID, Record};

use crate::jvm::Jvm;

/// The flag with which JDK 9 or later writes `jvm.log`, the log that [`Trace::assert_agrees_with`] takes.
pub const JVM_LOG: &str = "-Xlog:class+load=debug:file=jvm.log:tid:filecount=0";

/// A trace in which every line is whole, and refers to earlier lines only.
pub struct Trace {
    /// Its lines, in order.
    pub lines: Vec<Line>,
    classes: HashMap<Id, Class>,
}

/// What both the trace and the JVM's log tell of a class.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Facts {
    name: String,
    supertypes: Vec<String>,
    loader: String,
    source: String,
    digest: String,
}

impl Trace {
    /// Parses a trace, and checks the rules that hold for every trace.
    pub fn parse(text: &str) -> Self {
        assert!(text.ends_with('\n'), "the last line is cut: {:?}", text.lines().last());
        let parse = |line: &str| line.parse().unwrap_or_else(|mistake| panic!("{mistake}: {line}"));
        let lines: Vec<Line> = text.lines().map(parse).collect();
        let has_loaders = lines.iter().any(|line| matches!(line.record, Record::Loader { .. }));
        let (mut classes, mut loaders, mut names) = (HashMap::new(), HashSet::from([NO_ID]), HashSet::new());
        for line in &lines {
            let is_sound = match &line.record {
                Record::Class(class) => {
                    class.supertypes().all(|id| classes.contains_key(&id))
                        && (class.superclass == NO_ID) == (class.name == "java.lang.Object")
                        && (!has_loaders || loaders.contains(&class.loader_id()))
                        && names.insert((class.loader_id(), &class.name))
                        && classes.insert(class.id, class.clone()).is_none()
                }
                Record::Loader { loader, parent, .. } => {
                    loaders.contains(parent) && loaders.insert(loader.id)
                }
                Record::ClassUnloaded { id, name } => {
                    classes.get(id).is_some_and(|class| class.name == *name)
                }
                Record::LoaderUnloaded(loader) => loaders.remove(&loader.id),
                Record::Loaded { .. } => true,
            };
            assert!(is_sound, "out of order, or there twice: {line}");
        }
        Self { lines, classes }
    }

    /// The classes whose names start with `prefix`, in order.
    pub fn named(&self, prefix: &str) -> Vec<&Class> {
        let classes = self.lines.iter().filter_map(|line| match &line.record {
            Record::Class(class) => Some(class),
            _ => None,
        });
        classes.filter(|class| class.name.starts_with(prefix)).collect()
    }

    /// The one class of a name.
    pub fn only(&self, name: &str) -> &Class {
        let found: Vec<_> = self.named(name).into_iter().filter(|class| class.name == name).collect();
        assert_eq!(found.len(), 1, "{name}: {found:#?}");
        found[0]
    }

    /// Checks that the trace and the log of one run have the same classes, with the same supertypes and
    /// loaders. Where the log has them, sources, sizes and checksums must agree too.
    pub fn assert_agrees_with(&self, log: &str) {
        let logged = logged_facts(log);
        let shared: HashSet<_> =
            logged.iter().filter(|it| it.digest.is_empty()).map(|it| it.name.clone()).collect();
        let traced = self.classes.values().map(|class| Facts {
            name: class.name.clone(),
            supertypes: class.supertypes().map(|id| self.classes[&id].name.clone()).collect(),
            loader: class.loader.as_ref().map_or(String::new(), |loader| loader.type_name.clone()),
            source: class.source.clone(),
            digest: format!("{} checksum: {:08x}", class.bytes, class.checksum),
        });
        let stem = |name: &str| name.split_inclusive('/').next().unwrap_or_default().to_owned();
        let shared: HashSet<_> = shared.iter().map(|name| stem(name)).collect();
        let mut balance = BTreeMap::<Facts, i32>::new();
        for (mut facts, side) in logged.into_iter().map(|it| (it, 1)).chain(traced.map(|it| (it, -1))) {
            // JDK 11 has one suffix for a hidden class in its log, and another in JVMTI.
            facts.name = stem(&facts.name);
            if shared.contains(&facts.name) {
                facts.source.clear();
            }
            if shared.contains(&facts.name) || facts.name.ends_with('/') {
                facts.digest.clear();
            }
            *balance.entry(facts).or_default() += side;
        }
        assert!(balance.len() > 300, "the log has only {} classes", balance.len());
        let odd: Vec<_> = balance.iter().filter(|&(_, &count)| count != 0).take(10).collect();
        assert!(
            odd.is_empty(),
            "a positive count is only in the log, and a negative one only in the trace: {odd:#?}"
        );
    }
}

impl Jvm {
    /// The trace `t.log`, once the JVM has ended.
    pub fn trace(&self) -> Trace {
        Trace::parse(&self.read("t.log"))
    }

    /// Follows a growing file as `tail -f` does, until it has `text`.
    pub fn follow(&self, name: &str, text: &str) {
        let has_it = |_| {
            std::thread::sleep(Duration::from_millis(10));
            String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap_or_default()).contains(text)
        };
        assert!((0..10_000).any(has_it), "{name} never had {text}");
    }
}

/// The log has two lines for a class. Those of other threads may come between them.
fn logged_facts(log: &str) -> Vec<Facts> {
    let (mut headings, mut names, mut all) = (HashMap::new(), HashMap::new(), Vec::new());
    for (thread, line) in log.lines().filter_map(|line| line.split_once("] ")) {
        let Some(details) = line.strip_prefix(" klass: ") else {
            headings.extend(line.split_once(" source: ").map(|heading| (thread.trim_end(), heading)));
            continue;
        };
        let (name, source) = headings.remove(thread.trim_end()).expect("a class's first line has its source");
        let (addresses, rest) = details.split_once(" loader: [").expect("a class has a loader");
        let mut addresses = addresses.split(' ').filter(|word| word.starts_with("0x"));
        names.insert(addresses.next().expect("a class has an address"), name);
        // The Flight Recorder swaps this class for one of its own making, at an address that is not logged.
        let supertype =
            |address| names.get(address).copied().unwrap_or("jdk.internal.event.Event").to_owned();
        let supertypes = addresses.filter(|_| name != "java.lang.Object").map(supertype).collect();
        let loader =
            rest.split_once(" a '").and_then(|(_, rest)| rest.split('\'').next()).unwrap_or_default();
        all.extend((source != "__VM_RedefineClasses__").then(|| Facts {
            name: name.to_owned(),
            supertypes,
            loader: loader.replace('/', "."),
            source: source.to_owned(),
            digest: rest.split_once("] bytes: ").map_or("", |(_, digest)| digest).to_owned(),
        }));
    }
    all
}
