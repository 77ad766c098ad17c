//! Dumps that today's JVMs do not write: those of old JVMs, huge ones, and damaged ones. java-tests/tests/analyze has
//! the real ones.

mod damage;
mod forms;
mod writer;
