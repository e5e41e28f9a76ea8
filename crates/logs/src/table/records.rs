//! Nested records, from JSON, Parquet or a feed, taken out of the envelopes that exports put them in.

use std::borrow::Cow;
use std::fs::File;

use serde_json::Value;

use super::columns::{Need, Schema};
use super::json::Objects;
use super::{feed, parquet};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::input::Text;
use crate::pipeline::pipeline_with;
use crate::reason::Reason;
use crate::values::trim;

/// What a parsed record takes, besides its text, for each object and for each further value.
pub(super) const OBJECT_BYTES: u64 = 640;
pub(super) const VALUE_BYTES: u64 = 64;
const BATCH_BYTES: u64 = 256 << 10;
/// Nothing more is parsed until a record that takes more memory than this has been used and freed.
const LARGE_BYTES: u64 = 1 << 20;
/// Where an API's reply keeps its rows.
const LISTS: [&str; 12] = [
    "data",
    "rows",
    "records",
    "events",
    "logs",
    "searches",
    "queries",
    "results",
    "items",
    "products",
    "documents",
    "batch",
];

pub(crate) type Record = serde_json::Map<String, Value>;

/// Takes a record and its line, and must count it as read.
pub(crate) type EachRecord<'e> = &'e mut dyn FnMut(&mut Auditor, u64, &Record) -> Result<()>;

/// A record and its line, or why the text there is none.
pub(super) struct Parsed {
    pub line: u64,
    /// About the memory that it takes.
    pub bytes: u64,
    pub value: Result<Value, (Reason, String)>,
}

pub(crate) enum Records {
    Json(Text),
    Parquet(File),
    Feed(Text),
}

impl Records {
    pub fn name(&self) -> &'static str {
        match self {
            Records::Json(_) => "JSON",
            Records::Parquet(_) => "Parquet",
            Records::Feed(_) => "XML feed",
        }
    }

    pub fn read(self, schema: &Schema<'_>, threads: usize, auditor: &mut Auditor, each: EachRecord<'_>) -> Result<()> {
        let name = auditor.file().name.clone();
        let parse = |hand_over: &mut dyn FnMut(&mut Vec<Parsed>) -> Result<()>| {
            let mut batches =
                Batches { partition: &schema.partition, hand_over, batch: Vec::new(), bytes: 0, spares: Vec::new() };
            match self {
                Records::Json(text) => {
                    let mut objects = Objects::new(text, schema.memory);
                    while let Some(parsed) = objects.next()? {
                        batches.add(parsed)?;
                    }
                }
                Records::Parquet(file) => parquet::read(file, &name, schema.memory, &mut batches)?,
                Records::Feed(text) => feed::read(text, &mut |parsed| batches.add(parsed))?,
            }
            (batches.hand_over)(&mut batches.batch)
        };
        let mut opener = Opener { schema, auditor, each, hits: 0, total: 0 };
        let goes_alone = |batch: &Vec<Parsed>| batch.last().is_some_and(|last| last.bytes > LARGE_BYTES);
        pipeline_with(threads, goes_alone, parse, |batch| batch.iter().try_for_each(|parsed| opener.take(parsed)))?;
        if opener.total > opener.hits {
            let Opener { hits, total, .. } = opener;
            auditor.warn(format!(
                "{name} holds {hits} of {total} hits. Unless other files have the rest, export with a scroll"
            ));
        }
        Ok(())
    }
}

/// Gathers records on their way to the thread that uses them.
pub(super) struct Batches<'a> {
    partition: &'a [(String, String)],
    hand_over: &'a mut dyn FnMut(&mut Vec<Parsed>) -> Result<()>,
    batch: Vec<Parsed>,
    bytes: u64,
    /// Records that have been used.
    spares: Vec<Parsed>,
}

impl Batches<'_> {
    pub fn add(&mut self, mut parsed: Parsed) -> Result<()> {
        if let Ok(Value::Object(record)) = &mut parsed.value {
            for (name, value) in self.partition {
                record.entry(name).or_insert_with(|| value.as_str().into());
            }
        }
        self.bytes += parsed.bytes.max(VALUE_BYTES);
        self.batch.push(parsed);
        if self.bytes >= BATCH_BYTES {
            (self.hand_over)(&mut self.batch)?;
            std::mem::swap(&mut self.batch, &mut self.spares);
            self.spares.retain(|spare| spare.bytes <= LARGE_BYTES);
            self.batch.clear();
            self.bytes = 0;
        }
        Ok(())
    }

    /// An earlier record to write over, or null.
    pub fn spare(&mut self) -> Value {
        self.spares.pop().and_then(|spare| spare.value.ok()).unwrap_or_default()
    }
}

struct Opener<'a> {
    schema: &'a Schema<'a>,
    auditor: &'a mut Auditor,
    each: EachRecord<'a>,
    /// Of `_search` replies: the hits that they hold, and the hits that they say there are.
    hits: u64,
    total: u64,
}

impl Opener<'_> {
    fn take(&mut self, parsed: &Parsed) -> Result<()> {
        match &parsed.value {
            Ok(value) => return self.open(parsed.line, value),
            Err((reason, text)) => self.auditor.skip(parsed.line, *reason, text),
        }
        Ok(())
    }

    fn open(&mut self, line: u64, value: &Value) -> Result<()> {
        let Value::Object(record) = value else {
            self.auditor.skip(line, Reason::Malformed, &value.to_string());
            return Ok(());
        };
        let only = |key: &str| if record.len() == 1 { record.get(key).filter(|inner| inner.is_object()) } else { None };
        if ["index", "create", "update", "delete"].into_iter().any(|action| only(action).is_some()) {
            // A bulk action is the envelope of the next line, not a row.
            Ok(())
        } else if let Some(inner) = record.get("_source").or_else(|| only("doc")) {
            self.open(line, inner)
        } else if let Some(Value::Array(hits)) = value["hits"].get("hits") {
            let total = &value["hits"]["total"];
            self.total = self.total.max(total.get("value").unwrap_or(total).as_u64().unwrap_or(0));
            self.hits += hits.len() as u64;
            hits.iter().try_for_each(|hit| self.open(line, hit))
        } else if let Some(rows) = self.rows_inside(record) {
            rows.iter().try_for_each(|row| self.open(line, row))
        } else {
            (self.each)(self.auditor, line, record)
        }
    }

    fn rows_inside<'r>(&self, record: &'r Record) -> Option<&'r [Value]> {
        let lists = record.iter().filter_map(|(key, value)| {
            let rows = value.as_array().filter(|rows| rows.first().is_some_and(Value::is_object))?;
            Some((LISTS.iter().position(|name| name == key)?, rows))
        });
        let (_, rows) = lists.min_by_key(|(rank, _)| *rank)?;
        let marks_a_row = |&(role, _): &(usize, usize)| {
            let role = self.schema.roles[role];
            role.need != Need::Optional || ["user", "client", "session", "event"].contains(&role.name)
        };
        let is_row =
            record.iter().any(|(key, value)| !value.is_array() && self.schema.fits(key).iter().any(marks_a_row));
        (!is_row).then_some(rows)
    }
}

/// A scalar as trimmed text; anything else is empty.
pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => trim(text).into(),
        // Printed as a float, 12.0 is "12".
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string().into(),
        Value::Number(_) | Value::Bool(_) => value.to_string().into(),
        _ => "".into(),
    }
}

/// The text of the first of `keys` that has any.
pub(crate) fn field<'r>(record: &'r Record, keys: &[&str]) -> Cow<'r, str> {
    keys.iter().filter_map(|key| record.get(*key)).map(text_of).find(|text| !text.is_empty()).unwrap_or_default()
}

/// The count of results among a site's own `properties` of a search.
pub(crate) fn results_in(properties: &Value) -> Option<u32> {
    let named = properties.as_object()?.iter().filter(|(name, _)| super::names::is_of_results(name));
    named.filter_map(|(_, count)| crate::values::number::whole(&text_of(count))).max()
}

/// As [`field`], of a value that may be no object.
pub(crate) fn member<'r>(value: &'r Value, keys: &[&str]) -> Cow<'r, str> {
    value.as_object().map(|record| field(record, keys)).unwrap_or_default()
}
