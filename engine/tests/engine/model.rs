//! A small class hierarchy, and heaps of it written as plain lists.

use fixedbitset::FixedBitSet;
use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::evaluate::Summary;
use heapsets_engine::heap::*;
use heapsets_engine::language::parse;

/// Each class with every name that `instanceof` accepts for it, spelt out.
pub const CLASSES: [(&str, &[&str]); 8] = [
    ("java.lang.Object", &[]),
    ("a.Shape", &["java.lang.Object"]),
    ("a.Base", &["java.lang.Object"]),
    ("a.Base$Leaf", &["a.Base", "a.Shape", "java.lang.Object"]),
    (
        "a.Base$Leaf[]",
        &[
            "a.Base[]",
            "a.Shape[]",
            "java.lang.Object[]",
            "java.lang.Object",
            "java.lang.Cloneable",
            "java.io.Serializable",
        ],
    ),
    ("int[]", &["java.lang.Object", "java.lang.Cloneable", "java.io.Serializable"]),
    ("b.Ref", &["java.lang.Object"]),
    ("java.lang.Class", &["java.lang.Object"]),
];
pub const BASE: ClassId = 2;
pub const LEAF: ClassId = 3;
pub const ARRAY: ClassId = 4;
pub const INTS: ClassId = 5;
pub const REF: ClassId = 6;
pub const CLASS: ClassId = 7;

pub const NEXT: LinkId = 1;
pub const DATA: LinkId = 2;
pub const EXTRA: LinkId = 3;
pub const SLOT: LinkId = 4;
pub const WEAK: LinkId = 5;
pub const FINAL: LinkId = 6;
pub const PHANTOM: LinkId = 7;
pub const STATIC: LinkId = 8;

pub fn links() -> Vec<Link> {
    let referent = |strength| Link { strength, ..Link::field(LinkKind::Field, "referent", REF) };
    vec![
        Link::of_kind(LinkKind::Class),
        Link::field(LinkKind::Field, "next", BASE),
        Link::field(LinkKind::Field, "data", BASE),
        Link::field(LinkKind::Field, "extra", LEAF),
        Link::of_kind(LinkKind::Element),
        referent(Strength::Weak),
        referent(Strength::Final),
        referent(Strength::None),
        Link::field(LinkKind::StaticField, "all", BASE),
    ]
}

#[derive(Debug, Clone, Default)]
pub struct Model {
    pub classes: Vec<ClassId>,
    pub edges: Vec<(ObjectId, LinkId, ObjectId)>,
    pub roots: Vec<ObjectId>,
    pub generations: Vec<u32>,
    /// The class object of `a.Base$Leaf`.
    pub leaf_mirror: Option<ObjectId>,
}

pub const GENERATIONS: [&str; 3] = ["#1: JVM initialization", "#2: warm", "#3: warm"];

pub fn size_of(object: ObjectId) -> u64 {
    16 + 8 * u64::from(object % 5)
}

impl Model {
    pub fn new(classes: &[ClassId], edges: &[(ObjectId, LinkId, ObjectId)]) -> Self {
        Self { classes: classes.to_vec(), edges: edges.to_vec(), roots: vec![0], ..Self::default() }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.builder().build().unwrap()
    }

    pub fn builder(&self) -> SnapshotBuilder {
        let mut graph = GraphBuilder::default();
        for (object, &class) in (0..).zip(&self.classes) {
            graph.add_object(class, size_of(object)).unwrap();
        }
        for &(from, link, to) in &self.edges {
            graph.add_edge(from, Edge { to, link }).unwrap();
        }
        let class = |(id, (name, _)): (ClassId, &(&str, _))| Class {
            name: name.to_string(),
            supertypes: match id {
                0 => vec![],
                LEAF => vec![BASE, 1],
                _ => vec![0],
            },
            innermost: (id == ARRAY).then_some(LEAF),
            mirror: self.leaf_mirror.filter(|_| id == LEAF),
            ..Class::default()
        };
        let classes = Classes::new((0..).zip(&CLASSES).map(class).collect());
        let roots = self.roots.iter().map(|&object| Root { object, kind: RootKind::JniGlobal }).collect();
        SnapshotBuilder {
            generations: Generations {
                names: GENERATIONS.map(str::to_owned).to_vec(),
                closed: self.generations.clone(),
                untracked: FixedBitSet::new(),
            },
            ..SnapshotBuilder::new(graph.finish().unwrap(), classes, links(), roots)
        }
    }
}

pub fn summarize(heap: &Snapshot, xml: &str) -> Summary {
    Summary::of(&Evaluator::new(heap, true), &parse(xml, "set").unwrap()[0])
}
