//! Splits delimited text into cells.
//!
//! Logs mix RFC 4180 quoting with none at all, where a query may start with a quote that never closes. A
//! quote therefore counts only if it closes properly, and is text otherwise; a parser that cannot back out
//! would swallow the rows after it.

use std::ops::Range;

use super::grid::Grid;
use crate::error::Result;
use crate::input::Text;
use crate::limits::{CELL_LINES, LINE_BYTES};

/// The separator of a table with one column; UTF-8 never holds this byte.
pub(super) const NO_SEPARATOR: u8 = 0xff;

#[derive(Clone, Copy)]
pub(super) struct Splitter {
    pub separator: u8,
    /// The header's number of cells, once it is known.
    width: Option<usize>,
    /// What may stand before a quote inside a cell, likeliest first. Spark and MySQL write `\"` for `""`.
    escapes: [u8; 2],
}

enum Quoted {
    /// The cell was added, and ends at this offset.
    Closed(usize),
    Open,
    Broken,
}

impl Splitter {
    pub fn new(separator: u8, width: Option<usize>) -> Splitter {
        Splitter { separator, width, escapes: *b"\"\\" }
    }

    /// Moves the next row from `text` to `grid`; false at the end of the file.
    pub fn next_row(self, text: &mut Text, grid: &mut Grid) -> Result<bool> {
        let Some(first) = text.line_from(0)? else { return Ok(false) };
        let line = &text.window()[..first.end];
        let mut next = first.next;
        let mut lines = 1;
        if memchr::memchr(b'"', line.as_bytes()).is_none() {
            let base = grid.text.len();
            grid.text.push_str(line);
            let mut start = base;
            for at in memchr::memchr_iter(self.separator, line.as_bytes()) {
                grid.cells.push(start..base + at);
                start = base + at + 1;
            }
            grid.cells.push(start..grid.text.len());
        } else {
            let before = grid.cells.len();
            let mut outcome = self.split(line, grid);
            if self.is_too_wide(&grid.cells[before..]) {
                // A `\"` before a separator has passed for the end of its cell.
                grid.cells.truncate(before);
                outcome = Splitter { escapes: *b"\\\"", ..self }.split(line, grid);
            }
            if outcome.has_open_quote {
                let alone = grid.cells.len() - before;
                if let Some((end, after, count)) = self.rest_of_row(text, first.next, alone)? {
                    grid.cells.truncate(before);
                    self.split(&text.window()[..end], grid);
                    next = after;
                    lines = count;
                }
            }
        }
        grid.end_row(text.line, text.has_bad_bytes(&text.window()[..next]));
        text.advance(next, lines);
        Ok(true)
    }

    /// Where a row with a line break inside quotes ends, where the next starts, and how many lines it has.
    fn rest_of_row(self, text: &mut Text, mut from: usize, cells_alone: usize) -> Result<Option<(usize, usize, u64)>> {
        let mut trial = Grid::default();
        let most_lines = if self.width == Some(1) { 2 } else { CELL_LINES as u64 };
        for lines in 2..=most_lines {
            let Some(line) = text.line_from(from)?.filter(|line| line.end <= LINE_BYTES) else { break };
            let added = &text.window()[from..line.end];
            if lines == 2 && self.width == Some(cells_alone) && cells_alone > 1 {
                // Two whole rows in a row are no cell with a line break.
                self.split(added, &mut trial);
                if trial.cells.len() == cells_alone {
                    break;
                }
            }
            from = line.next;
            if added.replace("\"\"", "").contains('"') {
                trial.clear();
                let outcome = self.split(&text.window()[..line.end], &mut trial);
                if outcome.has_broken_quote || !outcome.has_open_quote && self.is_too_wide(&trial.cells) {
                    break;
                } else if !outcome.has_open_quote {
                    return Ok(Some((line.end, line.next, lines)));
                } else if outcome.closed_cells >= self.width.unwrap_or(8) {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn is_too_wide(self, cells: &[Range<usize>]) -> bool {
        self.width.is_some_and(|width| cells.iter().skip(width).any(|cell| !cell.is_empty()))
    }

    fn split(self, row: &str, grid: &mut Grid) -> Outcome {
        let mut outcome = Outcome::default();
        let mut rest = row;
        loop {
            let quoted = rest.trim_start_matches(' ').strip_prefix('"').filter(|_| !outcome.has_open_quote);
            let end = match quoted.map(|inside| (inside, self.quoted(inside, grid))) {
                Some((inside, Quoted::Closed(end))) => {
                    outcome.closed_cells += 1;
                    rest.len() - inside.len() + end
                }
                other => {
                    outcome.has_open_quote |= matches!(other, Some((_, Quoted::Open)));
                    outcome.has_broken_quote |= matches!(other, Some((_, Quoted::Broken)));
                    let end = memchr::memchr(self.separator, rest.as_bytes()).unwrap_or(rest.len());
                    grid.push_cell(&rest[..end]);
                    end
                }
            };
            match rest.get(end + 1..) {
                Some(after) => rest = after,
                None => return outcome,
            }
        }
    }

    /// Reads the cell whose opening quote came before `inside`.
    fn quoted(self, inside: &str, grid: &mut Grid) -> Quoted {
        let likeliest = self.quoted_with(self.escapes[0], inside, grid);
        if matches!(likeliest, Quoted::Closed(_)) {
            return likeliest;
        }
        match self.quoted_with(self.escapes[1], inside, grid) {
            closed @ Quoted::Closed(_) => closed,
            _ => likeliest,
        }
    }

    fn quoted_with(self, escape: u8, inside: &str, grid: &mut Grid) -> Quoted {
        let bytes = inside.as_bytes();
        let start = grid.text.len();
        let mut copied = 0;
        let mut from = 0;
        let outcome = loop {
            let Some(at) = memchr::memchr2(b'"', escape, &bytes[from..]).map(|at| from + at) else {
                break Quoted::Open;
            };
            if bytes[at] == escape && bytes.get(at + 1).is_some_and(|next| [b'"', escape].contains(next)) {
                grid.text.push_str(&inside[copied..at]);
                copied = at + 1;
                from = at + 2;
            } else if bytes[at] != b'"' {
                from = at + 1;
            } else {
                let end = inside.len() - inside[at + 1..].trim_start_matches(' ').len();
                if bytes.get(end).is_some_and(|next| *next != self.separator) {
                    break Quoted::Broken;
                }
                grid.text.push_str(&inside[copied..at]);
                grid.cells.push(start..grid.text.len());
                return Quoted::Closed(end);
            }
        };
        grid.text.truncate(start);
        outcome
    }
}

#[derive(Default)]
struct Outcome {
    has_open_quote: bool,
    has_broken_quote: bool,
    closed_cells: usize,
}
