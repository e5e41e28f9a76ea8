//! Records as rows: each field, named by its path as in `search.query`, is a column.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::Value;

use super::columns::{Fit, Schema};
use super::names::fold;
use super::records::{Record, text_of};
use super::{Cell, EachRow, MOST_ROLES, Row, bits_of};
use crate::auditor::Auditor;
use crate::error::{Result, excerpt};
use crate::values::is_one_of;

/// Names that are kept for the audit. There is room for as many again that fill a role.
const NAMES_KEPT: usize = 10_000;
const NAME_BYTES: usize = 256;
/// A list with one of these names gives a row for each of its items. Others, such as the results shown, give none.
const CLICK_LISTS: &[&str] =
    &["clicks", "clicked", "clickeddocs", "clickedids", "clickedurls", "clickeditems", "clickedproducts", "doc"];
const RESULT_LISTS: &[&str] = &["results", "search_results", "searchresults"];

/// For each role, the value of the best field so far, after how well that fits.
type Values<'r> = [Option<(usize, Cow<'r, str>)>; MOST_ROLES];

fn texts<'v>(values: &'v Values<'_>) -> [&'v str; MOST_ROLES] {
    values.each_ref().map(|value| value.as_ref().map_or("", |(_, text)| text))
}

/// Adds a cell for each scalar in `value`. The items of a list share its name.
fn add_cells<'r>(path: Cow<'r, str>, value: &'r Value, cells: &mut Vec<Cell<'r>>) {
    match value {
        _ if path.len() > NAME_BYTES => {}
        Value::Object(inner) => {
            inner.iter().for_each(|(key, value)| add_cells(format!("{path}.{key}").into(), value, cells))
        }
        Value::Array(items) => items.iter().for_each(|item| add_cells(path.clone(), item, cells)),
        _ => cells.push(Cell { column: path, value: text_of(value), role: None }),
    }
}

struct Name {
    fits: Vec<Fit>,
    is_used: bool,
}

pub(crate) struct Fields<'s> {
    schema: &'s Schema<'s>,
    names: HashMap<String, Name>,
    path: String,
    first_line: Option<u64>,
}

impl<'s> Fields<'s> {
    pub fn new(schema: &'s Schema<'s>) -> Self {
        Fields { schema, names: HashMap::default(), path: String::new(), first_line: None }
    }

    pub fn take(&mut self, auditor: &mut Auditor, line: u64, record: &Record, each: EachRow<'_>) -> Result<()> {
        self.first_line.get_or_insert(line);
        let mut shared = Values::default();
        let mut list = None;
        self.path.clear();
        self.walk_object(record, &mut shared, &mut list);
        let mut cells = Vec::new();
        if self.schema.has_cells {
            record.iter().for_each(|(name, value)| add_cells(name.into(), value, &mut cells));
            let fills = |cell: &Cell<'_>, &&(role, rank): &&Fit| {
                shared[role].as_ref().is_some_and(|(best, value)| (*best, value) == (rank, &cell.value))
            };
            for cell in &mut cells {
                let fits = self.names.get(&*cell.column).map_or(&[][..], |name| &name.fits);
                cell.role = fits.iter().find(|fit| fills(cell, fit)).map(|&(role, _)| role);
            }
        }
        let mut pass_on = |values: &Values<'_>| {
            let columns = bits_of(values);
            let values = texts(values);
            let place = auditor.row(line);
            each(auditor, &Row { place, values, cells: &cells, columns })
        };
        let Some((path, items)) = list else { return pass_on(&shared) };
        items.iter().try_for_each(|item| {
            let mut values = shared.clone();
            self.path.clone_from(&path);
            if !item.is_object() && !self.schema.names_within(&path) {
                self.path.push_str(".doc");
            }
            self.walk(item, &mut values, &mut None);
            pass_on(&values)
        })
    }

    /// Calls `each` with the values of a record that is one row, whatever lists it has.
    pub fn with_values<T>(&mut self, record: &Record, each: impl FnOnce(&[&str; MOST_ROLES]) -> T) -> T {
        let mut values = Values::default();
        self.path.clear();
        self.walk_object(record, &mut values, &mut None);
        each(&texts(&values))
    }

    /// Refuses a file in which no record had a needed field, and records the others in the audit.
    pub fn finish(self, auditor: &mut Auditor) -> Result<()> {
        let Some(line) = self.first_line else { return Ok(()) };
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|(path, _)| *path);
        let best = |role: usize| {
            let fits = names.iter().flat_map(|(path, name)| name.fits.iter().map(move |fit| (*fit, *path)));
            fits.filter(|((fitted, _), _)| *fitted == role).min().map(|(_, path)| path)
        };
        let file = auditor.file();
        if let Some(role) = self.schema.missing(|role| best(role).is_some()) {
            let names: Vec<_> = names.iter().map(|(path, _)| path.as_str()).collect();
            return Err(self.schema.missing_error(&file.name, line, role, &names));
        }
        let roles = self.schema.roles.iter().enumerate();
        file.columns =
            roles.filter_map(|(index, role)| best(index).map(|path| (role.label(path), excerpt(path)))).collect();
        file.unused_columns = names.iter().filter(|(_, name)| !name.is_used).map(|(path, _)| excerpt(path)).collect();
        Ok(())
    }

    fn walk_object<'r>(
        &mut self,
        record: &'r Record,
        values: &mut Values<'r>,
        list: &mut Option<(String, &'r [Value])>,
    ) {
        let length = self.path.len();
        for (key, value) in record {
            if length > 0 {
                self.path.push('.');
            }
            self.path.push_str(&key[..key.floor_char_boundary(NAME_BYTES)]);
            self.walk(value, values, list);
            self.path.truncate(length);
        }
    }

    fn walk<'r>(&mut self, value: &'r Value, values: &mut Values<'r>, list: &mut Option<(String, &'r [Value])>) {
        match value {
            Value::Object(inner) => self.walk_object(inner, values, list),
            Value::Array(items) if self.is_result_list() => self.offer(items.len().to_string().into(), true, values),
            Value::Array(items) if items.is_empty() => {}
            Value::Array(items) if self.is_click_list() => *list = Some((self.path.clone(), items)),
            // Search engines return every stored field as a list.
            Value::Array(items) if items.len() == 1 && !items[0].is_object() => {
                self.offer(text_of(&items[0]), !items[0].is_array(), values)
            }
            _ => self.offer(text_of(value), !value.is_array(), values),
        }
    }

    fn is_click_list(&self) -> bool {
        self.schema.names_within(&self.path) || is_one_of(&fold(&self.path), CLICK_LISTS)
    }

    /// Whether it is a search's results, of which a log takes the number.
    fn is_result_list(&self) -> bool {
        is_one_of(&self.path, RESULT_LISTS) && self.schema.index_of("results").is_some() && !self.is_click_list()
    }

    fn offer<'r>(&mut self, text: Cow<'r, str>, is_used: bool, values: &mut Values<'r>) {
        let mut unkept;
        let name = match self.names.get_mut(&self.path) {
            Some(name) => name,
            None => {
                unkept = Name { fits: self.schema.fits(&self.path), is_used: false };
                let room = if unkept.fits.is_empty() { NAMES_KEPT } else { 2 * NAMES_KEPT };
                if self.names.len() < room && self.path.len() <= NAME_BYTES {
                    self.names.entry(self.path.clone()).or_insert(unkept)
                } else {
                    &mut unkept
                }
            }
        };
        for &(role, rank) in &name.fits {
            // An empty user id gives way to a client id, but an empty document means that nothing was clicked.
            let counts = !text.is_empty() || self.schema.roles[role].name == "doc";
            if counts && values[role].as_ref().is_none_or(|(best, _)| rank < *best) {
                values[role] = Some((rank, text.clone()));
            }
            name.is_used |= is_used;
        }
    }
}
