//! New rows for the review file, which a spreadsheet shows and saves as they are.

use std::io;

use session2vec_logs::{REVIEW_COLUMNS, ReviewTable};
use session2vec_search::Synonym;

/// `contents` and then a row for each of `new`, with the file's own columns, separator, line ends and encoding.
pub(super) fn appended(contents: &[u8], table: &ReviewTable, new: &[&Synonym]) -> io::Result<Vec<u8>> {
    let encoded = |text: &str| -> Vec<u8> {
        match contents {
            [0xff, 0xfe, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xfe, 0xff, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let is_used = |end: &&str| {
        let end = encoded(end);
        contents.windows(end.len()).any(|bytes| bytes == end)
    };
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(is_used).unwrap_or("\n");
    let terminator = if let &[byte] = line_end.as_bytes() { csv::Terminator::Any(byte) } else { csv::Terminator::CRLF };
    let mut rows = csv::WriterBuilder::new().delimiter(table.separator).terminator(terminator).from_writer(Vec::new());
    for synonym in new {
        let cells = cells(synonym);
        rows.write_record(table.columns.iter().map(|column| column.map_or("", |column| &cells[column])))?;
    }
    let rows = rows.into_inner().map_err(|cause| cause.into_error())?;
    let last_end = if contents.ends_with(&encoded(line_end)) { "" } else { line_end };
    Ok([contents, &encoded(last_end), &encoded(&String::from_utf8_lossy(&rows))].concat())
}

/// In the order of [`REVIEW_COLUMNS`].
fn cells(synonym: &Synonym) -> [String; REVIEW_COLUMNS.len()] {
    [
        String::new(),
        as_text(&synonym.from),
        as_text(&synonym.to),
        synonym.relation.to_string(),
        synonym.clicks.to_string(),
        synonym.overlap.map(|overlap| format!("{:.0}%", 100.0 * overlap)).unwrap_or_default(),
        synonym.rewrites.to_string(),
        as_text(&synonym.example.join(" / ")),
        String::new(),
    ]
}

/// `text` behind an apostrophe, if a spreadsheet might take it for a formula, a number, a date or a truth value.
fn as_text(text: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_date = MONTHS.iter().any(|month| text.starts_with(month)) && text.contains(|c: char| c.is_ascii_digit());
    // A spreadsheet that splits at semicolons starts a cell after each one.
    let text = text.replace(';', " ");
    let is_safe = text.starts_with(char::is_alphabetic) && !is_date && !matches!(text.as_str(), "true" | "false");
    if is_safe { text } else { format!("'{text}") }
}
