//! Finds a table's header, and passes on the data below it.

use super::columns::Schema;
use super::grid::{Grid, GridRow};
use super::{EachRow, MOST_ROLES, Row, bits_of};
use crate::auditor::Auditor;
use crate::error::{Result, excerpt};
use crate::limits::HEADER_ROWS;
use crate::reason::Reason;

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
        for row in top.rows.iter().take(HEADER_ROWS) {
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

    /// Refuses a header that lacks a needed column, and records the others in the audit.
    pub fn accept(&self, schema: &Schema<'_>, auditor: &mut Auditor) -> Result<()> {
        let file = auditor.file();
        let names = self.names.iter().map(String::as_str).enumerate().filter(|(_, name)| !name.is_empty());
        if let Some(role) = schema.missing(|role| self.columns[role].is_some()) {
            let names: Vec<_> = names.map(|(_, name)| name).collect();
            return Err(schema.missing_error(&file.name, self.line, role, &names));
        }
        let filled = schema.roles.iter().zip(&self.columns);
        file.columns =
            filled.filter_map(|(role, column)| Some((role.name, excerpt(&self.names[(*column)?])))).collect();
        file.unused_columns =
            names.filter(|(column, _)| !self.columns.contains(&Some(*column))).map(|(_, name)| excerpt(name)).collect();
        Ok(())
    }

    /// Counts the rows of `grid`, and passes on those that are data.
    pub fn pass_on(&self, grid: &Grid, auditor: &mut Auditor, each: EachRow<'_>) -> Result<()> {
        let columns = bits_of(&self.columns);
        let total = grid.total_line().filter(|_| self.names.len() > 1);
        for row in grid.rows.iter().filter(|row| row.line != self.line) {
            if let Some(reason) = self.fault_of(grid, row).or((Some(row.line) == total).then_some(Reason::NotData)) {
                auditor.skip(row.line, reason, &grid.shown(row));
                continue;
            }
            let mut values = [""; MOST_ROLES];
            for (value, column) in values.iter_mut().zip(&self.columns) {
                if let Some(column) = column {
                    *value = grid.cell(row, *column);
                }
            }
            let place = auditor.row(row.line);
            each(auditor, &Row { place, values, columns })?;
        }
        Ok(())
    }

    fn fault_of(&self, grid: &Grid, row: &GridRow) -> Option<Reason> {
        let names = &self.names;
        let first = grid.filled(row).next().unwrap_or_default();
        let is_comment =
            (first.starts_with('#') || first.starts_with("```")) && row.cells.len() == 1 && names.len() > 1;
        let is_header = || names.len() > 1 && names.iter().enumerate().all(|(at, name)| name == grid.cell(row, at));
        if first.is_empty() || row.line < self.line || is_comment || is_header() {
            Some(Reason::NotData)
        } else if row.has_bad_bytes {
            Some(Reason::BadBytes)
        } else if row.cells.len() > names.len() && grid.cells_of(row).skip(names.len()).any(|cell| !cell.is_empty()) {
            Some(Reason::ExtraCells)
        } else {
            None
        }
    }
}
