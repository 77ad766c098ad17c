//! Captures in a forked copy of the JVM.

mod choice;
mod equality;
mod hazards;
mod held_copy;
