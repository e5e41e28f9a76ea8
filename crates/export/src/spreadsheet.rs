//! Cells that a spreadsheet shows as they are, and never runs.

use std::path::Path;

use session2vec_data::Result;

use crate::output::write_file;

/// Without it, Excel does not read a CSV file as UTF-8.
pub(crate) const BOM: &str = "\u{feff}";
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// One cell of a table for people.
#[derive(Clone, Debug)]
pub enum Cell {
    /// Text, which may be a user's.
    Text(String),
    /// A number or a date of our own, or nothing.
    Figure(String),
}

/// Writes `rows` under `header` as CSV.
pub fn write_spreadsheet<const N: usize>(path: &Path, header: [&str; N], rows: &[[Cell; N]]) -> Result<()> {
    let written = |cell: &Cell| match cell {
        Cell::Text(text) if !text.is_empty() => as_text(&on_one_line(text)),
        Cell::Text(text) | Cell::Figure(text) => text.clone(),
    };
    write_file(path, |out| {
        std::io::Write::write_all(out, BOM.as_bytes())?;
        let mut table = csv::Writer::from_writer(out);
        table.write_record(header)?;
        rows.iter().try_for_each(|row| table.write_record(row.iter().map(written)))?;
        table.flush()
    })
}

/// `text` behind an apostrophe, if a spreadsheet might take it for a formula, a number, a date or a truth value.
pub(crate) fn as_text(text: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_date = MONTHS.iter().any(|month| text.starts_with(month)) && text.contains(|c: char| c.is_ascii_digit());
    // A spreadsheet that splits at semicolons starts a cell after each one.
    let text = text.replace(';', " ");
    let is_worded = text.starts_with(|first: char| first.is_alphabetic() || first == '“');
    let is_safe = is_worded && !is_date && !matches!(text.as_str(), "true" | "false");
    if is_safe { text } else { format!("'{text}") }
}

pub(crate) fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `text`, with an apostrophe wherever a spreadsheet might start a formula. One that splits at semicolons starts a cell
/// after each. Numbers stay as they are, since they are the ids that other programs look for.
pub(crate) fn without_formulas(text: &str) -> String {
    let text = on_one_line(text);
    let as_text = |cell: &str| {
        let is_formula = cell.trim_start_matches([' ', '"']).starts_with(FORMULA_STARTS);
        if is_formula { format!("'{cell}") } else { cell.into() }
    };
    text.split(';').map(as_text).collect::<Vec<_>>().join(";")
}
