//! Work on all cores, with the results in order.

use std::num::NonZero;
use std::sync::mpsc::sync_channel;
use std::thread;

use crate::error::{Error, Result};

/// The one thread that takes the results cannot keep up with more.
const MAX_THREADS: usize = 16;
/// How many results of one thread may wait to be taken.
const WAITING: usize = 2;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS)
}

/// Works on the `items` in several threads, and gives the results to `take` in the order of the items.
///
/// Each thread gets its worker from `new_worker`, and gives it its items in their order. The first error ends all.
pub fn in_order<'a, Item: Sync, Output: Send, Worker: FnMut(&'a Item) -> Result<Output> + Send>(
    items: &'a [Item],
    threads: usize,
    new_worker: impl Fn() -> Result<Worker>,
    mut take: impl FnMut(&'a Item, Output) -> Result<()>,
) -> Result<()> {
    let threads = threads.min(items.len());
    thread::scope(|scope| {
        let start = |first: usize| {
            let (mut worker, (sender, results)) = (new_worker()?, sync_channel(WAITING));
            let mut own = items[first..].iter().step_by(threads);
            let work = move || own.all(|item| sender.send(worker(item)).is_ok());
            thread::Builder::new().spawn_scoped(scope, work)?;
            Ok(results)
        };
        let results: Vec<_> = (0..threads).map(start).collect::<std::result::Result<_, Error>>()?;
        // A thread hangs up early only if it panics, and the scope passes that on.
        let results = results.iter().cycle().map_while(|results| results.recv().ok());
        items.iter().zip(results).try_for_each(|(item, result)| take(item, result?))
    })
}
