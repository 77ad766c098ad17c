//! Finds what grows over a series of captures. docs/growth.md explains the rules to users.
//!
//! 1. `history` keeps the series, and `matching` finds each node of the newest tree in the trees before it.
//! 2. `places` picks the nodes where things accumulate, by the shapes that `trend` tells apart and the least
//!    gains that `demands` sets.
//! 3. `moves` drops what has only moved, and `merging` makes one entry of the places that are the same leak.
//! 4. `entry` gives each its figures, `holder_path` its path, and `holder_name` its name.
//!
//! A test drives the same steps through `rounds`, and `round_trend` then takes the place of `trend`.
//!
//! All of it is pure: the same trees give the same answer in the agent and in the command.

mod demands;
mod entry;
mod history;
mod holder_name;
mod holder_path;
mod matching;
mod merging;
mod moves;
mod node;
mod path_steps;
mod places;
mod round_trend;
mod rounds;
mod series;
mod tree;
mod trend;

pub use history::History;
pub use rounds::{Next, Rounds};
