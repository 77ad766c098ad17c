//! The name of a place, by which a user finds it in the code.

use super::node::{Field, is_of_jdk, is_structure};
use super::tree::Tree;

/// The JDK's classes that only pass a reference on.
const WRAPPERS: [&str; 3] =
    ["java.util.Optional", "java.util.concurrent.atomic.AtomicReference", "java.lang.ref.Reference"];

/// The name of the place at the end of these nodes. It is the last field that is not inside a collection.
///
/// A library's own collection is known by its structure: its class keeps the things in a bare array or a chain, is a
/// `Map` or a `Collection`, or only wraps such a part that is nested in the same class.
pub fn name(tree: &Tree<'_>, nodes: &[usize]) -> String {
    let outermost = |class: &str| class.split('$').next().unwrap_or_default().to_owned();
    let (mut best, mut is_inside) = (None, false);
    for pair in nodes.windows(2).rev() {
        let (owner, node) = (&tree.nodes[pair[0]], &tree.nodes[pair[1]]);
        if &*node.label.kind == "thread-local" && best.is_none_or(|_| is_inside) {
            return qualified(&node.label.field);
        }
        if node.is_local() {
            break;
        }
        if !node.is_field() {
            // A table of segments is a part of the library's collection too.
            if best.is_some() && !(node.is_contents() && owner.is_array()) {
                break;
            }
            continue;
        }
        // A field of the thread that works for an executor says less than the executor's own.
        if best.is_some()
            && (node.label.field.name.contains('$') || node.label.field.owner.starts_with("java.lang.Thread"))
        {
            break;
        }
        best = Some(&node.label.field);
        let is_part = is_inside
            && tree.children[pair[0]].len() == 1
            && outermost(&owner.label.class) == outermost(&node.label.class);
        let is_table = node.is_array() && (is_inside || !is_application(tree, pair[0]));
        let is_executor = node.label.field.owner.starts_with("java.util.concurrent.");
        is_inside = !owner.label.is_class
            && (owner.is_container
                || is_executor
                || is_table
                || is_part
                || WRAPPERS.contains(&&*node.label.field.owner));
        if !is_inside {
            break;
        }
    }
    let (root, last) = (&tree.nodes[nodes[0]].label, &tree.nodes[nodes[nodes.len() - 1]].label);
    let local = nodes.iter().rev().map(|&node| &tree.nodes[node]).find(|node| node.is_local());
    match (best, local, &*root.kind) {
        (Some(field), ..) => qualified(user_of_structure(tree, nodes, field).unwrap_or(field)),
        (_, Some(local), _) => format!("a local variable in {}", local.label.field.name),
        (_, _, "thread") => format!("threads named \"{}\"", root.field.name),
        (_, _, "jni-global") => "JNI global references".to_owned(),
        _ if last.is_class => format!("classes named {}", last.class),
        (_, _, "unknown") => format!("{}, path unknown", root.class),
        _ => format!("{} held by the JVM", root.class),
    }
}

/// If a field is inside a library's data structure, the field outside that library that has the structure.
fn user_of_structure<'a>(tree: &Tree<'a>, nodes: &[usize], field: &Field) -> Option<&'a Field> {
    let upwards = nodes.iter().rev().map(|&node| &tree.nodes[node]);
    let above = upwards.skip_while(|node| node.label.field != *field);
    let mut fields =
        above.take_while(|node| node.is_field() || node.is_contents()).filter(|node| node.is_field());
    let user = &fields.find(|node| !is_structure(&node.label.field.owner))?.label.field;
    (library(&user.owner) != library(&field.owner) && !is_of_jdk(&user.owner)).then_some(user)
}

/// The first two parts of the name of a class's package.
fn library(class: &str) -> Vec<&str> {
    class.rsplit_once('.').map_or(Vec::new(), |(package, _)| package.split('.').take(2).collect())
}

/// Whether a node has one object of the program, and not the many small parts of a collection. An array of such an
/// object is named by its own field.
fn is_application(tree: &Tree<'_>, node: usize) -> bool {
    let node_is_one = tree.nodes[node].figures.latest().instances == 1;
    node_is_one && !is_of_jdk(&tree.nodes[node].label.class) && tree.children[node].len() > 1
}

pub fn qualified(field: &Field) -> String {
    format!("{}.{}", field.owner, field.name)
}
