//! Sampling that ends with another process, however that process ends.
//!
//! The process holds a lock on a file. The system releases the lock even if the process is killed.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;

use heapsets_bindings::Vm;
use heapsets_os::files::wait_until_unlocked;

use super::sampler::{Client, Demand, Sampler};

impl Sampler {
    /// Samples for as long as another process has the lock on `path`. The error is a message for the user.
    pub fn sample_while_locked(&'static self, vm: Vm, path: &str, interval: u32) -> Result<(), String> {
        static LEASES: AtomicU64 = AtomicU64::new(0);
        let client = Client::Lease(LEASES.fetch_add(1, Ordering::Relaxed));
        // Opening a pipe could block for ever.
        let is_file = std::fs::metadata(path).map(|found| found.is_file());
        let file = is_file.and_then(|is_file| is_file.then(|| File::open(path)).transpose());
        let file = file.map_err(|error| format!("cannot open {path}: {error}"))?;
        let file = file.ok_or_else(|| format!("{path} is not an ordinary file"))?;
        // The thread that will turn sampling off also turns it on. So without that thread there is no sampling.
        let (started, outcome) = channel();
        let spawned = vm.spawn_daemon(c"heapsets-allocations", move |jni| match jni {
            Ok(jni) => {
                self.set(jni.vm(), client, Some(Demand::Every(interval)));
                let _ = started.send(Ok(()));
                wait_until_unlocked(&file);
                self.set(jni.vm(), client, None);
            }
            Err(error) => drop(started.send(Err(error.to_string()))),
        });
        let outcome = spawned
            .map_err(|error| error.to_string())
            .and_then(|()| outcome.recv().map_err(|error| error.to_string())?);
        outcome.map_err(|cause| {
            format!("cannot start the thread that ends the sampling of allocations: {cause}")
        })
    }
}
