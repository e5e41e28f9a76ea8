//! The promise of `--memory`. Sizes are worked out from counts and never read from the system, so a run repeats.
//!
//! Each crate's `estimates` module says what its own stages take, so that the algorithms have no arithmetic of bytes.

mod budget;
mod gauge;

pub use budget::Budget;
pub(crate) use gauge::Gauge;
