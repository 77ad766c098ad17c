//! One leak is one entry, at the place where things accumulate.

use heapsets_analysis::growth::History;
use heapsets_engine::heap::{Collected, SnapshotBuilder};
use heapsets_formats::report::{Held, Trend};
use heapsets_sketch::Sketch;

use crate::fixture::{SIZES, at, each, growth, holders_of, list, path, steady};

#[test]
fn what_the_entries_hold_counts_for_their_collection() {
    let session = "sessions [] s#:shop.Session tags l#:$ArrayList elementData a#:Object[] [] t#:shop.Tag\na# [] u#:shop.Tag";
    let growth = growth(&SIZES, |size| list("SESSIONS") + &each(0..size, session));
    assert_eq!(steady(&growth), ["shop.Shop.SESSIONS [20, 40, 60, 80]: SESSIONS[element] shop.Session"]);
    assert_eq!(
        (growth.len(), &growth[0].objects[..], growth[0].bytes[0]),
        (1, &[102, 202, 302, 402][..], 102 * 16)
    );
}

#[test]
fn the_fields_of_scala_keep_their_names() {
    let [leaking, calm] = ["shop$Shop$$listeners", "shop$Shop$$config"].map(list);
    let heap = |size| calm.clone() + &leaking + &each(0..size, "shop$shop$$listeners [] l#:shop.Listener");
    assert_eq!(growth(&SIZES, heap)[0].holder, "shop.Shop.shop$Shop$$listeners");
}

#[test]
fn a_new_holder_grew_from_zero() {
    let heap =
        |size| if size == 0 { list("OTHER") } else { list("LOG") + &each(0..size, "log [] e#:shop.Event") };
    assert_eq!(steady(&growth(&[0, 10, 20], heap)), ["shop.Shop.LOG [0, 10, 20]: LOG[element] shop.Event"]);
}

#[test]
fn the_same_object_again_and_again_makes_a_list_grow() {
    let heap =
        |size| list("LISTENERS") + "@shop.Shop ONE one:shop.Listener" + &each(0..size, "listeners [] one");
    let expected = ["shop.Shop.LISTENERS [20, 40, 60, 80]: LISTENERS[element] shop.Listener"];
    assert_eq!(steady(&growth(&SIZES, heap)), expected);
}

#[test]
fn a_repeated_object_beside_another_leak_or_above_it_is_a_leak_of_its_own() {
    for listener in ["app listener one:shop.Listener\n", ""] {
        let repeated = if listener.is_empty() { "app" } else { "one" };
        let heap = |size| {
            format!("@shop.Shop APP app:shop.App first n0:shop.Node\n{listener}")
                + "app listeners list:$ArrayList elementData listeners:Object[]"
                + &each(1..size, &format!("n% next n#:shop.Node\nlisteners [] {repeated}"))
        };
        let growth = growth(&SIZES, heap);
        assert_eq!(
            Vec::from_iter(growth.iter().map(|it| &it.holder)),
            ["shop.App.first", "shop.App.listeners"]
        );
    }
}

#[test]
fn two_holders_of_the_same_objects_are_one_entry() {
    let far = "@shop.Bus ONE bus:shop.Bus all all:$ArrayList elementData far:Object[]";
    let growth =
        growth(&SIZES, |size| list("OPEN") + far + &each(0..size, "open [] s#:shop.Session\nfar [] s#"));
    assert_eq!(steady(&growth), ["shop.Shop.OPEN [20, 40, 60, 80]: OPEN[element] shop.Session"]);
    let others: Vec<_> = growth[0].path.other_holders.iter().map(path).collect();
    assert_eq!(others, ["ONE all[element] shop.Session"]);
}

#[test]
fn two_leaks_in_step_stay_two_entries_and_the_larger_is_first() {
    let lines = "small [] s#:shop.Event\nlarge [] l#:shop.Event body b#:shop.Body";
    let growth = growth(&SIZES, |size| list("SMALL") + &list("LARGE") + &each(0..size, lines));
    assert_eq!(Vec::from_iter(growth.iter().map(|it| &it.holder)), ["shop.Shop.LARGE", "shop.Shop.SMALL"]);
}

#[test]
fn a_list_that_grows_inside_a_collection_that_grows_is_an_entry_of_its_own() {
    let heap = |size| {
        let log = "all [] s:shop.Service log l:$ArrayList elementData log:Object[]";
        list("ALL")
            + log
            + &each(0..size, "all [] p#:shop.Plugin\nlog [] e#:shop.Event\nlog [] f#:shop.Event")
    };
    let growth = growth(&SIZES, heap);
    assert_eq!(Vec::from_iter(growth.iter().map(|it| &it.holder)), ["shop.Service.log", "shop.Shop.ALL"]);
    assert_eq!(growth[1].objects, [23, 43, 63, 83]);
}

#[test]
fn a_chain_of_a_library_is_one_entry_from_both_its_ends() {
    let heap = |size: usize| {
        let chain = each(1..size, "n% lib.Link.next n#:lib.Handler lib.Link.previous n%");
        format!("@shop.Shop JOB job:lib.Job first n0:lib.Handler<lib.Link\n{chain}job last n{}", size - 1)
    };
    let growth = growth(&SIZES, heap);
    assert_eq!((growth.len(), growth[0].steady, &growth[0].objects[..]), (1, true, &[20, 40, 60, 80][..]));
    assert!(
        ["lib.Job.first", "lib.Job.last"].contains(&&*growth[0].holder) && growth[0].path.steps.len() == 3
    );
}

#[test]
fn a_map_of_a_library_is_named_by_the_field_that_has_it() {
    let map = "@shop.Shop CACHE map:lib.Table segments segments:Object[] [] s:lib.Table$Segment slots slots:Object[]";
    let growth = growth(&SIZES, |size| map.to_owned() + &each(0..size, "slots [] e#:lib.Table$Slot"));
    let expected = "shop.Shop.CACHE [20, 40, 60, 80]: CACHE segments[element] slots[element] lib.Table$Slot";
    assert_eq!(steady(&growth), [expected]);
}

#[test]
fn a_trie_has_a_few_nodes_however_deep_it_is() {
    let level = "t% slots a#:Object[] [] t#:lib.Trie\na# [] v#:shop.Item";
    let heap = |size| "@shop.Shop ITEMS t0:lib.Trie".to_owned() + &each(1..size, level);
    assert!(crate::fixture::holders(&heap(500)).nodes.len() < 8);
    assert_eq!(
        Vec::from_iter(growth(&SIZES, heap).iter().map(|it| (&*it.holder, it.steady))),
        [("shop.Shop.ITEMS", true)]
    );
}

#[test]
fn a_cycle_of_two_classes_has_a_few_nodes_however_long_it_is() {
    let heap = |size| {
        "@shop.Shop LAST a0:shop.Step".to_owned() + &each(1..size, "a% done b#:shop.Result step a#:shop.Step")
    };
    assert!(crate::fixture::holders(&heap(500)).nodes.len() < 10);
    assert_eq!(steady(&growth(&SIZES, heap)).len(), 1);
}

#[test]
fn objects_that_only_move_to_another_holder_are_no_growth() {
    let heap = |size| {
        list("TODO")
            + &list("DONE")
            + &each(0..size, "done [] j#:shop.Job")
            + &each(size..100, "todo [] j#:shop.Job")
    };
    assert_eq!(growth(&SIZES, heap), []);
    assert_eq!(growth(&[0, 100], heap), []);
}

#[test]
fn a_loss_of_another_size_hides_no_leak() {
    let heap = |size| {
        list("OLD")
            + &list("NEW")
            + &each(0..size, "new [] n#:shop.Job")
            + &each(3 * size..250, "old [] o#:shop.Job")
    };
    assert_eq!(steady(&growth(&SIZES, heap)), ["shop.Shop.NEW [20, 40, 60, 80]: NEW[element] shop.Job"]);
}

#[test]
fn a_holder_keeps_its_series_when_its_shortest_path_changes() {
    let heap = |size| {
        let shortcut = if size % 40 == 0 { "@shop.Job RUNNING job:shop.Job prices prices" } else { "" };
        let prices = "@shop.App ONE app:shop.App beans b:shop.Beans prices prices:shop.Prices all l:$ArrayList elementData a:Object[]";
        let constant = "prices table t:Object[]".to_owned() + &each(0..1500, "t [] c#:shop.Price");
        format!("{prices}\n{shortcut}\n{constant}{}", each(0..size, "a [] q#:shop.Quote"))
    };
    let growth = growth(&SIZES, heap);
    assert_eq!(steady(&growth), ["shop.Prices.all [20, 40, 60, 80]: RUNNING prices all[element] shop.Quote"]);
    assert_eq!(growth.len(), 1);
}

#[test]
fn softly_held_growth_is_listed_after_steady_growth_and_is_not_steady() {
    let soft = "cache [] r#:java.lang.ref.SoftReference ~soft i#:shop.Image pixels p#:shop.Pixels\nlog [] e#:shop.Event";
    let growth = growth(&SIZES, |size| list("CACHE") + &list("LOG") + &each(0..size, soft));
    let kinds: Vec<_> = growth.iter().map(|it| (&*it.holder, it.steady, it.trend, it.held)).collect();
    let expected = [
        ("shop.Shop.LOG", true, Trend::Rising, Held::Strong),
        ("shop.Shop.CACHE", false, Trend::Rising, Held::Soft),
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn a_soft_cache_deep_inside_leaked_objects_does_not_excuse_them() {
    let session =
        "open [] s#:shop.Session view v#:shop.View icon r#:java.lang.ref.SoftReference ~soft i#:shop.Image
        i# a a#:shop.Pixels b b#:shop.Row c c#:shop.Cell";
    assert_eq!(steady(&growth(&SIZES, |size| list("OPEN") + &each(0..size, session))).len(), 1);
}

#[test]
fn records_of_dead_owners_are_garbage_and_fail_only_with_many_handles() {
    let record = "records [] r#:lib.Record<java.lang.ref.PhantomReference native-handles =1
        r# queue queue:java.lang.ref.ReferenceQueue";
    for (sizes, is_steady) in [(SIZES, false), ([200, 400, 600, 800], true)] {
        let growth = growth(&sizes, |size| {
            list("RECORDS")
                + "jni p:java.lang.ref.PhantomReference<java.lang.ref.Reference"
                + &each(0..size, record)
        });
        assert_eq!((growth.len(), growth[0].held, growth[0].steady), (1, Held::Garbage, is_steady));
        assert_eq!(growth[0].native_handles, sizes.map(|size| size as u64));
    }
}

#[test]
fn weak_references_to_what_leaks_are_part_of_that_leak() {
    let lines =
        "open [] s#:shop.Session\nwatched [] w#:java.lang.ref.WeakReference<java.lang.ref.Reference ~ s#
        s# cart c#:shop.Cart";
    let growth = growth(&SIZES, |size| list("OPEN") + &list("WATCHED") + &each(0..size, lines));
    assert_eq!(steady(&growth), ["shop.Shop.OPEN [20, 40, 60, 80]: OPEN[element] shop.Session"]);
}

#[test]
fn the_path_goes_on_to_native_memory() {
    let buffer = "open [] c#:shop.Connection buffer b#:java.nio.DirectByteBuffer native-bytes =1048576";
    let growth = growth(&[1, 2, 3, 4], |size| list("OPEN") + &each(0..size, buffer));
    assert_eq!(
        steady(&growth),
        ["shop.Shop.OPEN [1, 2, 3, 4]: OPEN[element] buffer java.nio.DirectByteBuffer"]
    );
    assert_eq!(
        (&growth[0].native_bytes[..], growth[0].entries_step),
        (&[1 << 20, 2 << 20, 3 << 20, 4 << 20][..], Some(0))
    );
}

#[test]
fn one_buffer_that_gets_larger_is_found_by_its_size() {
    let heap =
        |size: usize| format!("@shop.Shop OUT b:java.nio.DirectByteBuffer native-bytes ={}", size << 20);
    assert_eq!(steady(&growth(&[1, 2, 4, 4], heap)), ["shop.Shop.OUT []: OUT java.nio.DirectByteBuffer"]);
}

#[test]
fn threads_are_grouped_by_the_pattern_of_their_names() {
    let growth = growth(&[2, 4, 6], |size| {
        "thread calm:java.lang.Thread".to_owned() + &each(0..size, "thread pool-#:java.lang.Thread")
    });
    assert_eq!(steady(&growth), ["threads named \"pool-*\" [2, 4, 6]: java.lang.Thread"]);
    assert_eq!(
        Vec::from_iter(growth[0].threads.iter().map(|it| (&*it.name, &it.count[..]))),
        [("pool-*", &[2, 4, 6][..])]
    );
}

#[test]
fn a_pool_and_its_threads_are_one_entry() {
    let worker = "thread pool-#:java.lang.Thread task w#:shop.Worker\nworkers [] w#";
    let growth = growth(&[5, 10, 15, 20], |size| list("WORKERS") + &each(0..size, worker));
    assert_eq!(steady(&growth), ["threads named \"pool-*\" [5, 10, 15, 20]: java.lang.Thread"]);
    assert_eq!(growth[0].path.other_holders.len(), 1);
}

#[test]
fn jni_global_references_count_even_if_they_have_one_object() {
    let distinct = growth(&SIZES, |size| each(0..size, "jni c#:shop.Callback"));
    let same = growth(&SIZES, |size| "@shop.Shop ONE c:shop.Callback".to_owned() + &each(0..size, "jni c"));
    for growth in [distinct, same] {
        assert_eq!(steady(&growth), ["JNI global references [20, 40, 60, 80]: shop.Callback"]);
    }
}

#[test]
fn an_executor_is_named_by_the_field_of_the_program_and_its_tasks_by_what_they_run() {
    let executor = "loader:shop.Loader defines @shop.Mail
        thread pool-1:java.lang.Thread pool pool:java.util.concurrent.ThreadPoolExecutor workQueue q:$ArrayList elementData a:Object[]
        @shop.App LOADER loader
        @shop.Mail SENDER pool";
    let growth = growth(&SIZES, |size| {
        executor.to_owned()
            + &each(0..size, "a [] f#:java.util.concurrent.FutureTask callable t#:shop.Letter")
    });
    assert_eq!(
        steady(&growth),
        ["shop.Mail.SENDER [20, 40, 60, 80]: SENDER workQueue[element] callable shop.Letter"]
    );
}

#[test]
fn values_are_those_of_a_few_entries() {
    let growth = growth(&SIZES, |size| list("KEYS") + &each(0..size, "keys [] \"order-#\""));
    let values = &growth[0].path.values;
    assert!(values.len() == 3 && values.iter().all(|value| value.starts_with("\"order-")), "{values:?}");
}

#[test]
fn one_loss_does_not_excuse_two_gains() {
    let heap = |size| {
        let lists = ["TODO", "DONE", "LOG"].map(list).concat();
        lists
            + &each(0..size, "done [] j#:shop.Job\nlog [] l#:shop.Job")
            + &each(size..100, "todo [] j#:shop.Job")
    };
    assert!(steady(&growth(&SIZES, heap)).iter().any(|entry| entry.starts_with("shop.Shop.LOG ")));
}

#[test]
fn old_objects_from_holders_that_are_too_small_for_a_node_are_no_growth() {
    let scattered = each(
        0..100,
        "@shop.Owner# ONE b#:shop.Box in c#:shop.Bag in d#:shop.Case item i#:shop.Item name n#:shop.Name",
    );
    assert_eq!(growth(&SIZES, |size| list("SEEN") + &scattered + &each(0..size, "seen [] i#")), []);
}

#[test]
fn one_large_entry_in_each_interval_is_enough() {
    let heap = |size| {
        let parts = |trace: usize| each(100 * trace..100 * trace + 60, &format!("t{trace} [] p#:shop.Part"));
        list("TRACES") + &each(0..size, "traces [] t#:Object[]") + &(0..size).map(parts).collect::<String>()
    };
    assert_eq!(steady(&growth(&[1, 2, 3, 4], heap)).len(), 1);
}

#[test]
fn a_log_of_references_to_old_objects_grows_though_it_takes_over_their_paths() {
    let far = "@shop.App ONE a:shop.App in b:shop.Bag in c:shop.Catalog all all:Object[]".to_owned()
        + &each(0..100, "all [] p#:shop.Product");
    let growth = growth(&SIZES, |size| list("VIEWS") + &far + &each(0..size, "views [] p#").repeat(5));
    assert_eq!(steady(&growth), ["shop.Shop.VIEWS [100, 200, 300, 400]: VIEWS[element] shop.Product"]);
}

#[test]
fn objects_behind_a_blocked_finalizer_are_steady_growth() {
    let list = "@java.lang.ref.Finalizer<java.lang.ref.Reference unfinalized f0:java.lang.ref.Finalizer";
    for (queue, held) in [("ReferenceQueue", Held::Garbage), ("ReferenceQueue$Null", Held::Strong)] {
        let record = format!(
            "f% next f#:java.lang.ref.Finalizer ~final o#:shop.Resource\nf# queue q:java.lang.ref.{queue}"
        );
        let growth = growth(&SIZES, |size| list.to_owned() + &each(1..size, &record));
        let kinds: Vec<_> = growth.iter().map(|it| (&*it.holder, it.held, it.steady)).collect();
        assert_eq!(kinds, [("java.lang.ref.Finalizer.unfinalized", held, held == Held::Strong)]);
    }
}

#[test]
fn what_grows_without_a_path_in_heap_dumps_is_listed_and_is_not_steady() {
    let in_one_list = ("lost:$ArrayList elementData all:Object[]", "all [] s#:shop.Session");
    for (start, line) in [in_one_list, ("", "s#:shop.Session")] {
        let mut history = History::new(SIZES.len());
        for (minute, size) in (0..).zip(SIZES) {
            let heap = Sketch::new(&(list("OTHER") + start + &each(0..200 * size, line))).builder();
            let snapshot = SnapshotBuilder { collected: Some(Collected::Unknown), ..heap }.build().unwrap();
            history.add(at(60 * minute), &holders_of(&snapshot));
        }
        let entries: Vec<_> =
            history.growth().iter().map(|entry| (entry.trend, entry.held, entry.steady)).collect();
        assert_eq!(entries, [(Trend::Rising, Held::Unknown, false)], "{line}");
    }
}
