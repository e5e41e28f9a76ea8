//! The file in which people accept and reject synonyms.

use std::path::Path;

use super::columns::{Role, Schema};
use super::delimited::Layout;
use super::shape::{TableShape, open_to_add};
use crate::auditor::Auditor;
use crate::error::{Error, Result, excerpt};
use crate::input;
use crate::limits::REVIEW_BYTES;
use crate::options::ReadOptions;
use crate::reason::Reason;

/// The columns of a review file, in the order of a new one.
pub const REVIEW_COLUMNS: [&str; 9] =
    ["decision", "from", "to", "type", "clicks", "overlap", "rewrites", "example", "note"];

const ROLES: [Role; 9] = [
    Role::needed("decision", &["decision verdict"]),
    Role::needed("from", &["from"]),
    Role::needed("to", &["to"]),
    Role::optional("type", &["type"]),
    Role::optional("clicks", &["clicks"]),
    Role::optional("overlap", &["overlap"]),
    Role::optional("rewrites", &["rewrites"]),
    Role::optional("example", &["example"]),
    Role::optional("note", &["note notes comment"]),
];

/// A review file's rows, and the shape that further rows must have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReviewTable {
    /// By [`REVIEW_COLUMNS`].
    pub shape: TableShape,
    /// Each row's line, and its `decision`, `from`, `to` and `type` as written.
    pub rows: Vec<(u64, [String; 4])>,
}

/// Reads a review file, or gives `None` if it is blank. One unreadable row is an error, since it may hold a decision.
pub fn read_review(path: &Path) -> Result<Option<ReviewTable>> {
    let name = input::name_of(path);
    let options = ReadOptions::default();
    let too_large = || {
        let limit = REVIEW_BYTES >> 20;
        Error::in_file(&name, format!("the review file is over the limit of {limit} MiB. Remove rows with no decision"))
    };
    if path.metadata().is_ok_and(|file| file.len() > REVIEW_BYTES) {
        return Err(too_large());
    }
    let mut text = open_to_add(path, "a review file")?;
    let schema = Schema::new(&ROLES, &options, false);
    let Some(layout) = Layout::find(&mut text, &schema, None)? else { return Ok(None) };
    if !layout.is_certain(&schema) {
        let problem = "this is not a review file, whose header has decision, from and to. Give another path";
        return Err(Error::in_file(&name, problem));
    }
    let shape = layout.shape();
    let mut auditor = Auditor::default();
    let mut rows = Vec::new();
    auditor.begin_file(&name);
    // A compressed file is larger than it looks.
    let mut bytes = 0;
    layout.read(text, &schema, &mut auditor, &mut |_, row| {
        bytes += row.values[..4].iter().map(|value| value.len() as u64 + 1).sum::<u64>();
        if bytes > REVIEW_BYTES {
            return Err(too_large());
        }
        rows.push((row.place.line, [0, 1, 2, 3].map(|role| row.values[role].to_owned())));
        Ok(())
    })?;
    let Some(bad) = auditor.audit.examples.iter().find(|example| example.reason.is_unreadable()) else {
        return Ok(Some(ReviewTable { shape, rows }));
    };
    let advice = if bad.reason == Reason::BadBytes { Some("Save the file as CSV UTF-8") } else { bad.reason.advice() };
    let problem = format!("{}: \"{}\". {}", bad.reason.describe(), excerpt(&bad.text), advice.unwrap_or_default());
    Err(Error::at_line(&name, bad.line, problem))
}
