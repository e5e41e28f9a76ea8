//! Parquet rows as JSON values, so that flat and nested files go the way that JSON does.

mod deltas;
mod footer;
mod lists;
mod pages;
mod rows;
mod thrift;
mod types;
mod values;

use std::fs::File;

use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::reader::TreeBuilder;
use serde_json::Value;

use self::deltas::longest_prefix;
use self::lists::longest_list;
use self::pages::group_bytes;
use self::rows::{Rows, advance};
use self::types::{Meanings, meanings, without_intervals};
use super::guard::guarded;
use super::over_memory;
use super::records::{Batches, Parsed};
use crate::error::{Error, Result, excerpt};
use crate::limits::{LIST_VALUES, PARQUET_DEPTH, RECORD_BYTES};

/// Rows are decoded together up to this many, or to about this much memory.
const BATCH_ROWS: u64 = 256;
const BATCH_BYTES: u64 = 1 << 20;
/// A decoded value and its levels, in lists that grow by doubling.
const DECODED_BYTES: u64 = 72;

pub(super) fn read(file: File, name: &str, memory: u64, batches: &mut Batches<'_>) -> Result<()> {
    let source = Source { file, name, memory };
    let footer = source.guarded(|| footer::measure(&source.file))?;
    if footer.depth > PARQUET_DEPTH {
        let problem = format!("it is nested deeper than the limit of {PARQUET_DEPTH} levels. Leave out that column");
        return Err(Error::in_file(name, problem));
    }
    source.fit("the Parquet file's footer", footer.bytes, "Split it into several files")?;
    let (reader, meanings) = source.guarded(|| open(&source.file))?;
    let groups = (0..reader.num_row_groups()).map(|group| source.guarded(|| reader.get_row_group(group)));
    let plans = groups.clone().map(|group| source.plan(&*group?, footer.bytes)).collect::<Result<Vec<_>>>()?;
    let mut line = 0;
    for (group, Plan { bytes, batch_rows }) in groups.zip(plans) {
        let group = group?;
        let tree = TreeBuilder::new().with_batch_size(batch_rows);
        let mut columns = source.guarded(|| tree.build(group.metadata().schema_descr_ptr(), &*group))?;
        source.guarded(|| advance(&mut columns))?;
        let mut rows = Rows::new(&meanings, memory - bytes);
        for _ in (0..group.metadata().num_rows()).take_while(|_| group.num_columns() > 0) {
            line += 1;
            let mut row: Value = batches.spare();
            let read = source.guarded(|| rows.read(&mut columns, &mut row));
            let remedy = "Leave out its largest columns";
            if rows.text_bytes > RECORD_BYTES {
                let problem = format!("the row is over the limit of {} MiB. {remedy}", RECORD_BYTES >> 20);
                return Err(Error::at_line(name, line, problem));
            } else if bytes + rows.bytes > memory {
                return Err(Error::at_line(name, line, over_memory("the row", bytes + rows.bytes, memory, remedy)));
            }
            read?;
            batches.add(Parsed { line, bytes: rows.bytes, value: Ok(row) })?;
        }
    }
    Ok(())
}

struct Source<'a> {
    file: File,
    name: &'a str,
    memory: u64,
}

/// How a row group is read.
struct Plan {
    /// The memory that it takes, besides the row that is being put together.
    bytes: u64,
    batch_rows: usize,
}

impl Source<'_> {
    /// Refuses a row group that is past a limit, before the library holds it.
    fn plan(&self, group: &dyn RowGroupReader, footer: u64) -> Result<Plan> {
        let pages = self.guarded(|| group_bytes(&self.file, group.metadata(), self.memory - footer))?;
        let mut bytes = footer + pages.held;
        self.fit("the Parquet file's pages", bytes, "Export it with fewer columns or smaller row groups")?;
        let mut row_bytes: u64 = 1;
        for (column, stored) in pages.columns.into_iter().enumerate() {
            let values = self.guarded(|| longest_list(group, column))?;
            if values > LIST_VALUES {
                let column = excerpt(&group.metadata().column(column).column_path().parts()[0]);
                let problem =
                    format!("a list in \"{column}\" is over the limit of {LIST_VALUES} values. Leave that column out");
                return Err(Error::in_file(self.name, problem));
            }
            let prefix = if stored.has_delta_texts { self.guarded(|| longest_prefix(group, column))? } else { 0 };
            bytes = bytes.saturating_add(values * (DECODED_BYTES + prefix));
            row_bytes = row_bytes.saturating_add(values * (DECODED_BYTES + prefix + stored.bytes));
        }
        self.fit("the Parquet file's longest lists", bytes, "Leave out their columns")?;
        Ok(Plan { bytes, batch_rows: (BATCH_BYTES / row_bytes).clamp(1, BATCH_ROWS) as usize })
    }

    fn fit(&self, what: &str, needed: u64, remedy: &str) -> Result<()> {
        if needed > self.memory {
            return Err(Error::in_file(self.name, over_memory(what, needed, self.memory, remedy)));
        }
        Ok(())
    }

    fn guarded<T, E: std::fmt::Display>(&self, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
        guarded(read).map_err(|cause| {
            let problem = format!("the Parquet file is truncated or cannot be read ({cause}). Export it again");
            Error::in_file(self.name, problem)
        })
    }
}

fn open(file: &File) -> parquet::errors::Result<(SerializedFileReader<File>, Meanings)> {
    let reader = SerializedFileReader::new(file.try_clone()?)?;
    let meanings = meanings(reader.metadata().file_metadata());
    let Some(schema) = without_intervals(reader.metadata().file_metadata())? else { return Ok((reader, meanings)) };
    let options = ReadOptionsBuilder::new().with_parquet_schema(schema).build();
    Ok((SerializedFileReader::new_with_options(file.try_clone()?, options)?, meanings))
}
