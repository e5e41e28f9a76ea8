//! Results for programs to read.

use std::io::{self, Write};

/// Writes `value` as one line of JSON.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
