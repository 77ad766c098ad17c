//! The most memory that a JVM and its forked copy take while something is done.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use heapsets_os::measuring::{children, shared_memory};
use heapsets_os::testing::{Memory, memory, reset_peak_memory};

/// All figures are in megabytes.
#[derive(Clone, Copy, Default)]
pub struct Peaks {
    /// How much the JVM's resident set had grown at its highest. The kernel keeps this figure, so it is exact.
    pub jvm_growth: f64,
    /// The memory that only the children had. This and the next two are sampled, and can miss a short peak.
    pub children: f64,
    /// The proportional set sizes of the JVM and its children together.
    pub together: f64,
    /// How much that was more than before.
    pub growth_together: f64,
}

impl Peaks {
    /// Takes a sample after each `period`. A sample takes some processor time, and can delay a fork.
    pub fn during<T>(pid: u32, period: Duration, work: impl FnOnce() -> T) -> (Self, T) {
        // A JVM that has died has no figures. The caller finds that out.
        let of_jvm = |measure| megabytes(memory(pid, measure).unwrap_or(0));
        reset_peak_memory(pid).expect("the JVM is ours");
        let (resident, before) = (of_jvm(Memory::Resident), Self::sample(pid));
        let (working, ended) = channel::<()>();
        let sampler = std::thread::spawn(move || {
            let mut most = before;
            loop {
                let has_ended = ended.recv_timeout(period) == Err(RecvTimeoutError::Disconnected);
                let now = Self::sample(pid);
                most.children = most.children.max(now.children);
                most.together = most.together.max(now.together);
                if has_ended {
                    return most;
                }
            }
        });
        let result = work();
        drop(working);
        let most = sampler.join().expect("the sampler does not panic");
        let (jvm_growth, growth_together) =
            (of_jvm(Memory::PeakResident) - resident, most.together - before.together);
        (Self { jvm_growth, growth_together, ..most }, result)
    }

    /// The figures of two processes are not of one instant. If a child let go of the JVM's pages after it was read and
    /// before the JVM was, they would count one and a half times. So the JVM is read between finding the children and
    /// reading them, and such a sample is too low instead.
    fn sample(pid: u32) -> Self {
        let children = children(pid).expect("the system lists its processes");
        let mut sample = Self {
            together: megabytes(shared_memory(pid).unwrap_or_default().proportional),
            ..Self::default()
        };
        for child in children.into_iter().filter_map(|child| shared_memory(child).ok()) {
            sample.children += megabytes(child.private);
            sample.together += megabytes(child.proportional);
        }
        sample
    }
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
