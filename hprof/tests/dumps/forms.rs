//! The forms that a whole dump can have.

use std::io::{Seek, SeekFrom, Write};

use heapsets_engine::heap::RootKind;

use crate::writer::*;

const WIDE: Writer = Writer { id_size: 8 };

fn nodes_of_whole(file: &[u8]) -> u64 {
    let Read { dump, nodes } = read(file).unwrap();
    assert!(!dump.file.partial);
    nodes.0
}

#[test]
fn ids_of_4_and_8_bytes_in_one_record_or_in_segments() {
    for (writer, header) in [(Writer { id_size: 4 }, 8), (WIDE, 16)] {
        // Objects may come before their classes.
        let body = [writer.nodes(0..101), writer.classes()].concat();
        for file in [writer.file(101), [writer.start(), record(DUMP, &body)].concat()] {
            let Read { dump, nodes } = read(&file).unwrap();
            assert_eq!((nodes, dump.file.partial), ((100, 100 * writer.node_size()), false));
            assert!(dump.file.layout.confirmed && (header == 16 || dump.file.layout.header == header));
            assert_eq!(dump.snapshot.heap().untraced.as_ref().unwrap().bytes, 0);
        }
    }
}

#[test]
fn a_thread_with_a_local_variable_and_a_name_that_is_a_part_of_its_array() {
    let snapshot = read(&WIDE.file_with_thread()).unwrap().dump.snapshot;
    let heap = snapshot.heap();
    let locals = heap.roots.iter().filter_map(|root| match root.kind {
        RootKind::Frame { thread, link } => Some((
            snapshot.thread_name(thread)?,
            heap.links[link as usize].name.as_deref()?,
            &*heap.class_of(root.object).name,
        )),
        _ => None,
    });
    assert_eq!(Vec::from_iter(locals), [("main", "a.Node.next", "a.Node[]")]);
}

#[test]
fn a_segment_whose_length_was_never_written() {
    let start = [WIDE.start(), record(SEGMENT, &[]), record(SEGMENT, &WIDE.classes())].concat();
    let killed = [start, with_length(SEGMENT, 0, &WIDE.nodes(0..11))].concat();
    let Read { dump, nodes } = read(&killed).unwrap();
    assert_eq!((nodes.0, dump.file.partial), (10, true));
    assert_eq!(nodes_of_whole(&[killed, END.into()].concat()), 10);
}

#[test]
fn a_record_of_over_4_gb_whose_length_has_overflowed() {
    const LONGS: u32 = 300_000_000;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let parts = [WIDE.classes(), WIDE.longs(1 << 32, LONGS), WIDE.longs(2 << 32, LONGS), WIDE.nodes(0..11)];
    let length = parts.concat().len() as u64 + 2 * 8 * u64::from(LONGS);
    file.write_all(&[WIDE.start(), with_length(DUMP, length as u32, &parts[0])].concat()).unwrap();
    for array in &parts[1..3] {
        file.write_all(array).unwrap();
        // The file system stores nothing for this.
        file.seek(SeekFrom::Current(8 * i64::from(LONGS))).unwrap();
    }
    file.write_all(&parts[3]).unwrap();
    let Read { dump, nodes } = read_file(file.path(), None).unwrap();
    assert_eq!((nodes.0, dump.file.partial), (10, false));
    file.as_file().set_len(file.as_file().metadata().unwrap().len() - 1).unwrap();
    let cut = read_file(file.path(), None).unwrap();
    assert_eq!((cut.nodes.0, cut.dump.file.partial), (9, true));
    assert_eq!(dump.snapshot.heap().untraced.as_ref().unwrap().bytes / 1000, 2 * 8 * u64::from(LONGS) / 1000);
}

#[test]
fn several_dumps_that_share_their_names() {
    let dump = |nodes| record(DUMP, &[WIDE.classes(), WIDE.nodes(0..nodes)].concat());
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&[WIDE.start(), dump(2), dump(3), dump(4)].concat()).unwrap();
    for (wanted, number) in [(None, 3), (Some(1), 1), (Some(2), 2), (Some(3), 3)] {
        let Read { dump, nodes } = read_file(file.path(), wanted).unwrap();
        assert_eq!((nodes.0, dump.file.number, dump.file.count), (number.into(), number, 3));
    }
    file.write_all(&[DUMP]).unwrap();
    assert!(
        read_file(file.path(), None).err().unwrap().to_string().ends_with("`--dump 3` reads the one before")
    );
}

#[test]
fn gzip_members_of_any_size_with_gzip_data_in_the_heap() {
    // Without compression, the header of the inner member is in the file as it is.
    let mut inner = gzip(&[7; 1000], 1);
    inner.resize(800, 0);
    let body = [WIDE.classes(), WIDE.longs(1 << 32, 100), inner, WIDE.nodes(0..300_001)].concat();
    let plain = [WIDE.start(), record(SEGMENT, &body), END.into()].concat();
    for (member, level) in [(plain.len(), 1), (3 << 20, 1), (1 << 20, 0), (100_000, 1)] {
        let members: Vec<_> = plain.chunks(member).flat_map(|part| gzip(part, level)).collect();
        let padded = [members, gzip(&[], 1), vec![0; 100]].concat();
        assert_eq!(nodes_of_whole(&padded), 300_000, "members of {member} bytes");
    }
}
