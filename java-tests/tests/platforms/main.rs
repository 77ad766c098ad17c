//! What each system does in a way of its own: attaching, running a command, and naming files.

mod attach;
mod files;
mod run;
mod workplace;
