//! The checks that an update must pass: of the new data before training, and of the new model after it.
//!
//! Each looks for a fault of the whole site's tracking, with wide margins. A sale or a launch moves a few queries, or
//! moves clicks among documents that fit their queries, and a quiet day has too few rows to judge.

mod model;
mod night;

pub(crate) use model::check_model;
pub(crate) use night::check_night;

use session2vec_data::{Error, Result};

fn refuse_if(is_broken: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if is_broken { Err(Error::Refused(cause())) } else { Ok(()) }
}
