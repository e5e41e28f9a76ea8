//! The file in which a merchandiser pins, buries, hides and blocks.

use std::path::Path;

use session2vec_data::{Rule, RuleAction, clean_doc};
use session2vec_text::normalise;

use crate::auditor::Auditor;
use crate::error::{Error, Result, excerpt};
use crate::input;
use crate::limits::{FIELD_BYTES, RULES};
use crate::options::ReadOptions;
use crate::table::columns::{Role, Schema};
use crate::table::delimited::Layout;
use crate::table::shape::{TableShape, open_to_add};
use crate::table::{self, names};
use crate::values::number;
use crate::values::time::{self, SECOND, Time, TimeFormat};

const DAY: i64 = 86_400;

/// The columns of a rules file, in the order of a new one.
pub const RULES_COLUMNS: [&str; 6] = ["action", "query", "doc", "start", "end", "note"];

const ROLES: [Role; 6] = [
    Role::needed("action", &["action rule type"]),
    Role::optional("query", &[names::QUERY, "suggestion words text"]),
    Role::optional("doc", &[names::DOC, "id"]),
    Role::optional("start", &["start starts startdate starttime startsat from validfrom begin begins"]),
    Role::optional("end", &["end ends enddate endtime endsat until to validto validuntil expires expiry"]),
    Role::optional("note", &["note notes comment"]),
];

/// Reads a rules file. One bad row is an error, since leaving it out could show what was to be hidden.
pub fn read_rules(path: &Path) -> Result<Vec<Rule>> {
    let name = input::name_of(path);
    let options = ReadOptions::default();
    let mut auditor = Auditor::default();
    let mut rows = Vec::new();
    // A program that is saving a file may leave it empty for a moment.
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        return Err(Error::in_file(&name, "it is empty. A rules file has at least its header, action,query,doc"));
    }
    auditor.begin_file(&name);
    let schema = Schema::new(&ROLES, &options, false);
    table::read(input::open(path, &options)?, &schema, &options, &mut auditor, &mut |auditor, row| {
        let line = row.place.line;
        let cells = [0, 1, 2, 3, 4].map(|role| row.values[role]);
        if rows.len() == RULES || cells.iter().any(|cell| cell.len() > FIELD_BYTES) {
            let limits = format!("the limits are {RULES} rules, and {} KiB in a cell", FIELD_BYTES >> 10);
            return Err(Error::at_line(&name, line, limits));
        }
        // A missing column of queries would turn each rule into one for every query.
        if !row.has_column(1) {
            return Err(Error::in_file(&name, "it has no query column. Its header is action,query,doc,start,end"));
        }
        auditor.audit.counts.rows_used += 1;
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push((line, cells.map(|cell| cell.strip_prefix('\'').unwrap_or(cell).to_owned())));
        }
        Ok(())
    })?;
    if let Some(bad) = auditor.audit.examples.iter().find(|example| example.reason.is_unreadable()) {
        return Err(Error::at_line(&name, bad.line, format!("{}: \"{}\"", bad.reason.describe(), excerpt(&bad.text))));
    }
    let order = date_order(rows.iter().flat_map(|(_, cells)| &cells[3..]));
    let rule = |(line, cells): &(u64, [String; 5])| {
        rule(*line, cells, order.as_ref()).map_err(|problem| Error::at_line(&name, *line, problem))
    };
    rows.iter().map(rule).collect()
}

/// The shape of a rules file that pins are to be added to.
pub fn shape_of_rules(path: &Path) -> Result<TableShape> {
    let options = ReadOptions::default();
    let layout = Layout::find(&mut open_to_add(path, "a rules file")?, &Schema::new(&ROLES, &options, false), None)?;
    let has_columns = |shape: &TableShape| (0..3).all(|role| shape.columns.contains(&Some(role)));
    layout.map(|layout| layout.shape()).filter(has_columns).ok_or_else(|| {
        Error::in_file(&input::name_of(path), "pins need a header with action, query and doc. Add what it lacks")
    })
}

/// Whether the day or the month comes first, if the dates that can be read only one way agree.
fn date_order<'c>(cells: impl Iterator<Item = &'c String>) -> Option<TimeFormat> {
    let mut orders = cells.filter_map(|cell| match time::parse(cell, None)? {
        Time::Either { month_first: None, .. } => Some(TimeFormat::DayFirst),
        Time::Either { day_first: None, .. } => Some(TimeFormat::MonthFirst),
        _ => None,
    });
    orders.next().filter(|first| orders.all(|other| other == *first))
}

fn rule(line: u64, [action, query, doc, start, end]: &[String; 5], order: Option<&TimeFormat>) -> Result<Rule, String> {
    let action = match normalise(action).as_str() {
        "pin" | "pinned" => RuleAction::Pin,
        "bury" | "buried" => RuleAction::Bury,
        "hide" | "hidden" => RuleAction::Hide,
        "block" | "blocked" => RuleAction::Block,
        _ => return Err(format!("the action \"{}\" is unclear. Write pin, bury, hide or block", excerpt(action))),
    };
    let query = Some(query.clone()).filter(|query| query != "*" && !normalise(query).is_empty());
    match (action, &query, doc.is_empty()) {
        (RuleAction::Block, _, false) => return Err("block is for suggestions. To keep a doc out, write hide".into()),
        (RuleAction::Block, None, _) => return Err("block needs the words to block, under query".into()),
        (RuleAction::Block, ..) => {}
        (_, _, true) => return Err(format!("{action} needs the id of a product, under doc")),
        (RuleAction::Pin, None, _) => return Err("pin needs a query".into()),
        _ if number::is_rounded_id(doc) => {
            return Err(format!("a spreadsheet has rounded the id {doc}. Type it again, with an apostrophe first"));
        }
        _ => {}
    }
    let start = seconds(start, order)?;
    // A workbook gives a date its midnight.
    let is_whole_day = |second: i64| second % DAY == 0 && (!end.contains(':') || end.ends_with(" 00:00:00"));
    let end = seconds(end, order)?.map(|second| if is_whole_day(second) { second + DAY } else { second });
    if start.zip(end).is_some_and(|(start, end)| end <= start) {
        return Err("it ends before it starts".into());
    }
    Ok(Rule { line, action, query, doc: (!doc.is_empty()).then(|| clean_doc(doc).into()), start, end })
}

fn seconds(cell: &str, order: Option<&TimeFormat>) -> Result<Option<i64>, String> {
    match time::parse(cell, order) {
        _ if cell.is_empty() => Ok(None),
        Some(Time::Known(micros)) => Ok(Some(micros.div_euclid(SECOND))),
        Some(Time::Either { .. }) => Err(format!("\"{cell}\" may have the day or the month first. Write 2026-03-31")),
        None => Err(format!("\"{}\" is no date. Write 2026-03-31, or 2026-03-31 18:00 +01:00", excerpt(cell))),
    }
}
