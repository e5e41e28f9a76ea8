//! What a file's folders say of it in a data lake.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode_str;

use super::name_of;
use crate::error::{Error, Result};

/// The columns and values of a Hive partition, as in `date=2026-03-04/event=click/part-0.parquet`.
pub(crate) fn partition_of(file: &Path) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = file.ancestors().skip(1).map_while(|folder| folder.file_name()?.to_str()?.split_once('='));
    let column =
        |(name, value)| (decoded(name), decoded(if value == "__HIVE_DEFAULT_PARTITION__" { "" } else { value }));
    folders.map(column).collect()
}

/// Refuses a folder or Parquet file in a table that keeps its deleted rows' files, which only its own log tells apart.
pub(super) fn refuse_table_around(path: &Path) -> Result<()> {
    if !path.is_dir() && path.extension() != Some(OsStr::new("parquet")) {
        return Ok(());
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let Some((folder, kind)) = path.ancestors().find_map(|folder| Some((folder, table_kind(folder)?))) else {
        return Ok(());
    };
    let problem = format!(
        "this is {kind} table, whose folder also holds rows that were deleted or replaced. \
         Write its current version to another folder as plain Parquet, and give that"
    );
    Err(Error::in_file(&name_of(folder), problem))
}

fn table_kind(folder: &Path) -> Option<&'static str> {
    let is_iceberg_metadata = |name: &OsStr| name.to_string_lossy().contains(".metadata.json");
    if folder.join("_delta_log").is_dir() {
        Some("a Delta")
    } else if folder.join(".hoodie").is_dir() {
        Some("a Hudi")
    } else {
        let mut metadata = folder.join("metadata").read_dir().ok()?.flatten();
        metadata.any(|entry| is_iceberg_metadata(&entry.file_name())).then_some("an Iceberg")
    }
}
