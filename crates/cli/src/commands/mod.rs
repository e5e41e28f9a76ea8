//! One module for each command.

pub mod analogy;
pub mod classify;
pub mod compare;
pub mod complete;
pub mod embed;
pub mod eval;
pub mod info;
pub mod search;
pub mod serve;
pub mod sessions;
pub mod train;
