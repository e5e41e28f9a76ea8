//! The shape of a CSV file that people edit and a job adds rows to.

use std::path::Path;

use super::json;
use crate::error::{Error, Result};
use crate::input::{self, Input, Text};
use crate::options::ReadOptions;

/// What further rows of a file must look like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableShape {
    /// What stands between cells.
    pub separator: u8,
    /// For each column, its place among those of a new file, unless it is the user's own.
    pub columns: Vec<Option<usize>>,
}

/// The text of a file that is `what`, unless it is a table of another sort than CSV.
pub(crate) fn open_to_add(path: &Path, what: &str) -> Result<Text> {
    let not_csv = || {
        let problem = format!("{what} must be CSV, so that rows can be added. Save it as CSV UTF-8");
        Error::in_file(&input::name_of(path), problem)
    };
    let Input::Text(mut text) = input::open(path, &ReadOptions::default())? else { return Err(not_csv()) };
    if json::recognises(text.head()?) { Err(not_csv()) } else { Ok(text) }
}
