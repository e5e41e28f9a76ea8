//! The ways in: logs, catalogues and plain text.

use std::path::{Path, PathBuf};

use crate::audit::{Audit, Tally};
use crate::error::{Error, Result};
use crate::events::Intake;
use crate::input::{self, Input};
use crate::limits::FIELD_BYTES;
use crate::options::ReadOptions;
use crate::reason::Reason;
use crate::session::Session;
use crate::table::columns::{Role, Schema};
use crate::table::delimited::Layout;
use crate::table::{EachRow, names};
use crate::values::doc::{clean_clicked, site_of};
use crate::values::{non_empty, number, present};
use crate::{formats, sessions};

/// The longest piece of a line that [`read_lines`] hands over.
const PIECE_BYTES: usize = 1 << 20;

/// Reads logs (files, folders, or `-` for standard input) and hands over their sessions.
///
/// The order of the sessions does not depend on the order of rows or files, the threads or the memory.
/// Nothing is handed over unless every file could be read, and a log with no search is an error.
pub fn read_sessions<E: From<Error>>(
    paths: &[PathBuf],
    options: &ReadOptions,
    mut each: impl FnMut(&Session<'_>) -> Result<(), E>,
) -> Result<Audit, E> {
    let mut stop = Stop(None);
    let read = sessions_of(paths, options, &mut |session| stop.on(each(session)));
    stop.or(read)
}

fn sessions_of(
    paths: &[PathBuf],
    options: &ReadOptions,
    each: &mut dyn FnMut(&Session<'_>) -> Result<()>,
) -> Result<Audit> {
    let mut tally = Tally::default();
    let mut intake = Intake::new(options);
    each_file(paths, &mut tally, |path, tally| formats::read_log(path, &mut intake, tally))?;
    let (events, facts) = intake.finish(&mut tally)?;
    sessions::deliver(events, &facts, options, &mut tally, each)?;
    unless_empty(tally.audit, "searches")
}

/// One document of a catalogue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CatalogItem<'a> {
    /// The URL or id, cleaned as in logs.
    pub doc: &'a str,
    /// The title as written; empty if it has none.
    pub title: &'a str,
    /// The site column, else the URL's host.
    pub site: Option<&'a str>,
    /// Its vertical or category.
    pub collection: Option<&'a str>,
}

/// Reads a table of documents and their titles, and hands over its rows in the file's order.
pub fn read_catalog<E: From<Error>>(
    path: &Path,
    options: &ReadOptions,
    mut each: impl FnMut(&CatalogItem<'_>) -> Result<(), E>,
) -> Result<Audit, E> {
    const ROLES: [Role; 4] = [
        // Beside an id, a URL is a detail of the product.
        Role::needed("doc", &["doc docid productid itemid id", names::DOC, "page path handle key"]),
        Role::needed("title", &[names::TITLE, "name headline label description"]),
        Role::optional("site", &[names::SITE]),
        Role::optional("collection", &[names::COLLECTION]),
    ];
    let mut stop = Stop(None);
    let read = read_table(path, &ROLES, options, &mut |tally, row| {
        let [doc, title, site, collection] = [0, 1, 2, 3].map(|role| present(row.values[role]));
        let fault = match clean_clicked(doc, "", "") {
            _ if doc.is_empty() => Reason::MissingValue,
            _ if doc.len() > FIELD_BYTES => Reason::TooLong,
            _ if number::is_rounded_id(doc) => Reason::RoundedId,
            None => Reason::ResultsPage,
            Some(doc) => {
                let counts = &mut tally.audit.counts;
                counts.rows_used += 1;
                counts.docs += 1;
                counts.docs_with_title += u64::from(!title.is_empty());
                let site = non_empty(site).or_else(|| site_of(&doc));
                return stop.on(each(&CatalogItem { doc: &doc, title, site, collection: non_empty(collection) }));
            }
        };
        tally.drop(row.place, fault, if doc.is_empty() { title } else { doc });
        Ok(())
    });
    stop.or(read.and_then(|audit| unless_empty(audit, "documents")))
}

/// Reads plain text and hands over each line, empty ones too. A line over 1 MiB comes in pieces cut at
/// white space. A line with bytes that are not text is counted as dropped, and comes empty.
pub fn read_lines<E: From<Error>>(
    path: &Path,
    options: &ReadOptions,
    mut each: impl FnMut(&str) -> Result<(), E>,
) -> Result<Audit, E> {
    let mut stop = Stop(None);
    let mut tally = Tally::default();
    let read = each_file(&[path.to_owned()], &mut tally, |path, tally| {
        let Input::Text(mut text) = input::open(path, options)? else {
            return Err(Error::in_file(&input::name_of(path), "this is not plain text. Give one text a line"));
        };
        tally.file().format = "text".to_owned();
        text.for_each_piece(PIECE_BYTES, &mut |text, line| {
            if text.has_bad_bytes(line) {
                tally.skip(text.line, Reason::BadBytes, line);
                // An empty line keeps answers in step with their questions.
                return stop.on(each(""));
            }
            tally.row(text.line);
            tally.audit.counts.rows_used += 1;
            stop.on(each(line))
        })
    });
    stop.or(read.map(|()| tally.audit))
}

fn read_table(path: &Path, roles: &[Role], options: &ReadOptions, each: EachRow<'_>) -> Result<Audit> {
    let schema = Schema::new(roles, options, false);
    let mut tally = Tally::default();
    each_file(&[path.to_owned()], &mut tally, |path, tally| {
        let Input::Text(mut text) = input::open(path, options)? else {
            return Err(Error::in_file(&input::name_of(path), "this is not a text file. Save it as CSV"));
        };
        let Some(layout) = Layout::find(&mut text, &schema, None)? else { return Ok(()) };
        layout.read(text, &schema, options, tally, each)
    })?;
    Ok(tally.audit)
}

fn each_file(
    paths: &[PathBuf],
    tally: &mut Tally,
    mut read: impl FnMut(&Path, &mut Tally) -> Result<()>,
) -> Result<()> {
    input::list_files(paths)?.iter().try_for_each(|path| {
        tally.begin_file(&input::name_of(path));
        read(path, tally)?;
        tally.end_file()
    })
}

/// Refuses input that gave no `things`, and names what removed them.
fn unless_empty(audit: Audit, things: &str) -> Result<Audit> {
    if audit.counts.rows_used > 0 {
        return Ok(audit);
    }
    let name = match &audit.files[..] {
        [file] => file.name.clone(),
        files => format!("{} files", files.len()),
    };
    let dropped = audit.counts.dropped.iter().filter(|(reason, _)| **reason != Reason::NotData);
    let reasons: Vec<_> = dropped.map(|(reason, rows)| format!("{} ({rows})", reason.describe())).collect();
    let problem = if reasons.is_empty() {
        format!("no {things}: it is empty, or has no rows below its header")
    } else {
        format!(
            "no {things} are left, as every row was dropped: {}. If columns, events or the query parameter have \
             other names here, give them with --columns, --events or --query-param",
            reasons.join(", ")
        )
    };
    Err(Error::in_file(&name, problem))
}

/// Carries the caller's error past the readers, which know only their own.
struct Stop<E>(Option<E>);

impl<E: From<Error>> Stop<E> {
    fn on(&mut self, result: Result<(), E>) -> Result<()> {
        result.map_err(|error| {
            self.0 = Some(error);
            Error::Stopped
        })
    }

    fn or<T>(self, read: Result<T>) -> Result<T, E> {
        self.0.map_or_else(|| Ok(read?), Err)
    }
}
