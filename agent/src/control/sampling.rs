//! The options `allocations` and `allocations-while`. They act on the whole JVM, even if they come with a command.

use heapsets_bindings::Vm;
use heapsets_formats::options::{Options, Sampling};
use heapsets_formats::text::printable;

use crate::allocations::{Client, Demand, SAMPLER};
use crate::log::Log;

/// The error is a reason to refuse the options. A JVM that cannot sample is none: its reports say so.
pub fn apply(vm: Vm, options: &Options, log: &Log) -> Result<(), String> {
    match (options.allocations.map(Sampling::interval), &options.allocations_while) {
        (None, None) => {}
        (Some(Some(interval)), Some(file)) => {
            SAMPLER.sample_while_locked(vm, file, interval).map_err(|problem| printable(&problem))?;
        }
        (Some(interval), None) => {
            if let Some(reason) = SAMPLER.set(vm, Client::Standing, interval.map(Demand::Every)) {
                log.say(&format!("there will be no allocation sites: {reason}"));
            }
        }
        (_, Some(_)) => {
            return Err("`allocations-while` ends the sampling of `allocations`; add that option".to_owned());
        }
    }
    Ok(())
}
