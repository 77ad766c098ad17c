//! The walker that reads HotSpot's memory. The reading is the bindings'; this prepares for it, and puts the
//! result in the engine's terms.

use std::collections::hash_map::Entry;

use heapsets_analysis::memory::{EVALUATION_BYTES, PIN_BYTES};
use heapsets_bindings::hotspot::direct::{ClassInfo, Direct, Holding, Primitive, Slot, Snapshot, Stop};
use heapsets_bindings::{Capability, Env, Global, Jni, Method, Object, Source, Tag, Vm};
use heapsets_engine::heap::jdk::{self, Fillers};
use heapsets_engine::heap::{
    Class, Classes, Edge, Graph, GraphFull, Link, LinkKind, Number, ObjectId, Root, RootKind, Sizes,
    SnapshotBuilder, Strength,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{self, Links};
use super::{Capture, Request, Setback, Traces, blind_spots, garbage, readings};
use crate::limits::Failure;

pub fn capture(vm: Vm, jni: &mut Jni<'_>, direct: &Direct, request: Request<'_>) -> Result<Capture, Setback> {
    let env = vm.new_env(&[Capability::TagObjects])?;
    let mut pins = Pins { env: &env, request, held: Vec::new(), ages: Vec::new() };
    jni.frame(|jni| pins.add_aged(jni))?;
    garbage::candidates(&env, jni, request, |jni, object| pins.add(jni, object).map(drop))?;
    let known = request.pin_known(jni, |jni, object| pins.add(jni, object))?;
    let paths = readings::paths(request.sets);
    let running = jni.frame(|jni| pins.add_running_classes(jni))?;

    let pinned = pins.held.len() as u64 * PIN_BYTES;
    let mut outcome = Err(Stop::Limit);
    request.limits.watch(|watch| {
        outcome = direct.walk(&env, &paths, |bytes, objects| {
            watch.allows(pinned + bytes as u64 + objects as u64 * EVALUATION_BYTES)
        })?;
        Ok(())
    })?;
    let Pins { held, ages, .. } = pins;
    drop(held);
    let mut snapshot = outcome.map_err(|stop| match stop {
        Stop::Doubt(reason) => Setback::Doubt(reason.to_owned()),
        Stop::Corrupt => Failure::Refused(
            "the Parallel collector has unloaded the class of a live array (JDK-8297499), so that any walk of this \
             heap can crash the JVM; restart it with G1, or on JDK 21 or later".to_owned()).into(),
        Stop::TooLarge => GraphFull::Ids.into(),
        Stop::Memory | Stop::Limit => GraphFull::Memory.into(),
    })?;
    if snapshot.unseen_stacks > 0 {
        return Err(Setback::Doubt("it could not lead the JVM to every virtual thread's stack".to_owned()));
    }
    let threads = std::mem::take(&mut snapshot.thread_names).into_iter().collect();
    let traces = Traces::Identities(snapshot.classes.iter().map(|class| class.identity).collect());
    let primitives = std::mem::take(&mut snapshot.primitives);
    let (mut heap, pinned) = assemble(&env, jni, snapshot, &ages, &running, request)?;
    for Primitive { object, path, owner, letter, bits } in primitives {
        let (path, owner) = (&paths[path as usize], &heap.classes[owner].name);
        heap.readings.add(path, owner, object, Number::of_field(letter, bits)).map_err(GraphFull::from)?;
    }
    let known = known.into_iter().map(|pin| pinned[pin?]).collect();
    Ok(Capture { snapshot: SnapshotBuilder { thread_names: threads, ..heap }, known, traces })
}

/// Objects that are brought into the walk as roots of our own, to learn their numbers. Each one's tag is its
/// position here, counted from one.
struct Pins<'a> {
    env: &'a Env,
    request: Request<'a>,
    held: Vec<Global>,
    ages: Vec<u32>,
}

/// The pins of a thread and of the class whose method it runs.
struct Running(usize, usize, Method);

impl Pins<'_> {
    fn add(&mut self, jni: &Jni<'_>, object: Object<'_>) -> Result<usize, Failure> {
        if let Some(pin) = (self.env.tag(object)? as usize).checked_sub(1) {
            return Ok(pin);
        }
        self.request.limits.check_memory(self.held.len() as u64 * PIN_BYTES)?;
        self.held.push(jni.global(object)?);
        self.ages.push(0);
        self.env.set_tag(object, self.held.len() as Tag)?;
        Ok(self.held.len() - 1)
    }

    fn add_aged(&mut self, jni: &mut Jni<'_>) -> Result<(), Failure> {
        let closed = self.request.generations.closed(jni)?;
        // A frame of its own, as -Xcheck:jni counts the references in the current one.
        jni.frame(|jni| {
            closed
                .into_iter()
                .try_for_each(|(object, age)| self.add(jni, object).map(|pin| self.ages[pin] = age as u32))
        })
    }

    /// The walk hears only of the frames that refer to something, but any frame keeps its method's class.
    fn add_running_classes(&mut self, jni: &mut Jni<'_>) -> Result<Vec<Running>, Failure> {
        let mut running = Vec::new();
        let mut classes = FxHashMap::default();
        for (thread, methods) in self.env.stacks(jni)? {
            for method in methods.into_iter().collect::<FxHashSet<_>>() {
                let class = match classes.entry(method) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => *unknown.insert(jni.frame(|jni| {
                        let class = self.env.describe_method(jni, method);
                        class.map(|(class, _)| self.add(jni, *class)).transpose()
                    })?),
                };
                if let Some(class) = class {
                    running.push(Running(self.add(jni, thread)?, class, method));
                }
            }
        }
        Ok(running)
    }
}

/// Returns the heap, and the id of each pin.
fn assemble(
    env: &Env,
    jni: &mut Jni<'_>,
    snapshot: Snapshot,
    ages: &[u32],
    running: &[Running],
    request: Request<'_>,
) -> Result<(SnapshotBuilder, Vec<Option<ObjectId>>), Failure> {
    let mut links = Links::new(snapshot.slots.into_iter().map(link).collect());
    let (mut roots, mut stragglers) = (Vec::new(), Vec::new());
    let mut pinned: Vec<Option<ObjectId>> = vec![None; ages.len()];
    let mut methods = FxHashSet::default();
    for root in snapshot.roots {
        let object = root.object;
        let pin = (root.tag as usize).checked_sub(1).filter(|_| root.source == Source::JniGlobal);
        // Any further global reference to a pinned object is the program's.
        if pin.is_some_and(|pin| pinned[pin].replace(object).is_none()) {
            continue;
        }
        let (Some(frame), Source::Frame { method, is_jni, .. }) = (root.frame, root.source) else {
            roots.push(Root { object, kind: links::root_kind(root.source) });
            continue;
        };
        let link = links.local(method, is_jni);
        methods.extend(frame.method.map(|(method, class)| (frame.thread, class, method)));
        if frame.is_running {
            roots.push(Root { object, kind: RootKind::Frame { thread: frame.thread, link } });
        } else {
            stragglers.push((frame.thread, Edge { to: object, link }));
        }
    }
    methods.extend(
        running
            .iter()
            .filter_map(|&Running(thread, class, method)| Some((pinned[thread]?, pinned[class]?, method))),
    );
    stragglers.extend(
        methods.into_iter().map(|(thread, to, method)| (thread, Edge { to, link: links.running(method) })),
    );

    let mut closed = Vec::new();
    for (&age, object) in
        ages.iter().zip(&pinned).filter_map(|(age, &object)| Some((age, object?)).filter(|_| *age != 0))
    {
        closed.resize(snapshot.sizes.len(), 0);
        closed[object as usize] = age;
    }
    let mut sizes = Sizes { small: snapshot.sizes, ..Sizes::default() };
    snapshot.other_sizes.into_iter().for_each(|(object, size)| sizes.set(object, size));
    let edges = snapshot.edges.into_iter().map(|[to, link]| Edge { to, link }).collect();
    let of_jdk = |name: &str| {
        snapshot.classes.iter().position(|class| class.loader_class.is_none() && class.name == name)
    };
    let fillers = Fillers::of(env.java_version(), |name| of_jdk(name).map(|class| class as u32));
    let classes = classes(snapshot.classes);
    let graph = Graph::new(snapshot.object_classes, sizes, snapshot.starts, edges, stragglers)?;
    let heap = SnapshotBuilder {
        generations: request.generations.of(&classes, closed),
        blind_spots: blind_spots::of(env, fillers),
        ..SnapshotBuilder::new(graph, classes, links.finish(env, jni)?, roots)
    };
    Ok((heap, pinned))
}

fn classes(classes: Vec<ClassInfo>) -> Classes {
    let loader = |class: &ClassInfo| class.loader_class.map(|loader| classes[loader as usize].name.as_str());
    let permanent: Vec<_> =
        classes.iter().map(|class| jdk::is_permanent(&class.name, loader(class))).collect();
    let class = |(
        ClassInfo { name, supertypes, innermost, mirror, loader, loader_class, primitive_fields, .. },
        permanent,
    )| Class {
        name,
        supertypes,
        innermost,
        mirror,
        loader,
        loader_class,
        primitive_fields,
        permanent,
        fields_unknown: false,
    };
    Classes::new(classes.into_iter().zip(permanent).map(class).collect())
}

fn link(slot: Slot) -> Link {
    Link::of_kind(match slot {
        Slot::Class => LinkKind::Class,
        Slot::Element => LinkKind::Element,
        Slot::Injected | Slot::LoaderData => LinkKind::ClassData,
        Slot::Supertype => LinkKind::Supertype,
        Slot::Loader => LinkKind::Loader,
        Slot::LoadedClass => LinkKind::LoadedClass,
        Slot::ArrayClass => LinkKind::ArrayClass,
        Slot::CallSites => LinkKind::CallSites,
        Slot::Field { owner, name, is_static, holding } => {
            let strength = match holding {
                Holding::Strong => Strength::Strong,
                Holding::Soft => Strength::Soft,
                Holding::Weak => Strength::Weak,
                Holding::Final => Strength::Final,
                Holding::Phantom => Strength::None,
            };
            let kind = if is_static { LinkKind::StaticField } else { LinkKind::Field };
            return Link { kind, name: Some(name), declared_by: Some(owner), strength };
        }
    })
}
