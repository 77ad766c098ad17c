//! A node of the tree of holders, with its figures in all captures.

use std::sync::Arc;

use heapsets_formats::report::HolderNode;

use super::series::{Changes, Figures};

/// A name that all nodes share.
pub type Name = Arc<str>;

/// What tells a node from the other children of its parent.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Label {
    pub kind: Name,
    pub field: Field,
    pub class: Name,
    pub is_class: bool,
    pub is_garbage: bool,
    pub is_soft: bool,
    /// Whether the objects are counted in another subtree, and only the references to them here.
    pub is_shared: bool,
}

/// A field with the class that declares it. For a method or a pattern of thread names, `owner` is empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub owner: Name,
    pub name: Name,
}

#[derive(Debug)]
pub struct Chain {
    /// Its name is empty for the records of a cleaner, which the JDK links in several ways.
    pub field: Field,
    /// The average number of links after the first object.
    pub length: u64,
}

/// All but the `figures` are those of the last capture that had the node.
#[derive(Debug)]
pub struct Node {
    pub parent: usize,
    pub label: Label,
    pub is_container: bool,
    /// The field by which its objects hang on each other, if most of them do.
    pub chain: Option<Chain>,
    /// For a shared node, the node that has most of its objects. Otherwise it is zero.
    pub shared_with: usize,
    pub values: Vec<String>,
    pub figures: Changes<Figures>,
}

impl Node {
    /// A node without figures. `names` are those of the row's tree.
    pub fn new(row: &HolderNode, names: &[Name]) -> Self {
        let (name, has) =
            (|index: u64| Arc::clone(&names[index as usize]), |mark: u64| row.marks & mark != 0);
        Self {
            parent: row.parent as usize,
            label: Label {
                kind: name(row.kind),
                field: Field { owner: name(row.owner), name: name(row.name) },
                class: name(row.class),
                is_class: has(HolderNode::IS_CLASS),
                is_garbage: has(HolderNode::IS_GARBAGE),
                is_soft: has(HolderNode::IS_SOFT),
                is_shared: has(HolderNode::IS_SHARED),
            },
            is_container: has(HolderNode::IS_CONTAINER),
            chain: (row.chained > 0 && row.chained >= row.instances / 2).then(|| Chain {
                field: Field { owner: name(row.chain_owner), name: name(row.chain_name) },
                length: row.chained.div_ceil(row.instances.saturating_sub(row.chained).max(1)),
            }),
            shared_with: row.shared_with as usize,
            values: Vec::new(),
            figures: Changes::default(),
        }
    }

    /// Whether its objects are the keys, values or elements of their holders.
    pub fn is_contents(&self) -> bool {
        matches!(&*self.label.kind, "element" | "key" | "value" | "thread-local")
    }

    /// Whether its objects count as the entries of their holders.
    pub fn is_entry(&self) -> bool {
        self.is_contents() || self.chain.is_some()
    }

    /// Whether its objects are not kept from here. The entries of its parent are there because of them.
    pub fn is_followed(&self) -> bool {
        &*self.label.kind == "followed"
    }

    pub fn is_field(&self) -> bool {
        matches!(&*self.label.kind, "field" | "static-field")
    }

    /// Whether its objects are held by local variables.
    pub fn is_local(&self) -> bool {
        &*self.label.kind == "local"
    }

    /// Whether its objects are running threads that are GC roots.
    pub fn is_thread(&self) -> bool {
        &*self.label.kind == "thread"
    }

    /// Whether its objects are the JVM's records of linked code, or of an exception's stack.
    pub fn is_of_jvm(&self) -> bool {
        let is_backtrace =
            (&*self.label.field.owner, &*self.label.field.name) == ("java.lang.Throwable", "backtrace");
        (is_backtrace
            || matches!(&*self.label.kind, "class-data" | "constant-pool" | "call-sites" | "jvm" | "class"))
            && self.is_array()
    }

    /// Whether its objects are of a kind that the JVM makes when it links code.
    pub fn could_be_constant(&self) -> bool {
        let class = &*self.label.class;
        !self.label.is_class
            && (class.starts_with("java.lang.invoke.")
                || ["java.lang.String", "java.lang.Object[]"].contains(&class))
    }

    /// Whether its objects are the lists in which class loaders keep their classes.
    pub fn lists_classes(&self) -> bool {
        (&*self.label.field.owner, &*self.label.field.name) == ("java.lang.ClassLoader", "classes")
    }

    pub fn is_array(&self) -> bool {
        self.label.class.ends_with("[]") && !self.label.is_class
    }
}

/// Whether a class belongs to the JDK.
pub fn is_of_jdk(class: &str) -> bool {
    ["java.", "javax.", "jdk.", "sun.", "com.sun."].iter().any(|package| class.starts_with(package))
}

/// Whether the name of a class, or of the class around it, says that it is a data structure or a part of one. The
/// types do not tell, since many structures of Guava, Scala and others are not `java.util` collections.
pub fn is_structure(class: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        "Buffer",
        "Cache",
        "Deque",
        "Interners",
        "List",
        "Map",
        "Multimap",
        "Node",
        "Queue",
        "Seq",
        "Set",
        "Stack",
        "Table",
        "Trie",
        "Vector",
    ];
    let mut names = class.split('$').map(|name| name.trim_end_matches(|it: char| it.is_ascii_digit()));
    names.any(|name| ENDINGS.iter().any(|ending| name.ends_with(ending)))
}
