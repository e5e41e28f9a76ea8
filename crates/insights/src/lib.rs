//! Which of a site's searches fail, why, and what would cure them.
//!
//! `log` reads the searches, and `tally` counts them by day and by query. `periods` and `trends` follow them over time.
//! `suspects` picks the queries that fail, `evidence` gathers what their people did next, and `diagnosis` weighs that
//! with the `catalog`, the model's `respelling` and the log's `lookalikes`.
//! `problems` groups and orders the outcome, as `findings` has it.
//! `page` and `sheet` write it as HTML and CSV.

mod analysis;
mod catalog;
mod diagnosis;
mod evidence;
mod findings;
mod limits;
mod log;
mod lookalikes;
mod outputs;
mod page;
mod periods;
mod problems;
mod respelling;
mod sheet;
mod suspects;
mod tally;
mod trends;
mod wording;

pub use findings::{Action, Cause, Coverage, Cure, Figures, Insights, Period, Problem, Symptom, Trend, Windows};
pub use outputs::{Added, Outputs, insights};
