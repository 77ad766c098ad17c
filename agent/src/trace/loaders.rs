//! A loader's `toString()`.
//!
//! That is the program's code, which may throw, block or load classes. So it never runs on a thread that is
//! loading a class, but on one of ours, which ends as soon as there is nothing left to ask.

use std::collections::VecDeque;
use std::iter::successors;

use heapsets_bindings::{Jni, Object, Result, SharedEnv, Weak};
use heapsets_formats::trace::Id;
use parking_lot::Mutex;

use super::writer::{Channel, Message, Text};

/// The most threads that call `toString()`. A call that never returns blocks one of them for ever.
const THREADS: usize = 8;
const BACKLOG: usize = 1 << 16;
/// In characters.
const LONGEST_TEXT: usize = 1000;

pub struct Describer {
    env: SharedEnv,
    channel: Channel,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    queue: VecDeque<(Id, Weak)>,
    threads: usize,
}

impl Describer {
    pub fn new(env: SharedEnv, channel: Channel) -> Self {
        Self { env, channel, work: Mutex::default() }
    }

    /// Gives the answer if it needs no Java code. That is so for a loader that inherits `Object.toString()`. It is
    /// also so for a synchronized method, which is never called: holding the loader's lock while waiting for a
    /// class to be initialised can deadlock the program.
    pub fn plain_text(&self, jni: &Jni<'_>, loader: Object<'_>, type_name: &str) -> Result<Option<Text>> {
        let (env, mut has_own) = (self.env.get(jni.vm()), false);
        for class in successors(Some(jni.class_of(loader)), |&class| jni.superclass(class)) {
            if env.class_name(class)? == "java.lang.ClassLoader" {
                break;
            }
            for (name, is_synchronized) in env.methods(class)? {
                let matters = name == "toString" || name == "hashCode";
                if matters && is_synchronized {
                    return Ok(Some(Err(format!("its {name}() is synchronized, and is not called"))));
                }
                has_own |= matters;
            }
        }
        let hash = (!has_own).then(|| env.identity_hash(loader)).transpose()?;
        Ok(hash.map(|hash| Ok(format!("{type_name}@{hash:x}"))))
    }

    /// Has the text sent to the writer later, without keeping the loader alive until then.
    pub fn ask(&'static self, jni: &Jni<'_>, id: Id, loader: Object<'_>) {
        let has_room = self.work.lock().queue.len() < BACKLOG;
        let Some(loader) = has_room.then(|| jni.weak(loader)).flatten() else { return };
        let mut work = self.work.lock();
        work.queue.push_back((id, loader));
        if work.threads < THREADS {
            let started = jni.vm().spawn_daemon(c"heapsets-loaders", |jni| self.serve(jni));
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

    /// After `None` the calling thread must end, since it is no longer counted.
    fn next(&self) -> Option<(Id, Weak)> {
        let mut work = self.work.lock();
        let next = work.queue.pop_front();
        work.threads -= usize::from(next.is_none());
        next
    }

    fn call(&self, jni: &Jni<'_>, loader: Weak) -> Result<Text> {
        let Some(loader) = jni.upgrade(&loader) else {
            return Ok(Err("the loader was collected first".to_owned()));
        };
        let env = self.env.get(jni.vm());
        Ok(match jni.call_to_string(loader).map(|string| env.text(jni, string?)) {
            Ok(Some(text)) => Ok(match text.char_indices().nth(LONGEST_TEXT) {
                Some((end, _)) => format!("{}…", &text[..end]),
                None => text,
            }),
            Ok(None) => Err("it returned null".to_owned()),
            Err(thrown) => Err(format!("it threw {}", env.class_name(thrown)?)),
        })
    }
}
