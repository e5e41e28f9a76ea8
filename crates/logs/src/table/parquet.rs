//! Parquet rows as JSON values, so that flat and nested files go the way that JSON does.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};
use parquet::errors::ParquetError;
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::json::Parsed;
use crate::error::{Error, Result, excerpt};

/// A row's size is not known; this only sets how many go into a batch.
const ROW_BYTES: usize = 256;

pub(super) fn read(file: File, name: &str, each: &mut dyn FnMut(Parsed) -> Result<()>) -> Result<()> {
    let mut rows = guarded(name, || Ok(RowIter::from_file_into(Box::new(SerializedFileReader::new(file)?))))?;
    let mut line = 0;
    while let Some(row) = guarded(name, || rows.next().transpose())? {
        line += 1;
        each(Parsed { line, bytes: ROW_BYTES, value: Ok(object_of(row)) })?;
    }
    Ok(())
}

/// The library panics on some damaged files and on column types that it lacks.
fn guarded<T>(name: &str, read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => excerpt(&cause.to_string()),
        Err(_) => "a damaged page or an unsupported column type".to_owned(),
    };
    Err(Error::in_file(name, format!("the Parquet file is truncated or cannot be read ({cause}). Export it again")))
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
