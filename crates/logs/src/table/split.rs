//! Cuts delimited text into rows. Quoted cells are read by `csv_core`, as RFC 4180 has them.
//!
//! Many logs are written with no quoting at all, and a query may start with a quote that never closes. The library
//! finds a parse for anything, so here a quote counts only if it closes as the RFC says, and is text otherwise.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::grid::Grid;
use crate::error::Result;
use crate::input::{LineEnd, Text, count_lines};
use crate::limits::LINE_BYTES;

/// The separator of a table with one column; UTF-8 never holds this byte.
pub(super) const NO_SEPARATOR: u8 = 0xff;

/// What is known of a table's rows.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
    /// The header's number of cells.
    pub width: Option<usize>,
    pub query_column: Option<usize>,
}

/// How a quote is written inside a quoted cell.
#[derive(Clone, Copy, PartialEq)]
enum Escape {
    Doubled,
    /// As Spark, MySQL and PHP write it.
    Backslash,
}

pub(super) struct Splitter {
    dialect: Dialect,
    /// One for each [`Escape`].
    readers: [Reader; 2],
    cell: Vec<u8>,
    buffer: Vec<u8>,
}

/// One way to read a row.
struct Attempt {
    end: LineEnd,
    /// Whether every quote that opened a cell closed it, and the cells fit the header.
    is_clean: bool,
}

impl Splitter {
    pub fn new(dialect: Dialect) -> Splitter {
        let reader = |escape| ReaderBuilder::new().delimiter(dialect.separator).escape(escape).build();
        Splitter { dialect, readers: [None, Some(b'\\')].map(reader), cell: Vec::new(), buffer: vec![0; 8 << 10] }
    }

    /// Moves the next row from `text` to `grid`; false at the end of the file.
    pub fn next_row(&mut self, text: &mut Text, grid: &mut Grid) -> Result<bool> {
        let Some(first) = text.line_from(0)? else { return Ok(false) };
        let line = &text.window()[..first.end];
        let mut last = first;
        if memchr::memchr(b'"', line.as_bytes()).is_none() {
            grid.push_separated(line, self.dialect.separator);
        } else {
            last = self.quoted_row(text, first, grid)?;
        }
        let row = &text.window()[..last.next];
        grid.end_row(text.line, text.has_bad_bytes(row));
        let lines = if last.next == first.next { 1 } else { count_lines(row) };
        text.advance(last.next, lines);
        Ok(true)
    }

    fn quoted_row(&mut self, text: &mut Text, first: LineEnd, grid: &mut Grid) -> Result<LineEnd> {
        let before = grid.cells.len();
        for escape in [Escape::Doubled, Escape::Backslash] {
            let Attempt { end, is_clean } = self.attempt(text, first, escape, true, grid)?;
            let row = &text.window()[..end.end];
            let spans_lines = end.next > first.next;
            let is_plausible = escape == Escape::Doubled || row.contains("\\\"");
            if is_clean && is_plausible && !(spans_lines && self.swallows_rows(row, grid, before)) {
                return Ok(end);
            }
            grid.truncate(before);
        }
        Ok(self.attempt(text, first, Escape::Doubled, false, grid)?.end)
    }

    /// Adds the cells of the row that starts with `line`. Unless it `may_span` lines, it is that line whatever it holds.
    fn attempt(
        &mut self,
        text: &mut Text,
        mut line: LineEnd,
        escape: Escape,
        may_span: bool,
        grid: &mut Grid,
    ) -> Result<Attempt> {
        let mut is_clean = true;
        let mut start = 0;
        for column in 0.. {
            let rest = &text.window()[start..line.end];
            let opening = line.end - rest.trim_start_matches(' ').len();
            let is_quoted = text.window()[opening..line.end].starts_with('"');
            let closed = if is_quoted { self.quoted_cell(text, opening, line, escape, may_span)? } else { None };
            let end = match closed {
                Some((end, last_line)) => {
                    line = last_line;
                    grid.push_cell(&String::from_utf8_lossy(&self.cell));
                    end
                }
                None => {
                    is_clean &= !is_quoted;
                    let rest = &text.window()[start..line.end];
                    let length = memchr::memchr(self.dialect.separator, rest.as_bytes()).unwrap_or(rest.len());
                    grid.push_cell(&rest[..length]);
                    start + length
                }
            };
            let is_extra = self.dialect.width.is_some_and(|width| column >= width);
            is_clean &= !is_extra || grid.cells.last().is_some_and(|cell| cell.is_empty());
            if end == line.end || may_span && !is_clean {
                break;
            }
            start = end + 1;
        }
        Ok(Attempt { end: line, is_clean })
    }

    /// Reads into `self.cell` the cell that opens at `start`. If it is well formed, says where it ends and on which line.
    fn quoted_cell(
        &mut self,
        text: &mut Text,
        start: usize,
        mut line: LineEnd,
        escape: Escape,
        may_span: bool,
    ) -> Result<Option<(usize, LineEnd)>> {
        let reader = &mut self.readers[escape as usize];
        reader.reset();
        self.cell.clear();
        let mut at = start;
        let end = loop {
            let (result, read, written) = reader.read_field(&text.window().as_bytes()[at..line.next], &mut self.buffer);
            self.cell.extend_from_slice(&self.buffer[..written]);
            at += read;
            match result {
                ReadFieldResult::Field { .. } if read > 0 => break at - 1,
                ReadFieldResult::OutputFull if at < line.next => {}
                // The last line of a file may have no line break.
                _ if line.end == line.next => break at,
                _ if !may_span => return Ok(None),
                _ => match text.line_from(at)? {
                    Some(next) if next.end <= LINE_BYTES => line = next,
                    _ => return Ok(None),
                },
            }
        };
        let written = &text.window()[start..end];
        let quoted = written.trim_end_matches(' ');
        self.cell.truncate(self.cell.len().saturating_sub(written.len() - quoted.len()));
        // After a quote that closes too early, the library copies the rest as it stands.
        let is_well_formed = quoted[1..].strip_suffix('"').is_some_and(|inside| match escape {
            Escape::Doubled => inside.len() == self.cell.len() + memchr::memchr_iter(b'"', &self.cell).count(),
            Escape::Backslash => inside.ends_with('"') == self.cell.ends_with(b"\""),
        });
        Ok((is_well_formed && end <= line.end).then_some((end, line)))
    }

    /// Whether a row of several lines is rather several rows, from one stray quote to another: `"hat` … `tv 32"`.
    fn swallows_rows(&self, row: &str, grid: &Grid, first_cell: usize) -> bool {
        let Dialect { separator, width: Some(width), query_column } = self.dialect else { return false };
        let separators = |text: &str| memchr::memchr_iter(separator, text.as_bytes()).count();
        let query = query_column.and_then(|column| grid.cells.get(first_cell + column));
        let query = query.map_or("", |at| &grid.text[at.clone()]);
        let mut lines = row.split(['\n', '\r']).filter(|line| !line.is_empty());
        match width {
            1 => count_lines(row) > 1,
            _ if count_lines(query) > 0 && separators(query) + 1 >= width => true,
            _ => separator == b'\t' && lines.all(|line| separators(line) + 1 == width),
        }
    }
}
