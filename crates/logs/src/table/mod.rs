//! Rows with named columns, whatever holds them.

pub(crate) mod columns;
pub(crate) mod delimited;
mod grid;
pub(crate) mod names;
mod split;

use crate::audit::{Place, Tally};
use crate::error::Result;

/// The most roles that one kind of table has.
pub(crate) const MOST_ROLES: usize = 20;

/// One row's trimmed values, in the order of the schema's roles; empty where there is none.
pub(crate) struct Row<'a> {
    pub place: Place,
    pub values: [&'a str; MOST_ROLES],
}

/// Takes a row that has been counted as read, and must count it as used or dropped.
pub(crate) type EachRow<'e> = &'e mut dyn FnMut(&mut Tally, &Row<'_>) -> Result<()>;
