//! The tables beside the log: judged files and labels.

use std::path::Path;

use session2vec_data::clean_doc;
use session2vec_text::normalise;

use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::input;
use crate::limits::{FIELD_BYTES, QUERY_CHARS, TEXT_BYTES};
use crate::options::ReadOptions;
use crate::read::{Stop, each_file, unless_empty};
use crate::reason::Reason;
use crate::table::columns::{Role, Schema};
use crate::table::{self, Row, names};
use crate::values::{non_empty, number, present};

const QUERY: Role = Role::needed("query", &[names::QUERY, "query1 text"]);
const GRADE: Role = Role::needed("grade", &["grade relevance rating judgment judgement rel score gain label"]);
const CANDIDATES: &str = "candidate other related similar";

/// What a judged file grades.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judged {
    /// `query,candidate,grade`
    Queries,
    /// `query,doc,title,grade`, where the title may be left out.
    Docs,
    /// `site,candidate,grade`
    Sites,
}

/// One graded pair. Queries are normalised, documents are cleaned as in logs, and sites are as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JudgedPair<'a> {
    /// The query or site that was asked about.
    pub subject: &'a str,
    /// The query, document or site that was graded.
    pub candidate: &'a str,
    /// A document's title.
    pub title: Option<&'a str>,
    /// Higher is better; always finite.
    pub grade: f64,
}

/// Reads a judged file, and hands over its rows in the file's order.
pub fn read_judged<E: From<Error>>(
    path: &Path,
    judged: Judged,
    options: &ReadOptions,
    mut each: impl FnMut(&JudgedPair<'_>) -> Result<(), E>,
) -> Result<Audit, E> {
    const TITLE: Role = Role::optional("title", &[names::TITLE]);
    const QUERIES: [Role; 3] =
        [QUERY, Role::needed("candidate", &[CANDIDATES, "candidatequery query2 rewrite"]), GRADE];
    const DOCS: [Role; 4] = [QUERY, Role::needed("doc", &[names::DOC, "candidate id"]), GRADE, TITLE];
    const SITES: [Role; 3] = [
        Role::needed("site", &[names::SITE, "site1 brand1"]),
        Role::needed("candidate", &[CANDIDATES, "candidatesite site2"]),
        GRADE,
    ];
    let roles: &[Role] = match judged {
        Judged::Queries => &QUERIES,
        Judged::Docs => &DOCS,
        Judged::Sites => &SITES,
    };
    let mut stop = Stop::default();
    let read = read_rows(path, Schema::new(roles, options, false), options, "judgments", &mut |row| {
        let [subject, candidate, grade, title, ..] = row.values;
        let (subject, candidate) = match judged {
            Judged::Queries => (checked_query(subject)?, checked_query(candidate)?),
            Judged::Docs => (checked_query(subject)?, clean_doc(checked_doc(present(candidate))?).into_owned()),
            Judged::Sites => (within(subject, FIELD_BYTES)?.to_owned(), within(candidate, FIELD_BYTES)?.to_owned()),
        };
        let subject = needed(&subject)?;
        let candidate = needed(&candidate)?;
        let grade = number::decimal(needed(present(grade))?).ok_or(Reason::BadNumber)?;
        let title = non_empty(present(within(title, TEXT_BYTES)?));
        Ok(stop.on(each(&JudgedPair { subject, candidate, title, grade })))
    });
    stop.or(read)
}

/// A query and the collection that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    /// The normalised query.
    pub query: &'a str,
    /// The label as written.
    pub label: &'a str,
}

/// Reads a table of `query,label`, and hands over its rows in the file's order.
pub fn read_labels<E: From<Error>>(
    path: &Path,
    options: &ReadOptions,
    mut each: impl FnMut(&Label<'_>) -> Result<(), E>,
) -> Result<Audit, E> {
    const ROLES: [Role; 2] = [QUERY, Role::needed("label", &["label class", names::COLLECTION, "topic intent"])];
    let mut stop = Stop::default();
    let read = read_rows(path, Schema::new(&ROLES, options, false), options, "labels", &mut |row| {
        let [query, label, ..] = row.values;
        Ok(stop
            .on(each(&Label { query: needed(&checked_query(query)?)?, label: needed(within(label, FIELD_BYTES)?)? })))
    });
    stop.or(read)
}

/// Uses a row's values, or says why it is dropped.
type UseRow<'e> = &'e mut dyn FnMut(&Row<'_>) -> Result<Result<()>, Reason>;

pub(crate) fn read_rows(
    path: &Path,
    schema: Schema<'_>,
    options: &ReadOptions,
    things: &str,
    each: UseRow<'_>,
) -> Result<Audit> {
    let auditor = each_file(&[path.to_owned()], |path, auditor| {
        let schema = schema.clone().with_partition_of(path);
        table::read(input::open(path, options)?, &schema, options, auditor, &mut |auditor, row| {
            match each(row) {
                Ok(used) => {
                    used?;
                    auditor.audit.counts.rows_used += 1;
                }
                Err(reason) => auditor.drop(row.place, reason, &row.shown()),
            }
            Ok(())
        })
    })?;
    unless_empty(auditor.audit, things, "If its columns have other names, give them with --columns")
}

fn needed(value: &str) -> Result<&str, Reason> {
    non_empty(value).ok_or(Reason::MissingValue)
}

pub(crate) fn within(value: &str, bytes: usize) -> Result<&str, Reason> {
    if value.len() <= bytes { Ok(value) } else { Err(Reason::TooLong) }
}

fn checked_query(query: &str) -> Result<String, Reason> {
    if query.chars().nth(QUERY_CHARS).is_none() { Ok(normalise(query)) } else { Err(Reason::TooLong) }
}

fn checked_doc(doc: &str) -> Result<&str, Reason> {
    if number::is_rounded_id(within(doc, FIELD_BYTES)?) { Err(Reason::RoundedId) } else { needed(doc) }
}
