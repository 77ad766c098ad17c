//! A damaged file gives a partial dump or a clear refusal. `scripts/fuzz` goes further.

use heapsets_hprof::Error;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::writer::*;

const WIDE: Writer = Writer { id_size: 8 };

fn refusal(file: &[u8]) -> String {
    read(file).err().expect("it is refused").to_string()
}

#[test]
fn a_cut_at_any_byte_is_partial_and_keeps_the_whole_records_before_it() {
    let (file, node_bytes) = (WIDE.file(6), WIDE.nodes(0..1).len());
    let first_node = file.len() - END.len() - 6 * node_bytes;
    for length in 19..file.len() {
        match read(&file[..length]) {
            Ok(Read { dump, nodes }) => {
                let whole_nodes = (length.saturating_sub(first_node) / node_bytes) as u64;
                assert_eq!((dump.file.partial, nodes.0), (true, whole_nodes.saturating_sub(1)), "{length}");
            }
            Err(error) => assert!(
                matches!(error, Error::CutShort | Error::NoDump) && length < first_node,
                "{length}: {error}"
            ),
        }
    }
}

#[test]
fn absurd_lengths_are_refused_with_their_place() {
    let with = |body: Vec<u8>| {
        [WIDE.start(), record(SEGMENT, &[WIDE.classes(), body].concat()), END.into()].concat()
    };
    let instance = [vec![0x21], vec![8; 20], vec![0xff; 4]].concat();
    for (file, fault) in [
        (with(WIDE.longs(8, u32::MAX)), "no object has the length 4294967295"),
        (with(WIDE.longs(8, 1 << 30)), "a record is longer than its segment"),
        (gzip(&with(WIDE.longs(8, 1 << 30)), 1), "a record is longer than its segment"),
        (with(instance), "no object has the length"),
        (with(vec![0x89]), "no record has the tag 0x89"),
        ([WIDE.start(), with_length(1, u32::MAX, &[0; 99])].concat(), "cannot have 4294967295 bytes"),
        (
            [WIDE.start(), with_length(SEGMENT, u32::MAX, &WIDE.classes()), END.into()].concat(),
            "no record has the tag 0x2c",
        ),
        (Writer { id_size: 3 }.start(), "its ids have 3 bytes"),
    ] {
        let message = refusal(&file);
        assert!(message.starts_with("it is damaged at byte ") && message.contains(fault), "{message}");
    }
}

#[test]
fn a_wrong_checksum_is_refused() {
    let mut file = gzip(&WIDE.file(10), 0);
    let in_last_node = file.len() - 18;
    file[in_last_node] ^= 1;
    assert!(refusal(&file).starts_with("its gzip data are damaged"));
}

#[test]
fn other_files_are_named() {
    let as_utf16 =
        [0xff, 0xfe].into_iter().chain(WIDE.file(1).into_iter().flat_map(|byte| [byte, 0])).collect();
    let tar = [vec![b'a'], vec![0; 256], b"ustar\x0000".into(), vec![1; 300]].concat();
    for (file, kind) in [
        (Vec::new(), "it is empty"),
        (b"JAVA PROFILE 1.0.3\0\0\0\0\x04".into(), "an Android heap dump"),
        (b"\0\x12portable heap dump\0\0\0\x06".into(), "an OpenJ9 heap dump (PHD)"),
        (b"FLR\0\0\x02\0\x01".into(), "a Java Flight Recorder file"),
        (b"PK\x03\x04\x14\0\0\0\x08\0".into(), "a .zip archive"),
        (gzip(&tar, 1), "compressed with gzip, and its content is a .tar archive"),
        (b"{\"format\": 1}".into(), "`heapsets report`"),
        (b"Heap dump file created\n".into(), "a text file"),
        (as_utf16, "damaged by being copied as text"),
        (vec![0; 100], "a binary file"),
        (WIDE.start(), "without a heap dump"),
    ] {
        assert!(refusal(&file).contains(kind), "{}", refusal(&file));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_damage_gives_a_valid_snapshot_or_names_its_cause(
        is_wide: bool, has_thread: bool, is_compressed: bool,
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, any::<u8>()), 1..5)
    ) {
        let writer = Writer { id_size: if is_wide { 8 } else { 4 } };
        let mut file = if has_thread { writer.file_with_thread() } else { writer.file(8) };
        for (at, lost, added) in edits {
            let at = at.index(file.len());
            file.splice(at..file.len().min(at + lost), [added]);
        }
        match read(&if is_compressed { gzip(&file, 1) } else { file }) {
            Ok(Read { nodes, .. }) => prop_assert!(nodes.0 <= 8),
            Err(error) => prop_assert!(!matches!(error, Error::Build(_) | Error::Changed | Error::Full(_)), "{}", error),
        }
    }
}
