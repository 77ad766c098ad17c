//! The copy's side: it holds the walk to its memory limit, and tells the JVM how far it is.

use std::time::{Duration, Instant};

use heapsets_analysis::memory::{MemoryShortage, Need};
use heapsets_os::fork::{Parent, touched_bytes};
use serde::Serialize;

use super::messages::{self, CopyError, Header};
use crate::capture::failure::Failure;
use crate::capture::faults::{hold_copy, inject_panic};
use crate::capture::limits::Limits;

const PROGRESS_PERIOD: Duration = Duration::from_millis(20);

pub struct Sender<'a> {
    parent: &'static Parent,
    limits: &'a Limits,
    next_progress: Instant,
}

impl<'a> Sender<'a> {
    /// From now on a panic is sent to the JVM, and ends the copy.
    pub fn new(parent: &'static Parent, limits: &'a Limits) -> Self {
        std::panic::set_hook(Box::new(|panic| {
            send_result(parent, Err::<(), _>(CopyError::Panic(panic.to_string())));
            parent.exit()
        }));
        let sender = Self { parent, limits, next_progress: Instant::now() };
        sender.hold("walk");
        sender
    }

    /// Call it every few thousand objects, with the memory that the capture will need by then.
    pub fn report_progress(&mut self, bytes: u64) -> Result<(), Failure> {
        inject_panic("pause");
        // This comes first, so that the JVM does not take a heap that is too large for a fault of the fork.
        self.limits.check_memory(bytes)?;
        let now = Instant::now();
        if now >= self.next_progress {
            self.next_progress = now + PROGRESS_PERIOD;
            // The second figure has the pages that the JVM's own walk has written to.
            send(self.parent, [messages::PROGRESS, bytes.max(touched_bytes())], &[]);
        }
        Ok(())
    }

    pub fn heap_released(&self) {
        send(self.parent, [messages::HEAP_RELEASED, 0], &[]);
        self.hold("analysis");
    }

    pub fn send_part(&self, words: &[u32]) {
        send(self.parent, [messages::PART, size_of_val(words) as u64], bytemuck::cast_slice(words));
    }

    pub fn finish(&self, result: Result<impl Serialize, Failure>) {
        let result = result.map_err(|failure| match failure {
            Failure::Unsupported(reason) => CopyError::Unsupported(reason),
            Failure::Memory(MemoryShortage { need: Need::AtLeast(bytes), .. }) => CopyError::Memory(bytes),
            other => CopyError::Failed(other.to_string()),
        });
        send_result(self.parent, result);
    }

    fn hold(&self, stage: &str) {
        hold_copy(stage, || {
            send(self.parent, [messages::PROGRESS, 0], &[]);
            std::thread::sleep(PROGRESS_PERIOD);
        });
    }
}

fn send_result(parent: &Parent, result: Result<impl Serialize, CopyError>) {
    // Without a result, the JVM finds that the copy has ended early.
    if let Ok(json) = serde_json::to_vec(&result) {
        send(parent, [messages::RESULT, json.len() as u64], &json);
    }
}

fn send(parent: &Parent, header: Header, content: &[u8]) {
    parent.send(bytemuck::bytes_of(&header));
    parent.send(content);
}
