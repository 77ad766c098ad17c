//! The one thread that writes the trace, and the bounded channel that leads to it.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};
use heapsets_formats::options::TraceOptions;
use heapsets_formats::trace::{Class, Decorations, Id, Line, Loader, NO_ID, Record};

use super::class_file::Digest;
use super::file::TraceFile;
use super::lines::{Entry, Lines};
use super::order::{Item, Order};
use super::originals::Originals;
use super::source::Source;
use crate::log::Log;

const CAPACITY: usize = 1024;
/// The writer lets records gather for this long, since waking it for each would cost more than the record.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// How long a loader's line, and with it those of its classes, waits for `toString()`.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// A loader's `toString()`, or why there is none.
pub type Text = Result<String, String>;

pub enum Message {
    Class(Box<NewClass>),
    /// If the text is `None`, a [`Message::Text`] follows.
    Loader(Box<NewLoader>, Option<Text>),
    Text(Id, Text),
    Unloaded(Id, Decorations),
    Close,
}

/// A class whose source, size and checksum the writer fills in.
pub struct NewClass {
    pub decorations: Decorations,
    pub class: Class,
    pub source: Source,
    /// `None` if the hook did not see its bytes.
    pub digest: Option<Digest>,
}

pub struct NewLoader {
    pub decorations: Decorations,
    pub loader: Loader,
    pub parent: Id,
}

#[derive(Clone)]
pub struct Channel {
    sender: Sender<Message>,
    writer: Thread,
    is_open: Arc<AtomicBool>,
    /// Nothing is sent on it. It is disconnected when the writer ends, for whatever reason.
    ended: Receiver<()>,
}

impl Channel {
    /// Starts the writer.
    pub fn open(
        file: TraceFile,
        options: &TraceOptions,
        originals: Arc<Originals>,
        log: Log,
    ) -> io::Result<Self> {
        let (sender, receiver) = bounded(CAPACITY);
        let is_open = Arc::new(AtomicBool::new(true));
        let lines = Lines::new(file, options);
        let mut writer =
            Writer { lines, originals, order: Order::new(), asked: BTreeMap::new(), closing: None };
        let (still_open, (running, ended)) = (is_open.clone(), bounded(0));
        let thread = thread::Builder::new().name("heapsets-trace".to_owned()).spawn(move || {
            if let Err(error) = writer.run(&receiver) {
                let name = writer.lines.file.name();
                log.say(&format!(
                    "the class trace {name} is incomplete, and the program goes on without it: {error}"
                ));
            }
            still_open.store(false, Ordering::Relaxed);
            drop(running);
        })?;
        Ok(Self { sender, writer: thread.thread().clone(), is_open, ended })
    }

    /// False once the writer has ended, after which messages are dropped.
    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Relaxed)
    }

    /// Waits while the channel is full.
    pub fn send(&self, message: Message) {
        if let Err(TrySendError::Full(message)) = self.sender.try_send(message) {
            self.wake();
            let _ = self.sender.send(message);
        }
    }

    /// Has the writer write now, without waiting for more records.
    pub fn wake(&self) {
        self.writer.unpark();
    }

    /// Returns when all that was sent is in the file.
    pub fn close(&self) {
        self.send(Message::Close);
        self.wake();
        let _ = self.ended.recv();
    }
}

struct Writer {
    lines: Lines,
    originals: Arc<Originals>,
    order: Order<Entry>,
    /// Loaders whose text is to follow, each with the time at which to stop waiting.
    asked: BTreeMap<Id, (Box<NewLoader>, Instant)>,
    /// Once the JVM is ending, the time at which to stop waiting for anything.
    closing: Option<Instant>,
}

impl Writer {
    fn run(&mut self, receiver: &Receiver<Message>) -> io::Result<()> {
        loop {
            let first = if self.asked.is_empty() && self.closing.is_none() {
                receiver.recv().ok()
            } else {
                receiver.recv_timeout(BATCH_TIME).ok()
            };
            first
                .into_iter()
                .chain(receiver.try_iter().take(CAPACITY))
                .for_each(|message| self.take(message));
            let now = Instant::now();
            let overdue: Vec<_> =
                self.asked.iter().filter(|(_, (_, due))| *due <= now).map(|(&id, _)| id).collect();
            overdue.into_iter().for_each(|id| self.answer(id, None));
            let is_settled = self.asked.is_empty() && !self.order.is_waiting();
            if self.closing.is_some_and(|due| is_settled || due <= now) {
                while let Some(&id) = self.asked.keys().next() {
                    self.answer(id, None);
                }
                self.order.drain(|entry| self.lines.write(entry));
                return self.lines.file.flush();
            }
            self.lines.file.flush()?;
            if receiver.is_empty() && self.closing.is_none() {
                self.originals.release();
                thread::park_timeout(BATCH_TIME);
            }
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Class(class) => self.add_class(*class),
            Message::Loader(loader, Some(text)) => self.add_loader(*loader, text),
            Message::Loader(new, None) => {
                drop(self.asked.insert(new.loader.id, (new, Instant::now() + LONGEST_WAIT)))
            }
            Message::Text(id, text) => self.answer(id, Some(text)),
            Message::Unloaded(id, decorations) => self.add(NO_ID, vec![id], Entry::Unloaded(id, decorations)),
            Message::Close => self.closing = Some(Instant::now() + LONGEST_WAIT),
        }
    }

    fn answer(&mut self, id: Id, text: Option<Text>) {
        if let Some((loader, _)) = self.asked.remove(&id) {
            self.add_loader(
                *loader,
                text.unwrap_or_else(|| Err("it did not return within a second".to_owned())),
            );
        }
    }

    fn add_loader(&mut self, NewLoader { decorations, loader, parent }: NewLoader, text: Text) {
        let (id, record) = (loader.id, Record::Loader { loader, parent, text });
        self.add(id, vec![parent], Entry::Line(Line { decorations, record }));
    }

    fn add_class(&mut self, NewClass { decorations, mut class, source, digest }: NewClass) {
        let original = digest.is_none().then(|| self.originals.read(&source, &class.name)).flatten();
        if let Some(Digest { bytes, checksum }) = digest.or(original.as_deref().map(Digest::of)) {
            (class.bytes, class.checksum) = (bytes, checksum);
        }
        class.source = self.originals.locate(source, &class.name, original.is_some());
        let loader = self.lines.has_loaders().then(|| class.loader_id());
        let (id, needs) = (class.id, class.supertypes().chain(loader).collect());
        self.add(id, needs, Entry::Line(Line { decorations, record: Record::Class(class) }));
    }

    fn add(&mut self, id: Id, needs: Vec<Id>, value: Entry) {
        self.order.add(Item { id, needs, value }, |entry| self.lines.write(entry));
    }
}
