//! Small heaps written as text, for tests that need no JVM.
//!
//! Each line is a chain of `object link object link …`. Every object has 16 bytes.
//!
//! ```text
//! @shop.Audit RECENT list:$ArrayList elementData data:Object[] [] first:shop.Session
//! data [] second:shop.Session closed =1
//! local(shop.Shop.serve) second
//! ```
//!
//! | An object | |
//! |---|---|
//! | `name:Class` | makes an object. Later, `name` alone means the same object |
//! | `@Class` | a class object. It is a GC root, unless a loader `defines` it |
//! | `"text"` | a string with that value, which has no spaces. The same text means the same object |
//! | `null`, `=5`, `=0.5` | ends a chain with a field that is null or primitive |
//!
//! | A class | |
//! |---|---|
//! | `Sub<Base` | gives the superclass, at the first mention of `Sub` |
//! | `$HashMap` | is `java.util.HashMap`. A name that ends in `List` or `HashMap` is a collection |
//!
//! | A link | |
//! |---|---|
//! | `field`, `Base.field` | a field of the holder's class or of `Base`. From a class object it is static |
//! | `field!` | a final field |
//! | `[]` | an array element. One that repeats the previous element is counted, and has no edge |
//! | `native-bytes =4096`, `native-handles =1` | the holder owns these native resources |
//! | `~`, `~soft`, `~final`, `~phantom` | a weak, soft, finalizer's or phantom referent |
//! | `running(a.B.run)` | from a thread to the class object of a method that it runs, the innermost first |
//! | `defines` | from a loader to a class object, and back |
//!
//! | The first word of a line | |
//! |---|---|
//! | `local`, `local(a.B.run)` | the chain starts at a local variable of the thread `main` |
//! | `thread` | the chain starts at a running thread, which has the name of its object |
//! | `jni` | the chain starts at a global reference of native code |
//! | `generation` | the objects after this line are of a new generation. The rest of the line describes it |

#![forbid(unsafe_code)]

mod contents;

use std::collections::HashMap;

use heapsets_engine::heap::*;

use crate::contents::Primitive;

/// Makes a snapshot from its text.
pub fn sketch(text: &str) -> Snapshot {
    Sketch::new(text).builder().build().unwrap()
}

/// A heap that has been read from text. A test can look up its ids, and add to it before it is built.
#[derive(Default)]
pub struct Sketch {
    graph: GraphBuilder,
    classes: Vec<Class>,
    links: Vec<Link>,
    roots: Vec<Root>,
    generations: Generations,
    thread_names: HashMap<ObjectId, String>,
    objects: HashMap<String, ObjectId>,
    primitives: Vec<Primitive>,
    repeated_elements: HashMap<ObjectId, u32>,
    native_resources: Vec<NativeResource>,
    values: Values,
}

impl Sketch {
    /// Reads a heap. It panics if the text has a mistake.
    pub fn new(text: &str) -> Self {
        let mut sketch = Self { links: vec![Link::of_kind(LinkKind::Class)], ..Self::default() };
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.strip_prefix("generation ") {
                Some(description) => sketch.start_generation(description),
                None => sketch.add_chain(line),
            }
        }
        sketch
    }

    /// The id of the object with this name.
    pub fn object_id(&self, name: &str) -> ObjectId {
        self.objects[name]
    }

    /// The id of the class with this name.
    pub fn class_id(&self, name: &str) -> ClassId {
        self.classes.iter().position(|class| class.name == name).unwrap() as ClassId
    }

    /// The parts of the snapshot. It has the readings for all paths of one or two fields, and all values.
    pub fn builder(self) -> SnapshotBuilder {
        let Self { graph, classes, links, mut roots, generations, thread_names, primitives, .. } = self;
        let Self { repeated_elements, native_resources, values, .. } = self;
        let permanent = classes.iter().filter(|class| class.permanent).filter_map(|class| class.mirror);
        roots.extend(permanent.map(|object| Root { object, kind: RootKind::Class }));
        let mut builder = SnapshotBuilder::new(graph.finish().unwrap(), Classes::new(classes), links, roots);
        builder = SnapshotBuilder {
            generations,
            thread_names,
            repeated_elements,
            native_resources,
            values,
            ..builder
        };
        contents::add_readings(&mut builder, &primitives);
        contents::add_jdk_fields(&mut builder, &primitives);
        builder
    }

    fn start_generation(&mut self, description: &str) {
        let Generations { names, closed, .. } = &mut self.generations;
        closed.resize(self.graph.classes().len(), names.len() as u32);
        names.push(format!("#{}: {description}", names.len() + 1));
    }

    fn add_chain(&mut self, line: &str) {
        let mut words = line.split_whitespace().peekable();
        let root =
            words.next_if(|&word| ["local", "thread", "jni"].contains(&word) || word.starts_with("local("));
        let first = words.next().unwrap();
        let mut holder = self.object(first);
        match root {
            Some("thread") => self.add_thread(holder, first.split(':').next().unwrap()),
            Some("jni") => self.roots.push(Root { object: holder, kind: RootKind::JniGlobal }),
            Some(local) => {
                let thread = self.object("main:java.lang.Thread");
                self.add_thread(thread, "main");
                let method = local.strip_prefix("local(").and_then(|rest| rest.strip_suffix(')'));
                let link =
                    self.link_id(Link { name: method.map(str::to_owned), ..Link::of_kind(LinkKind::Local) });
                self.roots.push(Root { object: holder, kind: RootKind::Frame { thread, link } });
            }
            None => {}
        }
        while let Some(link) = words.next() {
            let target = words.next().expect("a link needs a target");
            if let Some(unit) = link.strip_prefix("native-") {
                self.add_native_resource(holder, unit, target[1..].parse().unwrap());
                continue;
            }
            let link = self.link(holder, link);
            if let Some(number) = target.strip_prefix('=') {
                self.add_primitive(holder, link, number);
            } else if target == "null" {
                self.link_id(link);
            } else {
                let target = self.object(target);
                if link.kind == LinkKind::LoadedClass {
                    self.set_loader(target, holder);
                }
                self.add_edge(holder, link, target);
                holder = target;
            }
        }
    }

    fn add_thread(&mut self, object: ObjectId, name: &str) {
        if self.thread_names.insert(object, name.to_owned()).is_none() {
            self.roots.push(Root { object, kind: RootKind::Thread });
        }
    }

    fn add_primitive(&mut self, object: ObjectId, link: Link, number: &str) {
        let (owner, field) = (link.declared_by.unwrap(), link.name.unwrap());
        self.classes[owner as usize].primitive_fields.push(field.clone());
        let value =
            number.parse().map(Number::Integer).unwrap_or_else(|_| Number::Float(number.parse().unwrap()));
        self.primitives.push(Primitive { object, owner, field, value });
    }

    fn add_native_resource(&mut self, owner: ObjectId, unit: &str, amount: u64) {
        self.native_resources.push(match unit {
            "bytes" => NativeResource { owner, bytes: amount, handles: 0 },
            "handles" => NativeResource { owner, bytes: 0, handles: amount as u32 },
            _ => panic!("there is no native-{unit}"),
        });
    }

    fn set_loader(&mut self, class_object: ObjectId, loader: ObjectId) {
        let class = self.mirrored(class_object).expect("only a class can be defined");
        let class = &mut self.classes[class as usize];
        class.loader = Some(loader);
        class.loader_class = Some(self.graph.classes()[loader as usize]);
        class.permanent = false;
        self.add_edge(class_object, Link::of_kind(LinkKind::Loader), loader);
    }

    fn add_edge(&mut self, holder: ObjectId, link: Link, to: ObjectId) {
        let is_element = link.kind == LinkKind::Element;
        let edge = Edge { to, link: self.link_id(link) };
        if is_element && self.graph.is_repeat(holder, edge) {
            *self.repeated_elements.entry(holder).or_default() += 1;
        }
        self.graph.add_edge(holder, edge).unwrap();
    }

    fn class(&mut self, text: &str) -> ClassId {
        let text = text.strip_prefix('$').map_or(text.to_owned(), |rest| format!("java.util.{rest}"));
        let (name, base) =
            text.split_once('<').map_or((text.as_str(), None), |(name, base)| (name, Some(base)));
        if let Some(known) = self.classes.iter().position(|class| class.name == name) {
            return known as ClassId;
        }
        let endings = [("List", "$Collection"), ("List12", "$Collection"), ("HashMap", "$Map")];
        let base =
            base.or(endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, base)| base));
        let supertypes = Vec::from_iter(base.map(|base| self.class(base)));
        self.classes.push(Class { name: name.to_owned(), supertypes, ..Class::default() });
        self.classes.len() as ClassId - 1
    }

    fn object(&mut self, text: &str) -> ObjectId {
        if text.starts_with('"') {
            return self.string(text);
        }
        let name = text.split([':', '<']).next().unwrap();
        if let Some(&known) = self.objects.get(name) {
            return known;
        }
        let class =
            if text.starts_with('@') { "java.lang.Class" } else { text.split_once(':').expect(text).1 };
        let class = self.class(class);
        let object = self.graph.add_object(class, 16).unwrap();
        if let Some(mirrored) = text.strip_prefix('@').map(|name| self.class(name)) {
            let mirrored = &mut self.classes[mirrored as usize];
            mirrored.mirror = Some(object);
            mirrored.permanent = true;
        }
        self.objects.insert(name.to_owned(), object);
        object
    }

    fn string(&mut self, quoted: &str) -> ObjectId {
        let class = self.class("java.lang.String");
        *self.objects.entry(quoted.to_owned()).or_insert_with(|| {
            let object = self.graph.add_object(class, 16).unwrap();
            contents::add_string(&mut self.values, object, &quoted[1..quoted.len() - 1]);
            object
        })
    }

    fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.classes.iter().position(|class| class.mirror == Some(object)).map(|class| class as ClassId)
    }

    fn link(&mut self, holder: ObjectId, text: &str) -> Link {
        let strength = match text {
            "[]" => return Link::of_kind(LinkKind::Element),
            "defines" => return Link::of_kind(LinkKind::LoadedClass),
            _ if text.starts_with("running(") => {
                let method = text["running(".len()..].strip_suffix(')').map(str::to_owned);
                return Link { name: method, ..Link::of_kind(LinkKind::RunningMethod) };
            }
            _ if text.ends_with('!') => {
                return Link { is_final: true, ..self.link(holder, &text[..text.len() - 1]) };
            }
            "~" => Strength::Weak,
            "~soft" => Strength::Soft,
            "~final" => Strength::Final,
            "~phantom" => Strength::None,
            _ => {
                return match (self.mirrored(holder), text.rsplit_once('.')) {
                    (Some(class), _) => Link::field(LinkKind::StaticField, text, class),
                    (None, Some((owner, field))) => Link::field(LinkKind::Field, field, self.class(owner)),
                    (None, None) => Link::field(LinkKind::Field, text, self.graph.classes()[holder as usize]),
                };
            }
        };
        Link { strength, ..Link::field(LinkKind::Field, jdk::REFERENT, self.class(jdk::REFERENCE)) }
    }

    fn link_id(&mut self, link: Link) -> LinkId {
        let known = self.links.iter().position(|known| *known == link);
        known.unwrap_or_else(|| {
            self.links.push(link);
            self.links.len() - 1
        }) as LinkId
    }
}
