//! The allocation sites of entries.

use std::sync::Arc;

use heapsets_analysis::growth::History;
use heapsets_engine::heap::AllocationOrigin;
use heapsets_formats::report::Growth;
use heapsets_sketch::Sketch;

use crate::fixture::{SIZES, at, each, holders_of, list};

/// Two lists grow, and one does not. Each sample is an object's name, its weight and its methods.
fn growth(samples: &[(&str, f64, &str)]) -> Vec<Growth> {
    let mut history = History::new(SIZES.len());
    for (minute, size) in (0..).zip(SIZES) {
        let growing = each(0..size, "orders [] order#:Item note note#:Note \n carts [] cart#:Item");
        let lists = ["ORDERS", "CARTS", "STOCK"].map(list).concat();
        let sketch = Sketch::new(&(lists + &growing + &each(0..90, "stock [] stock#:Item") + "dead:Item"));
        let sample = |&(name, weight, methods): &(&str, f64, &str)| {
            let stack = methods.split(' ').map(|method| Arc::from(format!("{method}(A.java:1)"))).collect();
            (sketch.object_id(name), AllocationOrigin { stack, weight })
        };
        let allocations = Some(samples.iter().map(sample).collect());
        let mut builder = sketch.builder();
        builder.allocations = allocations;
        history.add(at(60 * minute), &holders_of(&builder.build().unwrap()));
    }
    history.growth()
}

/// The sites of a list, each with its samples, its objects and its innermost method.
fn sites<'a>(growth: &'a [Growth], field: &str) -> Vec<(u64, u64, &'a str)> {
    let entry = growth.iter().find(|entry| entry.holder.ends_with(field)).unwrap();
    let sites = entry.allocations.as_ref().unwrap().iter();
    sites.map(|site| (site.samples, site.objects, site.frames[0].split('(').next().unwrap())).collect()
}

#[test]
fn an_entry_has_only_the_sites_of_what_it_holds() {
    let growth = growth(&[
        ("stock0", 5.0, "shop.Stock.fill"),
        ("stock1", 5.0, "shop.Stock.fill"),
        ("dead", 5.0, "shop.Search.run"),
        ("note3", 5.0, "shop.Order.note"),
        ("order0", 5.0, "shop.Order.place"),
        ("order1", 5.0, "shop.Order.place"),
    ]);
    assert_eq!(sites(&growth, "ORDERS"), [(2, 10, "shop.Order.place"), (1, 5, "shop.Order.note")]);
    assert_eq!(sites(&growth, "CARTS"), []);
}

#[test]
fn one_line_of_the_program_is_one_site_with_its_most_frequent_stack() {
    let growth = growth(&[
        ("order0", 2.0, "java.util.Arrays.copyOf shop.Order.place"),
        ("order1", 2.0, "java.lang.Object.clone shop.Order.place"),
        ("order2", 2.0, "java.lang.Object.clone shop.Order.place"),
    ]);
    assert_eq!(sites(&growth, "ORDERS"), [(3, 6, "java.lang.Object.clone")]);
}

#[test]
fn an_estimate_is_no_more_than_the_objects_that_are_there() {
    assert_eq!(sites(&growth(&[("cart0", 32768.0, "shop.Cart.open")]), "CARTS"), [(1, 80, "shop.Cart.open")]);
}
