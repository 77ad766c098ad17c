//! What a server does at the moment of a capture neither raises an alarm nor hides a leak.

use crate::fixture::{SIZES, each, growth, holders, list, steady};

/// One list for each of these lengths, all in the same field of the elements of `PAGES`.
fn pages(lengths: impl IntoIterator<Item = usize>) -> String {
    let page = |(page, length)| {
        format!("pages [] p{page}:shop.Page reviews l{page}:$ArrayList elementData a{page}:Object[]")
            + &each(
                0..length,
                &format!(
                    "a{page} [] r{page}-#:shop.Review by u{page}-#:shop.User of o{page}-#:shop.Firm in c{page}-#:shop.City"
                ),
            )
    };
    lengths.into_iter().enumerate().map(page).fold(list("PAGES"), |heap, page| heap + "\n" + &page)
}

/// How many entries are steady. In a busy heap, something beside the lists of the [`pages`] shrinks.
fn steady_count(sizes: &[usize], is_busy: bool, heap: impl Fn(usize) -> String) -> usize {
    let others = |size| {
        let count = if is_busy && size != sizes[0] { 5 } else { 10 };
        "\np0 tags tags:Object[]".to_owned() + &each(0..count, "tags [] g#:shop.Tag")
    };
    steady(&growth(sizes, |size| heap(size) + &others(size))).len()
}

#[test]
fn the_tree_does_not_depend_on_what_the_threads_are_doing() {
    let application = "thread worker:java.lang.Thread
        @shop.App ONE app:shop.App context c:shop.Context factory f:shop.Factory beans b:Object[]"
        .to_owned()
        + &each(0..100, "b [] b#:shop.Bean");
    let at_rest = holders(&application);
    for field in ["threadLocals", "inheritableThreadLocals", "threadLocalMap", "parkBlocker"] {
        assert_eq!(holders(&format!("{application}\nworker {field} f")), at_rest, "{field}");
    }
    assert_ne!(holders(&format!("{application}\nworker task f")), at_rest);
}

#[test]
fn a_list_keeps_its_series_when_another_of_its_size_moves_at_the_same_time() {
    let heap = |size| {
        let (pool, payments) = if size < 80 { ("A", "B") } else { ("C", "D") };
        format!(
            "@shop.App {pool} idle:$ArrayList elementData i:Object[]
             @shop.Shop {payments} p:shop.Payments open open:$ArrayList elementData o:Object[]"
        ) + &each(0..if size < 80 { 50 } else { 60 }, "i [] c#:shop.Connection")
            + &each(0..size, "o [] t#:shop.Timeout")
    };
    assert_eq!(
        steady(&growth(&SIZES, heap)),
        ["shop.Payments.open [20, 40, 60, 80]: D open[element] shop.Timeout"]
    );
}

#[test]
fn the_lengths_of_many_lists_must_gain_more_than_they_drift() {
    let heap = |longer| pages((0..400).map(|page| if page < longer { 4 } else { 3 }));
    assert_eq!(steady_count(&[0, 33, 71, 100], true, heap), 0);
    assert_eq!(steady_count(&[0, 33, 71, 100], false, heap), 1);
    assert_eq!(steady_count(&[0, 66, 142, 200], true, heap), 1);
    assert_eq!(steady_count(&[0, 20, 40, 60], true, heap), 1);
}

#[test]
fn a_few_busy_collections_may_gain_a_few_entries() {
    let heap = |length| pages([length, 5]);
    assert_eq!(steady_count(&[0, 14, 24, 40], true, heap), 0);
    assert_eq!(steady_count(&[0, 14, 24, 40], false, heap), 1);
    assert_eq!(steady_count(&[0, 28, 48, 80], true, heap), 1);
}

#[test]
fn a_list_of_the_requests_in_flight_may_gain_a_little() {
    let heap = |count| pages(vec![2; count]);
    assert_eq!(steady_count(&[93, 99, 102, 110], true, heap), 0);
    assert_eq!(steady_count(&[93, 99, 102, 110], false, heap), 1);
    assert_eq!(steady_count(&[93, 105, 111, 127], true, heap), 1);
}

#[test]
fn two_more_objects_with_their_arrays_are_too_few() {
    assert_eq!(steady(&growth(&[1, 2, 3], |count| pages(vec![8; count]))), [""; 0]);
    let leak = growth(&[1, 2, 3, 4], |count| pages(vec![30; count]));
    assert_eq!(steady(&leak), ["shop.Shop.PAGES [1, 2, 3, 4]: PAGES[element] shop.Page"]);
}

#[test]
fn the_local_variables_of_requests_are_no_leak_unless_they_outgrow_their_drift() {
    let heap = |length| {
        let request = |number: usize| {
            format!("local(shop.Api.handle) l{number}:$ArrayList elementData a{number}:Object[]")
                + &each(0..length, &format!("a{number} [] r{number}-#:Object[] [] c{number}-#:shop.Cell"))
        };
        (0..if length == 45 { 63 } else { 64 }).map(request).collect::<String>()
    };
    assert_eq!(steady(&growth(&[40, 45, 49, 55], heap)), [""; 0]);
    assert_eq!(growth(&[40, 45, 70, 100], heap).iter().filter(|it| it.steady).count(), 1);
}
