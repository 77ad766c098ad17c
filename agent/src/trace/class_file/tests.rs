use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLE: &[u8] = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x07\
    \x05\0\0\0\0\0\0\0\x01\x07\0\x04\x01\0\x03a/B\x07\0\x06\x01\0\x01I\
    \0\x21\0\x03\0\0\0\x01\0\x05";

/// The tags of JVMS 4.4 that have a fixed size, with the bytes that follow each.
const SIZES: [(u8, usize); 16] = [
    (3, 4),
    (4, 4),
    (5, 8),
    (6, 8),
    (7, 2),
    (8, 2),
    (9, 4),
    (10, 4),
    (11, 4),
    (12, 4),
    (15, 3),
    (16, 2),
    (17, 4),
    (18, 4),
    (19, 2),
    (20, 2),
];

fn number(value: usize) -> [u8; 2] {
    (value as u16).to_be_bytes()
}

/// A class file as far as its interfaces, with constants of every kind before each name.
fn class_file() -> impl Strategy<Value = (Vec<u8>, Header)> {
    let other = (select(&SIZES[..]), any::<[u8; 8]>());
    vec((vec(other, 0..12), vec(1..=u8::MAX, 1..300)), 1..6).prop_map(|parts| {
        let (mut pool, mut count, mut classes, mut names) = (Vec::new(), 1, Vec::new(), Vec::new());
        for (others, name) in parts {
            for ((tag, size), content) in others {
                pool.extend([&[tag], &content[..size]].concat());
                count += if size == 8 { 2 } else { 1 };
            }
            pool.extend([&[CLASS][..], &number(count + 1), &[UTF8], &number(name.len()), &name].concat());
            classes.push(number(count));
            names.push(CString::new(name).unwrap());
            count += 2;
        }
        let (this, interfaces) = (classes.remove(0), number(classes.len()));
        let bytes =
            [&SAMPLE[..8], &number(count), &pool, b"\0\x21", &this, b"\0\0", &interfaces, &classes.concat()];
        (bytes.concat(), Header { name: names.remove(0), interfaces: names })
    })
}

#[test]
fn reads_the_names_past_a_wide_constant() {
    assert_eq!(Header::parse(SAMPLE), Some(Header { name: c"a/B".into(), interfaces: vec![c"I".into()] }));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn reads_the_names_whatever_surrounds_them((bytes, header) in class_file(), rest: Vec<u8>) {
        prop_assert_eq!(Header::parse(&[bytes, rest].concat()), Some(header));
    }

    #[test]
    fn a_header_that_is_cut_short_is_refused((bytes, _) in class_file(), at: Index) {
        prop_assert_eq!(Header::parse(&bytes[..at.index(bytes.len())]), None);
    }

    #[test]
    fn damaged_bytes_give_no_name_but_their_own((mut bytes, _) in class_file(), damage in vec(any::<(Index, u8)>(), 1..4)) {
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        for name in Header::parse(&bytes).into_iter().flat_map(|it| it.interfaces.into_iter().chain([it.name])) {
            let constant = [&[UTF8][..], &number(name.count_bytes()), name.to_bytes()].concat();
            prop_assert!(bytes.windows(constant.len()).any(|window| window == constant));
        }
    }
}
