//! Turns the JVM's class events into records, on the threads that load the classes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use heapsets_bindings::{
    BootField, Capability, Class, ClassEvent, ClassListener, Env, Error, Event, Jni, Listener, Object,
    Result, SharedEnv, Tag,
};
use heapsets_formats::options::Decorators;
use heapsets_formats::trace::{self, Decorations, Id, Loader, NO_ID};
use heapsets_hotspot::{HotSpot, exports};

use super::class_file::{self, Digest, Header};
use super::clock::Clock;
use super::definitions::{Definition, Definitions};
use super::ids::{Ids, claimed_id};
use super::interfaces::{self, Loaded};
use super::labels::Labels;
use super::loaders::Describer;
use super::originals::Originals;
use super::plan::{Plan, cannot_trace};
use super::source::Source;
use super::source_lookup::{self, Subject};
use super::writer::{Channel, Message, NewClass, NewLoader};
use crate::log::Log;

static PARENT: BootField = BootField::new("java.lang.ClassLoader", "parent");

static TRACER: OnceLock<&Tracer> = OnceLock::new();

/// The id that the trace gives to a loader, if there is a trace and it has seen the loader.
pub fn loader_id(jni: &Jni<'_>, loader: Object<'_>) -> Option<Id> {
    TRACER.get().and_then(|tracer| tracer.ids.known(tracer.env(jni), loader))
}

pub struct Tracer {
    ids: Ids,
    env: SharedEnv,
    labels: Labels,
    definitions: Definitions,
    originals: Arc<Originals>,
    /// Only if loaders get records.
    describer: Option<Describer>,
    channel: Channel,
    clock: Clock,
    decorators: Decorators,
    log: Log,
    /// Whether the classes from before the trace have all been dealt with.
    has_listed: AtomicBool,
    has_complained: AtomicBool,
}

/// How the tracer has learnt of a class.
#[derive(Clone, Copy)]
enum Discovery<'a> {
    Event,
    /// A new class extends or implements it.
    Supertype,
    /// It is in this list of the loaded classes.
    Listing {
        loaded: &'a Loaded<'a>,
        round: Round,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// When the trace begins.
    First,
    /// The heap may be full, and a failed allocation would end the JVM or have it dump its heap.
    FirstAtRisk,
    /// When the JVM ends.
    Last,
}

impl Discovery<'_> {
    fn is_last(self) -> bool {
        matches!(self, Self::Listing { round: Round::Last, .. })
    }

    /// Once the JVM is ending, an allocation could wait for a collector that has stopped. And after one has
    /// failed, each further one would cost a full collection.
    fn may_allocate(self) -> bool {
        !matches!(self, Self::Listing { loaded, round } if round != Round::First || loaded.was_searched())
    }
}

impl Tracer {
    /// Turns the events on and then lists the loaded classes, so that none falls in between.
    pub fn begin(jni: &mut Jni<'_>, plan: Plan) -> std::result::Result<(), String> {
        let Plan { options, file, clock, is_attached, log } = plan;
        let env =
            Env::new(jni.vm(), &[Capability::TagObjects, Capability::ObjectFree, Capability::Retransform]);
        let shared = env.map_err(cannot_trace)?.share();
        let env = shared.get(jni.vm());
        let originals = Arc::new(Originals::of(env));
        if !originals.has_jdk() {
            log.say(
                "cannot read this JDK's runtime image; the classes loaded before the trace will show 0 bytes",
            );
        }
        let channel = Channel::open(file, &options, originals.clone(), log.clone()).map_err(cannot_trace)?;
        let tracer = &*Box::leak(Box::new(Self {
            ids: Ids::default(),
            env: shared,
            labels: Labels::default(),
            definitions: Definitions::default(),
            originals,
            describer: options.loaders.then(|| Describer::new(shared, channel.clone())),
            channel,
            clock,
            decorators: options.decorators.unwrap_or_default(),
            log,
            has_listed: AtomicBool::new(false),
            has_complained: AtomicBool::new(false),
        }));
        TRACER.get_or_init(|| tracer);
        let is_at_risk = is_attached && HotSpot::of(env).is_some_and(HotSpot::acts_on_out_of_memory);
        let round = if is_at_risk { Round::FirstAtRisk } else { Round::First };
        let mut listen = || {
            env.listen_to_classes(tracer)?;
            env.enable(Event::Death, true)?;
            env.enable_class_event(ClassEvent::Free, options.loaders)?;
            env.enable_class_event(ClassEvent::Load, true)?;
            env.enable_class_event(ClassEvent::File, true)?;
            tracer.list(jni, round).map(|()| tracer.has_listed.store(true, Ordering::Relaxed))
        };
        listen().map_err(cannot_trace)
    }

    fn list(&'static self, jni: &mut Jni<'_>, round: Round) -> Result<()> {
        jni.frame(|jni| {
            let loaded = Loaded::now(self.env(jni), jni)?;
            let discovery = Discovery::Listing { loaded: &loaded, round };
            // Most loaders list their newest class first.
            for &class in loaded.classes.iter().rev() {
                jni.frame(|jni| self.record(jni, class, discovery))
                    .unwrap_or_else(|error| self.complain(error));
            }
            // A short program would otherwise end while the writer sleeps, and then wait for all of these.
            self.channel.wake();
            Ok(())
        })
    }

    /// Sends the record of a class, unless that is done or is for another thread to do.
    fn record(&'static self, jni: &Jni<'_>, class: Class<'_>, discovery: Discovery<'_>) -> Result<()> {
        if !self.channel.is_open() || self.ids.claimed(self.env(jni), *class)?.is_some() {
            return Ok(());
        }
        let name = self.env(jni).class_name(class)?;
        if name.ends_with("[]") {
            return Ok(());
        }
        let loader_object = self.env(jni).class_loader(jni, class)?;
        let key = (self.loader_id(jni, loader_object)?, name);
        if !discovery.is_last() && self.definitions.is_left_to_others(&key) {
            return Ok(());
        }
        let Some(id) = self.ids.claim(self.env(jni), *class)? else { return Ok(()) };
        let definition = self.definitions.take(&key);
        let decorations = self.decorations(definition.as_ref().map_or(Duration::ZERO, Definition::finish));
        // A class that has a class file is not hidden, even if its name is like `p/1`.
        let name = if definition.is_some() { key.1.replace('/', ".") } else { key.1 };
        let loader = loader_object.map(|loader| self.loader(jni, loader, key.0)).transpose()?;
        let subject = Subject {
            class,
            name: &name,
            loader: loader.as_ref(),
            is_new: matches!(discovery, Discovery::Event),
        };
        let label = |object: Object<'_>, read: &dyn Fn() -> Option<String>| {
            self.labels.get(self.ids.mention(self.env(jni), object).ok()?, || read().ok_or(())).ok()
        };
        let source = source_lookup::source(self.env(jni), jni, &self.originals, &subject, &label);
        let interfaces = self.interfaces(jni, &subject, &source, definition.as_ref(), discovery)?;
        let supertype = |supertype| self.supertype(jni, supertype, discovery);
        let class = trace::Class {
            id,
            superclass: superclass(jni, class, &name).map_or(Ok(NO_ID), supertype)?,
            interfaces: interfaces.into_iter().map(supertype).collect::<Result<_>>()?,
            name,
            loader,
            source: String::new(),
            bytes: 0,
            checksum: 0,
        };
        let digest = definition.map(|definition| definition.digest);
        self.channel.send(Message::Class(Box::new(NewClass { decorations, class, source, digest })));
        Ok(())
    }

    /// The id of a supertype. If the JVM never announced it, it is recorded now, or else its subtypes' lines
    /// would wait for the last listing.
    fn supertype(&'static self, jni: &Jni<'_>, class: Class<'_>, discovery: Discovery<'_>) -> Result<Id> {
        if let Some(id) = self.ids.claimed(self.env(jni), *class)? {
            return Ok(id);
        }
        if !matches!(discovery, Discovery::Listing { .. }) && self.has_listed.load(Ordering::Relaxed) {
            self.record(jni, class, Discovery::Supertype)?;
        }
        self.ids.mention(self.env(jni), *class)
    }

    /// Finds the direct interfaces in the cheapest way that is possible now.
    fn interfaces<'f>(
        &self,
        jni: &Jni<'f>,
        &Subject { class, name, .. }: &Subject<'_>,
        source: &Source,
        definition: Option<&Definition>,
        discovery: Discovery<'f>,
    ) -> Result<Vec<Class<'f>>> {
        let env = self.env(jni);
        let known = match definition {
            Some(definition) => definition.interfaces.is_empty().then(Vec::new),
            None => env.interfaces(jni, class)?,
        };
        let ask = || discovery.may_allocate().then(|| exports::declared_interfaces(jni, class))?;
        if let Some(interfaces) = known.or_else(ask) {
            return Ok(interfaces);
        }
        let loaded = match discovery {
            Discovery::Listing { loaded, .. } => loaded,
            Discovery::Event | Discovery::Supertype => &Loaded::now(env, jni)?,
        };
        let from_file = || Some(Header::parse(&self.originals.read(source, name)?)?.interfaces);
        Ok(match definition.map(|definition| definition.interfaces.clone()).or_else(from_file) {
            Some(names) => interfaces::named(env, jni, class, loaded, &names),
            None => interfaces::inferred(env, jni, class, loaded),
        })
    }

    fn loader_id(&self, jni: &Jni<'_>, loader: Option<Object<'_>>) -> Result<Id> {
        loader.map_or(Ok(NO_ID), |loader| self.ids.mention(self.env(jni), loader))
    }

    fn name_loader(&self, jni: &Jni<'_>, loader: Object<'_>, id: Id) -> Result<Loader> {
        Ok(Loader { id, type_name: self.labels.get(id, || self.env(jni).class_name(jni.class_of(loader)))? })
    }

    /// Names a loader, and sends its record and its ancestors' where they are wanted and still due.
    fn loader(&'static self, jni: &Jni<'_>, loader: Object<'_>, id: Id) -> Result<Loader> {
        let mut next = Some(loader);
        while let (Some(describer), Some(object)) = (&self.describer, next) {
            let Some(id) = self.ids.claim(self.env(jni), object)? else { break };
            next = PARENT.read(self.env(jni), jni, object);
            let loader = self.name_loader(jni, object, id)?;
            let text = describer.plain_text(jni, object, &loader.type_name).unwrap_or(None);
            let must_ask = text.is_none();
            let (decorations, parent) = (self.decorations(Duration::ZERO), self.loader_id(jni, next)?);
            self.channel.send(Message::Loader(Box::new(NewLoader { decorations, loader, parent }), text));
            if must_ask {
                describer.ask(jni, id, object);
            }
        }
        self.name_loader(jni, loader, id)
    }

    fn env(&self, jni: &Jni<'_>) -> &'static Env {
        self.env.get(jni.vm())
    }

    fn decorations(&self, duration: Duration) -> Decorations {
        self.clock.decorations(self.decorators, duration)
    }

    fn complain(&self, error: Error) {
        if self.channel.is_open() && !self.has_complained.swap(true, Ordering::Relaxed) {
            self.log.say(&format!("the class trace is incomplete: {error}"));
        }
    }
}

fn superclass<'f>(jni: &Jni<'f>, class: Class<'_>, name: &str) -> Option<Class<'f>> {
    // JNI gives an interface no superclass, but the class of any class extends Object.
    let object = || (name != "java.lang.Object").then(|| jni.superclass(jni.class_of(*class)))?;
    jni.superclass(class).or_else(object)
}

impl Listener for Tracer {
    /// The JVM ends. This environment is younger than those of other agents and of our heap reports, so
    /// the classes that they load now are in the trace.
    fn on(&'static self, _: Event, jni: &mut Jni<'_>) {
        // HotSpot posts no event for a class that it loads while a virtual thread is changing carriers.
        self.list(jni, Round::Last).unwrap_or_else(|error| self.complain(error));
        self.channel.close();
    }
}

impl ClassListener for Tracer {
    fn on_class_file(
        &'static self,
        jni: &Jni<'_>,
        loader: Option<Object<'_>>,
        redefined: Option<Class<'_>>,
        bytes: &[u8],
    ) {
        let Some(header) = self.channel.is_open().then(|| Header::parse(bytes)).flatten() else { return };
        let name = class_file::binary_name(&header.name);
        // Older JVMs also name the redefined class when another is loaded in the course of redefining it.
        if redefined.is_some_and(|class| self.env(jni).class_name(class).is_ok_and(|its| its == name)) {
            return;
        }
        match self.loader_id(jni, loader) {
            Ok(loader) => self.definitions.begin((loader, name), Digest::of(bytes), header.interfaces),
            Err(error) => self.complain(error),
        }
    }

    fn on_class_load(&'static self, jni: &mut Jni<'_>, class: Class<'_>) {
        self.record(jni, class, Discovery::Event).unwrap_or_else(|error| self.complain(error));
    }

    fn on_free(&'static self, tag: Tag) {
        if let Some(id) = claimed_id(tag) {
            self.channel.send(Message::Unloaded(id, self.decorations(Duration::ZERO)));
        }
    }
}
