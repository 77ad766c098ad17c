//! The data structures of libraries, which have several layers and may rebuild them.

use heapsets_formats::report::{Growth, Trend};

use crate::fixture::{SIZES, each, growth};

/// A cache like Guava's in a static field, with this many entries.
fn cache(field: &str, entries: usize) -> String {
    format!(
        "@shop.Shop {field} {field}c:com.lib.LocalCache$Manual local {field}l:com.lib.LocalCache segments {field}a:Object[]
         {field}a [] {field}s:com.lib.LocalCache$Segment table {field}t:Object[]"
    ) + &each(0..entries, &format!("{field}t [] {field}e#:com.lib.Entry value {field}v#:shop.Price"))
}

fn steady_holders(growth: &[Growth]) -> Vec<&str> {
    growth.iter().filter(|entry| entry.steady).map(|entry| entry.holder.as_str()).collect()
}

#[test]
fn two_caches_of_one_library_are_two_entries_with_the_names_of_the_program() {
    let growth = growth(&SIZES, |size| cache("A", size) + &cache("B", size));
    assert_eq!(steady_holders(&growth), ["shop.Shop.A", "shop.Shop.B"]);
}

#[test]
fn two_single_collections_in_one_field_are_two_entries() {
    let registries = "@shop.Shop A r:shop.Registry all l:$ArrayList elementData a:Object[]
        @shop.Shop B s:shop.Registry all m:$ArrayList elementData b:Object[]";
    let growth =
        growth(&SIZES, |size| registries.to_owned() + &each(0..size, "a [] x#:shop.Key\nb [] y#:shop.Key"));
    assert_eq!(steady_holders(&growth), ["shop.Registry.all"; 2]);
}

#[test]
fn a_cache_that_has_filled_levels_off_as_one_entry() {
    let growth = growth(&[1000, 2000, 3000, 3000], |size| cache("A", size));
    assert_eq!(Vec::from_iter(growth.iter().map(|it| (it.trend, it.entries[3]))), [(Trend::Levelling, 3000)]);
}

#[test]
fn a_structure_that_changes_its_class_and_its_parts_is_found_by_its_objects() {
    let heap = |size: usize| {
        format!("@shop.Shop EVENTS v:lib.Vector{size} part{size} a:Object[]")
            + &each(0..2 * size, "a [] e#:shop.Event")
    };
    assert_eq!(steady_holders(&growth(&[20, 45, 60, 90], heap)), ["shop.Shop.EVENTS"]);
}

#[test]
fn threads_are_not_named_after_their_queue() {
    let timer = "thread Timer-#:java.util.TimerThread<java.lang.Thread queue q#:java.util.TaskQueue tasks t#:Object[]";
    assert_eq!(
        steady_holders(&growth(&[40, 80, 120], |size| each(0..size, timer))),
        ["threads named \"Timer-*\""]
    );
}
