//! Turns text as people type it into the words that the models count.

mod normalise;

pub use normalise::{normalise, normalise_into};
