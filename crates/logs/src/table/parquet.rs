//! Parquet rows as JSON values, so that flat and nested files go the way that JSON does.

use std::fs::File;

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};

use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::guard::guarded;
use super::json::Parsed;
use crate::error::{Error, Result};

/// A row's size is not known; this only sets how many go into a batch.
const ROW_BYTES: usize = 256;

pub(super) fn read(file: File, name: &str, each: &mut dyn FnMut(Parsed) -> Result<()>) -> Result<()> {
    let unreadable = |cause| {
        Error::in_file(name, format!("the Parquet file is truncated or cannot be read ({cause}). Export it again"))
    };
    let reader = guarded(|| SerializedFileReader::new(file)).map_err(unreadable)?;
    let mut rows = RowIter::from_file_into(Box::new(reader));
    let mut line = 0;
    while let Some(row) = guarded(|| rows.next().transpose().map(|row| row.map(object_of))).map_err(unreadable)? {
        line += 1;
        each(Parsed { line, bytes: ROW_BYTES, value: Ok(row) })?;
    }
    Ok(())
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
