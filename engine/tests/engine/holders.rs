//! The other holders of an object.

use crate::explanations::*;

#[test]
fn holders_that_share_a_listener_or_a_registry_are_all_found() {
    let listener = "@A a x:Object[] [] listener:Listener owner leak:Leak \n @B b y:Object[] [] listener";
    assert_eq!(explain(listener), ["1 a[element] owner | b[element] owner"]);
    let registry = "@A bus bus:Bus open x:Object[] [] leak:Leak \n bus close y:Object[] [] leak";
    assert_eq!(explain(registry), ["1 bus open[element] | bus close[element]"]);
    let behind_the_second =
        "@A a leak:Leak \n @B b x:Object[] [] listener:Listener owner leak \n @C c y:Object[] [] listener";
    assert_eq!(explain(behind_the_second), ["1 a | b[element] owner | c[element] owner"]);
}

#[test]
fn a_holder_is_found_though_its_own_shortest_path_leads_through_the_member() {
    let heap = "@A a leak:Leak part part:Part owner leak \n @B b x:X y y:Y z z:Z part part";
    assert_eq!(explain(heap), ["1 a | b y z part owner"]);
}

#[test]
fn what_would_not_keep_the_member_is_no_holder() {
    assert_eq!(
        explain("@A a leak:Leak part part:Part owner leak \n @B b ref:Ref ~ leak \n garbage:G x leak"),
        ["1 a"]
    );
}

#[test]
fn the_same_holder_is_named_once() {
    let heap = "@A a x:Object[] [] one:Listener owner leak:Leak \n x [] two:Listener owner leak";
    assert_eq!(explain(heap), ["1 a[element] owner"]);
}

#[test]
fn the_many_holders_of_what_is_in_use_are_left_out() {
    let server = "@A server server:Server sessions all:Object[] [] leak:Leak \n local server \n @B job job:Job server server";
    assert_eq!(explain(server), ["1 server sessions[element]"]);
    let window =
        "@A a x:Object[] [] window:Window parts all:Object[] [] leak:Leak \n @B b y:Object[] [] window";
    assert_eq!(explain(window), ["1 a[element] parts[element] | b[element] parts[element]"]);
    let in_use = format!("{window} \n @C focused window \n @C active window");
    assert_eq!(explain(&in_use), ["1 focused parts[element]"]);
}

#[test]
fn of_the_ways_within_one_entry_only_the_shortest_are_shown() {
    let entry = "@A all x:Object[] [] task:Task log leak:Leak \n task a a:P log leak";
    assert_eq!(explain(entry), ["1 all[element] log | all[element] a log"]);
    let tangled =
        format!("{entry} \n a b b:Q log leak \n b c c:R log leak \n @B far p:P q q:Q r r:R s s:S log leak");
    let expected = "1 all[element] log | far q r s log | all[element] a log | all[element] a b log | cut";
    assert_eq!(explain(&tangled), [expected]);
}

#[test]
fn too_many_holders_are_said_to_be_cut() {
    let holders =
        |count| explain(&(0..count).map(|number| format!("@A f{number} leak:Leak\n")).collect::<String>());
    assert_eq!(holders(9), ["1 f0 | f1 | f2 | f3 | f4 | f5 | f6 | f7 | f8"]);
    assert_eq!(holders(10), ["1 f0 | f1 | f2 | f3 | f4 | f5 | f6 | f7 | f8 | cut"]);
}

#[test]
fn any_number_of_listeners_of_the_members_owner_are_found() {
    let list = |n| format!("@A l{n} x{n}:Object[] [] f{n}:Listener owner panel:Panel model leak:Leak\n");
    let ways: Vec<_> = (0..4).map(|n| format!("l{n}[element] owner model")).collect();
    assert_eq!(explain(&(0..4).map(list).collect::<String>()), [format!("1 {}", ways.join(" | "))]);
}

#[test]
fn two_static_fields_are_found_without_a_collection() {
    let heap = "@A a x:Box own own:Own part leak:Leak \n @B b y:Box own own";
    assert_eq!(explain(heap), ["1 a own part | b own part"]);
}

#[test]
fn a_group_is_explained_by_a_member_that_has_another_holder() {
    let heap = "@A all x:Object[] [] first:Leak \n x [] second:Leak \n @B b y:Bus to z:Object[] [] second";
    assert_eq!(explain(heap), ["2 all[element] | b to[element]"]);
}
