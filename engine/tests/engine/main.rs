//! The engine against a naive evaluator, and on heaps and set files written out by hand.

mod dominators;
mod holders;
mod ignoring;
mod model;
mod naive;
mod parsing;
mod paths;
mod random;
mod sketch;
mod verdicts;
