//! A loader's `toString()`.
//!
//! That is the program's code, which may throw, block or load classes. So it never runs on a thread that is
//! loading a class, but on one of ours, which ends as soon as there is nothing left to ask.

use std::collections::VecDeque;
use std::iter::successors;

use heapsets_bindings::{Env, Jni, Object, Result, Weak};
use heapsets_formats::trace::Id;
use parking_lot::Mutex;

use super::writer::{Channel, Message};

/// Each call that never returns takes one of them for good.
const THREADS: usize = 8;
const BACKLOG: usize = 1 << 16;
/// In characters.
const LONGEST_TEXT: usize = 1000;

/// The answer, or why there is none.
pub type Text = std::result::Result<String, String>;

pub struct Describer {
    env: &'static Env,
    channel: Channel,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    queue: VecDeque<(Id, Weak)>,
    threads: usize,
}

impl Describer {
    pub fn new(env: &'static Env, channel: Channel) -> Self {
        Self { env, channel, work: Mutex::default() }
    }

    /// The answer that takes no Java code: the text of a loader that inherits `Object`'s, or a refusal to take the
    /// loader's lock. Holding that while waiting for a class to be initialised can deadlock the program.
    pub fn plain_text(&self, jni: &Jni<'_>, loader: Object<'_>, type_name: &str) -> Result<Option<Text>> {
        let mut has_own = false;
        for class in successors(Some(jni.class_of(loader)), |&class| jni.superclass(class)) {
            if self.env.class_name(class)? == "java.lang.ClassLoader" {
                break;
            }
            for (name, is_synchronized) in self.env.methods(class)? {
                let matters = name == "toString" || name == "hashCode";
                if matters && is_synchronized {
                    return Ok(Some(Err(format!("its {name}() is synchronized, and is not called"))));
                }
                has_own |= matters;
            }
        }
        let hash = (!has_own).then(|| self.env.identity_hash(loader)).transpose()?;
        Ok(hash.map(|hash| Ok(format!("{type_name}@{hash:x}"))))
    }

    /// Has the text sent to the writer later, without keeping the loader alive until then.
    pub fn ask(&'static self, jni: &Jni<'_>, id: Id, loader: Object<'_>) {
        let has_room = self.work.lock().queue.len() < BACKLOG;
        let Some(loader) = has_room.then(|| jni.weak(loader)).flatten() else { return };
        let mut work = self.work.lock();
        work.queue.push_back((id, loader));
        if work.threads < THREADS {
            let started = self.env.vm().spawn_daemon(c"heapsets-loaders", |jni| self.serve(jni));
            work.threads += usize::from(started.is_ok());
        }
    }

    fn serve(&self, jni: Result<&mut Jni<'_>>) {
        let Ok(jni) = jni else { return self.work.lock().threads -= 1 };
        while let Some((id, loader)) = self.next() {
            if let Ok(text) = jni.frame(|jni| self.call(jni, loader)) {
                self.channel.send(Message::Text(id, text));
            }
        }
    }

    /// After `None` the thread no longer counts.
    fn next(&self) -> Option<(Id, Weak)> {
        let mut work = self.work.lock();
        let next = work.queue.pop_front();
        work.threads -= usize::from(next.is_none());
        next
    }

    fn call(&self, jni: &Jni<'_>, loader: Weak) -> Result<Text> {
        let Some(loader) = jni.redeem(loader) else {
            return Ok(Err("the loader was collected first".to_owned()));
        };
        Ok(match self.env.call_to_string(jni, loader) {
            Ok(Some(text)) => Ok(match text.char_indices().nth(LONGEST_TEXT) {
                Some((end, _)) => format!("{}…", &text[..end]),
                None => text,
            }),
            Ok(None) => Err("it returned null".to_owned()),
            Err(thrown) => Err(format!("it threw {}", self.env.class_name(thrown)?)),
        })
    }
}
