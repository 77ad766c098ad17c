//! `heapsets analyze` on the heap dumps of real JVMs. hprof/tests has the files that today's JVMs do not write.

mod blind_spots;
mod command;
mod files;
mod growth;
mod interfaces;
mod paths;
mod sizes;
