//! Tables for people to read.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str, style};
use session2vec_data::printable;

/// Rows under a header, in aligned columns. Columns of numbers align right, and empty ones are left out.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        Table { rows: vec![header.into_iter().map(String::from).collect()] }
    }

    /// Adds a row with a cell for each column. Control characters are shown, not obeyed.
    pub fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().map(|cell| printable(&cell).into_owned()).collect());
    }

    /// Writes the header and the rows.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let layout = |column: usize| {
            let cells = || self.rows[1..].iter().map(|row| &row[column]).filter(|cell| !cell.is_empty());
            let is_numeric = cells().all(|cell| {
                cell.split(' ').next().is_some_and(|number| number.replace(',', "").parse::<f64>().is_ok())
                    && !cell.contains(char::is_alphabetic)
            });
            let width = cells().map(|cell| measure_text_width(cell)).max()?.max(self.rows[0][column].len());
            Some((column, width, if is_numeric { Alignment::Right } else { Alignment::Left }))
        };
        let columns: Vec<_> = (0..self.rows[0].len()).filter_map(layout).collect();
        for (number, row) in self.rows.iter().enumerate() {
            let cells: Vec<_> =
                columns.iter().map(|&(at, width, align)| pad_str(&row[at], width, align, None)).collect();
            let line = cells.join("  ");
            writeln!(out, "{}", if number == 0 { style(line.trim_end()).bold() } else { style(line.trim_end()) })?;
        }
        Ok(())
    }
}

/// A score to three decimals, or an empty cell.
pub fn figure(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.3}")).unwrap_or_default()
}
