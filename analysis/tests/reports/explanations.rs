//! The parts of a report that lead to a leak.

use std::collections::HashMap;

use heapsets_analysis::{LoaderDetails, Query, members_among};
use heapsets_sketch::{Sketch, sketch};

use crate::fixture::*;

const SESSIONS: &str = "<set name='sessions' description='Users who have logged out' max-objects='0'>
                          <objects class='shop.Session'/>
                        </set>";

#[test]
fn paths_and_other_holders() {
    let heap = sketch(
        "@shop.Audit RECENT map:$HashMap table table:$HashMap$Node[]
         table [] n:$HashMap$Node value first:shop.Session cart cart:shop.Cart
         n next m:$HashMap$Node value second:shop.Session
         @shop.Prices LISTENERS list:$ArrayList elementData data:java.lang.Object[]
         data [] listener:shop.Shop$$Lambda/0x01 arg$1 second
         @shop.Jobs FIRST a:shop.Job next b:shop.Job next c:shop.Job next d:shop.Job session third:shop.Session",
    );
    check("paths", &report(&heap, SESSIONS));
    let sets = sets(SESSIONS);
    check_text("one_path", &findings(&heap, &Query { paths: 1, ..Query::new(&sets) }).report);
}

#[test]
fn threads_and_native_code() {
    let heap = sketch(
        "thread http-worker:java.lang.Thread threadLocals map:java.lang.ThreadLocal$ThreadLocalMap
         map table table:java.lang.Object[] [] entry:java.lang.ThreadLocal$ThreadLocalMap$Entry
         entry value context:shop.RequestContext session first:shop.Session
         local(shop.Shop.serve) request:shop.Request session second:shop.Session
         jni third:shop.Session",
    );
    let threads = "<set name='threads'><objects class='java.lang.Thread'/></set>";
    check("threads", &report(&heap, &format!("<sets>{SESSIONS}{threads}</sets>")));
}

#[test]
fn weaker_scopes_do_not_count() {
    let heap = sketch(
        "@shop.Cache LAST soft:java.lang.ref.SoftReference ~soft first:shop.Session
         @shop.Cache CURRENT weak:java.lang.ref.WeakReference ~ second:shop.Session
         @java.lang.ref.Finalizer unfinalized finalizer:java.lang.ref.Finalizer ~final third:shop.Session
         garbage:shop.Session",
    );
    check_text("scopes", &report(&heap, SESSIONS));
}

#[test]
fn loaders_with_and_without_details() {
    let sketch = Sketch::new(
        "@shop.Plugins ALL list:$ArrayList elementData data:java.lang.Object[]
         generation deploy
         old:java.net.URLClassLoader<java.lang.ClassLoader defines @tax.Plugin
         old defines @tax.Driver
         data [] plugin:tax.Plugin
         @java.sql.DriverManager DRIVER driver:tax.Driver
         generation redeploy
         @shop.Plugins CURRENT new:java.net.URLClassLoader defines @tax.NewPlugin",
    );
    let (old, new) = (sketch.object_id("old"), sketch.object_id("new"));
    let sets = sets("<set name='loaders' max-objects='1'><objects class='java.lang.ClassLoader'/></set>");
    let findings = findings(&sketch.builder().build().unwrap(), &Query::new(&sets));
    let mut printed = findings.loaders().to_vec();
    printed.sort_unstable();
    assert_eq!(printed, [old, new]);
    check_text("loaders", &findings.report);
    let details = LoaderDetails { trace_id: Some(0x2d6), code_sources: vec!["file:/srv/tax.jar".to_owned()] };
    check("loaders_with_details", &findings.with_loader_details(&HashMap::from([(old, details)])));
}

#[test]
fn retainers() {
    let heap = sketch(
        "@shop.Catalog PRODUCTS map:$HashMap table table:$HashMap$Node[]
         table [] n:$HashMap$Node value tea:shop.Product picture x:byte[]
         table [] m:$HashMap$Node value coffee:shop.Product picture y:byte[]
         tea maker maker:shop.Maker \n coffee maker maker
         @shop.Audit LAST session:shop.Session cart cart:shop.Cart
         thread http-worker:java.lang.Thread session session",
    );
    check("retainers", &findings(&heap, &Query { retainers: true, ..Query::new(&[]) }).report);
}

#[test]
fn generations() {
    let sketch = Sketch::new(
        "@shop.Audit RECENT all:java.lang.Object[] [] a:shop.Session
         generation warm-up
         all [] b:shop.Session \n all [] c:shop.Session
         generation noon
         all [] d:shop.Session \n all [] guest:shop.Guest<shop.Session",
    );
    let guest = sketch.class_id("shop.Guest");
    let mut builder = sketch.builder();
    builder.generations.untracked.grow_and_insert(guest as usize);
    let warm = "<set name='warm' max-bytes='1K'>
                  <and><objects class='shop.Session' subclasses='false'/><generation name='*warm-up'/></and>
                </set>";
    check("generations", &report(&builder.build().unwrap(), &format!("<sets>{SESSIONS}{warm}</sets>")));
}

#[test]
fn known_leaks() {
    let heap = sketch(
        "@vendor.Cache RECENT all:java.lang.Object[] [] a:shop.Session
         all [] b:shop.Session \n all [] c:shop.Session
         @shop.Audit LAST entry:shop.Entry session c",
    );
    let set = "<set name='sessions' max-objects='0' max-retained-bytes='1K'>
                 <objects class='shop.Session'/>
                 <ignore class='vendor.Cache' field='RECENT' reason='fixed in 4.2'/>
               </set>";
    check("known_leaks", &report(&heap, set));
}

#[test]
fn members_are_found_among_candidates() {
    let sketch = Sketch::new("@A a held:shop.Session cart cart:shop.Cart \n garbage:shop.Session");
    let [held, cart, garbage] = ["held", "cart", "garbage"].map(|name| Some(sketch.object_id(name)));
    let snapshot = sketch.builder().build().unwrap();
    assert_eq!(
        members_among(&snapshot, &sets(SESSIONS)[0], &[cart, held, None, garbage, held]),
        Ok(vec![1, 4])
    );
}
