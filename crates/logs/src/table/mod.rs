//! Rows with named columns, whatever holds them.

pub(crate) mod columns;
mod csv;
pub(crate) mod delimited;
mod feed;
pub(crate) mod fields;
mod grid;
pub(crate) mod guard;
mod header;
pub(crate) mod json;
pub(crate) mod names;
mod parquet;
pub(crate) mod records;
pub(crate) mod review;
pub(crate) mod shape;
mod workbook;
mod workbook_parts;

use std::borrow::Cow;

use crate::auditor::{Auditor, Place};
use crate::error::Result;
use crate::input::Input;
use crate::limits::{COLUMNS, FILE_MEMORY};
use crate::options::ReadOptions;
use columns::Schema;
use delimited::Layout;
use fields::Fields;
use records::Records;

/// The most roles that one kind of table has.
pub(crate) const MOST_ROLES: usize = 24;

/// One row's trimmed values, in the order of the schema's roles; empty where there is none.
pub(crate) struct Row<'a> {
    pub place: Place,
    pub values: [&'a str; MOST_ROLES],
    /// The name and value of every cell that has one, if the schema asks for them.
    pub cells: &'a [Cell<'a>],
    /// One bit for each role that has a column, even an empty one.
    columns: u32,
}

/// One value of a row.
pub(crate) struct Cell<'a> {
    pub column: Cow<'a, str>,
    pub value: Cow<'a, str>,
    /// The role that its column fills, if any.
    pub role: Option<usize>,
}

impl Row<'_> {
    pub fn has_column(&self, role: usize) -> bool {
        self.columns >> role & 1 == 1
    }

    /// Its values, as an example of a dropped row.
    pub fn shown(&self) -> String {
        self.values.into_iter().filter(|value| !value.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

fn bits_of<T>(roles: &[Option<T>]) -> u32 {
    roles.iter().rev().fold(0, |bits, role| bits << 1 | u32::from(role.is_some()))
}

/// The problem where `what` would take `needed` bytes, and one file may take `memory`.
pub(crate) fn over_memory(what: &str, needed: u64, memory: u64, remedy: &str) -> String {
    let or_raise = if memory < FILE_MEMORY as u64 { ", or raise --memory" } else { "" };
    format!(
        "{what} would take {} MiB of memory or more, over the limit of {} MiB for one file. {remedy}{or_raise}",
        needed.div_ceil(1 << 20),
        memory >> 20
    )
}

pub(crate) fn too_wide() -> String {
    format!("the row has more than the limit of {COLUMNS} cells. Check that this is the right file")
}

/// Takes a row that has been counted as read, and must count it as used or dropped.
pub(crate) type EachRow<'e> = &'e mut dyn FnMut(&mut Auditor, &Row<'_>) -> Result<()>;

/// Reads a table in any of its containers.
pub(crate) fn read(
    input: Input,
    schema: &Schema<'_>,
    options: &ReadOptions,
    auditor: &mut Auditor,
    each: EachRow<'_>,
) -> Result<()> {
    let records = match input {
        Input::Workbook(file) => return workbook::read(file, schema, options.threads, auditor, each),
        Input::Parquet(file) => Records::Parquet(file),
        Input::Text(mut text) => {
            if feed::recognises(text.head()?) {
                Records::Feed(text)
            } else if json::recognises(text.head()?) {
                Records::Json(text)
            } else {
                let layout = Layout::find(&mut text, schema, None)?;
                return layout.map_or(Ok(()), |layout| layout.read(text, schema, auditor, each));
            }
        }
    };
    auditor.file().format = records.name().to_owned();
    let mut fields = Fields::new(schema);
    records.read(schema, options.threads, auditor, &mut |auditor, line, record| {
        fields.take(auditor, line, record, each)
    })?;
    fields.finish(auditor)
}
