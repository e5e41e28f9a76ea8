//! URLs as logs have them: their parts, what their parameters are for, and which of them are pages of results.

pub(crate) mod params;
mod parse;
pub mod results_page;

pub use parse::{Url, decode, is_query_param};
