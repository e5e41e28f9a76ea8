//! CSV, TSV and their kin. The separator is the one under which the header makes most sense.

use std::sync::{Mutex, PoisonError};

use super::columns::Schema;
use super::csv::{Dialect, NO_SEPARATOR, RowReader};
use super::grid::Grid;
use super::header::Header;
use super::shape::TableShape;
use super::{EachRow, Row, too_wide};
use crate::auditor::Auditor;
use crate::error::{Error, Result};
use crate::input::Text;
use crate::limits::{COLUMNS, HEADER_ROWS};
use crate::options::Format;
use crate::pipeline::joined;

const SEPARATORS: [(u8, &str); 4] =
    [(b',', "CSV"), (b'\t', "TSV"), (b';', "CSV with semicolons"), (b'|', "CSV with vertical bars")];

/// A separator, and the header that was found with it.
pub(crate) struct Layout {
    dialect: Dialect,
    header: Header,
    format: &'static str,
}

/// The rows that are yet to be read.
struct Rows {
    text: Text,
    reader: RowReader,
    /// In a report from Google Analytics, which may hold several tables: whether the rows are another table's.
    is_in_other_table: Option<bool>,
}

impl Layout {
    /// `None` if the text has no cell at all.
    pub fn find(text: &mut Text, schema: &Schema<'_>, format: Option<Format>) -> Result<Option<Layout>> {
        text.line_from(0)?;
        text.head()?;
        let mut best: Option<Layout> = None;
        for (separator, name) in SEPARATORS {
            let is_absent = best.is_some() && !text.window().as_bytes().contains(&separator);
            if is_absent || format == Some(Format::Tsv) && separator != b'\t' {
                continue;
            }
            let mut head = Text::of(&text.name, text.window());
            let mut top = Grid::default();
            let mut reader = RowReader::new(Dialect { separator, width: None, query_column: None });
            while top.rows.len() < HEADER_ROWS && reader.next_row(&mut head, &mut top)? {}
            let Some(header) = Header::find(&top, schema) else { continue };
            let merit = |header: &Header| (header.merit(schema), header.names.len());
            if best.as_ref().is_none_or(|best| merit(&header) > merit(&best.header)) {
                let width = header.names.len();
                let separator = if width == 1 { NO_SEPARATOR } else { separator };
                let query_column = schema.index_of("query").and_then(|role| header.columns[role]);
                best = Some(Layout {
                    dialect: Dialect { separator, width: Some(width), query_column },
                    header,
                    format: name,
                });
            }
        }
        Ok(best)
    }

    /// Whether the header is one beyond doubt, and not a row with a known word in it.
    pub fn is_certain(&self, schema: &Schema<'_>) -> bool {
        matches!(self.header.merit(schema), (true, 2.., _))
    }

    /// The name of the column that fills `role`.
    pub fn column(&self, schema: &Schema<'_>, role: &str) -> Option<&str> {
        Some(&self.header.names[self.header.columns[schema.index_of(role)?]?])
    }

    /// The separator, and the role of each column.
    pub fn shape(&self) -> TableShape {
        let role_of = |column| self.header.columns.iter().position(|&filled| filled == Some(column));
        TableShape { separator: self.dialect.separator, columns: (0..self.header.names.len()).map(role_of).collect() }
    }

    /// Passes on the rows in their order.
    pub fn read(self, text: Text, schema: &Schema<'_>, auditor: &mut Auditor, each: EachRow<'_>) -> Result<()> {
        let mut grid = Grid::default();
        self.accept(schema, auditor)?;
        let mut rows = self.rows(text);
        while self.fill(&mut rows, &mut grid)? {
            self.header.pass_on(&grid, auditor, each)?;
        }
        Ok(())
    }

    /// Shares the rows out among `workers`, each on its own thread.
    pub fn read_in_parallel<W: Send>(
        self,
        text: Text,
        schema: &Schema<'_>,
        auditor: &mut Auditor,
        workers: &mut [W],
        each: impl Fn(&mut W, &mut Auditor, &Row<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        self.accept(schema, auditor)?;
        // It is taken away at the first error, which stops the other workers.
        let source = Mutex::new(Some(self.rows(text)));
        let lock = || source.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |worker: &mut W| {
            let mut share = auditor.share();
            let mut grid = Grid::default();
            while lock().as_mut().map_or(Ok(false), |rows| self.fill(rows, &mut grid))? {
                self.header.pass_on(&grid, &mut share, &mut |share, row| each(worker, share, row))?;
            }
            Ok(share)
        };
        let work = |worker: &mut W| work(worker).inspect_err(|_| *lock() = None);
        let shares = std::thread::scope(|scope| {
            let threads: Vec<_> = workers.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
            threads.into_iter().map(joined).collect::<Result<Vec<_>>>()
        })?;
        auditor.absorb(shares);
        Ok(())
    }

    fn accept(&self, schema: &Schema<'_>, auditor: &mut Auditor) -> Result<()> {
        auditor.file().format = self.format.to_owned();
        self.header.accept(schema, auditor)
    }

    fn rows(&self, text: Text) -> Rows {
        let is_report =
            text.window().split(['\n', '\r']).take(4).any(|line| line.trim_start_matches('"').starts_with("# ---"));
        Rows { text, reader: RowReader::new(self.dialect), is_in_other_table: is_report.then_some(false) }
    }

    /// Replaces `grid` with the next rows; false if there are none.
    fn fill(&self, rows: &mut Rows, grid: &mut Grid) -> Result<bool> {
        grid.clear();
        while !grid.is_full() && rows.reader.next_row(&mut rows.text, grid)? {
            let last = grid.rows.len() - 1;
            let row = &grid.rows[last];
            if row.cells.len() > COLUMNS {
                return Err(Error::at_line(&rows.text.name, row.line, too_wide()));
            }
            let Some(is_other) = &mut rows.is_in_other_table else { continue };
            let first = grid.cell(row, 0);
            let is_comment = first == "#" || first.starts_with("# ") && grid.filled(row).count() == 1;
            let is_header = row.line == self.header.line || self.header.is_repeated_by(grid, row);
            *is_other = (*is_other || is_comment) && !is_header;
            // The row of totals has no term, and says what it is in a cell past the last column.
            let is_totals = first.is_empty() && !grid.cell(row, self.header.names.len()).is_empty();
            grid.rows[last].is_aside = *is_other || is_totals;
        }
        Ok(!grid.rows.is_empty())
    }
}
