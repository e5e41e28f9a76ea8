//! Parquet rows as JSON values, so that flat and nested files go the way that JSON does.

use std::fs::File;

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::TreeBuilder;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::guard::guarded;
use super::json::Parsed;
use super::over_memory;
use super::parquet_pages::{BATCH_ROWS, footer_bytes, group_bytes};
use crate::error::{Error, Result};
use crate::limits::RECORD_BYTES;

pub(super) fn read(file: File, name: &str, memory: u64, each: &mut dyn FnMut(Parsed) -> Result<()>) -> Result<()> {
    let unreadable = |cause| {
        Error::in_file(name, format!("the Parquet file is truncated or cannot be read ({cause}). Export it again"))
    };
    let fitting = |what, needed, remedy| {
        if needed <= memory { Ok(needed) } else { Err(Error::in_file(name, over_memory(what, needed, memory, remedy))) }
    };
    let footer = guarded(|| footer_bytes(&file)).map_err(unreadable)?;
    fitting("the Parquet file's footer", footer, "Split it into several files")?;
    let reader = guarded(|| SerializedFileReader::new(file.try_clone()?)).map_err(unreadable)?;
    for group in reader.metadata().row_groups() {
        let pages = guarded(|| group_bytes(&file, group, memory - footer)).map_err(unreadable)?;
        fitting("the Parquet file's pages", footer + pages, "Export it with fewer columns or smaller row groups")?;
    }
    let mut line = 0;
    for group in 0..reader.num_row_groups() {
        let group = guarded(|| reader.get_row_group(group)).map_err(unreadable)?;
        let columns = TreeBuilder::new().with_batch_size(BATCH_ROWS);
        let mut rows = guarded(|| columns.as_iter(group.metadata().schema_descr_ptr(), &*group)).map_err(unreadable)?;
        while let Some(row) = guarded(|| rows.next().transpose().map(|row| row.map(object_of))).map_err(unreadable)? {
            line += 1;
            let bytes = text_bytes(&row);
            if bytes > RECORD_BYTES {
                let limit = RECORD_BYTES >> 20;
                let problem = format!("the row is over the limit of {limit} MiB. Leave out its largest columns");
                return Err(Error::at_line(name, line, problem));
            }
            each(Parsed { line, bytes, value: Ok(row) })?;
        }
    }
    Ok(())
}

/// About the length of `value` as JSON.
fn text_bytes(value: &Value) -> usize {
    size_of::<u64>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(values) => values.iter().map(text_bytes).sum(),
            Value::Object(fields) => fields.iter().map(|(name, value)| name.len() + text_bytes(value)).sum(),
            _ => 0,
        }
}

fn object_of(row: Row) -> Value {
    Value::Object(row.into_columns().into_iter().map(|(name, field)| (name, value_of(field))).collect())
}

fn value_of(field: Field) -> Value {
    let instant = |time: Result<Timestamp, _>| time.map_or(Value::Null, |time| time.to_string().into());
    let clock = |since: SignedDuration| Time::midnight().wrapping_add(since).to_string().into();
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.into(),
        Field::Int(number) => number.into(),
        Field::Long(number) => number.into(),
        Field::Float(number) => number.into(),
        Field::Double(number) => number.into(),
        Field::Decimal(_) => field.to_string().trim_end_matches('.').into(),
        // Old writers do not mark their strings; what is not text is a binary id.
        Field::Bytes(bytes) => match str::from_utf8(bytes.data()) {
            Ok(text) => text.into(),
            Err(_) => bytes.data().iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
        },
        Field::Date(days) => Date::constant(1970, 1, 1)
            .saturating_add(SignedDuration::from_hours(24 * i64::from(days)))
            .to_string()
            .into(),
        Field::TimeMillis(time) => clock(SignedDuration::from_millis(time.into())),
        Field::TimeMicros(time) => clock(SignedDuration::from_micros(time)),
        Field::TimestampMillis(time) => instant(Timestamp::from_millisecond(time)),
        Field::TimestampMicros(time) => instant(Timestamp::from_microsecond(time)),
        Field::Group(row) => object_of(row),
        Field::ListInternal(list) => list.elements().iter().cloned().map(value_of).collect(),
        Field::MapInternal(map) => {
            let key = |key: &Field| key.to_string().trim_matches('"').to_owned();
            Value::Object(map.entries().iter().map(|(name, value)| (key(name), value_of(value.clone()))).collect())
        }
        other => other.to_string().into(),
    }
}
