//! Results on standard output.

use std::io::{self, Write};

/// Writes `value` as one line of JSON.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Prints a job's result: as JSON, or as `write_text` does.
pub fn print<T: serde::Serialize>(
    result: &T,
    json: bool,
    write_text: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
) -> anyhow::Result<()> {
    let out = &mut io::stdout().lock();
    Ok(if json { write_json(out, result) } else { write_text(out, result) }?)
}
