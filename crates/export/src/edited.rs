//! A CSV file that people edit. It is only ever added to, so their rows, columns, notes and order stay as saved.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use session2vec_data::{Error, Result};
use session2vec_logs::TableShape;
use session2vec_store::WholeFile;

use crate::output::{check_output, failed};
use crate::spreadsheet::BOM;

pub(crate) struct EditedFile<'p> {
    path: &'p Path,
    next: WholeFile,
}

impl<'p> EditedFile<'p> {
    /// Takes for this run alone the `path` that `flag` gave, which is to be `what`.
    pub fn claim(path: &'p Path, flag: &str, what: &str) -> Result<Self> {
        if path == Path::new("-") {
            return Err(Error::WrongCall(format!("{flag} must be a file, since rows are added to it")));
        }
        let is_compressed =
            |start: &str| start.starts_with("\u{1f}\u{fffd}") || start.starts_with("(\u{fffd}/\u{fffd}");
        check_output(path, &format!("{what} in plain CSV"), |start| !is_compressed(start))?;
        Ok(EditedFile { path, next: WholeFile::create(path)? })
    }

    /// Adds `rows`, whose cells are in the order of `header`. With no `shape`, the file is begun anew.
    pub fn add<const N: usize>(
        self,
        shape: Option<&TableShape>,
        header: [&str; N],
        rows: &[[String; N]],
    ) -> Result<()> {
        if rows.is_empty() && self.path.metadata().is_ok_and(|old| old.len() > 0) {
            return Ok(());
        }
        let contents = match shape {
            Some(_) => fs::read(self.path).map_err(failed("read", self.path))?,
            None => format!("{BOM}{}\r\n", header.join(",")).into_bytes(),
        };
        let of_new = TableShape { separator: b',', columns: (0..N).map(Some).collect() };
        let write = || self.next.file().write_all(&appended(&contents, shape.unwrap_or(&of_new), rows)?);
        write().map_err(failed("write", self.path))?;
        self.next.commit()
    }
}

/// `contents` and then the `new` rows, with the file's own columns, separator, line ends and encoding.
fn appended<const N: usize>(contents: &[u8], shape: &TableShape, new: &[[String; N]]) -> io::Result<Vec<u8>> {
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
    let mut rows = csv::WriterBuilder::new().delimiter(shape.separator).terminator(terminator).from_writer(Vec::new());
    for cells in new {
        rows.write_record(shape.columns.iter().map(|column| column.map_or("", |column| &cells[column])))?;
    }
    let rows = rows.into_inner().map_err(|cause| cause.into_error())?;
    let last_end = if contents.ends_with(&encoded(line_end)) { "" } else { line_end };
    Ok([contents, &encoded(last_end), &encoded(&String::from_utf8_lossy(&rows))].concat())
}
