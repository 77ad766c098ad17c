//! Turns the current thread's stack into text.
//!
//! That is done in the event, where each frame keeps its class loaded. Afterwards the id of a method is only a key:
//! passing the id of an unloaded method to the JVM has crashed it (JDK-8313816).

use std::sync::Arc;
use std::time::{Duration, Instant};

use heapsets_bindings::{Env, Error, Jni, Method};
use heapsets_engine::heap::StackTrace;
use heapsets_engine::heap::jdk::is_hidden;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

/// Enough to get from a library's allocation to the program's call of it.
const MAX_DEPTH: usize = 64;
/// A class can be redefined with other lines, and JDK 26 reuses the ids of unloaded methods. So the frames that are
/// remembered by their ids are forgotten after this time, and also when they are this many.
const CACHE_TIME: Duration = Duration::from_secs(10);
const CACHE_SIZE: usize = 1 << 14;

/// The instructions `new`, `newarray`, `anewarray` and `multianewarray`.
const ALLOCATING: [u8; 4] = [187, 188, 189, 197];
/// A capture for the Java API runs in this method. It can make the JVM create the objects that the JIT had optimised
/// away in other threads, and their samples would have this thread's stack.
const OWN_METHOD: &str = "dev.heapsets.Native.call(";

/// How much care a sample gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    Usual,
    /// The JVM is asked for each line. That is slower, but right even if the class has just been redefined.
    ExactLines,
    /// Besides, the stack must end where an object can be made. When a frame is deoptimised, the JVM creates the
    /// objects that it had optimised away, and reports them with the stack of that moment.
    NeverWrong,
}

/// A frame's text. Those of hidden classes have none, as they are left out of Java's own stack traces too.
type Frame = Option<Arc<str>>;

/// What tells a frame from the others of its method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Bytecode(i64),
    Line(u32),
}

#[derive(Default)]
pub struct Stacks(Mutex<Known>);

#[derive(Default)]
struct Known {
    by_id: FxHashMap<(Method, Place), Frame>,
    by_id_since: Option<Instant>,
    /// Each text and each stack is kept once.
    texts: FxHashSet<Arc<str>>,
    stacks: FxHashSet<StackTrace>,
}

impl Stacks {
    /// The stack of the current thread, unless it has no Java frames or is in doubt.
    pub fn current(&self, env: &Env, jni: &mut Jni<'_>, care: Care) -> Option<StackTrace> {
        let stack = env.current_frames::<MAX_DEPTH>().ok()?;
        // A native method has no position.
        if let (Care::NeverWrong, Some(&(method, position @ 0..))) = (care, stack.first())
            && !ALLOCATING.contains(&env.opcode(method, position as usize)?)
        {
            return None;
        }
        let place = |(method, position)| {
            let line = (care != Care::Usual).then(|| env.line_number(method, position)).flatten();
            (method, line.map_or(Place::Bytecode(position), Place::Line))
        };
        let keys = Vec::from_iter(stack.into_iter().map(place));
        let remembered = self.0.lock().frames(&keys);
        let mut frames = Vec::with_capacity(keys.len());
        for (&key, frame) in keys.iter().zip(remembered) {
            frames.extend(frame.or_else(|| {
                let text = describe(env, jni, key)?;
                Some(self.0.lock().add_frame(key, text))
            })?);
        }
        (!frames.first()?.starts_with(OWN_METHOD)).then(|| self.0.lock().add_stack(frames))
    }

    /// Forgets what no sample uses any more, and returns the bytes that the rest takes.
    pub fn sweep(&self) -> usize {
        const ENTRY_BYTES: usize = 56;
        let Known { texts, stacks, .. } = &mut *self.0.lock();
        stacks.retain(|stack| Arc::strong_count(stack) > 1);
        texts.retain(|text| Arc::strong_count(text) > 1);
        let sizes =
            stacks.iter().map(|stack| size_of_val(&**stack)).chain(texts.iter().map(|text| text.len()));
        sizes.map(|size| size + ENTRY_BYTES).sum()
    }

    pub fn clear(&self) {
        *self.0.lock() = Known::default();
    }
}

impl Known {
    fn frames(&mut self, keys: &[(Method, Place)]) -> Vec<Option<Frame>> {
        if self.by_id.len() > CACHE_SIZE || self.by_id_since.is_none_or(|since| since.elapsed() > CACHE_TIME)
        {
            self.by_id.clear();
            self.by_id_since = Some(Instant::now());
        }
        keys.iter().map(|key| self.by_id.get(key).cloned()).collect()
    }

    fn add_frame(&mut self, key: (Method, Place), text: Option<String>) -> Frame {
        let frame = text.map(|text| intern(&mut self.texts, text.as_str()));
        self.by_id.insert(key, frame.clone());
        frame
    }

    fn add_stack(&mut self, frames: Vec<Arc<str>>) -> StackTrace {
        intern(&mut self.stacks, &frames[..])
    }
}

fn intern<'v, T: ?Sized + Eq + std::hash::Hash>(known: &mut FxHashSet<Arc<T>>, value: &'v T) -> Arc<T>
where
    Arc<T>: From<&'v T>,
{
    known.get(value).cloned().unwrap_or_else(|| {
        let value = Arc::from(value);
        known.insert(Arc::clone(&value));
        value
    })
}

/// A frame as a stack trace has it, or `Some(None)` for one that is left out.
fn describe(env: &Env, jni: &mut Jni<'_>, (method, place): (Method, Place)) -> Option<Option<String>> {
    let text = |jni: &Jni<'_>| {
        let (class, name) = env.describe_method(jni, method)?;
        let line = match place {
            Place::Line(line) => Some(line),
            Place::Bytecode(position) => env.line_number(method, position),
        };
        let source = match (env.source_file(class), line) {
            _ if matches!(place, Place::Bytecode(..0)) => "Native Method".to_owned(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file,
            (None, _) => "Unknown Source".to_owned(),
        };
        let class = env.class_name(class).ok()?;
        Some((!is_hidden(&class)).then(|| format!("{class}.{name}({source})")))
    };
    jni.frame(|jni| Ok::<_, Error>(text(jni))).ok()?
}
