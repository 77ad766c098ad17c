//! The `heapsets` command on real JVMs. It is only ever pointed at processes that the test has started.

mod dump;
mod interruptions;
mod isolation;
mod predefined;
mod refusals;
mod run;
mod strict;
mod terminal;
mod tomcat;
mod watch;
