//! Turns nodes into the steps of a report's path.

use heapsets_formats::report::{Path, Root, Step};

use super::node::Node;
use super::tree::Tree;

pub struct PathBuilder {
    pub path: Path,
    /// Whether the last step ends at a collection, so that the way into that becomes a part of it.
    is_open: bool,
}

impl PathBuilder {
    pub fn new(tree: &Tree<'_>, nodes: &[usize]) -> Self {
        let first = &tree.nodes[nodes[0]];
        let object = nodes.iter().map(|&node| &tree.nodes[node].label).find(|label| !label.class.is_empty());
        let root = Root {
            kind: if first.parent == 0 { first.label.kind.to_string() } else { "class".to_owned() },
            class: object.map(|label| label.class.to_string()).unwrap_or_default(),
            is_class: object.is_some_and(|label| label.is_class),
            thread: Some(first.label.field.name.to_string())
                .filter(|name| first.is_thread() && !name.is_empty()),
        };
        let path =
            Path { class: root.class.clone(), scope: "strong-reachable".to_owned(), root, ..Path::default() };
        Self { path, is_open: false }
    }

    pub fn add(&mut self, node: &Node) {
        let label = &node.label;
        // The first object of a chain may be of another class than the rest.
        let chain = node.chain.as_ref().filter(|chain| !chain.field.name.is_empty());
        let target = chain.map_or(&label.class, |chain| &chain.field.owner);
        if node.is_contents() {
            self.enter(if &*label.kind == "thread-local" { "value" } else { &label.kind });
        } else {
            let name = Some(label.field.name.to_string()).filter(|name| !name.is_empty());
            let (field, method) = if node.is_field() { (name, None) } else { (None, name) };
            self.push(Step { kind: label.kind.to_string(), field, method, ..Step::default() });
        }
        self.arrive(target, label.is_class);
        if let Some(step) = self.path.steps.last_mut().filter(|_| node.chain.is_some() && chain.is_none()) {
            step.slot.get_or_insert("element".to_owned());
        }
        if let Some(chain) = chain {
            let (field, repeats) = (Some(chain.field.name.to_string()), chain.length);
            self.push(Step { kind: "field".to_owned(), field, repeats, ..Step::default() });
            self.arrive(&label.class, false);
        }
        if label.is_soft {
            self.path.scope = "weak-soft-reachable".to_owned();
        }
        self.is_open = node.is_container && !node.is_contents() && chain.is_none();
    }

    /// Ends the path inside a collection whose objects are too diverse to have a node.
    pub fn add_unknown_contents(&mut self, are_classes: bool) {
        if !self.path.class.is_empty() {
            self.enter("element");
            self.arrive(if are_classes { "java.lang.Class" } else { "java.lang.Object" }, false);
        }
    }

    fn enter(&mut self, slot: &str) {
        if !self.is_open {
            self.push(Step { kind: "element".to_owned(), ..Step::default() });
        }
        let collection = self.path.class.clone();
        let is_set = collection.contains("Set");
        if let Some(step) = self.path.steps.last_mut() {
            step.slot = Some(if is_set { "element" } else { slot }.to_owned());
            step.collection = Some(collection);
        }
    }

    fn push(&mut self, step: Step) {
        let thread = self.path.root.thread.clone().filter(|_| self.path.steps.is_empty());
        self.path.steps.push(Step {
            class: self.path.class.clone(),
            thread,
            repeats: step.repeats.max(1),
            ..step
        });
    }

    fn arrive(&mut self, class: &str, is_class: bool) {
        class.clone_into(&mut self.path.class);
        if let Some(step) = self.path.steps.last_mut() {
            (step.target, step.target_is_class) = (class.to_owned(), is_class);
        }
    }
}
