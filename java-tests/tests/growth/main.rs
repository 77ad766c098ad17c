//! What grows, as a user finds it: plain captures with `heapsets dump --out`, and then `heapsets diff`.

mod collections;
mod demo;
mod resources;
mod series;
mod spring_boot;
