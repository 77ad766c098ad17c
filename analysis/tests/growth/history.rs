//! Long series, and stored trees.

use heapsets_analysis::growth::History;
use heapsets_formats::options::Format;
use heapsets_formats::report::{Holders, Report};

use crate::fixture::{at, each, growth, list};
use crate::trends::one_list;

#[test]
fn a_long_series_is_thinned_out_evenly_and_keeps_its_ends() {
    let mut history = History::new(10);
    (0..1000).for_each(|number| history.add(at(number), &one_list(10 * number)));
    let entries = &history.growth()[0].entries;
    let times: Vec<_> = entries.iter().map(|entries| at(entries / 10)).collect();
    assert_eq!((history.captures(), entries.len(), entries[0], entries[9]), (&times[..], 10, 0, 9990));
    assert!(entries.windows(2).all(|pair| pair[1] - pair[0] < 2500), "{entries:?}");
    assert!(history.growth()[0].steady);
}

#[test]
fn a_queue_that_was_empty_for_a_moment_keeps_its_past() {
    let growth =
        growth(&[500, 0, 200, 400, 600], |size| list("QUEUE") + &each(0..size, "queue [] j#:shop.Job"));
    assert!(growth.iter().all(|entry| !entry.steady && entry.entries[0] == 500), "{growth:?}");
}

#[test]
fn an_empty_tree_is_a_capture_of_nothing() {
    let mut history = History::new(5);
    [Holders::default(), one_list(100), one_list(200)].iter().for_each(|tree| history.add(at(0), tree));
    assert_eq!(history.growth()[0].entries, [0, 100, 200]);
    history.add(at(0), &Holders::default());
    assert_eq!(history.growth(), []);
}

#[test]
fn a_stored_tree_with_a_wrong_index_is_refused_and_one_with_more_columns_is_read() {
    let json = Report { format: 1, holders: Some(one_list(7)), ..Report::default() }.render(Format::Json);
    let row = "[2,3,0,0,7,0,7,7,448]";
    assert!(json.contains(row), "{json}");
    let read = |other: &str| Report::parse(json.replace(row, other).as_bytes());
    for wrong in ["[3,3,0,0,7]", "[2,3,0,0,8]", "[2,3,0,0,7,0,7,7,448,0,4]"] {
        assert!(read(wrong).unwrap_err().contains("node 3 of the holders"), "{wrong}");
    }
    assert_eq!(
        read(&format!("[2,3,0,0,7,0,7,7,448{},5]", ",0".repeat(20))).unwrap().holders,
        Some(one_list(7))
    );
}
