//! Writes a small dump by hand, and reads it.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use heapsets_analysis::Query;
use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::language::parse;
use heapsets_hprof::{Dump, Error, LayoutChoice, Request};

pub const DUMP: u8 = 0x0c;
pub const SEGMENT: u8 = 0x1c;
pub const END: [u8; 9] = [0x2c, 0, 0, 0, 0, 0, 0, 0, 0];

/// The ids of these strings count from one. The class with the name `n` has the id `n << 12`.
const NAMES: [&str; 13] = [
    "java/lang/Object",
    "java/lang/Class",
    "a/Node",
    "java/lang/Thread",
    "java/lang/String",
    "[La/Node;",
    "next",
    "number",
    "FIRST",
    "name",
    "value",
    "offset",
    "count",
];
const OBJECT_CLASS: u64 = 0x1000;
const NODE_CLASS: u64 = 0x3000;
const FIRST_NODE: u64 = 0x10_0000;

/// It writes a list of nodes that the static field `a.Node.FIRST` holds. Each node has its position as its `number`.
#[derive(Clone, Copy)]
pub struct Writer {
    pub id_size: usize,
}

impl Writer {
    pub fn id(self, id: u64) -> Vec<u8> {
        id.to_be_bytes()[8 - self.id_size..].to_vec()
    }

    /// A node has 16 bytes in a 32-bit JVM, and 32 with plain 64-bit pointers.
    pub fn node_size(self) -> u64 {
        4 * self.id_size as u64
    }

    /// The header and the names.
    pub fn start(self) -> Vec<u8> {
        let mut file = [&b"JAVA PROFILE 1.0.2\0"[..], &(self.id_size as u32).to_be_bytes(), &[0; 8]].concat();
        for (id, name) in (1..).zip(NAMES) {
            file.extend(record(1, &[&self.id(id), name.as_bytes()].concat()));
        }
        for class in 1..=6 {
            file.extend(record(
                2,
                &[vec![0, 0, 0, class as u8], self.id(class << 12), vec![0; 4], self.id(class)].concat(),
            ));
        }
        file
    }

    /// Each field is the id of its name and the code of its type.
    fn class(self, id: u64, statics: &[(u64, u64)], fields: &[(u64, u8)]) -> Vec<u8> {
        let superclass = if id == OBJECT_CLASS { 0 } else { OBJECT_CLASS };
        let mut class =
            [vec![0x20], self.id(id), vec![0; 4], self.id(superclass), vec![0; 5 * self.id_size + 6]]
                .concat();
        class.extend([0, statics.len() as u8]);
        class.extend(
            statics.iter().flat_map(|&(name, value)| [self.id(name), vec![2], self.id(value)].concat()),
        );
        class.extend([0, fields.len() as u8]);
        class.extend(fields.iter().flat_map(|&(name, kind)| [self.id(name), vec![kind]].concat()));
        class
    }

    fn instance(self, id: u64, class: u64, fields: &[u8]) -> Vec<u8> {
        [
            vec![0x21],
            self.id(id),
            vec![0; 4],
            self.id(class),
            vec![0, 0, 0, fields.len() as u8],
            fields.into(),
        ]
        .concat()
    }

    pub fn classes(self) -> Vec<u8> {
        let node = self.class(NODE_CLASS, &[(9, FIRST_NODE)], &[(7, 2), (8, 10)]);
        [self.class(OBJECT_CLASS, &[], &[]), self.class(0x2000, &[], &[]), node].concat()
    }

    /// The last node refers to an object that is not in the dump.
    pub fn nodes(self, numbers: std::ops::Range<u32>) -> Vec<u8> {
        let node = |number: u32| {
            let id = FIRST_NODE + u64::from(number) * self.node_size();
            self.instance(
                id,
                NODE_CLASS,
                &[self.id(id + self.node_size()), number.to_be_bytes().into()].concat(),
            )
        };
        numbers.flat_map(node).collect()
    }

    /// The start of a `long[]`, which its elements must follow.
    pub fn longs(self, id: u64, length: u32) -> Vec<u8> {
        [vec![0x23], self.id(id), vec![0; 4], length.to_be_bytes().into(), vec![11]].concat()
    }

    /// A whole file, with the classes and the nodes in a segment each.
    pub fn file(self, nodes: u32) -> Vec<u8> {
        [self.start(), record(SEGMENT, &self.classes()), record(SEGMENT, &self.nodes(0..nodes)), END.into()]
            .concat()
    }

    /// A file in the manner of JDK 6, whose strings are parts of their arrays. The thread `main` runs `a.Node.next`,
    /// and has an array of nodes in a local variable.
    pub fn file_with_thread(self) -> Vec<u8> {
        let (thread, name, text, array) = (0x8000, 0x8020, 0x8040, 0x8060);
        let one = || vec![0, 0, 0, 1];
        let frame =
            record(4, &[self.id(1), self.id(7), self.id(0), self.id(0), vec![0, 0, 0, 3], one()].concat());
        let trace = record(5, &[one(), one(), one(), self.id(1)].concat());
        let characters: Vec<_> = "domain".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let body = [
            self.classes(),
            self.class(0x4000, &[], &[(10, 2)]),
            self.class(0x5000, &[], &[(11, 2), (12, 10), (13, 10)]),
            self.class(0x6000, &[], &[]),
            self.instance(thread, 0x4000, &self.id(name)),
            self.instance(name, 0x5000, &[self.id(text), vec![0, 0, 0, 2, 0, 0, 0, 4]].concat()),
            [vec![0x23], self.id(text), vec![0, 0, 0, 0, 0, 0, 0, 6, 5], characters].concat(),
            [vec![0x22], self.id(array), vec![0; 4], one(), self.id(0x6000), self.id(FIRST_NODE)].concat(),
            self.nodes(0..3),
            [vec![8], self.id(thread), one(), one()].concat(),
            [vec![3], self.id(array), one(), vec![0; 4]].concat(),
        ];
        [self.start(), frame, trace, record(DUMP, &body.concat())].concat()
    }
}

pub fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    with_length(tag, body.len() as u32, body)
}

pub fn with_length(tag: u8, length: u32, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0][..], &length.to_be_bytes(), body].concat()
}

pub fn gzip(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(level));
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A dump, with the number of nodes that are strongly held and have a number of at least one, and their size.
pub struct Read {
    pub dump: Dump,
    pub nodes: (u64, u64),
}

pub fn read(bytes: &[u8]) -> Result<Read, Error> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    read_file(file.path(), None)
}

pub fn read_file(path: &Path, number: Option<u32>) -> Result<Read, Error> {
    let sets =
        parse("<objects class='a.Node'><where field='number' at-least='1'/></objects>", "nodes").unwrap();
    let query = Query { holders: true, values: true, ..Query::new(&sets) };
    let dump = heapsets_hprof::read(
        path,
        &Request { query: &query, number, layout: LayoutChoice::default(), progress: &|_, _| {} },
    )?;
    let members = Evaluator::new(&dump.snapshot, false).members(&sets[0].expression).objects;
    let nodes =
        (members.count() as u64, members.iter().map(|node| dump.snapshot.heap().graph.size(node)).sum());
    Ok(Read { dump, nodes })
}
