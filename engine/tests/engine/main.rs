//! The engine against a naive evaluator, and on heaps and set files written out by hand.

mod abandoned_loaders;
mod builder;
mod caller;
mod conditions;
mod constants;
mod contents;
mod dominators;
mod examples;
mod explanations;
mod folding;
mod holders;
mod ignoring;
mod jdk;
mod model;
mod naive;
mod native;
mod parsing;
mod paths;
mod random;
mod retainers;
mod values;
mod verdicts;
