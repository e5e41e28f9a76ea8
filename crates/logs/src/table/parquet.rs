//! Parquet rows as JSON values, so that flat and nested files go the way that JSON does.

use std::fs::File;

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::reader::TreeBuilder;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::guard::guarded;
use super::json::Parsed;
use super::over_memory;
use super::parquet_pages::{BATCH_ROWS, footer_bytes, group_bytes};
use super::parquet_types::{Meaning, Meanings, meanings, without_intervals};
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
    let (reader, meanings) = guarded(|| open(&file)).map_err(unreadable)?;
    let mut values = Values { meanings, path: Vec::new() };
    for group in reader.metadata().row_groups() {
        let pages = guarded(|| group_bytes(&file, group, memory - footer)).map_err(unreadable)?;
        fitting("the Parquet file's pages", footer + pages, "Export it with fewer columns or smaller row groups")?;
    }
    let mut line = 0;
    for group in 0..reader.num_row_groups() {
        let group = guarded(|| reader.get_row_group(group)).map_err(unreadable)?;
        let columns = TreeBuilder::new().with_batch_size(BATCH_ROWS);
        let mut rows = guarded(|| columns.as_iter(group.metadata().schema_descr_ptr(), &*group)).map_err(unreadable)?;
        while let Some(row) =
            guarded(|| rows.next().transpose().map(|row| row.map(|row| values.object_of(row)))).map_err(unreadable)?
        {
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

fn open(file: &File) -> parquet::errors::Result<(SerializedFileReader<File>, Meanings)> {
    let reader = SerializedFileReader::new(file.try_clone()?)?;
    let meanings = meanings(reader.metadata().file_metadata());
    let Some(schema) = without_intervals(reader.metadata().file_metadata())? else { return Ok((reader, meanings)) };
    let options = ReadOptionsBuilder::new().with_parquet_schema(schema).build();
    Ok((SerializedFileReader::new_with_options(file.try_clone()?, options)?, meanings))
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

struct Values {
    meanings: Meanings,
    /// The names on the way to the current value. They are kept only if some column has a meaning.
    path: Vec<String>,
}

impl Values {
    fn object_of(&mut self, row: Row) -> Value {
        let member = |(name, field): (String, Field)| {
            self.path.extend((!self.meanings.is_empty()).then(|| name.clone()));
            let value = self.value_of(field);
            self.path.pop();
            (name, value)
        };
        Value::Object(row.into_columns().into_iter().map(member).collect())
    }

    fn value_of(&mut self, field: Field) -> Value {
        let seconds = |seconds: f64| format!("{seconds} s").into();
        let meaning = if self.path.is_empty() { None } else { self.meanings.get(&self.path).copied() };
        match (field, meaning) {
            (Field::Group(row), _) => self.object_of(row),
            (Field::ListInternal(list), _) => list.elements().iter().map(|item| self.value_of(item.clone())).collect(),
            (Field::MapInternal(map), _) => {
                let key = |key: &Field| key.to_string().trim_matches('"').to_owned();
                Value::Object(
                    map.entries().iter().map(|(name, value)| (key(name), self.value_of(value.clone()))).collect(),
                )
            }
            (Field::Long(units), Some(Meaning::Duration(a_second))) => seconds(units as f64 / a_second),
            (Field::Long(nanos), Some(Meaning::TimeInNanos)) => clock(SignedDuration::from_nanos(nanos)),
            (Field::Bytes(bytes), Some(Meaning::Interval)) => {
                let parts = bytes.data().as_chunks().0.iter().map(|part| f64::from(u32::from_le_bytes(*part)));
                seconds(parts.zip([30.0 * 86_400.0, 86_400.0, 0.001]).map(|(part, unit)| part * unit).sum())
            }
            (Field::Bytes(bytes), Some(Meaning::Uuid)) if bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes.data()[part])).join("-").into()
            }
            (field, _) => scalar(field),
        }
    }
}

fn clock(since: SignedDuration) -> Value {
    Time::midnight().wrapping_add(since).to_string().into()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn scalar(field: Field) -> Value {
    let instant = |time: Result<Timestamp, _>| time.map_or(Value::Null, |time| time.to_string().into());
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.into(),
        Field::Int(number) => number.into(),
        Field::Long(number) => number.into(),
        Field::Float(number) => number.into(),
        Field::Double(number) => number.into(),
        // It is written with a point and all the digits of its scale.
        Field::Decimal(_) => field.to_string().trim_end_matches('0').trim_end_matches('.').into(),
        // Old writers do not mark their strings; what is not text is a binary id.
        Field::Bytes(bytes) => match str::from_utf8(bytes.data()) {
            Ok(text) => text.into(),
            Err(_) => hex(bytes.data()).into(),
        },
        Field::Date(days) => Date::constant(1970, 1, 1)
            .saturating_add(SignedDuration::from_hours(24 * i64::from(days)))
            .to_string()
            .into(),
        Field::TimeMillis(time) => clock(SignedDuration::from_millis(time.into())),
        Field::TimeMicros(time) => clock(SignedDuration::from_micros(time)),
        Field::TimestampMillis(time) => instant(Timestamp::from_millisecond(time)),
        Field::TimestampMicros(time) => instant(Timestamp::from_microsecond(time)),
        other => other.to_string().into(),
    }
}
