//! The worked examples at the top of the engine's files. If one of these changes, change that comment too.

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::explain::dominators::Dominators;
use heapsets_engine::language::parse;
use heapsets_sketch::Sketch;

use crate::dominators::in_order;
use crate::explanations::*;
use crate::model::{BASE, DATA, Model, NEXT};

/// evaluate/ranked_bfs.rs
#[test]
fn ranked_search() {
    let heap = sketch(
        "@A cache cache:Cache entry entry:Entry value x:X
         local x
         local y:Y
         @A ref ref:WeakReference ~ y",
    );
    let path = |class| steps(&heap, &groups(&heap, &format!("<objects class='{class}'/>"))[0].path);
    assert_eq!([path("X"), path("Y")], ["cache entry value", "local"]);
}

/// evaluate/needs.rs
#[test]
fn needs() {
    let classes = Sketch::new("session:Session cart cart:Cart").builder().classes;
    let ages = |xml: &str| {
        let needed = heapsets_engine::needs::ages(&parse(xml, "set").unwrap()[0].expression, &classes);
        needed.ones().map(|class| classes[class as u32].name.as_str()).collect::<Vec<_>>().join(" ")
    };
    let (sessions, generation) = ("<objects class='Session'/>", "<generation name='#2*'/>");
    let both = format!("<and>{sessions}{generation}</and>");
    assert_eq!(ages(sessions), "");
    assert_eq!(ages(generation), "Session Cart");
    assert_eq!(ages(&both), "Session");
    assert_eq!(ages(&format!("<or>{sessions}{generation}</or>")), "Cart");
    assert_eq!(ages(&format!("<retained-objects>{both}</retained-objects>")), "Session");
    let supertypes = |xml: &str| {
        let expression = &parse(xml, "set").unwrap()[0].expression;
        heapsets_engine::needs::supertypes_of_aged(expression).map(|names| names[0].as_str().to_owned())
    };
    assert_eq!(supertypes(&both).unwrap(), "Session");
    assert_eq!([supertypes(generation), supertypes(&both.replace("Session", "S*"))], [None, None]);
}

/// explain/dominators/mod.rs
#[test]
fn dominators() {
    let sketch = Sketch::new("jni root:R a a:A c c:C d d:D \n root b b:B c c");
    let [root, a, b, c, d] = ["root", "a", "b", "c", "d"].map(|name| sketch.object_id(name));
    let snapshot = sketch.builder().build().unwrap();
    let tree = Dominators::new(&Evaluator::new(&snapshot, false));
    let objects = [root, a, b, c, d];
    assert_eq!(objects.map(|it| tree.dominator(it)), [None, Some(root), Some(root), Some(root), Some(c)]);
    assert_eq!(objects.map(|it| tree.retained_bytes(it) / 16), [5, 1, 1, 2, 1]);
}

/// explain/dominators/order.rs
#[test]
fn order_of_dominators() {
    let edges = [(0, NEXT, 4), (4, NEXT, 3), (3, NEXT, 1), (4, DATA, 2)];
    let tree = Dominators::new(&Evaluator::new(&Model::new(&[BASE; 5], &edges).snapshot(), false));
    assert_eq!(in_order(&tree), [0, 4, 3, 1, 2]);
}

/// explain/retainers.rs
#[test]
fn retainers() {
    let heap = "@Shop sessions map:$HashMap table table:$HashMap$Node[]
                table [] n:$HashMap$Node value a:Session cart x:Cart
                table [] m:$HashMap$Node value b:Session cart y:Cart";
    assert_eq!(overview(heap), "1 java.lang.Class 9\n 1 java.util.HashMap 8\n  2 Session 4\n   2 Cart 2\n");
}

/// explain/paths/shapes.rs
#[test]
fn shapes() {
    let signature = |text: &str| groups(&sketch(text), "<objects class='Leak'/>")[0].path.signature;
    let jobs = signature("@A jobs a:Job next b:Job log x:Leak");
    assert_eq!(jobs, signature("@A jobs a:Job next b:Job next c:Job log y:Leak"));
    assert_eq!(jobs, signature("@A jobs a:Job previous b:Job log z:Leak"));
    let list = signature("@A all list:$ArrayList elementData data:Object[] [] x:Leak");
    let map =
        "@A all map:$HashMap table t:$HashMap$Node[] [] n:$HashMap$Node next m:$HashMap$Node value y:Leak";
    assert_eq!(list, signature(map));
    assert_ne!(list, jobs);
}

/// explain/paths/alternates.rs
#[test]
fn alternate_paths() {
    let heap = "@A bus bus:Bus open open:Object[] [] member:Leak
                bus closed closed:Object[] [] member
                @B job job:Job task task:Task owner member";
    assert_eq!(explain(heap), ["1 bus open[element] | job task owner | bus closed[element]"]);
}

/// explain/paths/other_holders.rs
#[test]
fn other_holders() {
    let heap = "@App bus bus:Bus listeners x:Object[] [] listener:Listener owner member:Leak
                @Timers tasks list:$ArrayList elementData y:Object[] [] listener
                @Jobs job job:Job bus bus";
    assert_eq!(explain(heap), ["1 bus listeners[element] owner | tasks[element] owner"]);
}
