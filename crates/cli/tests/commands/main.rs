//! The real binary, driven as a user would drive it.

mod harness;
mod model_file;
mod papers;
mod privacy;
mod usage;
