//! Rows of cells, as a text file or a sheet holds them: finds the header, and passes on the data below it.

use std::ops::Range;

use super::columns::Schema;
use super::{EachRow, MOST_ROLES, Row};
use crate::audit::Tally;
use crate::error::{Result, excerpt};
use crate::reason::Reason;
use crate::values::{is_one_of, trim};

/// Some rows, in one buffer.
#[derive(Clone, Default)]
pub(super) struct Grid {
    pub text: String,
    pub cells: Vec<Range<usize>>,
    pub rows: Vec<GridRow>,
}

#[derive(Clone)]
pub(super) struct GridRow {
    pub line: u64,
    pub cells: Range<usize>,
    pub has_bad_bytes: bool,
}

impl Grid {
    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.rows.clear();
    }

    pub fn push_cell(&mut self, cell: &str) {
        self.cells.push(self.text.len()..self.text.len() + cell.len());
        self.text.push_str(cell);
    }

    /// Makes a row of the cells added since the last one.
    pub fn end_row(&mut self, line: u64, has_bad_bytes: bool) {
        let cells = self.rows.last().map_or(0, |row| row.cells.end)..self.cells.len();
        self.rows.push(GridRow { line, cells, has_bad_bytes });
    }

    fn cell(&self, row: &GridRow, column: usize) -> &str {
        self.cells[row.cells.clone()].get(column).map_or("", |at| trim(&self.text[at.clone()]))
    }

    fn cells_of<'a>(&'a self, row: &GridRow) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cells[row.cells.clone()].iter().map(|at| trim(&self.text[at.clone()]))
    }

    fn filled<'a>(&'a self, row: &GridRow) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cells_of(row).filter(|cell| !cell.is_empty())
    }

    fn shown(&self, row: &GridRow) -> String {
        self.filled(row).take(20).collect::<Vec<_>>().join(", ")
    }
}

pub(super) struct Header {
    pub line: u64,
    pub names: Vec<String>,
    /// For each role, its column.
    pub columns: Vec<Option<usize>>,
}

impl Header {
    /// The row of `top` that is most like a header, if any has a cell.
    pub fn find(top: &Grid, schema: &Schema<'_>) -> Option<Header> {
        let mut widest = 0;
        let mut best: Option<Header> = None;
        for row in &top.rows {
            let width = top.filled(row).count();
            let mut columns = schema.assign(top.cells_of(row).take(2_000));
            // A lone known word under a row as wide is a value, such as the event "search".
            if columns.iter().flatten().count() == 1 && width <= widest {
                columns.fill(None);
            }
            widest = widest.max(width);
            let header = Header { line: row.line, names: top.cells_of(row).map(str::to_owned).collect(), columns };
            let is_data =
                best.as_ref().is_some_and(|best| best.merit(schema).0 && best.names.len() == header.names.len())
                    && top.filled(row).any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
            if width > 0 && !is_data && best.as_ref().is_none_or(|best| header.merit(schema) > best.merit(schema)) {
                best = Some(header);
            }
        }
        best
    }

    /// Whether it has every needed role; how many roles it has; and, failing any, how wide it is.
    pub fn merit(&self, schema: &Schema<'_>) -> (bool, usize, usize) {
        let roles = self.columns.iter().flatten().count();
        let width = self.names.iter().filter(|name| !name.is_empty()).count();
        (schema.missing(|role| self.columns[role].is_some()).is_none(), roles, if roles == 0 { width } else { 0 })
    }
}

/// Takes the rows of a table from its first, and passes on those that are data.
pub(super) struct Body<'e> {
    header: Header,
    /// A row that is a total if no other follows it.
    held: Option<Grid>,
    each: EachRow<'e>,
}

impl<'e> Body<'e> {
    /// Refuses a header that lacks a needed column, and records the others in the audit.
    pub fn new(header: Header, schema: &Schema<'_>, tally: &mut Tally, each: EachRow<'e>) -> Result<Self> {
        let file = tally.file();
        let names = header.names.iter().map(String::as_str).enumerate().filter(|(_, name)| !name.is_empty());
        if let Some(role) = schema.missing(|role| header.columns[role].is_some()) {
            let names: Vec<_> = names.map(|(_, name)| name).collect();
            return Err(schema.missing_error(&file.name, header.line, role, &names));
        }
        let filled = schema.roles.iter().zip(&header.columns);
        file.columns =
            filled.filter_map(|(role, column)| Some((role.name, excerpt(&header.names[(*column)?])))).collect();
        file.unused_columns = names
            .filter(|(column, _)| !header.columns.contains(&Some(*column)))
            .map(|(_, name)| excerpt(name))
            .collect();
        Ok(Body { header, held: None, each })
    }

    pub fn take(&mut self, grid: &Grid, tally: &mut Tally) -> Result<()> {
        for row in grid.rows.iter() {
            if row.line == self.header.line {
                continue;
            }
            let first = grid.filled(row).next().unwrap_or_default();
            if let Some(reason) = self.fault_of(grid, row, first) {
                tally.skip(row.line, reason, &grid.shown(row));
                continue;
            }
            if let Some(held) = self.held.take() {
                self.pass_on(&held, &held.rows[0], tally)?;
            }
            if is_total(first) && self.header.names.len() > 1 {
                let held = self.held.insert(Grid::default());
                grid.cells_of(row).for_each(|cell| held.push_cell(cell));
                held.end_row(row.line, false);
            } else {
                self.pass_on(grid, row, tally)?;
            }
        }
        Ok(())
    }

    pub fn finish(self, tally: &mut Tally) {
        if let Some(held) = self.held {
            tally.skip(held.rows[0].line, Reason::NotData, &held.shown(&held.rows[0]));
        }
    }

    fn fault_of(&self, grid: &Grid, row: &GridRow, first: &str) -> Option<Reason> {
        let names = &self.header.names;
        let is_comment = first.starts_with('#') && row.cells.len() == 1 && names.len() > 1;
        let is_header = || names.len() > 1 && names.iter().enumerate().all(|(at, name)| name == grid.cell(row, at));
        if first.is_empty() || row.line < self.header.line || is_comment || is_header() {
            Some(Reason::NotData)
        } else if row.has_bad_bytes {
            Some(Reason::BadBytes)
        } else if row.cells.len() > names.len() && grid.cells_of(row).skip(names.len()).any(|cell| !cell.is_empty()) {
            Some(Reason::ExtraCells)
        } else {
            None
        }
    }

    fn pass_on(&mut self, grid: &Grid, row: &GridRow, tally: &mut Tally) -> Result<()> {
        let mut values = [""; MOST_ROLES];
        for (value, column) in values.iter_mut().zip(&self.header.columns) {
            if let Some(column) = column {
                *value = grid.cell(row, *column);
            }
        }
        let place = tally.row(row.line);
        (self.each)(tally, &Row { place, values })
    }
}

/// In lower case it is more likely something that was searched for.
fn is_total(first_cell: &str) -> bool {
    first_cell.starts_with(['T', 'G', 'S'])
        && is_one_of(first_cell.trim_end_matches(':'), &["total", "totals", "grand total", "sum", "summe", "gesamt"])
}
